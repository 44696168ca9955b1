"""A report before layout. Text, Markdown and HTML each render it, and escape every string."""

from collections.abc import Sequence
from dataclasses import dataclass

from equivalence import Verdict


@dataclass(frozen=True)
class Item:
    """An entry of a list. `facts` are labelled values under it, shown as they are."""

    text: str
    facts: tuple[tuple[str, str], ...] = ()
    tone: Verdict | None = None
    advice: str = ""


@dataclass(frozen=True)
class Grid:
    """A table whose first column is text and whose others are figures."""

    header: tuple[str, ...]
    rows: list[tuple[str, ...]]


@dataclass(frozen=True)
class Code:
    """Lines to read or copy, which are never wrapped."""

    lines: Sequence[str]
    is_diff: bool = False


# A string is a paragraph.
Block = str | Item | Grid | Code


@dataclass(frozen=True)
class Section:
    """One without blocks is left out. A `detail` is folded, or in text needs `--verbose`."""

    title: str
    blocks: Sequence[Block]
    detail: bool = False
