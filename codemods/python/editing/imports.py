"""The changes to one file's import statements, gathered and then made together."""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from codemods.python.documents import Splice
from codemods.python.editing import statements
from codemods.python.editing.style import Style, comments_in
from codemods.python.source import Module

ImportStatement = ast.Import | ast.ImportFrom


@dataclass(frozen=True)
class Import:
    """`from source import name as local`, or `import name as local` where `source` is empty."""

    source: str
    name: str
    local: str

    @property
    def alias(self) -> str:
        unchanged = self.local == self.name.partition(".")[0]
        return self.name if unchanged else f"{self.name} as {self.local}"


def import_of(statement: ImportStatement, alias: ast.alias) -> Import:
    return Import(_source(statement), alias.name, alias.asname or alias.name.partition(".")[0])


def import_lines(imports: Iterable[Import], style: Style, indent: str = "") -> list[str]:
    """Write import statements in isort's order. A long one's later lines start at `indent`."""
    by_source: dict[str, list[str]] = defaultdict(list)
    for entry in sorted(set(imports), key=lambda entry: _name_order(entry.alias)):
        by_source[entry.source].append(entry.alias)
    lines = [f"import {alias}" for alias in by_source.pop("", [])]
    for source in sorted(by_source, key=_source_order):
        line = f"from {source} import {', '.join(by_source[source])}"
        if len(indent + line) > style.width:
            names = "".join(f"{indent}{style.indent}{alias},\n" for alias in by_source[source])
            line = f"from {source} import (\n{names}{indent})"
        lines.append(line)
    return lines


def import_block(imports: Iterable[Import], style: Style) -> str:
    """Write the standard library's imports, a blank line, and then the others."""
    groups: dict[bool, list[Import]] = {True: [], False: []}
    for entry in imports:
        top = (entry.source or entry.name).partition(".")[0]
        groups[top in sys.stdlib_module_names].append(entry)
    return "\n\n".join("\n".join(import_lines(group, style)) for group in groups.values() if group)


