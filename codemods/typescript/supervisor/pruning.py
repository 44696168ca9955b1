"""Finds what a project still takes from its helper modules, and has the rest removed."""

from collections.abc import Iterable

from codemods.model.edited_tree import EditedTree
from codemods.model.workspace import Workspace
from codemods.typescript.emit.pruning import pruned
from codemods.typescript.links import WHOLE, exports
from codemods.typescript.project import ScriptCodebase
from codemods.typescript.syntax import Script, entry_name


def prune_helpers(workspace: Workspace, paths: Iterable[str]) -> None:
    """Prune these helper modules, going by the project as the workspace now has it."""
    project = ScriptCodebase(EditedTree(workspace.tree, workspace.changes()))
    for module in project.sources(paths):
        importers = project.importers(module.path)
        users = project.sources(importers)
        if module.error_line or project.unreadable.keys() & importers:
            continue
        used = {link.name for link in project.links_to(module.path)}
        if used & {WHOLE, "default"}:
            used |= set(module.derived(exports))
        data = pruned(module, used, keep=any(map(_passes_keep, users)))
        if data is not None:
            workspace.write(module.path, data)
        elif not importers:
            workspace.remove(module.path)


def _passes_keep(user: Script) -> bool:
    entries = (node for word in user.words("keep") for node in (word, word.parent) if node)
    return any(entry_name(entry) == "keep" for entry in entries)
