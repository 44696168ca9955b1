"""Follows values from where they are made to everything that reads them."""

import ast
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from codemods.knowledge.codes import couplings as codes
from codemods.python.calls import SupervisorCall
from codemods.python.couplings import message_rules, node_rules, usage
from codemods.python.couplings.flow import TEXTS, Fact, Facts, Flow
from codemods.python.couplings.graph_rules import UNNAMED, GraphRules
from codemods.python.couplings.links import Links
from codemods.python.couplings.passing import Passing
from codemods.python.couplings.shapes import INSIDE, MAX_PATH, Kind, Step, Value, View
from codemods.python.couplings.trail import Reading, Readings, Trail, block_of
from codemods.python.couplings.usage import last_name
from codemods.python.project import Ref
from codemods.python.values import keyword

MAX_FACTS = 50_000
AGENT_MAKERS = {"create_react_agent", "create_agent", "create_deep_agent"}
# Methods that give the same graph again, in another form.
DERIVING = ("compile", "with_", "bind", "add_", "set_")

_GRAPHS = (Kind.BUILDER, Kind.GRAPH)
_NOT_DATA = (*_GRAPHS, Kind.METHOD, Kind.DRAWING, Kind.RAN, Kind.JUMP, Kind.BOUND_WORKER)
# These matter only close to where they were read, and would otherwise spread through the app.
_SHORT_LIVED = (Kind.CONTENT, Kind.ROLE, Kind.TOOL_CALLS)
_CHUNKS = (Kind.UPDATE, Kind.METADATA, Kind.EVENT, Kind.MESSAGE, Kind.MESSAGES)
_RULES = node_rules.RULES | message_rules.RULES


def keeps_full_history(links: Links, mode: Ref | None) -> bool:
    return mode is not None and links.texts(mode) != (frozenset({"last_message"}), True)


