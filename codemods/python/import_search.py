"""A search of the bytes for imports of a module, so that few files have to be parsed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.model.files import PYTHON_ENDINGS
from codemods.model.tree import SourceTree, UnreadableFile

# What stands before a module's name in an import. `\\n` is a line end inside a notebook.
_LEAD = re.compile(
    rb"(?:from [\w. ]*|import (?:\([^)]*|(?:[\w., ]|\\\r?\n)*))(?:(?<!\w)|(?<=\\n))\Z"
)
_FROM = re.compile(rb"from (\.*)([\w.]*)\Z")
_FROM_IMPORT = re.compile(rb"from (\.*)([\w.]*) \Z")
_PLAIN_IMPORT = re.compile(rb"(?<!\\\n)(?<!\\\r\n)[ \t]*import ([\w.]*)\Z")
_LONGEST_IMPORT = 4000


class Spelling(NamedTuple):
    """How an import names a module: `from <level dots><package> import <member>`, or by package."""

    package: str
    level: int
    member: str = ""


def may_import(tree: SourceTree, name: str) -> Iterator[tuple[str, Spelling | None]]:
    """Each place where `name` stands in what looks like an import. None: only a parse can say."""
    # A pattern that starts with a literal is searched for many times faster.
    word = re.compile(re.escape(name.encode()) + rb"(?!\w)")
    for path in tree.containing([name.encode()], PYTHON_ENDINGS) if name else ():
        try:
            data = tree.read(path)
        except UnreadableFile:
            yield path, None
            continue
        for match in word.finditer(data):
            at = match.start()
            for keyword in (b"from ", b"import "):
                start = data.rfind(keyword, max(at - _LONGEST_IMPORT, 0), at)
                if start >= 0 and _LEAD.match(data, start, at):
                    yield path, _spelling(data, start, at, name)


def _spelling(data: bytes, start: int, at: int, name: str) -> Spelling | None:
    line = data.rfind(b"\n", 0, start) + 1
    if found := _FROM.match(data, start, at):
        return Spelling(found[2].decode() + name, len(found[1]))
    statement = data.rfind(b"import ", start, at)
    if statement >= 0 and (found := _FROM_IMPORT.search(data, line, statement)):
        return Spelling(found[2].decode(), len(found[1]), name)
    if found := _PLAIN_IMPORT.match(data, line, at):
        return Spelling(found[1].decode() + name, 0)
    return None
