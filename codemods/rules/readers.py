"""The code that depends on a supervisor's form, as the rules judge it."""

from typing import NamedTuple

from codemods.model.facts import Fact, Kind, Team, Use
from codemods.model.findings import Code, Location
from codemods.model.sites import Rename
from codemods.rules import code_inside, inner_node, outside_readers, stream_by_node
from codemods.rules.order import RULES
from codemods.rules.rule import Need, Rule, Verdict

MAX_QUOTE = 60
STRUCTURAL = frozenset(rule.code for rule in RULES if rule.is_structural)
_ONLY_POSSIBLE = (outside_readers.CODE, code_inside.CODE)
# How far a value has come from the graph's output. The other kinds are that output, or its nodes.
_DEPTHS = {Kind.MESSAGES: 1, Kind.MESSAGE: 2, Kind.FIELD: 2, Kind.STEPS: 3, Kind.COUNT: 3}


class Reader(NamedTuple):
    """A fact that a rule has something to say about."""

    fact: Fact
    code: Code
    verdict: Verdict
    location: Location
    # It stands in a file that runs the graph.
    is_beside_a_run: bool = False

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
    def rename(self) -> Rename | None:
        """The edit that makes the reader work as tools, if it needs one."""
        if self.verdict.rename is None:
            return None
        (old, new), place = self.verdict.rename, self.fact.place
        start = place.source.span(place.at)[0] + place.source.quote(place.at).index(old)
        return Rename(self.location, start, start + len(old), new)

    @property
    def needs_inner_names(self) -> bool:
        """Whether each agent must stay on `create_react_agent`, whose nodes this reader sees."""
        if self.code is inner_node.CODE:
            return True
        return self.verdict.need is Need.GRAPH and inner_node.may_see_inner_names(self.fact)


def readers_of(team: Team) -> list[Reader]:
    """Judge each fact. The first reader is the best reason for the supervisor's form."""
    found = []
    running_files = {run.location.path for run in team.runs}
    for fact in team.facts:
        rule, verdict = _judged(fact, team)
        # A guess follows an escape, which asks for `keep=` already and is the surer reason.
        adds_nothing = fact.value.is_guessed and verdict.need <= Need.KEEP
        if rule.code and verdict.reason and not adds_nothing:
            location = fact.place.location
            found.append(Reader(fact, rule.code, verdict, location, location.path in running_files))
    if any(reader.verdict.need is Need.NAMES for reader in found):
        found = [_wrapped_instead(reader) for reader in found]
    return sorted(found, key=importance)


def _wrapped_instead(reader: Reader) -> Reader:
    """Where `by_agent` gives the nodes their old names, a reader must keep those too."""
    if reader.verdict.rename is None:
        return reader
    verdict = Verdict(Need.NAMES, "reads a stream by node")
    return reader._replace(code=stream_by_node.CODE, verdict=verdict)


def _judged(fact: Fact, team: Team) -> tuple[Rule, Verdict]:
    return next((rule, verdict) for rule in RULES if (verdict := rule.judge(fact, team)))


def _is_meant_for_a_state(fact: Fact) -> bool:
    """Whether code for the `values` of a stream with several modes was taken to get its updates."""
    return fact.is_about(Kind.UPDATE) and fact.key == "messages"


def importance(reader: Reader) -> tuple[object, ...]:
    """The key that sorts the best reason first.

    That is a reader which needs the most, is certain, and stands nearest to the graph's output: in
    a file that runs the graph, and with a whole chunk or history rather than a field of a message.
    """
    fact = reader.fact
    is_lesser = (
        reader.code not in STRUCTURAL,
        not reader.is_seen,
        fact.value.is_guessed,
        _is_meant_for_a_state(fact),
        fact.use is Use.SHOW and not fact.is_about(Kind.NODE),
        not reader.is_beside_a_run,
        _DEPTHS.get(fact.value.kind, 0),
        fact.use is Use.ESCAPE,
    )
    return -reader.verdict.need, *is_lesser, reader.location, reader.code.id, reader.verdict.reason
