"""Code that runs inside a team: hooks, prompts, tools and workers."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence

from codemods.knowledge.codes import couplings as codes
from codemods.model.sites import Coupling
from codemods.python.calls import SupervisorCall, list_elements
from codemods.python.couplings.flow import Facts
from codemods.python.couplings.links import parameters, passed_parameters
from codemods.python.couplings.search import Search
from codemods.python.couplings.shapes import Kind, Value, View
from codemods.python.couplings.usage import chain_start, last_name
from codemods.python.couplings.verdicts import place, quote
from codemods.python.project import Ref
from codemods.python.scopes import FUNCTIONS
from codemods.python.values import constant, keyword

_STATE_READERS = ("prompt", "pre_model_hook", "post_model_hook")
_LIBRARY_TOOLS = ("create_handoff_tool", "create_forward_message_tool")
_JUMP_SIGNS = {
    "PARENT": r"PARENT\b(?<!\wPARENT)",
    "__parent__": "graph",
    "_tool": "create_(handoff|forward_message)_tool",
}
_MEMORY_SIGNS = {
    "checkpointer": r"checkpointer\s*=\s*[A-Z](rue|[A-Z_]+)\b",
    "langgraph": r"compile\(True",
}
# Labels of the values that are followed here.
_HAND_WRITTEN, _FROM_LIBRARY, _MEMORY = "hand-written", "library", "memory"


def states_inside(search: Search, call: SupervisorCall) -> Facts:
    """The parameters through which the team's own code is given the conversation."""
    yield from _agent_states(search, call.options, Value(Kind.STATE, view=View.HOOK))
    state = Value(Kind.STATE, view=View.WORKER)
    for maker in (maker for worker in call.workers for maker in worker.made_by):
        if not isinstance(maker.node, ast.Call):
            yield from _first_parameter(search, [maker], state)
            continue
        options = {k.arg: Ref(maker.module, k.value) for k in maker.node.keywords if k.arg}
        for tools in maker.node.args[1:2]:
            options["tools"] = Ref(maker.module, tools)
        yield from _agent_states(search, options, state)
        yield from _first_parameter(search, _node_functions(search, maker), state)


def attachments(search: Search, call: SupervisorCall) -> list[Ref]:
    """What the workers' nodes put on a message beside its content. No model is shown it."""
    return [
        Ref(function.module, extras)
        for worker in call.workers
        for maker in worker.made_by
        for function in _node_functions(search, maker)
        for made in ast.walk(function.node)
        if isinstance(made, ast.Call) and last_name(made.func).endswith("Message")
        if (extras := keyword(made, "additional_kwargs") or keyword(made, "artifact"))
    ]


def _node_functions(search: Search, maker: Ref) -> list[Ref]:
    nodes = _nodes(search, maker, maker.node) if isinstance(maker.node, ast.Call) else ()
    return [function for node in nodes for function in search.links.functions(node)]


def _agent_states(search: Search, options: dict[str, Ref], state: Value) -> Facts:
    links = search.links
    for name in _STATE_READERS:
        if name in options:
            yield from _first_parameter(search, links.functions(options[name]), state)
    tools = list_elements(links.project, options["tools"])[0] if "tools" in options else []
    for function in (function for tool in tools for function in links.functions(tool)):
        assert isinstance(function.node, FUNCTIONS)
        for parameter in (*parameters(function.node), *function.node.args.kwonlyargs):
            annotation = ast.unparse(parameter.annotation) if parameter.annotation else ""
            given = Ref(function.module, parameter)
            if "InjectedState('messages')" in annotation:
                yield from search.flow.bind(given, state.to(Kind.MESSAGES))
            elif "InjectedState" in annotation:
                yield from search.flow.bind(given, state)
            elif "ToolRuntime" in annotation:
                yield from search.flow.bind(given, state.inside("state"))


def _first_parameter(search: Search, functions: list[Ref], state: Value) -> Facts:
    for function in functions:
        for first in passed_parameters(function)[:1]:
            yield from search.flow.bind(Ref(function.module, first), state)


