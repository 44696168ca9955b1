"""Removes from a helper module the helpers that nothing uses any more."""

from collections.abc import Collection

from tree_sitter import Node

from codemods.knowledge.helpers import HELPERS_VERSION, Helper
from codemods.typescript.editing.editor import Editor
from codemods.typescript.editing.removal import remove_entries
from codemods.typescript.editing.style import style_of
from codemods.typescript.emit.definitions import NEED_KEEP, PLAIN_TOOL
from codemods.typescript.emit.dialects import restyled
from codemods.typescript.emit.earlier import IF_HELD, can_be_rewritten, takes_keep
from codemods.typescript.emit.modules import (
    commonjs_exports,
    rewritten,
    with_tool_variant,
)
from codemods.typescript.emit.placement import Placement
from codemods.typescript.emit.written import helpers_in
from codemods.typescript.links import exports, links
from codemods.typescript.scopes import binding_of, is_reference
from codemods.typescript.syntax import Script, parts, text, walk

_EXPORT_LISTS = ("export {", "module.exports")


def pruned(module: Script, used: Collection[str], *, keep: bool) -> bytes | None:
    """Return the module with only what its importers need, or None if nothing of it is needed.

    `used` are the names that are still imported, and `keep` says whether a call still passes
    `keep`. Whatever the owner wrote or edited stays, with all that it uses.
    """
    place = _placement_of(module)
    exported = set(module.derived(exports))
    needed = exported & set(used)
    written = module.derived(helpers_in)
    drops_keep = takes_keep(module) and not keep

    if written.version == 2 and needed and drops_keep and can_be_rewritten(module):
        return rewritten(place, needed, module, keep=False)
    tool = written.named(PLAIN_TOOL)
    can_swap_tool = written.version == HELPERS_VERSION and tool and tool.is_untouched
    if drops_keep and can_swap_tool and not _helpers_need_keep(module, needed):
        module = with_tool_variant(place, module, keep=False)

    unused = _unused_helpers(module, needed)
    written = module.derived(helpers_in)
    if len(unused) == len(written.helpers) and not written.has_own_code:
        return None
    if not unused:
        return module.data
    return _without_unused_imports(_without(module, unused))


def _placement_of(module: Script) -> Placement:
    is_module = any(statement.type == "export_statement" for statement in parts(module.root))
    is_held = any(link.module in IF_HELD.values() for link in module.derived(links))
    return Placement(module.path, "", is_module, is_held)


def _helpers_need_keep(module: Script, needed: set[str]) -> bool:
    """Tell whether a helper that stays relies on `keep`, as `supervisorArguments` does."""
    unused = _unused_helpers(module, needed)
    staying = (helper for helper in module.derived(helpers_in).helpers if helper not in unused)
    return any(helper.name in NEED_KEEP for helper in staying)


def _unused_helpers(module: Script, needed: set[str]) -> list[Helper]:
    written = module.derived(helpers_in)
    roots = needed | {helper.name for helper in written.helpers if not helper.is_untouched}
    for statement in parts(module.root):
        is_helper = any(h.start <= statement.start_byte < h.end for h in written.helpers)
        if not is_helper and not _is_export_list(statement):
            roots.update(text(node) for node in walk(statement) if is_reference(node))
    reached = written.needed_by(roots)
    return [helper for helper in written.helpers if helper not in reached]


def _without(module: Script, unused: list[Helper]) -> Script:
    """Cut out the helpers, and their names from the lists of exports."""
    editor = Editor(module)
    for helper in unused:
        _cut_block(editor, helper.start, helper.end)
    gone = {helper.name for helper in unused}
    for statement in filter(_is_export_list, parts(module.root)):
        listed = [node for node in walk(statement) if _is_exported_name(node)]
        left = [node for node in listed if text(node) not in gone]
        if not left:
            _cut_block(editor, statement.start_byte, statement.end_byte)
        elif len(left) < len(listed):
            _shorten_export_list(editor, statement, left)
    return Script(module.path, editor.result())


def _shorten_export_list(editor: Editor, statement: Node, left: list[Node]) -> None:
    if statement.type == "export_statement":
        code = f"export {{ {', '.join(text(name.parent) for name in left)} }};"
    else:
        code = commonjs_exports([text(name) for name in left])
    style = editor.source.derived(style_of)
    editor.replace(statement, restyled(f"{code}\n", style).rstrip())


def _cut_block(editor: Editor, start: int, end: int) -> None:
    """Remove whole lines, and the blank lines above them."""
    source = editor.source
    above = len(source.data[:start].rstrip())
    editor.splice(source.line_end(above), source.line_end(end), "")


def _without_unused_imports(module: Script) -> bytes:
    editor = Editor(module)
    unused = []
    for link in module.derived(links):
        binding = binding_of(module, link.local) if link.local else None
        if binding and not binding.references:
            unused.append(link.node)
    remove_entries(editor, unused)
    return editor.result()


def _is_export_list(statement: Node) -> bool:
    return text(statement).startswith(_EXPORT_LISTS)


def _is_exported_name(node: Node) -> bool:
    is_name = node.type in ("identifier", "shorthand_property_identifier")
    return is_name and text(node) != "module"
