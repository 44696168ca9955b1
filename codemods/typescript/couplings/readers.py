"""Follows a supervisor's graph to its results, and finds the readers that need the old shape."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from codemods.knowledge.codes import couplings as codes
from codemods.knowledge.codes.typescript import STATE_NEEDS_GRAPH
from codemods.typescript.couplings.decisions import ASSERTIONS, compared_with, is_sent_on, texts
from codemods.typescript.couplings.evidence import Evidence
from codemods.typescript.couplings.flow import CALL, ITEM, Flow, Value
from codemods.typescript.couplings.history import check_offset, check_pass, check_tokens
from codemods.typescript.library import FUNCTION
from codemods.typescript.packages import is_langchain
from codemods.typescript.project import Expr
from codemods.typescript.syntax import (
    arguments,
    call_of,
    callee,
    member_name,
    outermost,
    parts,
    text,
)

BUILDER_METHODS = {"addConditionalEdges", "addEdge", "addNode", "addSequence", "setEntryPoint"}
OLD_SHAPE = {"builder", "getSubgraphs", "getSubgraphsAsync", "nodes"}
RUNS = {"batch", "compile", "invoke", "stream", "streamEvents", "withConfig"}
NOT_NODES = {"__interrupt__", "__metadata__", "__end__", "__start__", ""}
OBJECT_MEMBERS = {"catch", "constructor", "finally", "hasOwnProperty", "length", "then", "toString"}
DEFAULT_NAME = "LangGraph"
DRAWINGS = {"getGraph", "getGraphAsync"}
# What a property of each kind of thing holds. A name may be a node's; a label may be anything's.
SHAPES: dict[str, dict[str, Value]] = {
    "state": {"messages": Value("messages")},
    "messages": {ITEM: Value("message"), "0": Value("message")},
    "message": {
        "name": Value("author"),
        "kwargs": Value("message"),
        "lc_kwargs": Value("message"),
        "tool_calls": Value("called tool", (ITEM, "name")),
    },
    "update": {"keys": Value("name"), ITEM: Value("state")},
    "metadata": {
        "langgraph_node": Value("inner name"),
        "langgraph_checkpoint_ns": Value("namespace"),
        "checkpoint_ns": Value("namespace"),
        "langgraph_path": Value("namespace"),
    },
    "namespace": {ITEM: Value("namespace"), "0": Value("namespace")},
    "event": {"name": Value("label"), "metadata": Value("metadata"), "data": Value("event data")},
    "event data": {"output": Value("state"), "input": Value("state"), "chunk": Value("state")},
    "snapshot": {
        "values": Value("stored state"),
        "next": Value("next node", (ITEM,)),
        "tasks": Value("task", (ITEM,)),
    },
    "stored state": {"messages": Value("messages")},
    "task": {"name": Value("next node")},
}
CHUNKS = {
    "updates": [Value("update")],
    "values": [Value("state")],
    "messages": [Value("message", ("0",)), Value("metadata", ("1",))],
    "tasks": [Value("name", ("name",))],
    "debug": [Value("name", ("payload", "name"))],
}
DECIDING = {
    "author": codes.MESSAGE_AUTHOR,
    "called tool": codes.MESSAGE_AUTHOR,
    "inner name": codes.STREAM_BY_NODE,
    "label": codes.STREAM_BY_NODE,
    "name": codes.STREAM_BY_NODE,
    "namespace": codes.STREAM_BY_NODE,
    "next node": codes.SUBGRAPH_STATE,
}
# These held the name of the worker that was running.
NAMING = {"name", "namespace"}
TEXT_METHODS = {"join", "replace", "split", "toLowerCase", "toUpperCase", "trim"}


class Readers:
    """The `Meaning` of a graph's values. `outer` follows a graph that has the supervisor inside."""

    def __init__(self, evidence: Evidence, *, outer: bool = False) -> None:
        self._evidence = evidence
        self._values = evidence.values
        self._outer = outer
        self.flow = Flow(self._values, evidence.program, self)
        self.outer_builders: list[Expr] = []

    def read(self, kind: str, step: str, at: Expr) -> Iterable[Value]:
        if kind in ("builder", "graph"):
            return list(self._method(kind, step, at))
        kind = "message" if kind == "token" else kind
        if kind == "messages":
            check_offset(self._evidence, step, at)
            if step == ITEM:
                check_pass(self._evidence, at)
        elif kind == "update" and step not in ("keys", ITEM, CALL, *OBJECT_MEMBERS, *NOT_NODES):
            self._check_node(step, at)
            return [Value("state")]
        elif kind == "stored state" and step == "structuredResponse" and not self._outer:
            self._evidence.add(STATE_NEEDS_GRAPH, at, "reads `structuredResponse` from a snapshot")
        elif kind == "message" and step == "artifact" and self._evidence.keeps_history:
            self._evidence.add(codes.WORKER_MESSAGES, at, "reads the artifacts of workers' tools")
        elif kind == "namespace" and step == "length" and not self._outer:
            return [Value("inner name")]
        if kind in DECIDING and step in TEXT_METHODS:
            return [Value(kind, (CALL, *[ITEM] * (step == "split")))]
        shape = SHAPES.get(kind, {})
        found = shape.get(ITEM if step.isdigit() else step)
        return [found] if found else []

    def passed(self, kind: str, call: Expr) -> Iterable[Value]:
        function = text(callee(call.node))
        if kind == "update" and function.startswith("Object."):
            results = {
                "Object.keys": [Value("name", (ITEM,))],
                "Object.values": [Value("state", (ITEM,))],
                "Object.entries": [Value("name", (ITEM, "0")), Value("state", (ITEM, "1"))],
            }
            return results.get(function, [])
        if kind == "graph" and function.endswith(".addNode"):
            self.outer_builders.append(call.at(_chain_start(call.node)))
        return []

    def seen(self, value: Value, at: Expr) -> None:
        if value == Value("graph", ("agents", ITEM)):
            call = outermost(at.node).parent
            if call and call.parent and self._values.project.called(at.at(call.parent)) == FUNCTION:
                self.outer_builders.append(at.at(call.parent))
        elif value == Value("token") and not self._outer:
            check_tokens(self._evidence, at)
        elif value.kind == "graph" and len(value.path) <= 1 and CALL not in value.path:
            self._evidence.is_handed_over |= self._goes_to_a_package(at)
        elif value == Value("update") or (value.kind in DECIDING and value.path in ((), (ITEM,))):
            for decision, others in compared_with(self._values, at, keys=value.kind == "update"):
                self._judge(value.kind, decision, others)
            is_workers = value.kind == "author" or (value.kind in NAMING and not self._outer)
            if is_workers and is_sent_on(at.node):
                self._evidence.add(DECIDING[value.kind], at, "hands a worker's name on as data")

    def _goes_to_a_package(self, graph: Expr) -> bool:
        given = outermost(graph.node).parent
        function = callee(given.parent) if given and given.parent else None
        if given is None or given.type != "arguments" or function is None:
            return False
        origin = self._values.project.origin(graph.at(function))
        return bool(origin and not is_langchain(origin.module) and origin.name not in ASSERTIONS)

    def _judge(self, kind: str, decision: Expr, others: set[str]) -> None:
        if others and others <= NOT_NODES:
            return
        evidence = self._evidence
        if kind in ("name", "inner name", "label") and evidence.check_inner_nodes(others, decision):
            return
        if kind == "label" and DEFAULT_NAME in others and not self._outer:
            evidence.add(codes.GRAPH_NAME, decision, "tests for the graph's default name")
        if kind == "called tool":
            matters = evidence.keeps_history and any(
                not o.startswith("transfer_to") for o in others
            )
        elif kind == "label" or (self._outer and kind != "author"):
            matters = evidence.names_any(others)
        else:
            matters = True
        if matters:
            what = (
                "a message's name"
                if DECIDING.get(kind) == codes.MESSAGE_AUTHOR
                else "a node's name"
            )
            evidence.add(DECIDING.get(kind, codes.STREAM_BY_NODE), decision, f"decides by {what}")

    def _check_node(self, name: str, at: Expr) -> None:
        evidence = self._evidence
        if evidence.has_subgraph_stream and evidence.check_inner_nodes({name}, at):
            return
        unknown = not evidence.knows_all_names and name != "messages" and not name.isdigit()
        if evidence.names_any({name}) or (not self._outer and (unknown or name == "tools")):
            evidence.add(codes.STREAM_BY_NODE, at, f"reads the update of the node `{name}`")

    def _method(self, kind: str, name: str, at: Expr) -> Iterator[Value]:
        call = call_of(at.node)
        given = [at.at(node) for node in arguments(call)] if call else []
        if name == "compile":
            self._evidence.savers += self._settings(given, "checkpointer")
        elif name in ("stream", "streamEvents"):
            self._evidence.streams.append(at)
            if name == "streamEvents" or self._is_on(given[1:], "subgraphs"):
                self._evidence.deep_streams.append(at)
            elif self._has_tokens(given[1:]):
                self._evidence.token_streams.append(at)
        elif name in DRAWINGS and not self._outer:
            self._evidence.displays.append(at)
        if not self._outer:
            self._check_use(kind, name, at, given)
        if kind == "builder":
            if name == "compile" or name in BUILDER_METHODS:
                yield Value("graph" if name == "compile" else "builder", (CALL,))
            if name in ("addNode", "addConditionalEdges") and len(given) > 1:
                self.flow.call(given[1], Value("state"))
        elif name in ("withConfig", "withRetry", "withListeners", "withFallbacks"):
            yield Value("graph", (CALL,))
        elif name in ("invoke", "batch"):
            yield Value("state", (CALL, *[ITEM] * (name == "batch")))
            if name == "invoke" and self._settings(given[1:], "streamMode"):
                yield from (chunk.inside(CALL, ITEM) for chunk in self._chunks(given[1:]))
        elif name == "stream":
            yield from (chunk.inside(CALL, ITEM) for chunk in self._chunks(given[1:]))
        elif name == "streamEvents":
            yield Value("event", (CALL, ITEM))
        elif name in ("getState", "getStateHistory"):
            yield Value("snapshot", (CALL, *[ITEM] * (name == "getStateHistory")))

    def _check_use(self, kind: str, name: str, at: Expr, given: list[Expr]) -> None:
        add = self._evidence.add
        if kind == "builder" and name in BUILDER_METHODS:
            add(codes.BUILDER_EXTENDED, at, f"calls `{name}` on the builder", quote=False)
        elif name in OLD_SHAPE:
            add(codes.SUBGRAPH_STATE, at, "inspects the graph's nodes")
        elif name == "getState" and self._is_on(given[1:], "subgraphs"):
            add(codes.SUBGRAPH_STATE, at, "asks for the state of subgraphs")
        elif name == "bulkUpdateState" or (name == "updateState" and len(given) > 2):
            add(codes.UPDATE_AS_NODE, at, "updates the state as a named node")
        elif name in RUNS:
            for key in ("interruptBefore", "interruptAfter"):
                for nodes in self._settings(given, key):
                    if text(nodes.node) not in ("[]", "undefined"):
                        add(codes.INTERRUPT_AT_NODE, nodes, f"sets `{key}`")
            for key in ("includeNames", "excludeNames"):
                for names in self._settings(given, key):
                    listed = {
                        s for n in self._values.elements(names) for s in self._values.strings(n)
                    }
                    self._judge("label", names, listed)
            for goto in (self._commanded(value) for value in given[:1]):
                if goto:
                    add(codes.UPDATE_AS_NODE, goto, "enters the graph at a named node")

    def _commanded(self, graph_input: Expr) -> Expr | None:
        for value in self._values.candidates(graph_input):
            if self._values.project.called(value) == "Command":
                given = [value.at(node) for node in arguments(value.node)]
                return next(iter(self._settings(given, "goto")), None)
        return None

    def _settings(self, given: list[Expr], key: str) -> list[Expr]:
        return [found for options in given for found in self._values.option(options, key)]

    def _is_on(self, given: list[Expr], key: str) -> bool:
        return any(text(found.node) != "false" for found in self._settings(given, key))

    def _has_tokens(self, given: list[Expr]) -> bool:
        modes = self._settings(given, "streamMode")
        return any("messages" in texts(self._values, mode) for mode in modes)

    def _chunks(self, given: list[Expr]) -> Iterator[Value]:
        nested = self._is_on(given, "subgraphs")
        self._evidence.has_subgraph_stream |= nested
        if nested:
            yield Value("namespace", ("0",))
        settings = self._settings(given, "streamMode")
        for setting in (v for found in settings for v in self._values.candidates(found)):
            several = setting.node.type == "array"
            listed = map(setting.at, parts(setting.node)) if several else [setting]
            modes = [mode for item in listed for mode in self._values.strings(item) or CHUNKS]
            for chunk in _placed(modes, nested + several):
                is_token = chunk.kind == "message" and not nested
                yield Value("token", chunk.path) if is_token else chunk
        if not settings:
            yield from _placed(["updates"], nested)


def _placed(modes: list[str], position: int) -> Iterator[Value]:
    """A chunk comes after its namespace and its mode, where it has those."""
    for mode in modes:
        for chunk in CHUNKS.get(mode, []):
            yield chunk.inside(str(position)) if position else chunk


def _chain_start(call: Node) -> Node:
    """`builder` in `builder.addNode(a).addNode(b)`."""
    while (function := callee(call)) and member_name(function) in BUILDER_METHODS:
        call = parts(function)[0]
    return call