def _nodes(search: Search, maker: Ref, call: ast.Call) -> Iterator[Ref]:
    """The arguments of `add_node`, for a worker that is `builder.compile()`."""
    if not (isinstance(call.func, ast.Attribute) and call.func.attr == "compile"):
        return
    builder = _builder(search, Ref(maker.module, call.func.value))
    for module in {maker.module, *(origin.module for origin in builder)}:
        for added in module.nodes(ast.Call):
            if not (isinstance(added.func, ast.Attribute) and added.func.attr == "add_node"):
                continue
            if builder & _builder(search, Ref(module, added.func.value)):
                yield from (Ref(module, argument) for argument in added.args)


def _builder(search: Search, ref: Ref) -> set[Ref]:
    sources = search.links.sources(Ref(ref.module, chain_start(ref.node)))
    return {source for source in sources if isinstance(source, Ref)}


def bound_to_the_graph(
    search: Search, calls: Sequence[SupervisorCall]
) -> dict[ast.Call, list[Coupling]]:
    """By supervisor, the tools and workers that work only where workers are nodes."""
    found: dict[ast.Call, list[Coupling]] = defaultdict(list)
    for ref, value in _seeds(search):
        trail = search.follow([(ref, value)])
        for call, among_agents, arrived in trail.arrivals:
            if value.label == _MEMORY:
                code, phrase = codes.WORKER_MEMORY, "keeps a worker's checkpoints between calls"
            elif among_agents:
                code, phrase = codes.WORKER_JUMPS, "lets a worker jump in the supervisor's graph"
            elif arrived.kind is Kind.JUMP and value.label == _HAND_WRITTEN:
                code, phrase = codes.HAND_WRITTEN_HANDOFF, "jumps from the supervisor to a node"
            else:
                continue
            found[call].append(Coupling(code, place(ref), f"{quote(ref)} {phrase}"))
        if not trail.arrivals and not trail.taken_in and value.label == _HAND_WRITTEN:
            for supervisor in _named_by(search, ref, calls):
                evidence = f"{quote(ref)} jumps to a node of the supervisor's graph"
                found[supervisor.node].append(Coupling(codes.WORKER_JUMPS, place(ref), evidence))
    return found


def _named_by(search: Search, jump: Ref, calls: Sequence[SupervisorCall]) -> list[SupervisorCall]:
    """A jump that was followed to no graph belongs to the teams that have its destination."""
    goto = keyword(jump.node, "goto") if isinstance(jump.node, ast.Call) else None
    names = search.links.texts(Ref(jump.module, goto))[0] if goto else frozenset()
    return [
        call
        for call in (calls if names else ())
        if names & {call.supervisor_name, *(worker.name for worker in call.workers)}
    ]


def _seeds(search: Search) -> Facts:
    project = search.links.project
    for module in search.links.modules_with_any(_JUMP_SIGNS):
        for call in module.nodes(ast.Call):
            graph = keyword(call, "graph")
            text = ast.unparse(graph) if graph else ""
            if text.endswith(("PARENT", "'__parent__'")):
                yield Ref(module, call), Value(Kind.JUMP, label=_HAND_WRITTEN)
            for name in project.qualified_names(module, call.func):
                if name.startswith("langgraph_") and name.endswith(_LIBRARY_TOOLS):
                    ours = name.startswith("langgraph_supervisor")
                    label = _FROM_LIBRARY if ours else _HAND_WRITTEN
                    yield Ref(module, call), Value(Kind.JUMP, label=label)
    for module in search.links.modules_with_any(_MEMORY_SIGNS):
        for call in module.nodes(ast.Call):
            positional = call.args[0] if call.args and last_name(call.func) == "compile" else None
            saver = keyword(call, "checkpointer") or positional
            literal = constant(project, module, saver) if saver else None
            if literal and literal.value is True:
                yield Ref(module, call), Value(Kind.BOUND_WORKER, label=_MEMORY)
