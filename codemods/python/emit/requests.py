"""The helpers that one file asks for, and how it gets them: by import, or written into it."""

import ast
import textwrap
from functools import cached_property

from codemods.python.documents import LINE_END
from codemods.python.editing import statements
from codemods.python.editing.file_editor import FileEditor
from codemods.python.editing.imports import Import, ImportStatement, import_of
from codemods.python.emit.existing import ExistingHelpers
from codemods.python.emit.features import Feature
from codemods.python.emit.in_file import BEGIN, END, InFileWriter, Spot
from codemods.python.emit.placement import HelperHome, HelperPlacement
from codemods.python.emit.written import marked_spans
from codemods.python.scopes import Binding
from codemods.python.source import Positioned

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
        self.features: set[Feature] = set()
        self._anchors: list[ImportStatement] = []
        self._aliases: dict[str, str] = {}
        self._taken_over: set[ast.AST] = set()

    @cached_property
    def home(self) -> HelperHome | None:
        """The module that the helpers are imported from. None where they stand in this file."""
        return None if self._own_spans else self._placement.home(self._module)

    def request(self, name: str, anchor: ImportStatement | None) -> str:
        """Ask for a helper, to be imported near `anchor`, and return its name in this file."""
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
        """Remove the import of an earlier helper, and let a new helper have its name."""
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
        """Choose the import to stand beside: the project's own, unless that comes too late.

        Where `near` is guarded, as in a `try`, the helpers are imported there too.
        """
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
        """The parts of the file that hold an earlier run's helpers, if more can join them."""
        return marked_spans(self._module) if self._existing else []

    @cached_property
    def _existing(self) -> ExistingHelpers | None:
        return self._placement.helpers_to_add_to(self._module)

    def _is_ours(self, binding: Binding) -> bool:
        at = self._module.start(binding.node) if isinstance(binding.node, Positioned) else -1
        return any(start <= at < end for start, end in self._own_spans)

    def write_here(self) -> None:
        """Define the wanted helpers in this file, beside any that it has already."""
        aliases = {alias: self._local(name) for alias, name in self._aliases.items()}
        writer = InFileWriter(self._editor, self._existing, self._local, self._spot())
        writer.write(self.wanted, self.features, aliases)

    def _spot(self) -> Spot:
        """Find where helpers go: after those of an earlier run, or else after the imports."""
        module, body = self._module, self._module.tree.body
        earlier = self._above_first_use
        imports = [statement for statement in earlier if isinstance(statement, ImportStatement)]
        for _, end in self._own_spans:
            if end <= self._first_use:
                end = len(module.text[:end].rstrip())
                above = [statement for statement in imports if module.end(statement) < end]
                return Spot(end, "\n\n\n", "", above[-1] if above else None)

        begin = f"{BEGIN}\n{_comment(self._placement.why_pasted(module))}"
        # In a notebook, stay in the cell that imported the library: it is sure to have run.
        anchor = min(self._anchors, key=module.start, default=body[0])
        holders = [s for s in earlier if s in imports or s in module.ancestors(anchor)]
        holders = [statement for statement in holders if module.same_cell(statement, anchor)]
        if not holders:
            start = statements.top_of(module, body[len(earlier)])
            return Spot(start, begin, f"\n\n\n{END}\n\n\n", None)

        last = holders[-1]
        above = [statement for statement in imports if statement.lineno <= last.lineno]
        return Spot(
            module.line_end(module.end(last)),
            f"\n\n{_OWN_IMPORTS}\n{begin}",
            f"\n\n\n{END}{self._gap_after(last)}",
            above[-1] if above else None,
        )

    def _gap_after(self, statement: ast.stmt) -> str:
        """Return the line ends that it takes to leave two blank lines before the next statement."""
        module = self._module
        later = [other for other in module.tree.body if other.lineno > statement.lineno]
        if not any(module.same_cell(other, statement) for other in later):
            return ""
        rest = module.text[module.line_end(module.end(statement)) :]
        blank_lines = len(LINE_END.findall(rest.removesuffix(rest.lstrip()))) - 1
        return "\n" * (2 - min(blank_lines, 2))


def _comment(reason: str) -> str:
    """Say why the helpers stand here. The blank line keeps it apart from the first of them."""
    lines = textwrap.wrap(f"They stand in this file because {reason}.", 86)
    return "".join(f"# {line}\n" for line in lines) + "\n"
