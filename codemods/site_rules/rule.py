"""What a rule on sites is made of."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from codemods.model.facts import Team
from codemods.model.findings import Code, Finding
from codemods.model.sites import Coupling, Site


class Example(NamedTuple):
    """The same call in both languages. It may use `math`, a worker, and `model` or `llm`."""

    python: str
    typescript: str


@dataclass(frozen=True)
class SiteRule:
    """A rule whose code is a blocker is asked before the site's form is chosen, and any other
    after that, if the site is to be rewritten. The docs show the first example."""

    code: Code
    judge: Callable[[Site, Team], Iterator[Finding]]
    examples: tuple[Example, ...]
    # What makes the graph the safe form. It is asked only where the owner has forced no form.
    couplings: Callable[[Site, Team], Iterator[Coupling]] | None = None
