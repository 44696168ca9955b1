"""Writes the helpers that the editors asked for: inline, as a new module, or into an old one."""

from collections import defaultdict

from codemods.python.editing.imports import import_block
from codemods.python.editing.style import Style
from codemods.python.editor import Editors, ModuleEditor
from codemods.python.emit.parts import closure, joined
from codemods.python.emit.placement import HEADER


def write_helpers(editors: Editors) -> dict[str, bytes]:
    """Returns the new files. Files that exist get their edits through their editors."""
    users: dict[str, list[ModuleEditor]] = defaultdict(list)
    for editor in editors.all():
        if editor.helpers.wanted and editor.helpers.home:
            users[editor.helpers.home.path].append(editor)
        elif editor.helpers.wanted:
            editor.helpers.write_inline()
    new_files = {}
    for path, sharing in users.items():
        wanted = {name: None for editor in sharing for name in editor.helpers.wanted}
        if editors.project.tree.exists(path) and (module := editors.project.module(path)):
            helpers = editors.of(module).helpers
            helpers.wanted |= wanted
            helpers.write_inline()
        else:
            new_files[path] = _new_module(list(wanted), sharing[0].style)
    return new_files


def _new_module(names: list[str], style: Style) -> bytes:
    parts = closure(names)
    imports = {entry for part in parts for entry in part.imports}
    head = "\n\n".join(filter(None, [HEADER, import_block(imports, Style())]))
    gap = "\n\n" if parts[0].is_assignment else "\n\n\n"
    return style.with_line_ends(style.with_indent(f"{head}{gap}{joined(parts, str)}\n")).encode()
