"""Whether a reading depends on the old shape of one team."""

import ast
import re
from collections.abc import Iterator

from codemods.knowledge.codes import couplings as codes
from codemods.model.findings import Code, Location
from codemods.model.sites import Coupling
from codemods.python.couplings.links import Links
from codemods.python.couplings.shapes import DRAWN, INSIDE, Kind, View
from codemods.python.couplings.teams import Team, plain
from codemods.python.couplings.trail import Needs, Reading, Trail, block_of
from codemods.python.couplings.usage import literal_key
from codemods.python.project import Ref
from codemods.python.source import Positioned

MAX_QUOTE = 60

_INNER_NODES = {
    *("agent", "call_model", "pre_model_hook", "post_model_hook", "generate_structured_response")
}
_NEW_NODES = {"model", "tools"}
# What code tests for where a chunk may be of several stream modes.
_CHUNK_WORDS = {
    *("messages", "values", "updates", "custom", "debug", "tasks", "checkpoints"),
    *("type", "event", "data", "content", "metadata", "error", "structured_response"),
}
_NOT_AGENTS = {"user", "human", "system", "unknown"}
_HANDOFF_TEXT = re.compile(r"ransferr|\btransfer(_|$)|^back to\b|^successfully\s*$", re.IGNORECASE)
_DRAWS = re.compile(r"draw|plot|svg|mermaid|graphviz|visuali[sz]", re.IGNORECASE)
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
    """On the readings of `trail`, which is the team's own or else that of the strays."""

    def __init__(self, links: Links, team: Team, own: Trail, trail: Trail) -> None:
        self._links, self._team, self._trail = links, team, trail
        # Whether a graph of unknown origin, or data of unknown origin, may well be this team's.
        self._lost, self._leaks = own.is_lost, own.is_lost or own.leaks

    def couplings(self, reading: Reading) -> list[Coupling]:
        if reading.code is codes.OUTPUT_CHANGES or not _sees_the_team(reading):
            return []
        if reading.against is None:
            return [as_coupling(reading)] if self._holds(reading) else []
        if self._arrived_too(reading.against) or _notices_a_change(reading.ref):
            return []
        if _lays_out_a_picture(reading):
            return []
        found = self._by_name(reading, *self._links.texts(reading.against))
        return [as_coupling(reading, code, subject) for code, subject in found]

    def _arrived_too(self, other: Ref) -> bool:
        """Comparing a name with the one before it, or with those seen, works with any names."""
        node = other.node
        bindings = other.module.scopes.visible(node.id, node) if isinstance(node, ast.Name) else []
        values = (node, *(binding.value for binding in bindings if binding.value))
        arrived = any(self._trail.kinds.get(value, set()) & _NAMING_KINDS for value in values)
        return arrived and not {plain(t) for t in self._links.texts(other)[0]} & self._team.workers

    def _holds(self, reading: Reading) -> bool:
        team, view, needs = self._team, reading.value.view, reading.needs
        if view is View.STRAY:
            return self._lost and reading.code in (codes.MESSAGE_OFFSET, codes.SUBGRAPH_STATE)
        if reading.code is codes.GRAPH_NAME:
            return not self._trail.renamed
        if needs is Needs.SEVERAL_WORKERS:
            return team.has_several_workers
        # The tool calls that a worker goes through are those of its own latest step.
        of_others = needs is Needs.WORKER_STEPS and reading.value.kind is not Kind.TOOL_CALLS
        if view is View.WORKER and of_others:
            return team.full_history and team.has_several_workers
        if view in INSIDE:
            return reading.code is codes.MESSAGE_OFFSET
        if needs is Needs.NO_HAND_BACK:
            return not team.hands_back
        if needs is Needs.WORKER_STEPS:
            return team.full_history
        return needs is not Needs.HOOK_NODES or team.has_hook_nodes

    def _by_name(
        self, reading: Reading, texts: frozenset[str], complete: bool
    ) -> Iterator[tuple[Code, str]]:
        stray = reading.value.view is View.STRAY
        if reading.needs is Needs.WORDING:
            if any(map(_HANDOFF_TEXT.search, texts)) and (self._lost or not stray):
                yield reading.code, "the wording of a handoff"
            return
        judge = self._node if reading.needs is Needs.NODE_NAME else self._author
        team, unrelated = self._team, stray and not self._leaks
        for text in sorted(texts):
            name = plain(text)
            if name in team.workers:
                yield reading.code, f"`{text}`"
            elif text == "|" and reading.value.kind is Kind.NODE and not stray:
                yield reading.code, "the depth of a namespace"
            elif not name or name.startswith("__") or (unrelated and name not in team.supervisor):
                continue
            elif code := judge(reading, name):
                yield code, f"`{text}`"
        if not complete and not stray and reading.value.kind is not Kind.RUN_NAME:
            yield reading.code, "a name that is known only at run time"

    def _node(self, reading: Reading, name: str) -> Code | None:
        team, value = self._team, reading.value
        if name in _INNER_NODES and name not in team.supervisor and value.deep:
            return None if self._also_tests(reading, "model") else codes.INNER_NODE
        if name == "model" and value.deep and self._also_tests(reading, "agent"):
            return None
        if value.kind is Kind.RUN_NAME:
            if name == "langgraph" and value.view is View.TEAM:
                return codes.GRAPH_NAME
            known = name in team.supervisor or _is_part(name, team.workers, reading)
            # The supervisor's own nodes now end too, and their output is a list of commands.
            known |= name in _NEW_NODES and _reads_outputs(reading.ref)
            return reading.code if known and value.view is not View.STRAY else None
        if name in team.supervisor or _is_part(name, team.supervisor | team.workers, reading):
            return reading.code
        if value.view is View.STRAY or name in map(plain, self._trail.outer_nodes):
            return None
        if name in _NEW_NODES or _is_part(name, _NEW_NODES, reading):
            return reading.code
        return None if team.all_names_known or name in _CHUNK_WORDS else reading.code

    def _also_tests(self, reading: Reading, name: str) -> bool:
        """Whether the same code knows the model's node by its other name too."""
        return any(
            other.against and name in self._links.texts(other.against)[0]
            for other in self._trail.readings
            if other.needs is Needs.NODE_NAME and block_of(other.ref) is block_of(reading.ref)
        )

    def _author(self, reading: Reading, name: str) -> Code | None:
        team, value = self._team, reading.value
        if name in team.supervisor:
            return None if reading.needs is Needs.OTHER_AUTHOR else reading.code
        if name.startswith(("transfer_", team.handoff_prefix.rstrip("_") or "transfer_")):
            return codes.HANDOFF_WORDING
        if _is_part(name, team.supervisor | team.workers, reading):
            return reading.code
        if value.view is View.STRAY or name in team.own_tools | _NOT_AGENTS:
            return None
        if value.view is View.WORKER and name in reading.ref.module.scopes.names():
            return None  # One of the worker's own tools.
        # With the full history, the name may be that of a worker's tool.
        steps = team.full_history and not value.deep
        return reading.code if steps or not team.all_names_known else None


