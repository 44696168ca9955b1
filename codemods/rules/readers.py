"""The code that depends on a supervisor's form, as the rules judge it."""

from typing import NamedTuple

from codemods.model.facts import Fact, Team, Use
from codemods.model.findings import Code, Location
from codemods.rules import code_inside, inner_node, outside_readers
from codemods.rules.order import RULES
from codemods.rules.rule import Need, Rule, Verdict

MAX_QUOTE = 60
STRUCTURAL = frozenset(rule.code for rule in RULES if rule.is_structural)
_ONLY_POSSIBLE = (outside_readers.CODE, code_inside.CODE)


class Reader(NamedTuple):
    """A fact that a rule has something to say about."""

    fact: Fact
    code: Code
    verdict: Verdict
    location: Location

    @property
    def evidence(self) -> str:
        """The reader's code and what it does, as a sentence without its full stop."""
        place = self.fact.place
        code = " ".join(place.source.quote(place.at)[: 8 * MAX_QUOTE].split())
        quote = code if len(code) <= MAX_QUOTE else f"{code[:MAX_QUOTE]}..."
        return f"`{quote}` {self.verdict.reason}" if quote else f"This {self.verdict.reason}"

    @property
    def is_seen(self) -> bool:
        """Whether it stands in the project's code. The others may exist out of sight."""
        return self.code not in _ONLY_POSSIBLE

    @property
    def needs_inner_names(self) -> bool:
        """Whether each agent must stay on `create_react_agent`, whose nodes this reader sees."""
        if self.code is inner_node.CODE:
            return True
        return self.verdict.need is Need.GRAPH and inner_node.may_see_inner_names(self.fact)


def readers_of(team: Team) -> list[Reader]:
    """Judge each fact. The first reader is the best reason for the supervisor's form."""
    found = []
    for fact in team.facts:
        rule, verdict = _judged(fact, team)
        # A guess follows an escape, which asks for `keep=` already and is the surer reason.
        adds_nothing = fact.value.is_guessed and verdict.need <= Need.KEEP
        if rule.code and verdict.reason and not adds_nothing:
            found.append(Reader(fact, rule.code, verdict, fact.place.location))
    return sorted(found, key=importance)


def _judged(fact: Fact, team: Team) -> tuple[Rule, Verdict]:
    return next((rule, verdict) for rule in RULES if (verdict := rule.judge(fact, team)))


def importance(reader: Reader) -> tuple[int, bool, bool, bool, Location, str, str]:
    """The key that sorts the best reason first."""
    is_lesser = reader.code not in STRUCTURAL, not reader.is_seen, reader.fact.use is Use.SHOW
    return -reader.verdict.need, *is_lesser, reader.location, reader.code.id, reader.verdict.reason
