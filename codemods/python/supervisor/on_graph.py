"""Reads a supervisor that an earlier run made a graph back into the library's options.

The graph form is written out as statements, or made by one helper where no statement can stand:

    supervisor = create_agent(model, tools=handoff_tools(agents), ...)
    builder = StateGraph(MessagesState)
    builder.add_node(supervisor, destinations=...)
    builder.add_edge(START, supervisor.get_name())
    for agent in agents:
        builder.add_node(agent.get_name(), AgentNode(agent, supervisor))
        builder.add_edge(agent.get_name(), supervisor.get_name())

    builder = supervisor_graph(create_agent(...), agents)
"""

import ast
from collections.abc import Iterator
from dataclasses import replace

from codemods.model.forms import Form
from codemods.python.calls import SupervisorCall, describe_call, describe_options
from codemods.python.kinds import is_call_of
from codemods.python.project import Ref
from codemods.python.source import Module
from codemods.python.supervisor.helper_uses import HelperUses
from codemods.python.supervisor.library import OPTION_OF_MIDDLEWARE, OPTIONS
from codemods.python.values import keyword

# These take the library's own options, and translate them at run time.
_RUN_TIME_HELPERS = ("supervisor_graph_from", "react_supervisor_graph_from")
# The library's name for each argument that the helpers or `create_agent` name differently.
_OPTION_OF_ARGUMENT = {
    "prefix": "handoff_tool_prefix",
    "handoff_messages": "add_handoff_messages",
    "handoff_back_messages": "add_handoff_back_messages",
    "system_prompt": "prompt",
    "name": "supervisor_name",
}
_OPTIONS_OF_CREATE_AGENT = ("model", "system_prompt", "name", "context_schema")
# These stand for no option. The new call gets them again if it needs them.
_DERIVED = ("AnswerAtStepLimit", "CallbacksOnPython310", "ToolNodeErrors", "tool_node")


class _Changed(Exception):
    """The owner changed the form so that no options describe it. The message says how."""


def find_graphs(helpers: HelperUses) -> list[SupervisorCall]:
    """Find the supervisors that have the graph form."""
    found: dict[ast.AST, SupervisorCall] = {}
    for module, call in helpers.calls("AgentNode", "supervisor_graph", *_RUN_TIME_HELPERS):
        if helpers.called(module, call) in _RUN_TIME_HELPERS:
            described = describe_call(helpers.project, module, call)
            found[call] = replace(described, open_ended=True, current=Form.GRAPH)
        elif graph := _GraphReader(helpers, module).read(call):
            found.setdefault(graph.node, graph)
    return list(found.values())


