"""Shows the flow analysis each supervisor as a call of the library, whatever form it now has.

So the same rules judge its readers before a migration and after it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import partial

from tree_sitter import Node

from codemods.model import ir
from codemods.typescript.calls import Call
from codemods.typescript.library import OPTION_OF_MIDDLEWARE
from codemods.typescript.lowering import Lowering
from codemods.typescript.project import Expr
from codemods.typescript.scopes import binding_of
from codemods.typescript.supervisor.as_tools import Delegation, ToolsCall
from codemods.typescript.supervisor.helper_uses import HelperUses
from codemods.typescript.syntax import (
    arguments,
    call_of,
    callee,
    entry_name,
    entry_value,
    field,
    member_name,
    member_of,
    outermost,
    parts,
    string_value,
    walk,
)

# Syntax that is translated in a way of its own.
Special = dict[Node, Callable[[Lowering], ir.Node]]

_OF_COMPILE = ("checkpointer", "store", "name")


def lowered_call(call: Call) -> Special:
    """Translate a call of the library, or a graph."""
    special: Special = {}
    # What an earlier run wrote is the supervisor itself, and no use of it.
    for part in call.graph.own_calls if call.graph else ():
        special[part] = partial(_as, field(callee(part), "object"))
    special[call.builder.node] = partial(_supervisor, call)
    return special


def lowered_tools(helpers: HelperUses, call: ToolsCall) -> Special:
    """Translate a call of `createAgent` that has workers among its tools."""
    # A worker's tool stands for the worker.
    special: Special = {d.call: partial(_as, d.given) for d in call.delegations}
    for delegation in call.delegations:
        workers = delegation.listed
        if workers and workers.parent and (mapping := call_of(workers.parent)):
            # The list may come from out of sight, and `map` would then seem to be unknown code.
            special[mapping] = partial(_as, workers)
    builder = partial(_tools_supervisor, helpers, call)
    uses = _uses_of_agent(call.expr)
    builders = {_builder_of(helpers, call.expr.at(use)): use for use in uses}
    if builders and None not in builders:
        special |= {node: partial(_as, use) for node, use in builders.items() if node}
        special[call.expr.node] = builder
        return special
    for use in uses:
        if graph := _member(use, "graph"):
            special[graph] = partial(_as, use)
    special[call.expr.node] = lambda lowering: _compiled(call, builder(lowering), lowering)
    return special


def lowered_worker_middleware(helpers: HelperUses) -> dict[str, Special]:
    """Leave out our middleware that keeps an agent's old behaviour. It is no hook of the app's.

    The result is by file.
    """
    special: dict[str, Special] = defaultdict(dict)
    for source in helpers.users("middleware:"):
        for call in helpers.calls_in(source):
            entry = call.parent and call.parent.parent
            if entry and entry_name(entry) == "middleware" and not arguments(call):
                special[source.path][call] = partial(_as, None)
    return special


def _as(other: Node | None, lowering: Lowering) -> ir.Node:
    return lowering.node(other)


def _uses_of_agent(made: Expr) -> list[Node]:
    """The uses of the constant that holds the agent, or else the call itself."""
    holder = outermost(made.node).parent
    name = field(holder, "name") if holder and holder.type == "variable_declarator" else None
    binding = binding_of(made.source, name) if name else None
    return list(binding.references) if binding else [made.node]


def _builder_of(helpers: HelperUses, agent: Expr) -> Node | None:
    """Return the `agent.graph.builder` or `builderOf(agent)` that this use is part of."""
    if graph := _member(agent.node, "graph"):
        return _member(graph, "builder")
    given = outermost(agent.node).parent
    call = given.parent if given and given.type == "arguments" else None
    return call if call and helpers.called(agent.at(call)) == "builderOf" else None


def _member(owner: Node, name: str) -> Node | None:
    member = member_of(owner)
    return member if member and member_name(member) == name else None


def _supervisor(call: Call, lowering: Lowering) -> ir.Node:
    node, location = call.builder.node, call.builder.location
    if call.graph is None or call.graph.has_run_time_options:
        given = arguments(call.expr.node)
        spread = [ir.Entry(lowering.node(options), spread="fields") for options in given]
        return ir.Supervisor(node, location, spread)
    options = {name: lowering.node(option.value.node) for name, option in call.options.items()}
    options["agents"] = _listed(node, (agent.node for agent in call.agents), lowering)
    if tools := call.value("tools"):
        options["tools"] = _own_tools(tools.node, call.graph.handoffs, lowering)
    own = [layer for layer, helper in call.graph.middleware.items() if not helper]
    options["middleware"] = ir.Container(node, lowering.entries(own))
    return ir.Supervisor(node, location, _entries(node, options))


def _own_tools(tools: Node, handoffs: Collection[Node], lowering: Lowering) -> ir.Node:
    """Translate the tools of a graph's supervisor, less the handoffs that are listed with them."""

    def is_own(part: Node) -> bool:
        return not any(node in handoffs for node in walk(part))

    if tools.type == "array":
        return ir.Container(tools, lowering.entries(filter(is_own, parts(tools))))
    return lowering.node(tools if is_own(tools) else None)


