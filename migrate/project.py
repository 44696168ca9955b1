"""From the paths on the command line to the folder that holds everything they can affect."""

import os
from collections.abc import Iterator, Sequence

from migrate.errors import UserError
from migrate.settings import Settings, load_settings

MANIFESTS = ("pyproject.toml", "setup.py", "requirements.txt", "package.json", "langgraph.json")


class ProjectFolder:
    """The folder that a command works in, with its settings.

    `selected` holds the named paths, relative to `root`. It is empty when the root was named.
    """

    def __init__(self, root: str, selected: tuple[str, ...], settings: Settings) -> None:
        self.root = root
        self.selected = selected
        self.settings = settings

    def outside_prefix(self) -> str:
        """What goes before a path so that git, or a service that shows the repository, finds it."""
        base = repository_top(self.root) or os.getcwd()
        if base == self.root or not is_within(self.root, base):
            return ""
        return f"{relative(self.root, base)}/"


def find_project(paths: Sequence[str | os.PathLike[str]]) -> ProjectFolder:
    """Find the project that holds the paths.

    The root is wider than the paths, because code that reads a supervisor may be anywhere.
    """
    named = [existing_path(path) for path in paths or ["."]]
    start = os.path.commonpath([p if os.path.isdir(p) else os.path.dirname(p) for p in named])
    root, settings = _find_root(start)
    named = [real if is_within(real := os.path.realpath(path), root) else path for path in named]
    selected = () if root in named else tuple(sorted({relative(path, root) for path in named}))
    return ProjectFolder(root, selected, settings)


def existing_path(path: str | os.PathLike[str]) -> str:
    if not os.path.exists(path):
        raise UserError(f"{os.fspath(path)}: no such file or folder")
    # A named link to a file stays a link, so that one which leaves the tree is not written through.
    if os.path.isdir(path):
        return os.path.realpath(path)
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def enclosing_folders(start: str) -> Iterator[str]:
    """Yield `start` and its parents, up to the repository's top or short of a shared folder."""
    folder = start
    while True:
        yield folder
        parent = os.path.dirname(folder)
        if _is_repository(folder) or _is_shared(parent):
            return
        folder = parent


def repository_top(start: str) -> str | None:
    *_, outermost = enclosing_folders(start)
    return outermost if _is_repository(outermost) else None


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def relative(path: str, folder: str) -> str:
    return os.path.relpath(path, folder).replace(os.sep, "/")


def _find_root(start: str) -> tuple[str, Settings]:
    folders = list(enclosing_folders(start))
    in_repository = _is_repository(folders[-1])
    if in_repository and len(folders) > 1:
        from migrate.git import ignored_paths

        # A project in an ignored folder is no part of the repository around it.
        if ignored := ignored_paths(folders[-1], folders[:-1]):
            folders, in_repository = ignored, False
    for folder in folders:
        settings = load_settings(folder)
        if settings.source:
            return folder, settings
    return folders[-1] if in_repository else _root_without_git(folders), Settings()


def _root_without_git(folders: list[str]) -> str:
    for folder in folders:
        if _has_any(folder, MANIFESTS) and not _has_any(folder, ["__init__.py"]):
            return folder
    here = os.getcwd()
    candidates = folders[folders.index(here) :] if here in folders else folders
    return next((f for f in candidates if not _has_any(f, ["__init__.py"])), candidates[-1])


def _has_any(folder: str, names: Sequence[str]) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in names)


def _is_repository(folder: str) -> bool:
    return _has_any(folder, [".git"])


def _is_shared(folder: str) -> bool:
    """Whether a folder holds many projects and stray manifests, as the home folder and /tmp do."""
    sticky = 0o1000
    return (
        folder == os.path.dirname(folder)
        or folder == os.path.realpath(os.path.expanduser("~"))
        or bool(os.stat(folder).st_mode & sticky)
    )
