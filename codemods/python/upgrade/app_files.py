"""The files that make up an app, and a quick way to the ones that matter."""

import ast
import posixpath
from collections.abc import Iterable, Iterator

from codemods.model.tree import UnreadableFile, folders_above
from codemods.python.project import LocalModule, Project
from codemods.python.source import Module


def imported_files(project: Project, modules: Iterable[Module]) -> list[Module]:
    """These files, and those of the repository that they import, however indirectly."""
    found = dict.fromkeys(modules)
    pending = list(found)
    while pending:
        for stem in _imported_stems(project, pending.pop()):
            path = project.import_paths.file(stem)
            if path and (module := project.module(path)) and module not in found:
                found[module] = None
                pending.append(module)
    return list(found)


def importing_files(project: Project, modules: Iterable[Module]) -> list[Module]:
    """These files, and those that import them, however indirectly."""
    found = dict.fromkeys(modules)
    pending = list(found)
    while pending:
        new = [module for module in project.importers(pending.pop().path) if module not in found]
        found |= dict.fromkeys(new)
        pending += new
    return list(found)


def server_settings(project: Project, path: str) -> str | None:
    """The nearest langgraph.json above the file."""
    above = (posixpath.join(folder, "langgraph.json") for folder in folders_above(path))
    return next(filter(project.tree.exists, above), None)


def contents(project: Project, path: str) -> bytes:
    """For a search. Whatever needs the code of a file that cannot be read reports that."""
    try:
        return project.tree.read(path)
    except UnreadableFile:
        return b""


def _imported_stems(project: Project, module: Module) -> Iterator[str]:
    for plain in module.nodes(ast.Import):
        for alias in plain.names:
            if isinstance(found := project.imported_module(module, alias.name), LocalModule):
                yield found.stem
    for statement in module.nodes(ast.ImportFrom):
        found = project.imported_module(module, statement.module or "", statement.level)
        if isinstance(found, LocalModule):
            yield found.stem
            yield from (posixpath.join(found.stem, alias.name) for alias in statement.names)
