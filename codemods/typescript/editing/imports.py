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
from codemods.typescript.project import Project
from codemods.typescript.scopes import Scopes, binding_of, is_reference
from codemods.typescript.syntax import (
    Source,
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
    specifier: str
    name: str
    local: str
    is_type: bool
    # The statement that loaded the library. None puts the import at the top of the file.
    anchor: Node | None


class Imports:
    def __init__(self, project: Project, editor: Editor) -> None:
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
        """What to call the export at `near`, which is a use of the library."""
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
        """A name for an import, which nothing in the file has."""
        free = self._unused(self._source.root, name, alias, set().union(*self._invented.values()))
        self._invented[None].add(free)
        return free

    def local_name(
        self, near: Node, name: str, alias: str | None = None, *, reserve: bool = True
    ) -> str:
        """A name to declare beside the node, which hides nothing that its block uses."""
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
        written = " ".join(splice.code for splice in self._editor.splices)
        used = [
            request
            for request, is_moved in self._requests.items()
            if is_moved or re.search(rf"(?<![\w$]){request.local}(?![\w$])", written)
        ]
        groups: dict[tuple[str, Node | None], list[Request]] = defaultdict(list)
        static = {r.local for r in used if self._form(r.anchor) != LAZY and _is_top(r.anchor)}
        first_top = min(
            (r.anchor for r in used if r.anchor and r.local in static and _is_top(r.anchor)),
            key=lambda n: n.start_byte,
            default=None,
        )
        for request in sorted(
            used, key=lambda r: (r.specifier.startswith("."), r.specifier, r.name.lower())
        ):
            anchor = first_top if request.local in static else request.anchor
            if request.is_type and self._form(anchor) != STATIC:
                anchor = None
            group = groups[request.specifier, anchor]
            if request.local not in (other.local for other in group):
                group.append(request)
        for (specifier, anchor), group in groups.items():
            self._write_statement(specifier, anchor, group)
        return used

    def _existing(self, specifier: str, name: str, near: Node, is_type: bool) -> str | None:
        for link in self._source.derived(links):
            if link.local and link.name == name and link.module == specifier:
                statement = statement_of(link.node)
                only_type = has_token(statement, "type") or has_token(link.node, "type")
                in_time = (
                    statement.type == "import_statement" or statement.end_byte < near.start_byte
                )
                visible = Scopes.of(self._source).lookup(near, text(link.local))
                if (
                    in_time
                    and visible
                    and visible.name == link.local
                    and (is_type or not only_type)
                ):
                    return text(link.local)
        return None

    def _anchor(self, near: Node) -> Node | None:
        binding = binding_of(self._source, field(near, "object") or near)
        link = binding and self._project.link_of(binding)
        statement = statement_of(link.node) if link else None
        is_declared = (
            link and link.node.type != "call_expression" and binding and not binding.is_parameter
        )
        holds = statement and statement.parent and contains(statement.parent, near)
        return statement if is_declared and holds else None

    def _form(self, anchor: Node | None) -> str:
        if anchor is None:
            return (
                STATIC if self._source.typed or is_module(self._project, self._source) else REQUIRE
            )
        if anchor.type == "import_statement":
            return STATIC
        return LAZY if re.search(r"\bawait\s+import\b", text(anchor)) else REQUIRE

    def _write_statement(self, specifier: str, anchor: Node | None, group: list[Request]) -> None:
        editor, form = self._editor, self._form(anchor)
        names = [(r.name, r.local, r.is_type) for r in group]
        if _is_top(anchor) and (braces := self._braces_importing(specifier, form, anchor)):
            self._extend(braces, [_entry(*name, form) for name in names])
            return
        line = import_statement(editor.style, form, specifier, names)
        statements = [node for node in parts(self._source.root) if not _is_preamble(node)]
        if form != STATIC:
            editor.insert_before(anchor or statements[0], [line])
            return
        run = [anchor] if anchor else []
        for statement in statements[statements.index(anchor) + 1 if anchor else 0 :]:
            if statement.type != "import_statement":
                break
            run.append(statement)
        if run and (anchor is None or specifier.startswith(".")):
            editor.insert_after(run[-1], [line])
        else:
            editor.insert_before(anchor or statements[0], [line])

    def _braces_importing(self, specifier: str, form: str, anchor: Node | None) -> Node | None:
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
        """A list that was in order stays so, and one that grows too wide is broken into lines."""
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
    """Each name comes with its local name, and whether it is only a type."""
    only_types = all(is_type for _, _, is_type in names)
    items = [
        Item(_entry(name, local, is_type and not only_types, form))
        for name, local, is_type in names
    ]
    module = style.quoted(specifier)
    start = ("import type " if only_types else "import ") if form == STATIC else "const "
    end = (f" from {module}" if form == STATIC else f" = {form}({module})") + style.semicolon
    # As Prettier does, an import of one name stays on its line however long that is.
    is_single = form == STATIC and len(names) == 1 and " " not in items[0].code
    room = sys.maxsize if is_single else style.width - len(start + end)
    return start + put_together("{}", items, Layout(style.indent), room, style.padding) + end


def is_module(project: Project, source: Source) -> bool:
    """Whether the file is an ES module rather than CommonJS."""
    if source.path.endswith((".mjs", ".cjs")):
        return source.path.endswith(".mjs")
    if any(node.type in ("import_statement", "export_statement") for node in parts(source.root)):
        return True
    manifest = project.packages.manifest_of(source.path)
    return manifest is not None and project.packages.json(manifest).get("type") == "module"


def _entry(name: str, local: str, is_type: bool, form: str) -> str:
    renamed = (
        name if name == local else f"{name} as {local}" if form == STATIC else f"{name}: {local}"
    )
    return f"type {renamed}" if is_type else renamed


def _is_name(node: Node) -> bool:
    parent = node.parent
    is_imported = parent and parent.type == "import_specifier" and parts(parent)[-1] == node
    return bool(is_imported) or is_reference(node)


def _is_top(anchor: Node | None) -> bool:
    return anchor is None or (anchor.parent is not None and anchor.parent.type == "program")


def _is_preamble(statement: Node) -> bool:
    is_directive = statement.type == "expression_statement" and parts(statement)[0].type == "string"
    return is_directive or statement.type == "hash_bang_line"
