"""The app that a path names: its folder, its settings and its interpreters."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import equivalence
from migrate.check.interpreters import default_interpreter, named_interpreter
from migrate.check.scratch import Copy, scratch_folder
from migrate.check.settings import CheckSettings, read_check_settings
from migrate.check.trees import imports_of
from migrate.check.versions import Version
from migrate.errors import UserError
from migrate.project import (
    MANIFESTS,
    ProjectFolder,
    enclosing_folders,
    existing_path,
    find_project,
    is_within,
)
from migrate.settings import load_settings

StrPath = str | os.PathLike[str]
WORKSPACE_MARKS = {
    "pyproject.toml": b"tool.uv.workspace",
    "package.json": b'"workspaces"',
    "pnpm-workspace.yaml": b"",
}


@dataclass(frozen=True)
class App:
    """The app to check. `root` gets copied, and `paths` narrows the check to a part of it."""

    root: Path
    paths: tuple[str, ...]
    project: ProjectFolder
    settings: CheckSettings

    def interpreter(self, given: StrPath | None) -> Path:
        return self._chosen(given, self.settings.python, "python") or default_interpreter(self.root)

    def old_interpreter(self, given: StrPath | None) -> Path | None:
        return self._chosen(given, self.settings.old_python, "old_python")

    def _chosen(self, given: StrPath | None, configured: str, key: str) -> Path | None:
        if given:
            return named_interpreter(os.fspath(given), Path.cwd(), f"--{key.replace('_', '-')}")
        if configured:
            return named_interpreter(configured, self.root, f"{self.settings.file_name}: `{key}`")
        return None


def find_app(path: StrPath, *, with_workspace: bool = False) -> App:
    """Find the app at a path. `with_workspace` takes in the workspace, which installing needs."""
    named = Path(existing_path(path))
    project = find_project([named])
    root = _root(named, project)
    if with_workspace:
        above = (Path(f) for f in enclosing_folders(str(root)) if is_within(f, project.root))
        root = next(filter(is_workspace, above), root)
    paths = () if root == named else (named.relative_to(root).as_posix(),)
    return App(root, paths, project, read_check_settings(root, project.settings))


def whole_folder(path: StrPath) -> App:
    """Take the folder alone as the app, whatever lies above it, to compare it with another."""
    root = Path(existing_path(path))
    if not root.is_dir():
        raise UserError(f"{os.fspath(path)}: --against names a folder, so this must be one too")
    settings = load_settings(root)
    return App(
        root, (), ProjectFolder(str(root), (), settings), read_check_settings(root, settings)
    )


def is_workspace(folder: Path) -> bool:
    files = ((folder / name, mark) for name, mark in WORKSPACE_MARKS.items())
    return any(file.is_file() and mark in file.read_bytes() for file, mark in files)


def _root(named: Path, project: ProjectFolder) -> Path:
    """Choose the folder to copy. In a monorepo, the nearest project is enough, and far quicker."""
    if not project.settings.check:
        for folder in map(Path, enclosing_folders(str(named if named.is_dir() else named.parent))):
            has_manifest = any((folder / name).exists() for name in MANIFESTS)
            is_package = (folder / "__init__.py").exists()
            if has_manifest and not is_package and folder.is_relative_to(project.root):
                return folder
    return Path(project.root)


def copy_app(app: App, version: Version, parent: Path) -> Copy:
    """Copy a version under the folder's own name, which may be that of the app's package."""
    return Copy(version, parent / (app.root.name or "app"))


@contextmanager
def running_copy(
    path: StrPath, python: StrPath | None = None
) -> Iterator[tuple[equivalence.Side, equivalence.Settings]]:
    """Copy the app as it is on disk, ready for the engine to load."""
    app = find_app(path)
    interpreter = app.interpreter(python)
    with scratch_folder() as scratch:
        version = Version(app.root)
        copy = copy_app(app, version, scratch)
        side = equivalence.Side(copy.folder, interpreter, app.root, imports=imports_of(version))
        yield side, app.settings.engine