def _sees_the_team(reading: Reading) -> bool:
    """Around the team, only a deep stream shows its nodes."""
    value = reading.value
    about_nodes = reading.code is codes.STREAM_BY_NODE or value.kind in (Kind.NODE, Kind.SNAPSHOTS)
    return value.view is not View.OUTER or value.deep or not about_nodes


def _notices_a_change(test: Ref) -> bool:
    """For `node != previous`, where `previous = node` follows."""
    if not isinstance(test.node, ast.Compare) or isinstance(test.node.ops[0], ast.In | ast.NotIn):
        return False
    names = {ast.unparse(side) for side in (test.node.left, *test.node.comparators)}
    return any(
        {ast.unparse(node.targets[0]), ast.unparse(node.value)} == names
        for node in ast.walk(block_of(test))
        if isinstance(node, ast.Assign)
    )


def _reads_outputs(test: Ref) -> bool:
    return any(literal_key(node) == "output" for node in ast.walk(block_of(test)))


def _lays_out_a_picture(reading: Reading) -> bool:
    """The names of a drawing, tested by a function that draws whatever graph it is given."""
    function = getattr(block_of(reading.ref), "name", "")
    draws = _DRAWS.search(function) and not function.startswith("test")
    return reading.value.label == DRAWN and bool(draws)


def _is_part(text: str, names: set[str], reading: Reading) -> bool:
    """For `startswith`, patterns and the like."""
    words = re.findall(r"\w{3,}", text) if reading.loose else []
    return any(word in name for word in words for name in names)
