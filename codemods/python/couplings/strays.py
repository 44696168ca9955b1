"""Readers that the search did not reach from any supervisor, and that no other graph explains."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from codemods.python.couplings.flow import Fact, Facts
from codemods.python.couplings.graph_rules import METHODS
from codemods.python.couplings.search import DERIVING, Search
from codemods.python.couplings.shapes import Kind, Step, Value, View
from codemods.python.couplings.teams import Team, plain
from codemods.python.couplings.trail import Reading, Trail, block_of
from codemods.python.couplings.usage import access, last_name
from codemods.python.project import External, Origin, Ref
from codemods.python.source import Module

MAX_WORDING = 80

_RUNS = {
    **{run: rf"{run}((?<=\.{run})|(?<=\.a{run}))\w*\(" for run in ("invoke", "batch", "stream")},
    "_state": r"_state(?:(?<=get_state)|(?<=update_state))\w*\(",
    "runs.wait": r"wait\(",
    "interrupt_": r"interrupt_(before|after)",
}
_OF_A_GRAPH = r"messages|lang(graph|chain)|stream_mode|thread_id"
_MESSAGE_NAME = re.compile(r"(^|_)(m|msg|message|token)$")
_AUTHOR = r"(m(?<![^\W_]m)|msg|message|token)(\.name\b|(\[|\.get\(|, ?)\\?[\"']name)"
# The bytes without which `_WORDING` and `_is_metadata_key` find nothing.
_HANDOFF_SIGNS = {
    "ransfer": r"ransfer(_back|r(?<=(?i:successfully t)ransferr)|r(ing|ed)( back|( to)?\W*[\"'{]))",
    "handoff": r"(?i)is_handoff_back|handoff_destination",
}
_WORDING = re.compile(
    r"transfer_back|transferr(ing|ed) back|successfully transferred( to\b.*|\s*)$"
    r"|^\W*transferr(ing|ed)( to)?\W*$|__is_handoff_back",
    re.IGNORECASE,
)
# What these make stands for a graph that runs elsewhere, or is fetched from a store.
_PROXIES = ("RemoteGraph", "get_client", "get_sync_client", "session", "import_module", "Depends")


class Strays:
    """`trails` are those of all the supervisors."""

    def __init__(self, search: Search, trails: list[Trail]) -> None:
        self._search, self._links = search, search.links
        self._runs = {run for trail in trails for run in trail.runs}
        self._runs |= {compiled.node for trail in trails for compiled in trail.compiles}
        self._reached = {node for trail in trails for node in trail.kinds}
        self._blocks = {block for trail in trails for block in trail.blocks}

    @cached_property
    def _other_runs(self) -> dict[bool, list[Fact]]:
        """The calls on graphs that are not known to be supervisors, by whether they cannot be."""
        runs: dict[bool, list[Fact]] = {True: [], False: []}
        for module in self._links.modules_with_any(_RUNS, _OF_A_GRAPH):
            for call in module.nodes(ast.Call):
                method = call.func
                if call in self._runs or not isinstance(method, ast.Attribute):
                    continue
                pauses = any((k.arg or "").startswith("interrupt_") for k in call.keywords)
                if method.attr in METHODS or (method.attr == "compile" and pauses):
                    value = Value(Kind.METHOD, view=View.STRAY, label=method.attr)
                    is_other = self._is_another(Ref(module, method.value))
                    runs[is_other].append((Ref(module, method), value))
                    if last_name(method.value) == "runs":
                        runs[is_other] += _served_chunks(Ref(module, call))
                elif (last_name(method.value), method.attr) == ("runs", "wait"):
                    runs[False].append((Ref(module, call), Value(Kind.STATE, view=View.STRAY)))
        return runs

    def _is_another(self, receiver: Ref) -> bool:
        return all(self._is_made_here(source) for source in self._links.sources(receiver))

    def _is_made_here(self, source: Origin, depth: int = 0) -> bool:
        """Whether this is plainly some other graph, a model or a tool."""
        if not isinstance(source, Ref):
            return isinstance(source, External) and source.name.count(".") < 2
        node = source.node
        if isinstance(node, ast.Constant | ast.FunctionDef | ast.AsyncFunctionDef | ast.BinOp):
            return True
        if not isinstance(node, ast.Call) or any(p in ast.unparse(node.func) for p in _PROXIES):
            return False
        function = node.func
        if self._links.project.qualified_names(source.module, function):
            return True
        derives = last_name(function).startswith(DERIVING)
        if derives and isinstance(function, ast.Attribute) and depth < 50:
            owners = self._links.sources(Ref(source.module, function.value))
            return all(o == source or self._is_made_here(o, depth + 1) for o in owners)
        return False

    @cached_property
    def _foreign(self) -> Trail:
        return self._search.follow(self._other_runs[True])

    @cached_property
    def trail(self) -> Trail:
        return self._search.follow([*self._other_runs[False], *self._loose_ends()])

    def _loose_ends(self) -> Facts:
        """Authors and node names that are read with no run in sight: in a callback or a client."""
        for module in self._links.modules_matching("langgraph_node"):
            for key in module.nodes(ast.Constant):
                owner = _owner_of_key(Ref(module, key)) if key.value == "langgraph_node" else None
                if owner and self._is_unexplained(owner):
                    yield owner, Value(Kind.METADATA, view=View.STRAY, deep=True, running=True)
        for module in self._links.modules_matching("content", "essage", _AUTHOR):
            for name in module.nodes(ast.Name):
                ref = Ref(module, name)
                found = access(ref) if _MESSAGE_NAME.search(name.id) else None
                if found and found.literal == "name" and self._is_unexplained(ref):
                    yield ref, Value(Kind.MESSAGE, view=View.STRAY)

    def _is_unexplained(self, ref: Ref) -> bool:
        return ref.node not in self._reached and ref.node not in self._foreign.kinds

    @cached_property
    def _by_name(self) -> dict[str, list[Reading]]:
        found: dict[str, list[Reading]] = defaultdict(list)
        for reading in dict.fromkeys(self.trail.readings):
            for text in self._links.texts(reading.against)[0] if reading.against else ():
                found[plain(text)].append(reading)
        return found

    def readings(self, team: Team, own: Trail) -> list[Reading]:
        """Those that may concern a team whose own trail is `own`."""
        if own.is_lost or own.leaks:
            return list(dict.fromkeys(self.trail.readings))
        names = sorted(team.workers | team.supervisor)
        return [reading for name in names for reading in self._by_name.get(name, ())]

    def wording_tests(self) -> Iterator[tuple[Reading, bool]]:
        """Each test for the words of a handoff, and whether it is in code that nothing reached."""
        for seed in self._wordings():
            for reading in self._search.follow([seed]).readings:
                block = block_of(reading.ref)
                yield reading, block not in self._blocks and block not in self._foreign.blocks

    def _wordings(self) -> Facts:
        for module in self._links.modules_with_any(_HANDOFF_SIGNS):
            for text in module.nodes(ast.Constant):
                if not isinstance(text.value, str) or len(text.value) > MAX_WORDING:
                    continue
                if _WORDING.search(text.value) or _is_metadata_key(module, text, text.value):
                    parent = module.parents[text]
                    whole = parent if isinstance(parent, ast.JoinedStr) else text
                    yield Ref(module, whole), Value(Kind.WORDING, label=text.value.strip())
            names: list[ast.Name | ast.Attribute] = [*module.nodes(ast.Name)]
            for name in (*names, *module.nodes(ast.Attribute)):
                if _is_metadata_key(module, name, last_name(name)):
                    yield Ref(module, name), Value(Kind.WORDING, label=last_name(name))


def _is_metadata_key(module: Module, node: ast.expr, text: str) -> bool:
    """Tools carry their destination under the same key, and that stays."""
    if text.lower().endswith("_handoff_destination"):
        return "response_metadata" in ast.unparse(module.parents[node])
    return text == "METADATA_KEY_IS_HANDOFF_BACK"


def _owner_of_key(key: Ref) -> Ref | None:
    parent = key.module.parents[key.node]
    holder = parent.func if isinstance(parent, ast.Call) else parent
    is_access = isinstance(holder, ast.Attribute | ast.Subscript)
    return Ref(key.module, holder.value) if is_access else None  # type: ignore[attr-defined]


def _served_chunks(call: Ref) -> list[Fact]:
    """A client of the LangGraph server gets each chunk as the `data` of an event."""
    chunk = Value(Kind.UPDATE, view=View.STRAY, running=True)
    kinds = [chunk, chunk.to(Kind.STATE), chunk.to(Kind.MESSAGE, 0), chunk.to(Kind.METADATA, 1)]
    return [(call, value.inside(Step.ANY, "data")) for value in kinds]
