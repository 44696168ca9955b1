"""The helpers that one file asks for, and how it gets them: by import, or written into it."""

import ast
import re
from functools import cached_property

from codemods.python.documents import LINE_END
from codemods.python.editing import statements
from codemods.python.editing.file_editor import FileEditor
from codemods.python.editing.imports import Import, ImportStatement, import_block, import_of
from codemods.python.emit.features import features_in, implied
from codemods.python.emit.parts import (
    HEADER,
    Part,
    closure,
    definitions,
    joined,
    part_named,
    template_of,
)
from codemods.python.emit.placement import HelperHome, HelperPlacement
from codemods.python.scopes import Binding
from codemods.python.source import Positioned

BEGIN = "# --- Helpers for agents under a supervising `create_agent`. Yours to edit. ---"
END = "# --- End of the helpers. ---"
WRITTEN_EARLIER = re.compile(
    rf"\A{re.escape(HEADER)}.*|{re.escape(BEGIN)}.*?(?={re.escape(END)})", re.DOTALL
)
_PREFIX = "subagents"
# Keeps import sorters from mixing the helpers' imports with the file's.
_OWN_IMPORTS = "# isort: split"


class HelperRequests:
    def __init__(
        self, editor: FileEditor, placement: HelperPlacement, places: list[Positioned]
    ) -> None:
        self._editor, self._module = editor, editor.module
        self._placement, self._places = placement, places
        self.wanted: set[str] = set()
        self.features: set[str] = set()
        self._anchors: list[ImportStatement] = []
        self._aliases: dict[str, str] = {}
        self._taken_over: set[ast.AST] = set()

    @cached_property
    def home(self) -> HelperHome | None:
        return None if self._own_spans else self._placement.home(self._module)

    def request(self, name: str, anchor: ImportStatement | None) -> str:
        local, module = self._local(name), self._module
        above = [s for s in self._above_first_use if isinstance(s, ImportStatement)]
        if anchor := anchor or next(reversed(above), None):
            self._provide(name, local, anchor)
        elif name not in self.wanted:
            self.wanted.add(name)
            if self.home:
                line = f"from {self.home.source} import {Import('', name, local).alias}"
                first = module.tree.body[ast.get_docstring(module.tree) is not None]
                self._editor.add(statements.inserted_above(module, first, f"{line}\n\n"))
        return local

    def replace_import(self, alias: ast.alias) -> None:
        """This import of an earlier helper goes, and a new helper may have its name."""
        self._editor.imports.removed.add(alias)
        self._taken_over.add(alias)

    def take_over(self, alias: ast.alias, name: str) -> None:
        """Have a helper stand in for an imported name."""
        statement = self._editor.imports.statement_of(alias)
        local = import_of(statement, alias).local
        self.replace_import(alias)
        self._provide(name, local, statement)
        if self.home is None:
            self._aliases[local] = name

    def _provide(self, name: str, local: str, anchor: ImportStatement) -> None:
        self.wanted.add(name)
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

    @cached_property
    def _first_use(self) -> int:
        starts = map(self._module.start, self._top_level_places)
        return min(starts, default=len(self._module.text))

    @cached_property
    def _above_first_use(self) -> list[ast.stmt]:
        return [s for s in self._module.tree.body if self._module.end(s) <= self._first_use]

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
        return [match.span() for match in WRITTEN_EARLIER.finditer(self._module.text)]

    def _is_ours(self, binding: Binding) -> bool:
        at = self._module.start(binding.node) if isinstance(binding.node, Positioned) else -1
        return any(start <= at < end for start, end in self._own_spans)

    def write_inline(self) -> None:
        """Define the wanted helpers in the file. Those that it has already only gain features."""
        module, editor = self._module, self._editor
        offset, before, after, last_import = self._inline_place()
        parts, outgrown = self._missing_parts(offset)
        written = [*parts, *outgrown.values()]
        local = {name: self._local(name) for part in written for name in (part.name, *part.needs)}
        imports = []
        for entry in self._imports_of(written):
            local[entry.local] = editor.import_name(entry.source, entry.name)
            new = Import(entry.source, entry.name, local[entry.local])
            if last_import and self._own_spans[:1] == [(0, len(module.text))]:
                editor.import_as(new, last_import)
            elif not (last_import and editor.has_import(new, last_import)):
                imports.append(new)
        for old, part in outgrown.items():
            text = part.renamed(lambda name: local.get(name, name))
            editor.replace_node(old, editor.style.with_indent(text))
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
        if any(sections):
            editor.replace(offset, offset, before + "\n\n\n".join(filter(None, sections)) + after)

    def _missing_parts(self, offset: int) -> tuple[list[Part], dict[ast.stmt, Part]]:
        """Those to add, and those to put in place of a definition that lacks a feature."""
        module, needed = self._module, implied(self.wanted, frozenset(self.features))
        defined = {
            name: node
            for name, node in definitions(module).items()
            if any(start <= module.start(node) < min(end, offset) for start, end in self._own_spans)
        }
        had = {
            part.name: features_in(node, part.name, template_of(part.name))
            for part in closure(self.wanted, needed)
            if (node := defined.get(self._local(part.name)))
        }
        features, parts, outgrown = needed.union(*had.values()), [], {}
        for part in closure(self.wanted, features):
            if (old := defined.get(self._local(part.name))) is None:
                parts.append(part)
            elif part.name in had and not part.is_assignment:
                was = part_named(part.name, had[part.name]).text
                if was != part_named(part.name, had[part.name] | needed).text:
                    if ast.dump(ast.parse(was).body[0]) != ast.dump(old):
                        raise ValueError(f"`{part.name}` was edited, and lacks what is needed now")
                    outgrown[old] = part
        return parts, outgrown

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
        first_use, earlier = self._first_use, self._above_first_use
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
        anchor = min(self._anchors, key=module.start, default=body[0])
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
        start = statements.top_of(module, body[len(earlier)])
        return start, f"{BEGIN}\n", f"\n\n\n{END}\n\n\n", None
