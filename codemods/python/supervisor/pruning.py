"""Removes the helpers that nothing uses any more. Whatever the owner wrote or edited stays."""

import ast
import posixpath
from collections.abc import Iterable, Iterator

from codemods.knowledge.helpers import HELPERS_VERSION, Helper, WrittenHelpers
from codemods.model.edited_tree import EditedTree
from codemods.model.files import PYTHON_ENDINGS, bytes_of
from codemods.model.workspace import Workspace
from codemods.python.editing.file_editor import FileEditor
from codemods.python.emit.existing import rewritten_module
from codemods.python.emit.written import helpers_in
from codemods.python.import_paths import module_stem
from codemods.python.project import PythonCodebase
from codemods.python.source import Module


def prune_helpers(workspace: Workspace, paths: Iterable[str]) -> None:
    """Prune the helpers in these files, going by the project as the workspace now has it."""
    project = PythonCodebase(EditedTree(workspace.tree, workspace.changes()))
    for home in filter(None, map(project.module, paths)):
        written = helpers_in(home)
        used = _used_names(project, home, written)
        roots = used | {h.local_name for h in written.helpers if not h.is_untouched}
        if "subagent_tool" in {helper.name for helper in written.needed_by(roots)}:
            roots.add("last_message")  # The owner may switch `returns=` to it.
        needed = written.needed_by(roots)
        unused = [helper for helper in written.helpers if helper not in needed]
        is_left_empty = not needed and written.is_helper_module and not written.has_own_code
        if unused and is_left_empty and not project.importers(home.path):
            workspace.remove(home.path)
        elif data := _rewritten(project, home, written, used, unused):
            workspace.write(home.path, data)
        elif unused:
            workspace.write(home.path, _without(project, home, unused))


def _used_names(project: PythonCodebase, home: Module, written: WrittenHelpers) -> set[str]:
    """Find the helpers that code other than helpers names, in any file."""
    names = {helper.local_name for helper in written.helpers}
    used = {name for name in names if any(project.foreign_mentions(home, name))}
    for node in home.nodes(ast.Name):
        if not _is_inside(home, node, written.helpers):
            used.add(node.id)
    # A test may patch a helper by its dotted name, and a file that does not parse may import any.
    stem = posixpath.basename(module_stem(home.path))
    for path in project.tree.containing([stem.encode()], PYTHON_ENDINGS):
        prefix = "" if path in project.unreadable else f"{stem}."
        data = bytes_of(project.tree, path)
        used |= {name for name in names if f"{prefix}{name}".encode() in data}
    return used & names


def _rewritten(
    project: PythonCodebase,
    home: Module,
    written: WrittenHelpers,
    used: set[str],
    unused: list[Helper],
) -> bytes | None:
    """Write the module anew, where that gives plainer helpers than deleting some would."""
    keep = any(_passes_keep(user) for user in project.importers(home.path))
    drops_keep = not keep and any(parameter.arg == "keep" for parameter in home.nodes(ast.arg))
    if drops_keep or (unused and written.version == HELPERS_VERSION):
        return rewritten_module(home, used, keep)
    return None


def _passes_keep(user: Module) -> bool:
    by_keyword = any(argument.arg == "keep" for argument in user.nodes(ast.keyword))
    return by_keyword or any(constant.value == "keep" for constant in user.nodes(ast.Constant))


def _without(project: PythonCodebase, home: Module, unused: list[Helper]) -> bytes:
    """Cut out these helpers, and the imports that only they used."""
    editor = FileEditor(project, home, [])
    for helper in unused:
        end_of_code_above = len(home.text[: helper.start].rstrip())
        editor.replace(end_of_code_above, helper.end, "")
    editor.imports.removed.update(_imports_only_for(project, home, unused))
    return editor.edited()


def _imports_only_for(
    project: PythonCodebase, home: Module, unused: list[Helper]
) -> Iterator[ast.alias]:
    for alias in home.nodes(ast.alias):
        binding = home.scopes.binding_at(alias)
        if binding is None or binding.scope is not home.tree:
            continue
        mentions = project.mentions(home, binding)
        if mentions and all(
            m.module is home and _is_inside(home, m.node, unused) for m in mentions
        ):
            yield alias


def _is_inside(home: Module, node: ast.AST, helpers: Iterable[Helper]) -> bool:
    offset = home.start(home.statement(node))
    return any(helper.start <= offset < helper.end for helper in helpers)
