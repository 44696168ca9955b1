"""Other multi-agent patterns. They move control differently, so they are named and left alone."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from codemods.model.files import PYTHON_ENDINGS
from codemods.model.sites import Neighbour
from codemods.python.project import PythonCodebase, Ref
from codemods.python.scopes import FUNCTIONS
from codemods.python.source import Module
from codemods.python.values import constant_text, keyword, possible_values

SWARM = "agents hand the conversation to each other, and the active one answers the user"
HANDOFFS = "a tool passes control to another agent, which keeps it"
ROUTER = "a node chooses the next ones with `Command` or `Send`, and no tool is called"
HAND_BUILT = "it is the project's own graph, and does not use the library"

_SIGNS = (b"langgraph_swarm", b"Command", b"Send", b"add_conditional_edges", b"destinations")
_SWARM_MAKERS = ("create_swarm", "add_active_agent_router")
_ACTIVE_AGENT = re.compile(r"(active|current)_?agent", re.IGNORECASE)
_LEADER = re.compile(r"supervis|orchestrat|coordinat", re.IGNORECASE)
_START, _END = "__start__", "__end__"


@dataclass
class _Graph:
    """A node is known by its name, or else by the expression that gives the name."""

    # By source and target. An edge that is added in a loop stands for several.
    edges: Counter[tuple[str, str]] = field(default_factory=Counter)
    choosers: set[str] = field(default_factory=set)
    jumps: list[tuple[str, Ref]] = field(default_factory=list)


def find_neighbours(project: PythonCodebase) -> list[Neighbour]:
    containing = partial(project.tree.containing, endings=PYTHON_ENDINGS)
    paths = set(containing([b"langgraph"])) & set(containing([*_SIGNS, b".add_node("]))
    found: list[Neighbour] = []
    for module in filter(None, map(project.module, sorted(paths))):
        found += _swarms(project, module)
        found += list(_handoffs(project, module))[:1]
        found += _graphs(project, module) if "StateGraph" in module.text else ()
    return found


def _last_name(node: ast.AST) -> str:
    """Return the last part of a name: `c` for both `c` and `a.b.c`."""
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def _sources(project: PythonCodebase, module: Module, node: ast.AST) -> Iterator[Ref]:
    """What the expression may be. A chain of `add_node` calls is its builder."""
    if isinstance(node, ast.Call) and _last_name(node.func).startswith(("add_", "set_")):
        yield from _sources(project, module, getattr(node.func, "value", node.func))
        return
    for value in possible_values(project, module, node):
        if isinstance(value, Ref):
            is_chain = isinstance(value.node, ast.Call) and _last_name(value.node.func).startswith(
                "add_"
            )
            while (
                is_chain
                and isinstance(value.node, ast.Call)
                and isinstance(value.node.func, ast.Attribute)
            ):
                value = Ref(value.module, value.node.func.value)
            yield value


def _is_call_of(project: PythonCodebase, module: Module, call: ast.Call, *names: str) -> bool:
    function = call.func.value if isinstance(call.func, ast.Subscript) else call.func
    return any(
        name.startswith("langgraph") and name.rpartition(".")[2] in names
        for name in project.qualified_names(module, function)
    )


def _swarms(project: PythonCodebase, module: Module) -> Iterator[Neighbour]:
    for call in module.nodes(ast.Call) if "swarm" in module.text else ():
        if _is_call_of(project, module, call, *_SWARM_MAKERS):
            yield Neighbour(module.location(call), "swarm", SWARM)


def _handoffs(project: PythonCodebase, module: Module) -> Iterator[Neighbour]:
    """Yield the commands by which a tool records which agent is active."""
    for call in module.nodes(ast.Call):
        update = keyword(call, "update")
        if not (update and _is_call_of(project, module, call, "Command")):
            continue
        in_tool = any(
            _last_name(getattr(decorator, "func", decorator)) == "tool"
            for node in module.ancestors(call)
            for decorator in getattr(node, "decorator_list", ())
        )
        keys = [
            constant_text(project, module, key) or ""
            for value in project.origins(module, update)
            if isinstance(value, Ref) and isinstance(value.node, ast.Dict)
            for key in value.node.keys
            if key
        ]
        records = any(_ACTIVE_AGENT.search(key) or key == "current_step" for key in keys)
        if records and (in_tool or keyword(call, "graph")):
            yield Neighbour(module.location(call), "handoffs", HANDOFFS)


def _graphs(project: PythonCodebase, module: Module) -> Iterator[Neighbour]:
    graphs: dict[ast.Call, _Graph] = defaultdict(_Graph)
    for call in module.nodes(ast.Call):
        if not _last_name(call.func).startswith(("add_", "set_")):
            continue
        for source in _sources(project, module, call):
            if not isinstance(made := source.node, ast.Call):
                continue
            if source.module is module and _is_call_of(project, module, made, "StateGraph"):
                _record(project, graphs[made], module, call)
    for made, graph in graphs.items():
        if _has_supervisor(project, graph):
            yield Neighbour(module.location(made), "hand-built supervisor", HAND_BUILT)
        elif graph.jumps:
            yield Neighbour(module.location(made), "router", ROUTER)


def _record(project: PythonCodebase, graph: _Graph, module: Module, call: ast.Call) -> None:
    method = _last_name(call.func)
    given = [Ref(module, node) for node in (*call.args, *(k.value for k in call.keywords))]
    names = [_node_name(project, argument) for argument in given[:2]]
    if method == "add_edge" and len(names) == 2:
        in_loop = any(isinstance(node, ast.For) for node in module.ancestors(call))
        graph.edges[names[0], names[1]] += 1 + in_loop
    elif method == "set_entry_point" and names:
        graph.edges[_START, names[0]] += 1
    elif method in ("add_node", "add_conditional_edges", "set_conditional_entry_point") and names:
        functions = [
            f
            for part in given
            for f in _sources(project, module, part.node)
            if isinstance(f.node, FUNCTIONS)
        ]
        jumps = [(names[0], jump) for function in functions for jump in _jumps(project, function)]
        graph.jumps += jumps
        if method != "add_node" or keyword(call, "destinations"):
            graph.choosers.add(names[0])


def _node_name(project: PythonCodebase, ref: Ref) -> str:
    ends = {"START": _START, "END": _END}
    text = constant_text(project, ref.module, ref.node)
    return text or ends.get(_last_name(ref.node)) or ast.unparse(ref.node)


def _jumps(project: PythonCodebase, function: Ref) -> Iterator[Ref]:
    """The destinations of the function's `Command` and `Send` calls, within its own graph."""
    module = function.module
    for call in (node for node in ast.walk(function.node) if isinstance(node, ast.Call)):
        goto = keyword(call, "goto")
        if goto and not keyword(call, "graph"):
            if _is_call_of(project, module, call, "Command"):
                yield Ref(module, goto)
        elif call.args and _is_call_of(project, module, call, "Send"):
            yield Ref(module, call.args[0])


def _has_supervisor(project: PythonCodebase, graph: _Graph) -> bool:
    """Whether one node chooses among several, which all return to it."""
    edges = graph.edges + Counter((n, _node_name(project, to)) for n, to in graph.jumps)
    returns: Counter[str] = Counter()
    for (source, target), count in edges.items():
        # An agent and its tool nodes make the same loop.
        if source not in (_START, target) and "tool" not in source.lower():
            returns[target] += count if (source, target) in graph.edges else 1
    fixed = {source for source, _ in graph.edges}
    for hub in returns.keys() - fixed - {_END}:
        if _LEADER.search(hub):
            return True
        if returns[hub] > 1 and ((_START, hub) in edges or graph.choosers == {hub}):
            return True
    return False
