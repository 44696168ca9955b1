"""Reads questions from a spreadsheet that was saved as CSV or with tabs."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from migrate.errors import UserError

ENDINGS = (".csv", ".tsv")
DELIMITERS = ",;\t|"
# No text has this, so each row stays one cell, whatever commas it holds.
NO_DELIMITER = "\x1f"
HEADINGS = ("question", "query", "prompt", "input", "message", "text", "user")
# A title and a few notes may stand above the headings.
MAX_ROWS_ABOVE = 10


class Table(NamedTuple):
    """Where a file's questions are."""

    delimiter: str
    # The line on which the headings end.
    heading_line: int
    column: int
    width: int


def find_table(path: str, text: str) -> Table | None:
    """Find the column of questions by its heading. None means that this is plain text."""
    is_named_so = path.lower().endswith(ENDINGS)
    for delimiter in (*DELIMITERS, NO_DELIMITER):
        rows = _rows(path, text, delimiter, strict=False)
        for line, cells in islice(rows, MAX_ROWS_ABOVE if is_named_so else 1):
            if len(cells) == 1 and delimiter != NO_DELIMITER:
                continue
            column = _question_column(path, cells)
            if column is not None:
                return Table(delimiter, line, column, len(cells))
    if is_named_so:
        raise UserError(
            f"{path}: no column is headed `question`. Give the questions that heading, or save "
            "them as a .txt file with one on each line."
        )
    return None


def questions_in_table(path: str, text: str, table: Table) -> Iterator[tuple[int, str]]:
    """Yield each question, with the line on which its row ends."""
    for line, cells in _rows(path, text, table.delimiter, strict=True):
        if line <= table.heading_line:
            continue
        if any(cells[table.width :]):
            raise UserError(
                f"{path}: line {line} has more cells than there are headings. "
                f"Put a question that holds {table.delimiter!r} in double quotes."
            )
        question = cells[table.column] if table.column < len(cells) else ""
        # Exports that were joined repeat their headings.
        if question and _heading(question) not in HEADINGS:
            yield line, question


def _rows(path: str, text: str, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that are not empty."""
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        if strict:
            raise UserError(f"{path}: line {reader.line_num} is not valid CSV: {error}") from error


def _question_column(path: str, cells: list[str]) -> int | None:
    headings = [_heading(cell) for cell in cells]
    # Beside `question`, a column such as `user` or `text` holds something else.
    wanted = HEADINGS[:1] if HEADINGS[0] in headings else HEADINGS
    columns = [number for number, heading in enumerate(headings) if heading in wanted]
    if len(columns) > 1:
        names = " and ".join(repr(cells[number]) for number in columns)
        raise UserError(f"{path}: the questions may be under {names}. Head only one `question`.")
    return columns[0] if columns else None


def _heading(cell: str) -> str:
    """Reduce `Questions`, `user_query` and the like to one word."""
    words = re.sub(r"[\s_-]+", " ", cell.casefold()).strip(" :")
    return words.removeprefix("user ").removesuffix("s")
