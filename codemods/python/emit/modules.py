"""Writes the helper modules that the editors asked for."""

from collections import defaultdict
from functools import lru_cache

from codemods.python.editing.imports import import_block
from codemods.python.editing.style import Style
from codemods.python.editor import Editors, ModuleEditor
from codemods.python.emit.parts import closure, joined
from codemods.python.emit.placement import HEADER


def write_helper_modules(editors: Editors) -> dict[str, bytes]:
    """Returns the new files. A helper module that exists is asked for what it lacks."""
    users: dict[str, list[ModuleEditor]] = defaultdict(list)
    for editor in editors.all():
        if editor.helpers.wanted and editor.helpers.home:
            users[editor.helpers.home.path].append(editor)
    new_files = {}
    for path, sharing in users.items():
        wanted = {name: None for editor in sharing for name in editor.helpers.wanted}
        if editors.project.tree.exists(path) and (module := editors.project.module(path)):
            editors.of(module).helpers.wanted |= wanted
        else:
            new_files[path] = _new_module(tuple(wanted), sharing[0].style)
    return new_files


@lru_cache(maxsize=16)  # A monorepo gets many copies.
def _new_module(names: tuple[str, ...], style: Style) -> bytes:
    parts = closure(names)
    imports = {entry for part in parts for entry in part.imports}
    head = "\n\n".join(filter(None, [HEADER, import_block(imports, Style())]))
    gap = "\n\n" if parts[0].is_assignment else "\n\n\n"
    return style.with_line_ends(style.with_indent(f"{head}{gap}{joined(parts, str)}\n")).encode()