class ImportEdits:
    def __init__(self, module: Module, style: Style) -> None:
        self._module, self._style = module, style
        self.removed: set[ast.alias] = set()
        self._added: dict[ImportStatement, list[Import]] = defaultdict(list)
        self._own_group: dict[ImportStatement, list[Import]] = defaultdict(list)
        self._verbatim: dict[ImportStatement, list[str]] = defaultdict(list)

    def statement_of(self, alias: ast.alias) -> ImportStatement:
        statement = self._module.parents[alias]
        assert isinstance(statement, ImportStatement)
        return statement

    def add(self, new: Import, anchor: ImportStatement) -> None:
        """Make the import where `anchor` makes its own, unless one is made in time already."""
        if not any(
            self.serves(statement, anchor) and new in self._imports_after(statement)
            for statement in self.all_statements()
        ):
            for statement, others in self._added.items():
                if new in others and self.serves(anchor, statement):
                    others.remove(new)
            self._added[anchor].append(new)

    def add_first_party(self, new: Import, anchor: ImportStatement) -> None:
        """Add a file's first import of its own project, in a group after the other imports."""
        run = self._run_around(anchor, across_gaps=True)
        has_group = any(_source(statement) == new.source for statement in run)
        at_top = anchor in self._module.tree.body and statements.has_own_lines(
            self._module, run[-1]
        )
        if at_top and not has_group:
            self._own_group[run[-1]].append(new)
        else:
            self.add(new, anchor)

    def add_line(self, line: str, anchor: ImportStatement) -> None:
        self._verbatim[anchor].append(line)

    def all_statements(self) -> list[ImportStatement]:
        return [*self._module.nodes(ast.Import), *self._module.nodes(ast.ImportFrom)]

    def serves(self, statement: ImportStatement, anchor: ImportStatement) -> bool:
        """Whether what `statement` imports is there for all code that `anchor` is there for."""
        module = self._module
        if not module.same_cell(statement, anchor):
            return False
        if statement in module.tree.body and statement.lineno <= anchor.lineno:
            return True
        return statement in self._run_around(anchor, across_gaps=True)

    def splices(self) -> Iterator[Splice]:
        self._merge_into_existing()
        touched = {
            *self._added,
            *self._verbatim,
            *self._own_group,
            *map(self.statement_of, self.removed),
        }
        emptied = {s for s in touched if self.removed.issuperset(s.names)}
        placed: dict[ImportStatement, list[str]] = {}
        for statement in sorted(touched, key=self._module.start):
            own = [new for new in self._added[statement] if new.source == _source(statement) != ""]
            if own and statement not in emptied and not comments_in(self._module.source(statement)):
                kept = [import_of(statement, a) for a in statement.names if a not in self.removed]
                yield statements.replaced(
                    self._module, statement, self._lines(kept + own, statement)
                )
                self._added[statement] = [new for new in self._added[statement] if new not in own]
            elif statement not in emptied:
                yield from self._without_removed(statement)
            placed[statement] = []
            for line in self._lines(self._added[statement], statement):
                if follower := self._sorted_place(statement, line, emptied):
                    yield statements.inserted_before(self._module, follower, [line])
                else:
                    placed[statement].append(line)
            placed[statement] += self._verbatim[statement]
            if group := self._lines(self._own_group[statement], statement):
                is_first = (
                    statement in emptied
                    and not placed[statement]
                    and self._run_around(statement, False) == [statement]
                )
                placed[statement] += group if is_first else ["", *group]
        going = [statement for statement in emptied if not placed[statement]]
        for statement, lines in placed.items():
            if statement in going:
                yield statements.removed(self._module, statement, going)
            elif statement in emptied:
                yield statements.replaced(self._module, statement, lines[:1])
                yield statements.inserted_after(self._module, statement, lines[1:])
            else:
                yield statements.inserted_after(self._module, statement, lines)

    def _imports_after(self, statement: ImportStatement) -> list[Import]:
        kept = [import_of(statement, a) for a in statement.names if a not in self.removed]
        return kept + self._added.get(statement, [])

    def _lines(self, imports: list[Import], at: ImportStatement) -> list[str]:
        return import_lines(imports, self._style, self._module.indent_at(self._module.start(at)))

    def _merge_into_existing(self) -> None:
        """Move each new name to a nearby statement that imports from the same module."""
        for anchor in sorted(self._added, key=self._module.start):
            run = self._run_around(anchor, across_gaps=True)
            for new in [new for new in self._added[anchor] if new.source]:
                hosts = (
                    s
                    for s in run
                    if any(
                        other.source == new.source and other.name != "*"
                        for other in self._imports_after(s)
                    )
                )
                host = next(hosts, anchor)
                self._added[anchor].remove(new)
                self._added[host].append(new)

    def _without_removed(self, statement: ImportStatement) -> Iterator[Splice]:
        last_kept = max(i for i, alias in enumerate(statement.names) if alias not in self.removed)
        for index, alias in enumerate(statement.names):
            if alias in self.removed:
                yield statements.without_element(self._module, alias, index > last_kept)

    def _sorted_place(
        self, anchor: ImportStatement, line: str, emptied: set[ImportStatement]
    ) -> ImportStatement | None:
        """Find the statement that a new import belongs before, if the imports there are sorted."""
        run = [
            s for s in self._run_around(anchor, across_gaps=False) if isinstance(s, ast.ImportFrom)
        ]
        keys = [_source_order(_source(statement)) for statement in run]
        replaces_commented = anchor in emptied and statements.comments_of(self._module, anchor)
        if keys != sorted(keys) or not line.startswith("from ") or replaces_commented:
            return None
        key = _source_order(line.split()[1])
        later = (s for s, other in zip(run, keys, strict=True) if other > key and s not in emptied)
        return next(later, None)

    def _run_around(self, anchor: ImportStatement, across_gaps: bool) -> list[ImportStatement]:
        """List the imports that stand together with `anchor`, with no other statement between."""
        module, run = self._module, list[ImportStatement]()
        for statement in module.block(anchor):
            joins = bool(run) and module.same_cell(run[-1], statement)
            joins = joins and (across_gaps or statement.lineno - 1 == run[-1].end_lineno)
            if not (joins and isinstance(statement, ImportStatement)):
                if anchor in run:
                    break
                run = []
            if isinstance(statement, ImportStatement):
                run.append(statement)
        return run


def _source(statement: ImportStatement) -> str:
    if isinstance(statement, ast.Import):
        return ""
    return "." * statement.level + (statement.module or "")


def _source_order(source: str) -> tuple[bool, int, str]:
    name = source.lstrip(".")
    return source != name, len(name) - len(source), name.lower()


def _name_order(alias: str) -> tuple[bool, bool, str]:
    name = alias.split()[0]
    return not (name.isupper() and len(name) > 1), not name[0].isupper(), alias.lower()
