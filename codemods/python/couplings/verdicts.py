"""Whether a reading depends on the old shape of one team."""

import ast
import re
from collections.abc import Iterable, Iterator

from codemods.codes import couplings as codes
from codemods.findings import Code, Location
from codemods.python.couplings.links import Links
from codemods.python.couplings.shapes import Kind, View
from codemods.python.couplings.teams import Team, plain
from codemods.python.couplings.trail import Needs, Reading, Trail, block_of
from codemods.python.project import Ref
from codemods.python.source import Positioned
from codemods.sites import Coupling

MAX_QUOTE = 60

_INNER_NODES = {"agent", "call_model", "pre_model_hook", "post_model_hook"}
_INNER_NODES |= {"generate_structured_response"}
_NEW_NODES = {"model", "tools"}
# Keys of other stream modes and of LangGraph itself, which no worker is called.
_NOT_NAMES = {"", "messages", "content", "type", "data", "event", "error", "metadata", "name"}
_NOT_NAMES |= {"user", "human", "system", "structured_response", "unknown", "none"}
_NOT_NAMES |= {"values", "updates", "custom", "debug", "tasks", "checkpoints"}
_HANDOFF_TEXT = re.compile(r"\btransfer(r|_|$)|^successfully$|^back to\b", re.IGNORECASE)
_NAMING_KINDS = {Kind.NODE, Kind.RUN_NAME, Kind.AUTHOR, Kind.UPDATE}


def place(ref: Ref) -> Location:
    nodes = (ref.node, *ref.module.ancestors(ref.node))
    return ref.module.location(next(node for node in nodes if isinstance(node, Positioned)))


def quote(ref: Ref) -> str:
    text = " ".join(ref.module.source(ref.node).split()) if isinstance(ref.node, ast.expr) else ""
    return f"`{text[:MAX_QUOTE]}...`" if len(text) > MAX_QUOTE else f"`{text}`"


def as_coupling(reading: Reading, code: Code | None = None, subject: str = "") -> Coupling:
    evidence = f"{quote(reading.ref)} {reading.phrase} {subject}".rstrip()
    return Coupling(code or reading.code, place(reading.ref), evidence)


class Verdicts:
    """`lost` says that a graph of unknown origin may well be this team's."""

    def __init__(self, links: Links, team: Team, trail: Trail, lost: bool = False) -> None:
        self._links, self._team, self._trail, self._lost = links, team, trail, lost

    def couplings(self, readings: Iterable[Reading]) -> Iterator[Coupling]:
        for reading in readings:
            if reading.code is codes.OUTPUT_CHANGES or not self._sees_the_team(reading):
                continue
            if reading.against is None:
                yield from [as_coupling(reading)] if self._holds(reading) else []
            elif not self._trail.kinds.get(reading.against.node, set()) & _NAMING_KINDS:
                found = self._by_name(reading, *self._links.texts(reading.against))
                yield from (as_coupling(reading, code, subject) for code, subject in found)

    def _sees_the_team(self, reading: Reading) -> bool:
        value = reading.value
        about_nodes = reading.code is codes.STREAM_BY_NODE or value.kind in (
            Kind.NODE,
            Kind.SNAPSHOTS,
        )
        return value.view is not View.OUTER or value.deep or not about_nodes

    def _holds(self, reading: Reading) -> bool:
        view = reading.value.view
        if view is View.STRAY and not (
            self._lost and reading.code in (codes.MESSAGE_OFFSET, codes.SUBGRAPH_STATE)
        ):
            return False
        if view in (View.HOOK, View.WORKER):
            return reading.code is codes.MESSAGE_OFFSET
        if reading.needs is Needs.WORKER_STEPS:
            # A deep stream shows the workers' steps as before.
            return self._team.full_history and not reading.value.deep
        return reading.needs is not Needs.HOOK_NODES or self._team.has_hook_nodes

    def _by_name(
        self, reading: Reading, texts: frozenset[str], complete: bool
    ) -> Iterator[tuple[Code, str]]:
        stray = reading.value.view is View.STRAY
        if reading.needs is Needs.WORDING:
            found = sorted(text for text in texts if _HANDOFF_TEXT.search(text))
            if found and (self._lost or not stray):
                yield reading.code, "the wording of a handoff"
            return
        names = sorted({plain(text) for text in texts if not text.startswith("__")} - _NOT_NAMES)
        judge = self._node if reading.needs is Needs.NODE_NAME else self._author
        for name in names:
            if code := judge(reading, name):
                yield code, f"`{next(text for text in sorted(texts) if plain(text) == name)}`"
        guessable = reading.value.kind is Kind.RUN_NAME or reading.value.view is View.STRAY
        if not complete and not guessable:
            yield reading.code, "a name that is known only at run time"

    def _node(self, reading: Reading, name: str) -> Code | None:
        team, value = self._team, reading.value
        if _matches(name, team.workers, reading):
            return reading.code
        if value.view is View.STRAY and not self._lost:
            return None
        if _matches(name, team.supervisor, reading):
            return reading.code
        if name in _INNER_NODES:
            return codes.INNER_NODE if value.deep and not self._accepts_model(reading) else None
        if value.kind is Kind.RUN_NAME:
            return codes.GRAPH_NAME if name == "langgraph" and value.view is View.TEAM else None
        if value.view is View.STRAY or name in map(plain, self._trail.outer_nodes):
            return None
        return reading.code if name in _NEW_NODES or not team.all_names_known else None

    def _accepts_model(self, reading: Reading) -> bool:
        """Whether the same code also knows the node by its new name."""
        return any(
            other.against and "model" in self._links.texts(other.against)[0]
            for other in self._trail.readings
            if other.needs is Needs.NODE_NAME and block_of(other.ref) is block_of(reading.ref)
        )

    def _author(self, reading: Reading, name: str) -> Code | None:
        team, value = self._team, reading.value
        if name in team.supervisor and reading.needs is Needs.OTHER_AUTHOR:
            return None
        if _matches(name, team.workers, reading):
            return reading.code
        if value.view is View.STRAY and not self._lost:
            return None
        if name.startswith(("transfer_", team.handoff_prefix.rstrip("_") or "transfer_")):
            return codes.HANDOFF_WORDING
        if _matches(name, team.supervisor, reading):
            return reading.code
        if value.view in (View.STRAY, View.WORKER) or name in team.own_tools:
            return None
        # With the full history, the name may be that of a worker's tool.
        steps = team.full_history and not value.deep
        return reading.code if steps or not team.all_names_known else None


def _matches(text: str, names: set[str], reading: Reading) -> bool:
    """A text is in a name for `startswith` and the like; `"a" in name` comes here as loose too."""
    if not reading.loose:
        return text in names
    words = re.findall(r"\w{3,}", text)
    return any(word in name for word in words for name in names)