class _GraphReader:
    """Reads one graph. Its methods raise `_Changed` where they meet code that we did not write."""

    def __init__(self, helpers: HelperUses, module: Module) -> None:
        self._helpers, self._project, self._module = helpers, helpers.project, module
        self._options: dict[str, Ref] = {}
        # The supervisor's own call first, then the other calls and statements of the form.
        self._parts: list[ast.AST] = []
        self._builder: ast.Call | None = None
        self._reports_tool_errors = False

    def read(self, call: ast.Call) -> SupervisorCall | None:
        """Read the graph that a call of `AgentNode` or `supervisor_graph` belongs to."""
        obstacle = ""
        try:
            if self._helper(call) == "AgentNode":
                self._read_statements(call)
            else:
                self._read_expression(call)
        except _Changed as change:
            obstacle = str(change)
        if self._builder is None:
            return None
        return replace(
            describe_options(self._project, self._module, self._builder, self._options, False),
            current=Form.GRAPH,
            form=tuple(self._parts or [self._builder]),
            obstacle=obstacle,
            reports_tool_errors=self._reports_tool_errors,
        )

    def _read_expression(self, call: ast.Call) -> None:
        self._builder = call
        if len(call.args) != 2:
            raise _Changed("its arguments are not written out")
        self._read_supervisor(call.args[0])
        self._read_arguments(call, None, "agents")
        self._require_no_other_use(call.args[0])

    def _read_statements(self, agent_node: ast.Call) -> None:
        builder = _receiver(self._module.parents[agent_node])
        made = self._assigned(builder)
        if not isinstance(builder, ast.Name) or not isinstance(made, ast.Call):
            return
        if not is_call_of(self._project, Ref(self._module, made), "StateGraph"):
            return
        self._builder = made
        loop = self._workers_loop(builder, agent_node)
        agent, supervisor = agent_node.args
        self._read_supervisor(supervisor)
        self._add_option("agents", loop.iter)
        self._read_arguments(agent_node, None, None)
        state = None if self._has_default_state(made) else "state_schema"
        self._read_arguments(made, state, "context_schema")

        wiring = list(self._wiring(builder, supervisor, made, loop))
        self._parts += [*wiring, loop]
        if len(wiring) != 2 or any(map(_adds_to_graph, self._other_uses(builder))):
            raise _Changed("its nodes or edges were changed")
        self._require_no_other_use(supervisor)
        self._require_no_other_use(agent)

    def _workers_loop(self, builder: ast.Name, agent_node: ast.Call) -> ast.For:
        """Return the loop that adds each worker's node and its edge back, and does nothing else."""
        loop = self._module.parents[self._module.statement(agent_node)]
        if not isinstance(loop, ast.For) or len(agent_node.args) != 2:
            raise _Changed("a worker has a node of its own")
        agent, supervisor = map(ast.unparse, agent_node.args)
        as_written = [
            f"{builder.id}.add_node({agent}.name, {_code_of(agent_node)})",
            f"{builder.id}.add_edge({agent}.name, {supervisor}.name)",
        ]
        body = [_code_of(statement) for statement in (*loop.body, *loop.orelse)]
        if body != as_written or ast.unparse(loop.target) != agent:
            raise _Changed("its workers' loop was changed")
        return loop

    def _wiring(
        self, builder: ast.Name, supervisor: ast.expr, made: ast.Call, loop: ast.For
    ) -> Iterator[ast.stmt]:
        """Yield the statements that add the supervisor's node, and the edge from START to it."""
        name = ast.unparse(supervisor)
        for statement in self._module.block(loop):
            if not made.lineno < statement.lineno < loop.lineno:
                continue
            code = _code_of(statement)
            adds_node = code.startswith(f"{builder.id}.add_node({name}, destinations=")
            adds_edge = code.startswith(f"{builder.id}.add_edge(")
            if adds_node or (adds_edge and code.endswith(f"START, {name}.name)")):
                yield statement

    def _has_default_state(self, state_graph: ast.Call) -> bool:
        schema = state_graph.args[0] if state_graph.args else keyword(state_graph, "state_schema")
        if schema is None or "state_schema" in self._options:
            return False
        names = self._project.qualified_names(self._module, schema)
        return any(".MessagesState" in name for name in names)

    def _read_supervisor(self, supervisor: ast.expr) -> None:
        """Read the options in the call that makes the supervisor's own agent."""
        assigned = self._assigned(supervisor)
        call = _without_our_limit(assigned or supervisor)
        is_react = self._helper(call) == "react_supervisor"
        is_agent = is_call_of(self._project, Ref(self._module, call), "create_agent")
        if not isinstance(call, ast.Call) or not (is_react or is_agent):
            raise _Changed("its supervisor is made elsewhere")
        self._parts.append(call)
        if assigned:
            self._parts.append(self._module.statement(assigned))
        for name, value in _arguments(call, "model", "tools"):
            self._read_agent_argument(name, value, is_react)
        if "agents" not in self._options or "model" not in self._options:
            raise _Changed("its handoff tools were changed")

    def _read_agent_argument(self, name: str, value: ast.expr, is_react: bool) -> None:
        if name == "tools":
            if self._helper(value) != "handoff_tools":
                raise _Changed("its handoff tools were changed")
            self._read_arguments(value, "agents", "tools")
        elif name == "middleware":
            self._read_middleware(value)
        elif name == "state_schema" and not is_react:
            if self._helper(value) != "agent_state":
                raise _Changed("its state schema was changed")
            self._read_arguments(value, "state_schema")
        elif name == "tool_errors_to_model":
            self._reports_tool_errors = True
        elif is_react or name in _OPTIONS_OF_CREATE_AGENT:
            self._add_option(name, value)
        else:  # The owner added it, and the new call carries it along.
            self._options[f"+keyword {name}"] = Ref(self._module, value)

    def _read_middleware(self, layers: ast.expr) -> None:
        if not isinstance(layers, ast.List) or _has_star(layers.elts):
            raise _Changed("its middleware is not written out")
        self._parts.append(layers)
        for index, layer in enumerate(layers.elts):
            helper = self._helper(layer)
            if helper == "SupervisorMiddleware":
                self._read_arguments(layer, "parallel_tool_calls")
            elif helper in OPTION_OF_MIDDLEWARE:
                self._read_arguments(layer, OPTION_OF_MIDDLEWARE[helper], None)
            elif helper == "ToolErrorsToModel":
                self._reports_tool_errors = True
            elif helper not in _DERIVED:
                self._options[f"+middleware {index}"] = Ref(self._module, layer)

    def _read_arguments(self, call: ast.AST, *positional: str | None) -> None:
        """Read a call's arguments as options. None stands for one that says nothing new."""
        assert isinstance(call, ast.Call)
        self._parts.append(call)
        for name, value in _arguments(call, *positional):
            self._add_option(name, value)

    def _add_option(self, argument: str, value: ast.expr) -> None:
        """Record an option. The form repeats some, and each time they must be the same."""
        if argument in _DERIVED:
            return
        option = _OPTION_OF_ARGUMENT.get(argument, argument)
        if option not in OPTIONS:
            raise _Changed(f"`{argument}=` has no place with tools")
        first = self._options.setdefault(option, Ref(self._module, value))
        if ast.dump(first.node) != ast.dump(value):
            raise _Changed(f"it has two values for `{argument}`")

    def _helper(self, call: ast.AST) -> str:
        return self._helpers.called(self._module, call)

    def _assigned(self, variable: ast.AST | None) -> ast.expr | None:
        """Return the value of a variable that only one assignment reaches."""
        if not isinstance(variable, ast.Name):
            return None
        bindings = self._module.scopes.reaching(variable)
        return bindings[0].value if len(bindings) == 1 else None

    def _other_uses(self, variable: ast.Name) -> list[Ref]:
        """Find the uses of one of the form's variables that lie outside the form."""
        inside = {node for part in self._parts for node in ast.walk(part)}
        binding = self._module.scopes.reaching(variable)[-1]
        uses = self._project.references(self._module, binding)
        return [use for use in uses if use.node not in inside]

    def _require_no_other_use(self, variable: ast.expr) -> None:
        """Check that nothing else needs a variable which is deleted along with the form."""
        if isinstance(variable, ast.Name) and self._other_uses(variable):
            raise _Changed(f"other code uses `{variable.id}`")


