"""Brings names into a file, in the way that the file loads its modules."""

import re
import sys
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, count

from tree_sitter import Node

from codemods.typescript.editing.editor import Editor
from codemods.typescript.editing.lists import Item, Layout, put_together, take_apart
from codemods.typescript.editing.style import Style
from codemods.typescript.links import links
from codemods.typescript.project import ScriptCodebase
from codemods.typescript.scopes import Scopes, binding_of, is_reference
from codemods.typescript.syntax import (
    Script,
    contains,
    field,
    has_token,
    parts,
    statement_of,
    text,
)

# What a name is called in a file that has a use of its own for it.
ALIASES = {
    "createAgent": "createLangChainAgent",
    "tool": "createTool",
    "z": "zod",
    "fullHistory": "returnFullHistory",
    "lastMessage": "returnLastMessage",
    "modelInput": "modelInputMiddleware",
    "postModelHook": "postModelMiddleware",
    "preModelHook": "preModelMiddleware",
    "structuredResponse": "structuredResponseMiddleware",
}
STATIC, REQUIRE, LAZY = "import", "require", "await import"


@dataclass(frozen=True)
class Request:
    """An export that the new code may come to use, and its name in this file."""

    specifier: str
    name: str
    local: str
    is_type: bool
    # The statement that loaded the library. None puts the import at the top of the file.
    anchor: Node | None


class Imports:
    """Hands out the names that a file's new code uses, and then writes their imports."""

    def __init__(self, project: ScriptCodebase, editor: Editor) -> None:
        self._project = project
        self._editor = editor
        self._source = editor.source
        self._requests: dict[Request, bool] = {}
        # The names that were made up in each block. Those of imports are under None.
        self._invented: dict[Node | None, set[str]] = defaultdict(set)

    @property
    def has_requests(self) -> bool:
        return bool(self._requests)

    def name(self, specifier: str, name: str, near: Node, *, is_type: bool = False) -> str:
        """Give the name by which code at `near`, a use of the library, can refer to an export."""
        if existing := self._existing(specifier, name, near, is_type):
            return existing
        earlier = (r.local for r in self._requests if (r.specifier, r.name) == (specifier, name))
        local = next(earlier, None) or self.free_name(name, ALIASES.get(name))
        anchor = None if is_type else self._anchor(near)
        self._requests.setdefault(Request(specifier, name, local, is_type, anchor), False)
        return local

    def move(self, specifier: str, name: str, use: Node, *, is_type: bool) -> None:
        """Import the export under the name of `use`. The caller removes the old import."""
        anchor = None if is_type else self._anchor(use)
        self._requests[Request(specifier, name, text(use), is_type, anchor)] = True

    def free_name(self, name: str, alias: str | None = None) -> str:
        """Choose a name for an import, which nothing in the file has."""
        free = self._unused(self._source.root, name, alias, set().union(*self._invented.values()))
        self._invented[None].add(free)
        return free

    def local_name(
        self, near: Node, name: str, alias: str | None = None, *, reserve: bool = True
    ) -> str:
        """Choose a name to declare beside the node, which hides nothing that its block uses."""
        statement = statement_of(near)
        block = statement.parent or statement
        if not reserve:
            return self._unused(
                statement, name, alias, self._invented[None] | self._invented[block]
            )
        # Parameters share the scope of their function's body.
        scope = block.parent if block.parent and block.type == "statement_block" else block
        free = self._unused(scope, name, alias, self._invented[None] | self._invented[block])
        self._invented[block].add(free)
        return free

    def _unused(self, scope: Node, name: str, alias: str | None, taken: set[str]) -> str:
        candidates = chain([name, alias or name], (f"{alias or name}{n}" for n in count(2)))
        return next(
            candidate
            for candidate in candidates
            if candidate not in taken
            and not any(map(_is_name, self._source.words(candidate, scope)))
        )

    def write(self) -> list[Request]:
        """Add the imports that the edits have come to use, and return them."""
        used = self._used_requests()
        # A name that is needed at the top of the file is imported there once, for all its uses.
        at_top = [r for r in used if _is_top(r.anchor) and self._form(r.anchor) != LAZY]
        top_names = {request.local for request in at_top}
        top_anchors = [
            r.anchor for r in used if r.local in top_names and r.anchor and _is_top(r.anchor)
        ]
        first_top = min(top_anchors, key=lambda anchor: anchor.start_byte, default=None)

        groups: dict[tuple[str, Node | None], dict[str, Request]] = defaultdict(dict)
        for request in sorted(used, key=_packages_first):
            anchor = first_top if request.local in top_names else request.anchor
            if request.is_type and self._form(anchor) != STATIC:
                anchor = None
            groups[request.specifier, anchor].setdefault(request.local, request)
        for (specifier, anchor), group in groups.items():
            self._write_statement(specifier, anchor, list(group.values()))
        return used

    def _used_requests(self) -> list[Request]:
        """Pick the requests whose names the edits hold. Trial code may have asked for others."""
        written = " ".join(splice.code for splice in self._editor.splices)
        used = []
        for request, is_moved in self._requests.items():
            if is_moved or re.search(rf"(?<![\w$]){request.local}(?![\w$])", written):
                used.append(request)
        return used

    def _existing(self, specifier: str, name: str, near: Node, is_type: bool) -> str | None:
        """Find a name under which the export is already imported, and usable at `near`."""
        for link in self._source.derived(links):
            if not link.local or link.name != name or link.module != specifier:
                continue
            statement = statement_of(link.node)
            is_type_only = has_token(statement, "type") or has_token(link.node, "type")
            is_in_time = (
                statement.type == "import_statement" or statement.end_byte < near.start_byte
            )
            meant = Scopes.of(self._source).lookup(near, text(link.local))
            is_visible = meant is not None and meant.name == link.local
            if is_in_time and is_visible and (is_type or not is_type_only):
                return text(link.local)
        return None

    def _anchor(self, near: Node) -> Node | None:
        """Find the statement that loaded the library for `near`. New imports go beside it."""
        binding = binding_of(self._source, field(near, "object") or near)
        if binding is None or binding.is_parameter:
            return None
        link = self._project.link_of(binding)
        if link is None or link.node.type == "call_expression":
            return None
        statement = statement_of(link.node)
        return statement if statement.parent and contains(statement.parent, near) else None

    def _form(self, anchor: Node | None) -> str:
        """Tell how a module is loaded at the anchor, or else at the top of the file."""
        if anchor is None:
            can_import = self._source.typed or is_module(self._project, self._source)
            return STATIC if can_import else REQUIRE
        if anchor.type == "import_statement":
            return STATIC
        return LAZY if re.search(r"\bawait\s+import\b", text(anchor)) else REQUIRE

    def _write_statement(self, specifier: str, anchor: Node | None, group: list[Request]) -> None:
        editor, form = self._editor, self._form(anchor)
        names = [(request.name, request.local, request.is_type) for request in group]
        if _is_top(anchor) and (braces := self._braces_importing(specifier, form, anchor)):
            self._extend(braces, [_entry(*name, form) for name in names])
            return
        line = import_statement(editor.style, form, specifier, names)
        statements = [node for node in parts(self._source.root) if not _is_preamble(node)]
        # A package takes the library's place. The project's own modules go after all packages.
        goes_last = form == STATIC and (anchor is None or specifier.startswith("."))
        if goes_last and (last := _last_import(statements, anchor)):
            editor.insert_after(last, [line])
        else:
            editor.insert_before(anchor or statements[0], [line])

    def _braces_importing(self, specifier: str, form: str, anchor: Node | None) -> Node | None:
        """Find an import of the same module, in the same form, that can take more names."""
        for link in self._source.derived(links):
            braces, statement = link.node.parent, statement_of(link.node)
            if link.module != specifier or braces is None or self._form(statement) != form:
                continue
            if braces.type == "named_imports" and not has_token(statement, "type"):
                return braces
            is_earlier = anchor is not None and statement.start_byte <= anchor.start_byte
            is_plain = all(entry.type != "rest_pattern" for entry in parts(braces))
            if braces.type == "object_pattern" and _is_top(statement) and is_earlier and is_plain:
                return braces
        return None

    def _extend(self, braces: Node, codes: list[str]) -> None:
        """Add names to an import. A sorted list stays so, and one too wide is broken into lines."""
        editor, style = self._editor, self._editor.style
        layout = take_apart(editor, braces)
        items = list(layout.items.values())
        is_sorted = items == sorted(items, key=lambda item: item.code.lower())
        items += map(Item, codes)
        if is_sorted:
            items.sort(key=lambda item: item.code.removeprefix("type ").lower())
        room = style.width - len(text(statement_of(braces))) + len(text(braces))
        editor.replace(braces, put_together("{}", items, layout, room, style.padding))


