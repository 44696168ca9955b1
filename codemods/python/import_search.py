"""A search of the bytes for imports of a module, so that few files have to be parsed."""

import re
from collections.abc import Iterator

from codemods.plan import PYTHON_ENDINGS
from codemods.tree import SourceTree, UnreadableFile

# What stands before a module's name in an import. `\\n` is a line end inside a notebook.
_LEAD = re.compile(
    rb"(?:from [\w. ]*|import (?:\([^)]*|(?:[\w., ]|\\\r?\n)*))(?:(?<!\w)|(?<=\\n))\Z"
)
_LONGEST_IMPORT = 4000


def may_import(tree: SourceTree, name: str) -> Iterator[str]:
    """The files where `name` stands as a whole word in something that looks like an import."""
    # A pattern that starts with a literal is searched for many times faster.
    word = re.compile(re.escape(name.encode()) + rb"(?!\w)")
    for path in tree.containing([name.encode()], PYTHON_ENDINGS) if name else ():
        try:
            data = tree.read(path)
        except UnreadableFile:
            continue
        if any(_is_in_import(data, match.start()) for match in word.finditer(data)):
            yield path


def _is_in_import(data: bytes, at: int) -> bool:
    earliest = max(at - _LONGEST_IMPORT, 0)
    starts = (data.rfind(keyword, earliest, at) for keyword in (b"from ", b"import "))
    return any(start >= 0 and _LEAD.match(data, start, at) for start in starts)
