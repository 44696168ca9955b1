"""Reads a Python file or a notebook as one module. The parent uses this too."""

import ast
import json
import re
import tokenize

MAGIC = re.compile(r"^(\s*)(?:(\w+)\s*=\s*)?[%!](?!=)")
SET_VARIABLE = re.compile(r"^(\s*)%env\s+(\w+)\s*[= ]\s*(.*)$")
PYTHON_CELLS = ("%%time", "%%capture")


def read_source(path: str) -> str:
    """Read the Python code of a module or a notebook."""
    if not path.endswith(".ipynb"):
        with tokenize.open(path) as file:
            return file.read()
    with open(path, encoding="utf-8-sig") as notebook:
        return notebook_source(notebook.read())


def notebook_source(text: str) -> str:
    """Join a notebook's code cells, without magics and without cells that do not parse."""
    document = json.loads(text)
    try:
        cells = ["".join(c["source"]) for c in document["cells"] if c["cell_type"] == "code"]
    except (KeyError, TypeError) as error:
        raise ValueError("it is not a notebook of format 4") from error
    return "\n".join(_as_python(cell) for cell in cells) + "\n"


def _as_python(cell: str) -> str:
    if _parses(cell):
        return cell
    lines = cell.split("\n")
    if not cell.lstrip().startswith("%%") or cell.lstrip().startswith(PYTHON_CELLS):
        plain = "\n".join(_without_magics(lines))
        if _parses(plain):
            return plain
    if "create_supervisor" in cell and not cell.lstrip().startswith("%%"):
        return cell  # A broken cell that matters must be reported, not passed over.
    return "\n" * (len(lines) - 1)


def _without_magics(lines: list[str]) -> list[str]:
    plain, continued = [], False
    for line in lines:
        magic = MAGIC.match(line)
        if continued:
            plain.append("")
        elif setting := SET_VARIABLE.match(line):
            plain.append(f"{setting[1]}__import__('os').environ[{setting[2]!r}] = {setting[3]!r}")
        elif magic:
            plain.append(f"{magic[1]}{magic[2]} = []" if magic[2] else f"{magic[1]}pass")
        else:
            plain.append(line)
        continued = bool(continued or magic) and line.endswith("\\")
    return plain


def _parses(source: str) -> bool:
    try:
        ast.parse(source)
    except (SyntaxError, ValueError):
        return False
    return True
