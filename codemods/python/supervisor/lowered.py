"""Shows the flow analysis each supervisor as a call of the library, whatever form it now has.

So the same rules judge its readers before a migration and after it.
"""

import ast
from collections.abc import Callable, Iterable
from functools import partial

from codemods.model import ir
from codemods.model.forms import Form
from codemods.python.calls import SupervisorCall
from codemods.python.lowering import Lowering
from codemods.python.supervisor.as_tools import ALL_WORKERS, Delegation, ToolsCall
from codemods.python.supervisor.helper_uses import HelperUses
from codemods.python.supervisor.library import OPTION_OF_MIDDLEWARE
from codemods.python.values import keyword

# Syntax that is translated in a way of its own.
Special = dict[ast.AST, Callable[[Lowering], ir.Node]]

_OF_COMPILE = ("checkpointer", "store", "interrupt_before", "interrupt_after", "name")


def lowered_call(call: SupervisorCall) -> Special:
    """Translate a call of the library, or a graph."""
    special: Special = {part: partial(_own_part, part) for part in call.form}
    special[call.node] = partial(_supervisor, call)
    return special


def lowered_tools(helpers: HelperUses, call: ToolsCall) -> Special:
    """Translate a call of `create_agent` that has workers among its tools."""
    special: Special = {d.call: partial(_delegated, d) for d in call.delegations}
    builder = partial(_tools_supervisor, helpers, call)
    after = call.module.parents[call.node]
    if isinstance(after, ast.Attribute) and after.attr == "builder":
        special[after] = builder
    else:
        special[call.node] = lambda lowering: _compiled(call, builder(lowering), lowering)
    return special


def lowered_worker_middleware(helpers: HelperUses) -> Special:
    """Leave out our middleware that keeps an agent's old behaviour. It is no hook of the app's."""
    special: Special = {}
    for module in helpers.users:
        for argument in module.nodes(ast.keyword):
            if argument.arg != "middleware" or not isinstance(argument.value, ast.List):
                continue
            for layer in argument.value.elts:
                is_bare = isinstance(layer, ast.Call) and not (layer.args or layer.keywords)
                if is_bare and helpers.called(module, layer):
                    special[layer] = partial(_nothing, layer)
    return special


def _nothing(at: ast.AST, lowering: Lowering) -> ir.Node:
    return ir.Constant(at, None)


def _supervisor(call: SupervisorCall, lowering: Lowering) -> ir.Node:
    node, location = call.node, call.module.location(call.node)
    if call.current is Form.LIBRARY or not call.form:
        return ir.Supervisor(node, location, lowering.arguments(node))
    options, middleware = [], []
    for name, value in call.options.items():
        if name.startswith("+middleware "):
            middleware.append(value.node)
        else:
            options.append(_option(node, name, lowering.node(value.node)))
    options.append(_option(node, "middleware", _listed(node, middleware, lowering)))
    return ir.Supervisor(node, location, options)


def _own_part(part: ast.AST, lowering: Lowering) -> ir.Node:
    """Leave out a statement of the graph form. It is the supervisor itself, and no use of it."""
    if isinstance(part, ast.Call) and isinstance(part.func, ast.Attribute):
        return lowering.node(part.func.value)
    return ir.Constant(part, None)


def _delegated(delegation: Delegation, lowering: Lowering) -> ir.Node:
    """Translate a worker's tool as the worker itself."""
    call = delegation.call
    if delegation.helper == ALL_WORKERS:
        return _listed(call, [*call.args[:1], delegation.given], lowering)
    return lowering.node(delegation.given)


def _tools_supervisor(helpers: HelperUses, call: ToolsCall, lowering: Lowering) -> ir.Node:
    node, location = call.node, call.module.location(call.node)
    if run_time_options := call.run_time_options:
        return ir.Supervisor(node, location, lowering.arguments(run_time_options))
    modes = [_output_mode(helpers, call, each, lowering) for each in call.delegations]
    options = {
        "agents": _listed(node, call.worker_parts, lowering),
        "tools": _listed(node, call.tool_parts, lowering),
        "output_mode": _any_of(node, modes),
        **_middleware(helpers, call, lowering),
    }
    if model := keyword(node, "model"):
        options["model"] = lowering.node(model)
    for delegation in call.delegations:
        if visible := keyword(delegation.call, "handoff_messages"):
            options["add_handoff_messages"] = lowering.node(visible)
    return ir.Supervisor(node, location, [_option(node, *option) for option in options.items()])


def _output_mode(
    helpers: HelperUses, call: ToolsCall, delegation: Delegation, lowering: Lowering
) -> ir.Node:
    """Work out the library's option from what a worker's tool returns and keeps."""
    returns, keep = keyword(delegation.call, "returns"), delegation.keep
    if isinstance(returns, ast.Call) and helpers.called(call.module, returns) == "returns_for":
        return _any_of(returns, lowering.all(returns.args))
    returns_answer = returns is not None and helpers.named(call.module, returns) == "last_message"
    keeps_steps = keep is not None and getattr(keep.value, "value", None) != "answer"
    mode = "last_message" if returns_answer and not keeps_steps else "full_history"
    return ir.Constant(delegation.call, mode)


def _middleware(helpers: HelperUses, call: ToolsCall, lowering: Lowering) -> dict[str, ir.Node]:
    """Find the hooks that our middleware was given, and the owner's own middleware."""
    listed = keyword(call.node, "middleware")
    if listed is None:
        return {}
    options, own = {}, []
    for layer in listed.elts if isinstance(listed, ast.List) else [listed]:
        helper = helpers.called(call.module, layer)
        if helper in OPTION_OF_MIDDLEWARE and isinstance(layer, ast.Call) and layer.args:
            options[OPTION_OF_MIDDLEWARE[helper]] = lowering.node(layer.args[0])
        elif not helper:
            own.append(layer.value if isinstance(layer, ast.Starred) else layer)
    return {**options, "middleware": _listed(listed, own, lowering)}


def _compiled(call: ToolsCall, builder: ir.Node, lowering: Lowering) -> ir.Node:
    node, arguments = call.node, []
    for argument in node.keywords:
        if argument.arg in _OF_COMPILE:
            arguments.append(_option(node, str(argument.arg), lowering.node(argument.value)))
    return ir.Call(node, ir.member(node, builder, "compile"), arguments)


def _any_of(at: ast.AST, values: list[ir.Node]) -> ir.Node:
    return values[0] if len(values) == 1 else ir.Operation(at, "or", values)


def _listed(at: ast.AST, items: Iterable[ast.AST], lowering: Lowering) -> ir.Node:
    return ir.Container(at, [ir.Entry(lowering.node(item)) for item in items])


def _option(at: ast.AST, name: str, value: ir.Node) -> ir.Entry:
    return ir.Entry(value, ir.Constant(at, name))
