"""The .gitignore files of a folder that git does not manage."""

import posixpath
import re

from pathspec import GitIgnoreSpec


class IgnoreRules:
    def __init__(self, lines_by_folder: dict[str, list[str]]) -> None:
        self._specs = {
            folder: GitIgnoreSpec.from_lines(filter(_is_valid, lines))
            for folder, lines in lines_by_folder.items()
        }
        self._folders = {"": False}

    def ignores(self, path: str) -> bool:
        folder = posixpath.dirname(path)
        return self._ignores_folder(folder) or self._matches(folder, path)

    def _ignores_folder(self, folder: str) -> bool:
        if folder not in self._folders:
            parent = posixpath.dirname(folder)
            ignored = self._ignores_folder(parent) or self._matches(parent, f"{folder}/")
            self._folders[folder] = ignored
        return self._folders[folder]

    def _matches(self, folder: str, path: str) -> bool:
        """The nearest .gitignore that has an opinion decides."""
        while True:
            if spec := self._specs.get(folder):
                verdict = spec.check_file(path[len(folder) :].lstrip("/")).include
                if verdict is not None:
                    return verdict
            if not folder:
                return False
            folder = posixpath.dirname(folder)


def _is_valid(line: str) -> bool:
    """Whether a pattern is well formed. Git passes over any other, where pathspec raises."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True