def _receiver(call: ast.AST) -> ast.expr | None:
    """Return `x`, for a call `x.method(...)`."""
    if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute):
        return call.func.value
    return None


def _adds_to_graph(builder: Ref) -> bool:
    method = builder.module.parents[builder.node]
    return isinstance(method, ast.Attribute) and method.attr.startswith(("add_", "set_"))


def _without_our_limit(agent: ast.expr) -> ast.expr:
    """Return the agent's call, less the `.with_config(...)` by which we bound a step limit."""
    match agent:
        case ast.Call(func=ast.Attribute(attr="with_config", value=made)):
            bound = [ast.unparse(argument) for argument in (*agent.args, *agent.keywords)]
            if len(bound) != 1 or not bound[0].endswith("RECURSION_LIMIT"):
                raise _Changed("its config was set")
            return made
    return agent


def _has_star(values: list[ast.expr]) -> bool:
    return any(isinstance(value, ast.Starred) for value in values)


def _arguments(call: ast.Call, *positional: str | None) -> Iterator[tuple[str, ast.expr]]:
    """Yield a call's arguments by name. `positional` names those that may go by position."""
    has_mapping = any(argument.arg is None for argument in call.keywords)
    if has_mapping or _has_star(call.args) or len(call.args) > len(positional):
        raise _Changed("its arguments are not written out")
    for name, value in zip(positional, call.args, strict=False):
        if name:
            yield name, value
    for argument in call.keywords:
        yield str(argument.arg), argument.value


def _code_of(node: ast.AST) -> str:
    """Print a node with `.name`, as earlier releases wrote it, in place of `.get_name()`."""
    return ast.unparse(node).replace(".get_name()", ".name")
