"""What the code does with a builder or a compiled graph."""

import ast
from dataclasses import replace

from codemods.knowledge.codes import couplings as codes
from codemods.model.findings import Code
from codemods.python.calls import mapping_entries
from codemods.python.couplings.flow import Facts, Flow
from codemods.python.couplings.links import passed_parameters
from codemods.python.couplings.passing import CALLERS
from codemods.python.couplings.shapes import DRAWN, Key, Kind, Step, Value, View
from codemods.python.couplings.trail import Needs, Reading, Trail
from codemods.python.couplings.usage import (
    access,
    call_of,
    is_only_shown,
    is_under_main_guard,
    last_name,
    literal_key,
    receiving_call,
)
from codemods.python.project import Ref
from codemods.python.values import keyword

UNNAMED = "unnamed"
RUNS = {"invoke", "batch", "batch_as_completed", "stream", "stream_events", "stream_log"}
STATE_METHODS = {"get_state", "get_state_history", "update_state", "bulk_update_state"}
METHODS = {prefix + name for name in RUNS | STATE_METHODS for prefix in ("", "a")}
_COPIES = {"with_config", "with_retry", "with_types", "with_fallbacks", "with_listeners", "bind"}
# What these make runs the graph in a way that is not followed.
_WRAPPERS = {"pick", "assign", "as_tool", "map"}
_STRUCTURE = {"nodes", "edges", "branches", "channels", "get_subgraphs", "aget_subgraphs"}
_NAME_FILTERS = ("include_names", "exclude_names")
_PAUSES = ("interrupt_before", "interrupt_after")
_CHUNKS: dict[str, list[tuple[Kind, tuple[Key, ...]]]] = {
    "values": [(Kind.STATE, ())],
    "updates": [(Kind.UPDATE, ())],
    "messages": [(Kind.MESSAGE, (0,)), (Kind.METADATA, (1,))],
    "tasks": [(Kind.TASK, ())],
    "checkpoints": [(Kind.SNAPSHOT, ())],
    "debug": [(Kind.TASK, ("payload",)), (Kind.SNAPSHOT, ("payload",))],
}