class Search:
    def __init__(self, links: Links, calls: Sequence[SupervisorCall]) -> None:
        self.links = links
        self.flow = Flow(links)
        self._passing = Passing(self.flow)
        self._supervisors = {call.node: call for call in calls}

    def follow(self, *seeds: Iterable[Fact]) -> Trail:
        trail = Trail()
        rules = GraphRules(self.flow, trail)
        try:
            pending = deque(dict.fromkeys(chain(*seeds)))
            seen = set(pending)
            while pending and len(seen) <= MAX_FACTS:
                for fact in self._step(*pending.popleft(), rules, trail):
                    value = fact[1]
                    longest = 0 if value.kind in _SHORT_LIVED else MAX_PATH
                    if len(value.path) <= longest and fact not in seen:
                        seen.add(fact)
                        pending.append(fact)
            trail.cut_short = bool(pending)
        except RecursionError:
            trail.cut_short = True
        return trail

    def _step(self, ref: Ref, value: Value, rules: GraphRules, trail: Trail) -> Facts:
        if ref.node not in ref.module.parents:
            return
        if value.is_a(Kind.RAN):
            if self.links.paths_matching("langgraph", r"\.add_node\("):
                yield from self.flow.returned(ref, value)
            return
        if value.kind not in _NOT_DATA and (not value.path or value.kind in TEXTS):
            trail.kinds[ref.node].add(value.kind)
            trail.blocks.add(block_of(ref))
        if value.is_a(Kind.BUILDER):
            yield from rules.builder(ref, value)
        elif value.is_a(Kind.GRAPH):
            yield from rules.graph(ref, value)
        elif value.is_a(Kind.METHOD):
            yield from rules.method(ref, value)
        elif value.is_a(Kind.DRAWING):
            yield from rules.drawing(ref, value)
        elif value.is_a(Kind.BOUND_WORKER):
            method = usage.method_call(ref)
            if method and method[0].startswith(DERIVING):
                yield Ref(ref.module, method[1]), value
        trail.readings += self._readings(ref, value)
        last = usage.access(ref) if value.is_a(Kind.MESSAGES) else None
        if last and last.literal == -1:
            # The answer is the same on every target. Streams and hooks see the steps before it.
            if value.running:
                yield Ref(ref.module, last.result), replace(value.to(Kind.MESSAGE), newest=True)
            elif value.view is View.HOOK:
                yield Ref(ref.module, last.result), value.to(Kind.AUTHOR, "name")
            return
        yield from self.flow.onward(ref, value)
        if call := usage.receiving_call(ref):
            yield from self._argument(ref, call, value, trail)

    def _readings(self, ref: Ref, value: Value) -> Readings:
        kind, path = value.kind, value.path
        if not path and kind in _RULES:
            yield from _RULES[kind](ref, value)
        elif path in ((Step.ANY,), (Step.KEY,)) and kind in (Kind.NODE, Kind.RUN_NAME):
            yield from node_rules.name_tests(ref, value)
            if kind is Kind.NODE and usage.passed_to(ref) == "extend":
                yield node_rules.name_kept(ref, value)
        elif path == (Step.ANY,) and kind is Kind.WORDING:
            yield from message_rules.wording(ref, value)
        is_record = bool(path) and Step.CALL not in path and kind in (Kind.NODE, Kind.AUTHOR)
        if is_record and self._is_sent(ref):
            yield node_rules.name_kept(ref, value)

    def _is_sent(self, record: Ref) -> bool:
        """Whether a record goes out: to a library, into a stream, or from a route or a command."""
        parent = usage.parent_of(record).node
        if isinstance(parent, ast.Return):
            function = Ref(record.module, block_of(record))
            return not self.links.mentions(function)
        if (call := usage.receiving_call(record)) and not usage.is_only_shown(record):
            leaves = self._passing.leaves_the_project(Ref(record.module, call))
            return leaves or last_name(call.func) == "dumps"
        return isinstance(parent, ast.Yield) or last_name(parent) in ("model_dump_json", "json")

    def _argument(self, ref: Ref, call: ast.Call, value: Value, trail: Trail) -> Facts:
        site = Ref(ref.module, call)
        maker = "" if self.links.callees(site) else self._library_name(site, call)
        if call in self._supervisors or maker == "create_supervisor":
            yield from self._to_supervisor(ref, call, value, trail)
        elif maker in ("add_node", "add_sequence", "create_swarm"):
            yield from self._to_outer_graph(ref, call, value, trail)
        elif maker in AGENT_MAKERS:
            if value.kind is Kind.JUMP:
                yield site, replace(value, kind=Kind.BOUND_WORKER, path=())
        else:
            if self._passing.leaves_the_project(site):
                trail.exits += [(site, value)] if value.kind in _GRAPHS else []
                trail.leaks |= (
                    value.running and not usage.is_only_shown(ref) and value.kind in _CHUNKS
                )
            yield from self._passing.onward(ref, call, value)

    def _library_name(self, site: Ref, call: ast.Call) -> str:
        names = self.links.project.qualified_names(site.module, call.func)
        return min(names).rpartition(".")[2] if names else last_name(call.func)

    def _to_supervisor(self, ref: Ref, call: ast.Call, value: Value, trail: Trail) -> Facts:
        parent = ref.module.parents[ref.node]
        option = (
            (parent.arg or (*value.path, "")[0]) if isinstance(parent, ast.keyword) else "agents"
        )
        trail.arrivals.append((call, option == "agents", value))
        if value.kind is Kind.GRAPH and option == "agents":
            if call in self._supervisors:
                mode = self._supervisors[call].options.get("output_mode")
            else:
                mode = Ref(ref.module, node) if (node := keyword(call, "output_mode")) else None
            shares = keeps_full_history(self.links, mode)
            yield Ref(ref.module, call), _holder(value, shares)

    def _to_outer_graph(self, ref: Ref, call: ast.Call, value: Value, trail: Trail) -> Facts:
        site = Ref(ref.module, call)
        in_a_swarm = value.kind is Kind.JUMP and not last_name(call.func).startswith("add_")
        if value.kind is Kind.BOUND_WORKER or in_a_swarm:
            trail.taken_in = True  # Its parent is that graph, and not the supervisor's.
            return
        if value.kind is Kind.JUMP:
            outer = replace(value, kind=Kind.BOUND_WORKER, path=())
        elif value.kind is Kind.RAN and value.path == (Step.CALL,):
            outer = _holder(value, shares=False)
        elif (value.kind is Kind.GRAPH and Step.CALL not in value.path) or _returns_history(value):
            outer = _holder(value, shares=True)
        else:
            return
        if value.is_a(Kind.GRAPH) and value.label == UNNAMED and call.args == [ref.node]:
            phrase = "adds a node under the default name of the graph"
            trail.readings.append(Reading(codes.GRAPH_NAME, site, phrase, value))
        yield site, outer
        if isinstance(call.func, ast.Attribute) and call.func.attr.startswith("add_"):
            yield from self.flow.store(Ref(ref.module, call.func.value), outer)


def _holder(value: Value, shares: bool) -> Value:
    """The builder of a graph that has `value` among its nodes."""
    view = View.OUTER if shares and value.view is not View.ABOVE else View.ABOVE
    return Value(
        Kind.BUILDER, view=View.STRAY if value.view is View.STRAY else view, calls=value.calls
    )


def _returns_history(value: Value) -> bool:
    """Whether this is a function that runs the team and gives back its messages."""
    is_history = value.kind in (Kind.STATE, Kind.MESSAGES) and value.path[:1] == (Step.CALL,)
    return is_history and value.view not in INSIDE
