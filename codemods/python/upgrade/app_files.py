"""The files that make up an app, and a quick way to the ones that matter."""

import ast
import posixpath
from collections.abc import Iterable, Iterator

from codemods.model.tree import UnreadableFile
from codemods.python.calls import SupervisorCall
from codemods.python.project import LocalModule, PythonCodebase
from codemods.python.source import Module


def imported_files(project: PythonCodebase, modules: Iterable[Module]) -> list[Module]:
    """Return these files, and those of the repository that they import, however indirectly."""
    found = dict.fromkeys(modules)
    pending = list(found)
    while pending:
        for stem in _imported_stems(project, pending.pop()):
            path = project.import_paths.file(stem)
            if path and (module := project.module(path)) and module not in found:
                found[module] = None
                pending.append(module)
    return list(found)


def importing_files(project: PythonCodebase, modules: Iterable[Module]) -> list[Module]:
    """Return these files, and those that import them, however indirectly."""
    found = dict.fromkeys(modules)
    pending = list(found)
    while pending:
        new = [module for module in project.importers(pending.pop().path) if module not in found]
        found |= dict.fromkeys(new)
        pending += new
    return list(found)


def files_behind(project: PythonCodebase, module: Module, *, has_callers: bool) -> list[Module]:
    """Return the files in which a value that this file uses may be made.

    With `has_callers`, the value is used in a function, whose arguments come from its importers.
    """
    return imported_files(project, importing_files(project, [module]) if has_callers else [module])


def files_of_teams(project: PythonCodebase, supervisors: list[SupervisorCall]) -> list[Module]:
    """Return the files that these supervisors and their workers are built from."""
    starts = []
    for call in supervisors:
        starts.append(call.module)
        starts += [maker.module for worker in call.workers for maker in worker.made_by]
        # What a function is given is made by whoever imports its file.
        in_function = call.module.scopes.enclosing(call.node) is not call.module.tree
        knows_makers = call.workers and all(worker.made_by for worker in call.workers)
        if in_function or not knows_makers:
            starts += project.importers(call.module.path)
    return imported_files(project, starts)


def contents(project: PythonCodebase, path: str) -> bytes:
    """Return a file's bytes for a search, or none. Whatever needs its code reports the error."""
    try:
        return project.tree.read(path)
    except UnreadableFile:
        return b""


def _imported_stems(project: PythonCodebase, module: Module) -> Iterator[str]:
    for plain in module.nodes(ast.Import):
        for alias in plain.names:
            if isinstance(found := project.imported_module(module, alias.name), LocalModule):
                yield found.stem
    for statement in module.nodes(ast.ImportFrom):
        found = project.imported_module(module, statement.module or "", statement.level)
        if isinstance(found, LocalModule):
            yield found.stem
            yield from (posixpath.join(found.stem, alias.name) for alias in statement.names)
