"""Which of the listed files are the user's own, and why the others are not."""

import os
import posixpath
from collections.abc import Iterable
from functools import cached_property

from migrate.errors import UserError
from migrate.files.walk import Listing
from migrate.git import may_be_sparse, sparse_files, unignored_files
from migrate.project import ProjectFolder, repository_top


class Ownership:
    def __init__(self, project: ProjectFolder, listing: Listing) -> None:
        self._project = project
        self._listing = listing
        self._environments = tuple(f"{folder}/" for folder in listing.environments)
        self._excluded = self._excluded_among([*listing.files, *listing.links])
        in_git = unignored_files(project.root) if repository_top(project.root) else None
        self.is_in_git = in_git is not None
        self._unignored = self._unignored_without_git() if in_git is None else in_git

    def why_skipped(self, path: str) -> str | None:
        if path in self._excluded:
            return "the `exclude` setting matches it"
        if path in self._project.selected:
            return None
        if path.startswith(self._environments):
            return "it is in a virtual environment"
        if path not in self._unignored:
            return "git ignores it, or it is in another repository"
        return None

    @cached_property
    def absent(self) -> list[str]:
        """The user's own files that a sparse checkout leaves out."""
        root = self._project.root
        absent = (
            sparse_files(root) if self.is_in_git and may_be_sparse(repository_top(root)) else []
        )
        return sorted(set(absent) - self._excluded_among(absent))

    def _excluded_among(self, paths: list[str]) -> set[str]:
        return _matching(self._project.settings.exclude, paths, self._project.settings.source)

    def _unignored_without_git(self) -> set[str]:
        listed = {*self._listing.files, *self._listing.links}
        rules = {
            posixpath.dirname(path): self._read_rules(path)
            for path in self._listing.files
            if posixpath.basename(path) == ".gitignore"
        }
        if not rules:
            return listed
        from migrate.files.gitignore import IgnoreRules

        ignored = IgnoreRules(rules).ignores
        return {path for path in listed if not ignored(path)}

    def _read_rules(self, path: str) -> list[str]:
        try:
            with open(os.path.join(self._project.root, path), "rb") as file:
                return file.read().decode("utf-8-sig", "surrogateescape").splitlines()
        except OSError as error:
            raise UserError(f"{path}: {error.strerror}") from error


def _matching(patterns: list[str], paths: Iterable[str], source: str | None) -> set[str]:
    if not patterns:
        return set()
    from pathspec import GitIgnoreSpec

    try:
        return set(filter(GitIgnoreSpec.from_lines(patterns).match_file, paths))
    except ValueError as error:
        raise UserError(f"{source}: `exclude`: {error}") from error
