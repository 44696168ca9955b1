"""The helpers that one file asks for, and how it gets them: by import, or written into it."""

import ast
import re
from functools import cached_property
from typing import TYPE_CHECKING

from codemods.python.documents import LINE_END
from codemods.python.editing.imports import Import, ImportStatement, import_block, import_of
from codemods.python.emit.parts import Part, closure, joined
from codemods.python.emit.placement import HEADER, HelperHome, HelperPlacement
from codemods.python.scopes import Binding
from codemods.python.source import Positioned

if TYPE_CHECKING:
    from codemods.python.editor import ModuleEditor

BEGIN = "# --- Helpers that run agents under a supervising `create_agent`. Yours to edit. ---"
END = "# --- End of the helpers. ---"
_PREFIX = "subagents"
# Keeps import sorters from mixing the helpers' imports with the file's.
_OWN_IMPORTS = "# isort: split"


class HelperRequests:
    def __init__(
        self, editor: "ModuleEditor", placement: HelperPlacement, places: list[Positioned]
    ) -> None:
        self._editor, self._module = editor, editor.module
        self._placement, self._places = placement, places
        self.wanted: dict[str, None] = {}
        self._anchors: list[ImportStatement] = []
        self._aliases: dict[str, str] = {}
        self._taken_over: set[ast.AST] = set()

    @cached_property
    def home(self) -> HelperHome | None:
        return None if self._own_spans else self._placement.home(self._module)

    def request(self, name: str, anchor: ImportStatement) -> str:
        local = self._local(name)
        self._provide(name, local, anchor)
        return local

    def take_over(self, alias: ast.alias, name: str) -> None:
        """Have a helper stand in for an imported name."""
        statement = self._editor.imports.statement_of(alias)
        local = import_of(statement, alias).local
        self._editor.imports.removed.add(alias)
        self._taken_over.add(alias)
        self._provide(name, local, statement)
        if self.home is None:
            self._aliases[local] = name

    def _provide(self, name: str, local: str, anchor: ImportStatement) -> None:
        self.wanted[name] = None
        self._anchors.append(anchor)
        if self.home and self.home.beside:
            self._editor.imports.add(Import(self.home.source, name, local), self._anchor(anchor))
        elif self.home:
            self._editor.imports.add_first_party(Import(self.home.source, name, local), anchor)

    def _anchor(self, near: ImportStatement) -> ImportStatement:
        """With the project's other imports, unless that is too late or `near` is guarded."""
        module, proof = self._module, self.home.beside if self.home else None
        if proof is None or any(place.lineno < proof.lineno for place in self._top_level_places):
            return near
        after_path_change = "sys.path" in module.text and near.lineno < proof.lineno
        return proof if near in module.tree.body or after_path_change else near

    @cached_property
    def _top_level_places(self) -> list[Positioned]:
        return [p for p in self._places if not isinstance(p, ast.alias)]

    def _local(self, name: str) -> str:
        def same(binding: Binding) -> bool:
            node, statement = binding.node, self._module.parents[binding.node]
            if isinstance(node, ast.alias) and isinstance(statement, ImportStatement):
                ours = self.home and import_of(statement, node).source == self.home.source
                return node in self._taken_over or bool(ours and node.name == name)
            return self._is_ours(binding)

        return self._editor.names.choose((_PREFIX, name), name, _PREFIX, same)

    @cached_property
    def _own_spans(self) -> list[tuple[int, int]]:
        """The parts of the file that an earlier migration wrote."""
        text = self._module.text
        if text.startswith(HEADER):
            return [(0, len(text))]
        block = re.compile(f"{re.escape(BEGIN)}.*?(?={re.escape(END)})", re.DOTALL)
        return [match.span() for match in block.finditer(text)]

    def _is_ours(self, binding: Binding) -> bool:
        at = self._module.start(binding.node) if isinstance(binding.node, Positioned) else -1
        return any(start <= at < end for start, end in self._own_spans)

    def write_inline(self) -> None:
        """Define the wanted helpers in the file. Those that it has already are not touched."""
        module, editor = self._module, self._editor
        offset, before, after, last_import = self._inline_place()
        parts = [part for part in closure(self.wanted) if not self._is_defined(part.name, offset)]
        local = {name: self._local(name) for part in parts for name in (part.name, *part.needs)}
        imports = []
        for entry in self._imports_of(parts):
            local[entry.local] = editor.import_name(entry.source, entry.name)
            new = Import(entry.source, entry.name, local[entry.local])
            if last_import and self._own_spans[:1] == [(0, len(module.text))]:
                editor.import_as(new, last_import)
            elif not (last_import and editor.has_import(new, last_import)):
                imports.append(new)
        aliases = [
            f"{a} = {self._local(name)}"
            for a, name in self._aliases.items()
            if a != self._local(name)
        ]
        sections = [
            import_block(imports, editor.style),
            editor.style.with_indent(joined(parts, lambda name: local.get(name, name))),
            "\n".join(aliases),
        ]
        if parts and parts[0].is_assignment:
            sections[:2] = ["\n\n".join(filter(None, sections[:2]))]
        if parts or aliases:
            editor.replace(offset, offset, before + "\n\n\n".join(filter(None, sections)) + after)

    def _is_defined(self, name: str, offset: int) -> bool:
        bindings = self._module.scopes.bound_in(self._module.tree, self._local(name))
        return any(self._is_ours(b) and self._module.start(b.node) < offset for b in bindings)  # type: ignore[arg-type]

    def _imports_of(self, parts: list[Part]) -> list[Import]:
        scopes = self._module.scopes
        hidden = {
            name
            for part in parts
            for name in part.builtins
            if scopes.bound_in(self._module.tree, name)
        }
        imports = {entry for part in parts for entry in part.imports}
        imports |= {Import("builtins", name, name) for name in hidden}
        return sorted(imports, key=lambda entry: (entry.source, entry.name))

    def _inline_place(self) -> tuple[int, str, str, ImportStatement | None]:
        """The offset, the text before and after the helpers, and the last import above them."""
        module, body = self._module, self._module.tree.body
        uses = self._top_level_places
        first_use = min((module.start(place) for place in uses), default=len(module.text))
        earlier = [statement for statement in body if module.end(statement) <= first_use]
        imports = [statement for statement in earlier if isinstance(statement, ImportStatement)]
        for _, end in self._own_spans:
            if end <= first_use:
                end = len(module.text[:end].rstrip())
                return (
                    end,
                    "\n\n\n",
                    "",
                    next((s for s in reversed(imports) if module.end(s) < end), None),
                )
        # In a notebook, stay in the cell that imported the library: it is sure to have run.
        anchor = min(self._anchors, key=module.start)
        holders = [s for s in earlier if s in imports or s in module.ancestors(anchor)]
        last = next((s for s in reversed(holders) if module.same_cell(s, anchor)), None)
        if last:
            end = module.line_end(module.end(last))
            rest = module.text[end:]
            blank_lines = len(LINE_END.findall(rest.removesuffix(rest.lstrip()))) - 1
            following = [s for s in body if s.lineno > last.lineno and module.same_cell(s, last)]
            gap = "\n" * (2 - min(blank_lines, 2)) if following else ""
            last_import = next((s for s in reversed(imports) if s.lineno <= last.lineno), None)
            return end, f"\n\n{_OWN_IMPORTS}\n{BEGIN}\n", f"\n\n\n{END}{gap}", last_import
        first = body[len(earlier)]
        line = min(node.lineno for node in [first, *getattr(first, "decorator_list", [])]) - 1
        while (
            line
            and module.text.startswith("# ", module.line_starts[line - 1])
            and not module.is_notebook
            and earlier
        ):
            line -= 1
        return module.line_starts[line], f"{BEGIN}\n", f"\n\n\n{END}\n\n\n", None