class GraphRules:
    def __init__(self, flow: Flow, trail: Trail) -> None:
        self._flow, self._links, self._trail = flow, flow.links, trail

    def builder(self, ref: Ref, value: Value) -> Facts:
        found = access(ref)
        if not found or not (name := found.attribute):
            return
        member, call = Ref(ref.module, found.result), call_of(ref.module, found.result)
        if name == "compile":
            yield member, replace(value.to(Kind.METHOD), label=name)
        elif call and name.startswith(("add_", "set_")):
            yield Ref(ref.module, call), value
            if value.view is View.TEAM:
                self._read(codes.BUILDER_EXTENDED, member, "changes the supervisor's graph", value)
            else:
                yield from self._outer_node(Ref(ref.module, call), call, value)
        elif name in _STRUCTURE:
            self._structure(member, value)

    def _outer_node(self, site: Ref, call: ast.Call, value: Value) -> Facts:
        """The other nodes and the edges of a graph that holds the team see its messages."""
        for argument in (Ref(site.module, node) for node in call.args):
            if last_name(call.func) == "add_node":
                self._trail.outer_nodes |= self._links.texts(argument)[0]
            for function in self._links.functions(argument) if value.view is View.OUTER else ():
                for first in passed_parameters(function)[:1]:
                    state = Value(Kind.STATE, view=View.HOOK)
                    yield from self._flow.bind(Ref(function.module, first), state)

    def graph(self, ref: Ref, value: Value) -> Facts:
        module, parent = ref.module, ref.module.parents[ref.node]
        if isinstance(parent, ast.BinOp) and parent.left is ref.node:
            yield from self._piped(Ref(module, parent.right), value)
        if isinstance(parent, ast.Attribute) and parent.attr.startswith(_PAUSES):
            if value.view is View.TEAM:
                self._read(codes.INTERRUPT_AT_NODE, Ref(module, parent), "pauses at a node", value)
            return
        if last_name(parent) == "name" and isinstance(getattr(parent, "ctx", None), ast.Store):
            self._trail.renamed = True
        found = access(ref)
        if not found or not isinstance(name := found.literal, str):
            return
        member = Ref(module, found.result)
        if name in METHODS:
            yield member, replace(value.to(Kind.METHOD), label=name)
        elif name in _COPIES:
            yield member, value.inside(Step.CALL)
        elif name in _WRAPPERS:
            self._trail.exits.append((member, value))
        elif name == "pipe" and (call := call_of(module, member.node)) and call.args:
            yield from self._piped(Ref(module, call.args[0]), value)
        elif name == "builder":
            yield member, value.to(Kind.BUILDER)
        elif name in ("get_graph", "aget_graph"):
            yield member, value.to(Kind.DRAWING, Step.CALL)
        elif name in _STRUCTURE:
            self._structure(member, value)
        elif name in ("name", "get_name") and value.label == UNNAMED:
            code = codes.OUTPUT_CHANGES if is_only_shown(member) else codes.GRAPH_NAME
            self._read(code, member, "reads the name of a graph that was given none", value)

    def _piped(self, step: Ref, value: Value) -> Facts:
        for function in self._links.functions(step):
            for first in passed_parameters(function)[:1]:
                yield from self._flow.bind(Ref(function.module, first), value.to(Kind.STATE))

    def drawing(self, ref: Ref, value: Value) -> Facts:
        """A picture of whatever graph there is stays right, unless it is searched for names."""
        if (found := access(ref)) and found.attribute in _STRUCTURE and value.view is View.TEAM:
            member = Ref(ref.module, found.result)
            self._read(codes.OUTPUT_CHANGES, member, "draws the graph", value)
            name = replace(value.to(Kind.RUN_NAME), label=DRAWN)
            yield member, name.inside(Step.KEY)
            yield member, name.inside(Step.ANY, "source")
            yield member, name.inside(Step.ANY, "target")

    def _structure(self, member: Ref, value: Value) -> None:
        if value.view is View.TEAM:
            code = codes.OUTPUT_CHANGES if is_only_shown(member) else codes.SUBGRAPH_STATE
            self._read(code, member, "reads the structure of the graph", value)

    def method(self, ref: Ref, value: Value) -> Facts:
        call = call_of(ref.module, ref.node)
        if not call and (outer := receiving_call(ref)):
            call = outer if last_name(outer.func) in (*CALLERS, "map") else None
        if not call:
            return
        site, name = Ref(ref.module, call), value.label.removeprefix("a")
        options = self._options(site, call)
        if name != "compile":
            self._trail.runs.add(call)
            self._trail.is_run |= not is_under_main_guard(site)
        for pause in _PAUSES:
            if pause in options and not self._is_off(options[pause]):
                self._names_nodes(codes.INTERRUPT_AT_NODE, options[pause], pause, value)
        if name == "compile":
            yield site, self._compiled(site, options, value)
        elif name in STATE_METHODS:
            yield from self._state(site, call, options, value)
        else:
            yield from self._run(site, call, options, value)

    def _compiled(self, site: Ref, options: dict[str, Ref], value: Value) -> Value:
        if value.view is not View.TEAM:
            return value.to(Kind.GRAPH)
        self._trail.compiles.append(site)
        return replace(value.to(Kind.GRAPH), label="" if "name" in options else UNNAMED)

    def _state(self, site: Ref, call: ast.Call, options: dict[str, Ref], value: Value) -> Facts:
        for namespace in self._namespaces(site, call) if value.view is View.TEAM else ():
            self._read(codes.SUBGRAPH_STATE, namespace, "names a worker's checkpoints", value)
        if "update_state" in value.label:
            node = options.get("as_node") or next(
                (Ref(site.module, a) for a in call.args[2:]), None
            )
            if "bulk" in value.label:
                self._names_nodes(codes.UPDATE_AS_NODE, site, "bulk_update_state", value)
            elif node and not self._is_off(node):
                self._names_nodes(codes.UPDATE_AS_NODE, node, "as_node", value)
            return
        if "subgraphs" in options and not self._is_off(options["subgraphs"]):
            code = codes.OUTPUT_CHANGES if is_only_shown(site) else codes.SUBGRAPH_STATE
            self._read(code, site, "looks into the state of the workers", value)
        if value.view is not View.ABOVE:
            yield site, value.to(Kind.SNAPSHOTS if "history" in value.label else Kind.SNAPSHOT)

    def _namespaces(self, site: Ref, call: ast.Call) -> list[Ref]:
        """The values of `checkpoint_ns` in the call's config, other than the empty one."""
        config = keyword(call, "config") or next(iter(call.args), None)
        given = [
            Ref(source.module, entry)
            for source in (self._links.sources(Ref(site.module, config)) if config else ())
            if isinstance(source, Ref) and isinstance(source.node, ast.Dict)
            for mapping in ast.walk(source.node)
            if isinstance(mapping, ast.Dict)
            for key, entry in zip(mapping.keys, mapping.values, strict=True)
            if key and literal_key(key) == "checkpoint_ns"
        ]
        return [namespace for namespace in given if any(self._links.texts(namespace)[0])]

    def _run(self, site: Ref, call: ast.Call, options: dict[str, Ref], value: Value) -> Facts:
        name = value.label.removeprefix("a")
        if value.view is not View.STRAY:
            yield site, Value(Kind.RAN, view=value.view)
        for given in call.args[:1]:
            for source in self._links.sources(Ref(site.module, given)):
                if isinstance(source, Ref) and isinstance(source.node, ast.Call):
                    goto = keyword(source.node, "goto")
                    if goto and last_name(source.node.func) == "Command":
                        self._names_nodes(
                            codes.UPDATE_AS_NODE, Ref(source.module, goto), "goto", value
                        )
        modes = options.get("stream_mode")
        streams = "stream" in name or (modes and self._links.texts(modes)[0] != {"values"})
        if not streams:
            if value.view is not View.ABOVE:
                result = value.to(Kind.MESSAGES if "output_keys" in options else Kind.STATE)
                each = name == "batch" or last_name(call.func) == "map"
                yield site, result.inside(Step.ANY) if each else result
                if name == "batch_as_completed":
                    yield site, result.inside(Step.ANY, 1)
                if "subgraphs" in options:
                    yield site, result.inside(1)
            return
        if value.view is View.TEAM:
            self._read(codes.OUTPUT_CHANGES, site, "streams the supervisor's graph", value)
        for names in (options[key] for key in _NAME_FILTERS if key in options):
            run = replace(value.to(Kind.RUN_NAME), running=True, deep=True)
            self._trail.readings.append(
                Reading(codes.STREAM_BY_NODE, names, "filters by", run, Needs.NODE_NAME, names)
            )
        for chunk in self._chunks(name, options, replace(value, running=True)):
            if chunk.view is not View.ABOVE or chunk.deep:
                view = View.OUTER if chunk.view is View.ABOVE else chunk.view
                yield site, replace(chunk, view=view).inside(Step.ANY)

    def _chunks(self, method: str, options: dict[str, Ref], value: Value) -> list[Value]:
        if method in ("stream_events", "stream_log"):
            return [replace(value.to(Kind.EVENT), deep=True)]
        subgraphs = "subgraphs" in options and not self._is_off(options["subgraphs"])
        value = replace(value, deep=subgraphs)
        modes, prefixed = self._modes(options.get("stream_mode"))
        payloads = [
            # Until 1.0, tokens came from inside the nodes without being asked for.
            replace(value.to(kind, *path), deep=subgraphs or kind is Kind.METADATA)
            for mode in sorted(modes)
            for kind, path in _CHUNKS.get(mode, ())
        ]
        namespaces = [value.to(Kind.NAMESPACE)] if subgraphs else []
        if "version" in options and "v2" in self._links.texts(options["version"])[0]:
            return [*(p.inside("data") for p in payloads), *(n.inside("ns") for n in namespaces)]
        places = sorted({subgraphs + has_mode for has_mode in prefixed})
        chunks = [p.inside(place) if place else p for p in payloads for place in places]
        return [*chunks, *(namespace.inside(0) for namespace in namespaces)]

    def _modes(self, option: Ref | None) -> tuple[set[str], set[bool]]:
        """The stream modes, and whether a chunk starts with the name of its mode."""
        if option is None:
            return {"updates"}, {False}
        modes, complete = self._links.texts(option)
        if not complete:
            return {*modes, "values", "updates", "messages"}, {False, True}
        nodes = [source.node for source in self._links.sources(option) if isinstance(source, Ref)]
        listed = {not isinstance(node, ast.Constant) for node in nodes}
        unset = any(isinstance(node, ast.Constant) and node.value is None for node in nodes)
        return {*modes, *["updates"] * unset}, listed

    def _options(self, site: Ref, call: ast.Call) -> dict[str, Ref]:
        options: dict[str, Ref] = {}
        for argument in call.keywords:
            if argument.arg:
                options[argument.arg] = Ref(site.module, argument.value)
                continue
            for source in self._links.sources(Ref(site.module, argument.value)):
                if isinstance(source, Ref) and isinstance(source.node, ast.expr):
                    options |= mapping_entries(self._links.project, source.module, source.node)[0]
                elif isinstance(source, Ref) and isinstance(source.node, ast.arg):
                    options |= self._links.extra_keywords(source)
            options |= mapping_entries(self._links.project, site.module, argument.value)[0]
        return options

    def _is_off(self, option: Ref) -> bool:
        return all(
            isinstance(source, Ref) and _is_empty(source.node) and not self._links.grows(source)
            for source in self._links.sources(option)
        )

    def _names_nodes(self, code: Code, nodes: Ref, option: str, value: Value) -> None:
        phrase = f"names nodes in `{option}`"
        if value.view is View.TEAM:
            self._read(code, nodes, phrase, value)
        elif value.view is View.STRAY:
            self._trail.readings.append(Reading(code, nodes, phrase, value, Needs.NODE_NAME, nodes))

    def _read(self, code: Code, ref: Ref, phrase: str, value: Value) -> None:
        self._trail.readings.append(Reading(code, ref, phrase, value))


def _is_empty(node: ast.AST) -> bool:
    if isinstance(node, ast.List | ast.Tuple):
        return not node.elts
    return isinstance(node, ast.Constant) and not node.value