def _tools_supervisor(helpers: HelperUses, call: ToolsCall, lowering: Lowering) -> ir.Node:
    node, location = call.expr.node, call.expr.location
    if given := call.run_time_options:
        return ir.Supervisor(node, location, [ir.Entry(lowering.node(given), spread="fields")])
    modes = [_output_mode(helpers, call, each, lowering) for each in call.delegations]
    options = {
        "llm": lowering.node(call.value("model")),
        "agents": _listed(node, call.worker_parts, lowering),
        "tools": _listed(node, call.tool_parts, lowering),
        "outputMode": _any_of(node, modes),
        **_middleware(helpers, call, lowering),
    }
    for delegation in call.delegations:
        # The first release had a setting where the later ones have a wrapper.
        if "withoutHandoff" in delegation.wrappers or delegation.setting("addHandoffMessages"):
            options["addHandoffMessages"] = ir.Constant(node, False)
    return ir.Supervisor(node, location, _entries(node, options))


def _output_mode(
    helpers: HelperUses, call: ToolsCall, delegation: Delegation, lowering: Lowering
) -> ir.Node:
    """Work out the library's option from what a worker's tool returns and keeps."""
    setting, keep = delegation.setting("returns"), delegation.keep
    returns = call.expr.at(entry_value(setting or delegation.call))
    if helpers.called(returns) == "returnsFor":
        return _any_of(returns.node, lowering.all(arguments(returns.node)))
    returns_answer = helpers.named(returns) == "lastMessage"
    keeps_steps = keep is not None and string_value(entry_value(keep)) != "answer"
    mode = "last_message" if returns_answer and not keeps_steps else "full_history"
    return ir.Constant(delegation.call, mode)


def _middleware(helpers: HelperUses, call: ToolsCall, lowering: Lowering) -> dict[str, ir.Node]:
    """Find the hooks that our middleware was given, and the owner's own middleware."""
    options, own = {}, []
    for layer in call.middleware:
        helper = helpers.called(call.expr.at(layer))
        if not helper:
            own.append(layer)
        elif helper in OPTION_OF_MIDDLEWARE:
            name, position = OPTION_OF_MIDDLEWARE[helper]
            given = arguments(layer)[position:]
            options[name] = lowering.node(next(iter(given), None))
            if helper == "preModelHook" and (prompt := _prompt_in(given[1:])):
                options["prompt"] = lowering.node(prompt)
    return {**options, "middleware": ir.Container(call.expr.node, lowering.entries(own))}


def _prompt_in(settings: list[Node]) -> Node | None:
    for entry in parts(settings[0]) if settings else []:
        if entry_name(entry) == "prompt":
            return entry_value(entry)
    return None


def _compiled(call: ToolsCall, builder: ir.Node, lowering: Lowering) -> ir.Node:
    node = call.expr.node
    given = {name: lowering.node(value) for name in _OF_COMPILE if (value := call.value(name))}
    options = ir.Container(node, _entries(node, given), is_mapping=True)
    return ir.Call(node, ir.member(node, builder, "compile"), [ir.Entry(options)])


def _any_of(at: Node, values: list[ir.Node]) -> ir.Node:
    return values[0] if len(values) == 1 else ir.Operation(at, "or", values)


def _listed(at: Node, items: Iterable[Node], lowering: Lowering) -> ir.Node:
    return ir.Container(at, [ir.Entry(lowering.node(item)) for item in items])


def _entries(at: Node, options: dict[str, ir.Node]) -> list[ir.Entry]:
    return [ir.Entry(value, ir.Constant(at, name)) for name, value in options.items()]
