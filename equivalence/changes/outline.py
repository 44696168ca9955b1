"""Reads a file of either language as statements, and writes those as a baseline stores them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from equivalence.changes.python_outline import python_statements
from equivalence.changes.statements import Kind, Statement
from equivalence.discovery.node.project import SUFFIXES as SCRIPT_SUFFIXES
from equivalence.discovery.python_project import SUFFIXES as PYTHON_SUFFIXES
from equivalence.outline_record import Outline, StoredFile
from equivalence.probes.python.notebook import notebook_source

SOURCE_SUFFIXES = (*PYTHON_SUFFIXES, *SCRIPT_SUFFIXES)


def versions_of(outline: Outline, file: str) -> list[list[Statement]]:
    """List what a file may rightly hold: what was recorded, or a migration of that."""
    recorded = outline.sources.get(file, {})
    migrated = [recorded | form[file] for form in outline.migrated if file in form]
    return [restored(file, version) for version in (recorded, *migrated)]


def statements_of(file: str, data: bytes | None) -> list[Statement] | None:
    """Read a source file of either language. None if it does not parse; empty if it is absent."""
    if data is None:
        return []
    try:
        if file.endswith(".py"):
            return python_statements(file, data)
        if file.endswith(".ipynb"):
            return python_statements(file, notebook_source(data.decode("utf-8-sig")))
        from equivalence.changes.script_outline import script_statements  # Loads tree-sitter.

        return script_statements(file, data)
    except (SyntaxError, ValueError, RecursionError):
        return None


def by_scope(statements: Iterable[Statement]) -> dict[str, list[Statement]]:
    scopes: dict[str, list[Statement]] = {}
    for statement in statements:
        scopes.setdefault(statement.scope, []).append(statement)
    return scopes


def stored(statements: Iterable[Statement]) -> StoredFile:
    """Write each statement as one line of words: its form, its names, and marked details."""
    return {scope: tuple(map(_line, held)) for scope, held in by_scope(statements).items()}


def altered_scopes(before: StoredFile, after: StoredFile) -> StoredFile:
    """Pick the scopes that differ. One that is gone is given as empty."""
    scopes = {**dict.fromkeys(before, ()), **after}
    return {scope: lines for scope, lines in scopes.items() if lines != before.get(scope)}


def restored(file: str, scopes: Mapping[str, Sequence[str]]) -> list[Statement]:
    return [_statement(file, scope, line) for scope, lines in scopes.items() for line in lines]


def _line(statement: Statement) -> str:
    marked = {
        "!": [statement.kind] if statement.kind != "plain" else [],
        "=": statement.binds,
        "~": statement.mutates,
        "@": [statement.block],
        "?": statement.choices,
        "%": [statement.numbers],
        "&": ["environment"] if statement.reads_environment else [],
    }
    details = [mark + word for mark, words in marked.items() for word in words if word]
    words = [statement.form, *statement.names, *details]
    return " ".join(word.replace(" ", "_") for word in words)


def _statement(file: str, scope: str, line: str) -> Statement:
    form, *words = line.split(" ")

    def marked(mark: str) -> tuple[str, ...]:
        return tuple(word[1:] for word in words if word.startswith(mark))

    return Statement(
        scope,
        form,
        kind=cast(Kind, "".join(marked("!")) or "plain"),
        names=tuple(word for word in words if not word.startswith(tuple("!=~@?%&"))),
        binds=marked("="),
        mutates=marked("~"),
        block="".join(marked("@")),
        choices=marked("?"),
        numbers="".join(marked("%")),
        reads_environment=bool(marked("&")),
        file=file,
    )
