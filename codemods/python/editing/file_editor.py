"""Gathers the edits to one file, so that it is parsed once and written once."""

import ast

from codemods.python.documents import Splice, spliced
from codemods.python.editing import statements
from codemods.python.editing.imports import Import, ImportEdits, ImportStatement, import_of
from codemods.python.editing.layout import Group
from codemods.python.editing.names import Names
from codemods.python.editing.style import Style
from codemods.python.project import PythonCodebase
from codemods.python.scopes import Binding
from codemods.python.source import Module, Positioned

# Modules that export the very same objects.
_SAME_EXPORTS = {
    "langchain_core.messages": "langchain.messages",
    "langchain_core.tools": "langchain.tools",
    "typing_extensions": "typing",
}


class FileEditor:
    """Collects the edits to one file. New text has "\\n", and gets the file's line ends."""

    def __init__(self, project: PythonCodebase, module: Module, places: list[Positioned]) -> None:
        self.module = module
        self.style = Style.of(module)
        self.names = Names(project, module, places)
        self.imports = ImportEdits(module, self.style)
        self.released: set[ast.AST] = set()
        # The imported names that new code reads.
        self.relied_on: set[str] = set()
        self._splices: list[Splice] = []

    def replace(self, start: int, end: int, text: str) -> None:
        """Replace a range, and any earlier edits in it. Build `text` from `text()` to keep them."""
        if start < end:
            self._splices = [s for s in self._splices if not _inside(s, start, end)]
        self._splices.append(Splice(start, end, text))

    def add(self, splice: Splice) -> None:
        self.replace(splice.start, splice.end, splice.replacement)

    def replace_node(self, node: Positioned, text: str) -> None:
        self.replace(self.module.start(node), self.module.end(node), text)

    def text(self, node: Positioned) -> str:
        return self.text_between(self.module.start(node), self.module.end(node))

    def text_between(self, start: int, end: int) -> str:
        """Return a range of the source, with the edits made inside it so far."""
        inside = [splice for splice in self._splices if _inside(splice, start, end)]
        return spliced(self.module.text[start:end], inside, start)

    def brackets(self, node: ast.Call | ast.List) -> Group:
        """Take a call or a list apart, with its comments and the edits made inside it so far."""
        from codemods.python.editing.brackets import read_brackets  # It imports LibCST.

        start, end = self.module.start(node), self.module.end(node)
        inside = [s for s in self._splices if _inside(s, start, end) and s.start < end]
        return read_brackets(self.module, node, spliced(self.module.text[start:end], inside, start))

    def imported(self, source: str, name: str, near: ast.alias) -> str:
        """Import `source.name` where the alias `near` is, and return its local name."""
        local = self.import_name(source, name)
        self.import_as(Import(source, name, local), self.imports.statement_of(near))
        return local

    def import_name(self, source: str, name: str) -> str:
        def same(binding: Binding) -> bool:
            statement = self.module.parents[binding.node]
            if not (isinstance(statement, ImportStatement) and isinstance(binding.node, ast.alias)):
                return False
            theirs = import_of(statement, binding.node)
            return (_home(theirs.source), theirs.name) == (_home(source), name)

        prefix = source.partition(".")[0].removesuffix("_core") or "module"
        return self.names.choose((_home(source), name), name, prefix, same)

    def import_as(self, new: Import, anchor: ImportStatement) -> None:
        self.relied_on.add(new.local)
        if not self.has_import(new, anchor):
            self.imports.add(new, anchor)

    def has_import(self, wanted: Import, at: ast.stmt) -> bool:
        """Whether the file imports this at its top level before `at`, from any of its homes."""
        return any(
            (_home(theirs.source), theirs.alias) == (_home(wanted.source), wanted.alias)
            for statement in self.module.tree.body
            if isinstance(statement, ImportStatement) and statement.lineno <= at.lineno
            if self.module.same_cell(statement, at)
            for alias in statement.names
            if alias not in self.imports.removed and (theirs := import_of(statement, alias))
        )

    def move_import(self, alias: ast.alias, source: str, name: str | None = None) -> None:
        """Import a name from another module, under the local name that it had."""
        statement = self.imports.statement_of(alias)
        self.imports.removed.add(alias)
        local = import_of(statement, alias).local
        self.imports.add(Import(source, name or alias.name, local), statement)

    def release(self, use: ast.expr) -> None:
        """Record that a use of an imported name is gone. The import goes with its last use."""
        self.released.add(use)
        if isinstance(use, ast.Attribute):
            self.release(use.value)

    def comment_above(self, node: Positioned, text: str) -> None:
        module = self.module
        statement = module.statement(node)
        while not module.starts_line(statement):
            outer = module.parents[statement]
            first = module.block(statement)[0]
            statement = module.statement(outer) if first is statement else first
        start = module.line_start(module.start(statement))
        splice = Splice(start, start, f"{module.indent_at(start)}# {text}\n")
        already_there = text in "".join(module.text[:start].splitlines()[-8:])
        if splice not in self._splices and not already_there:
            self.add(splice)

    def remove_statement(self, statement: ast.stmt) -> None:
        self.add(statements.removed(self.module, statement))

    def edited(self) -> bytes:
        """Return the file with all its edits. Call this once."""
        insertions = [splice.start for splice in self._splices if splice.start == splice.end]
        splices = [
            *(_up_to(insertions, splice) for splice in self.imports.splices()),
            *self._splices,
        ]
        styled = [Splice(s.start, s.end, self.style.with_line_ends(s.replacement)) for s in splices]
        return self.module.document.edited(styled)


def _inside(splice: Splice, start: int, end: int) -> bool:
    """Tell whether a splice lies in a range. An insertion at its start may be the line above."""
    return start <= splice.start and splice.end <= end and splice.end > start


def _up_to(insertions: list[int], splice: Splice) -> Splice:
    """Cut a deletion short where something is inserted, so that the line end there stays."""
    inside = [at for at in insertions if splice.start < at < splice.end and not splice.replacement]
    return Splice(splice.start, min(inside), "") if inside else splice


def _home(source: str) -> str:
    return _SAME_EXPORTS.get(source, source)
