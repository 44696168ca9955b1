"""What a rule is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, NamedTuple

from codemods.model.facts import Fact, Team
from codemods.model.findings import Code


class Need(IntEnum):
    """The least that keeps a piece of code working."""

    NOTHING = 0
    KEEP = 1
    # `keep=`, and `by_agent` around the stream.
    NAMES = 2
    GRAPH = 3


class Verdict(NamedTuple):
    """What a rule says about a fact. `reason` follows the quoted code in a sentence."""

    need: Need
    reason: str = ""
    # The reader takes the last message of a worker's step, which was the library's notice.
    needs_notice: bool = False
    # A word in the reader's code, and what must stand there as tools.
    rename: tuple[str, str] | None = None


class Example(NamedTuple):
    """The same code in both languages, and the form that it leads to.

    It may use `app`, a compiled supervisor with the worker `math`, and the builder `workflow`.
    A snippet that calls the library makes its own.
    """

    form: Literal["tools", "keep", "by_agent", "graph"]
    python: str
    # None where JavaScript has no such thing, as with threads.
    typescript: str | None


@dataclass(frozen=True)
class Rule:
    """One kind of reader: how to tell it from a fact, and examples of it.

    The docs show the first example. A rule without a code reports nothing.
    """

    code: Code | None
    judge: Callable[[Fact, Team], Verdict | None]
    examples: tuple[Example, ...]
    # As tools, the app would not run, or would skip an approval. Forcing leaves such a site.
    is_structural: bool = False