def import_statement(
    style: Style, form: str, specifier: str, names: list[tuple[str, str, bool]]
) -> str:
    """Write an import. Each name comes with its local name, and whether it is only a type."""
    only_types = all(is_type for _, _, is_type in names)
    items = []
    for name, local, is_type in names:
        items.append(Item(_entry(name, local, is_type and not only_types, form)))
    module = style.quoted(specifier)
    if form == STATIC:
        start = "import type " if only_types else "import "
        end = f" from {module}{style.semicolon}"
    else:
        start, end = "const ", f" = {form}({module}){style.semicolon}"
    # As Prettier does, an import of one name stays on its line however long that is.
    is_single = form == STATIC and len(names) == 1 and " " not in items[0].code
    room = sys.maxsize if is_single else style.width - len(start + end)
    return start + put_together("{}", items, Layout(style.indent), room, style.padding) + end


def is_module(project: ScriptCodebase, source: Script) -> bool:
    """Tell whether the file is an ES module rather than CommonJS."""
    if source.path.endswith((".mjs", ".cjs")):
        return source.path.endswith(".mjs")
    if any(node.type in ("import_statement", "export_statement") for node in parts(source.root)):
        return True
    manifest = project.packages.manifest_of(source.path)
    return manifest is not None and project.packages.json(manifest).get("type") == "module"


def _packages_first(request: Request) -> tuple[bool, str, str]:
    return request.specifier.startswith("."), request.specifier, request.name.lower()


def _last_import(statements: list[Node], anchor: Node | None) -> Node | None:
    """Find the end of the run of imports that begins at the anchor, or else at the top."""
    last = None
    for statement in statements[statements.index(anchor) if anchor else 0 :]:
        if statement.type != "import_statement":
            break
        last = statement
    return last


def _entry(name: str, local: str, is_type: bool, form: str) -> str:
    entry = name
    if local != name:
        entry += f" as {local}" if form == STATIC else f": {local}"
    return f"type {entry}" if is_type else entry


def _is_name(node: Node) -> bool:
    parent = node.parent
    is_imported = parent and parent.type == "import_specifier" and parts(parent)[-1] == node
    return bool(is_imported) or is_reference(node)


def _is_top(anchor: Node | None) -> bool:
    return anchor is None or (anchor.parent is not None and anchor.parent.type == "program")


def _is_preamble(statement: Node) -> bool:
    is_directive = statement.type == "expression_statement" and parts(statement)[0].type == "string"
    return is_directive or statement.type == "hash_bang_line"
