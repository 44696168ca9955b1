"""Masks what IPython adds to Python, keeping every line and column of the rest."""

import re

from codemods.model.tree import UnreadableFile
from codemods.python.documents import parse_any_version
from codemods.python.syntax import parse

_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_CELL_MAGICS_THAT_RUN_PYTHON = {"time", "timeit", "capture", "prun", "debug"}
_TIMED = re.compile(r"(\s*)(%time(?:it)? +)(?!-)")
_MAGIC = re.compile(
    r"(?P<lead>\s*(?:[\w, ]+=\s*)?)"
    r"(?:[%!?].*|[\w.*]+\?\??\s*|(?:pip|conda|uv|cd|ls|env) +[\w./~-].*)"
)


def without_magics(cell: str) -> str:
    """Mask IPython's own syntax in a cell.

    Raises `UnreadableFile` for a cell that is not Python.
    """
    magic = _CELL_MAGIC.match(cell)
    if magic and magic[1] not in _CELL_MAGICS_THAT_RUN_PYTHON:
        raise UnreadableFile(f"the cell is given to %%{magic[1]}")
    lines = cell.split("\n")
    # Only a line that the parser stops at is masked: the same text may stand inside a string.
    while True:
        try:
            parse("\n".join(lines))
            return "\n".join(lines)
        except UnreadableFile as error:
            if not _mask(lines, error.line - 1):
                return parse_any_version("\n".join(lines))[0]


def _mask(lines: list[str], index: int) -> bool:
    line = lines[index] if index < len(lines) else ""
    timed, magic = _TIMED.match(line), _MAGIC.fullmatch(line)
    if timed:
        lines[index] = timed[1] + "0;".ljust(len(timed[2])) + line[timed.end() :]
    elif magic:
        first = not any(before.strip() for before in lines[:index])
        lines[index] = (magic["lead"].lstrip() if first else magic["lead"]) + "_"
        while line.endswith("\\") and index + 1 < len(lines):
            index += 1
            line, lines[index] = lines[index], ""
    return bool(timed or magic)
