"""Recognises a supervisor that an earlier run made a graph, and reads its options back."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from codemods.model.files import PYTHON_ENDINGS
from codemods.model.forms import Form
from codemods.python.calls import SupervisorCall, describe_call, describe_options
from codemods.python.editing import statements
from codemods.python.editing.layout import Group, Item
from codemods.python.editing.style import comments_in
from codemods.python.editor import ModuleEditor
from codemods.python.kinds import is_call_of
from codemods.python.project import Project, Ref
from codemods.python.source import Module
from codemods.python.supervisor.arguments import Argument
from codemods.python.supervisor.library import OPTIONS
from codemods.python.upgrade.app_files import contents

_MAKERS = ("AgentNode", "supervisor_graph", "supervisor_graph_from", "react_supervisor_graph_from")
# Every set of helpers that builds a graph has this.
_SIGN = "create_handoff_back_messages("
_OPTION_OF = {
    "prefix": "handoff_tool_prefix",
    "handoff_messages": "add_handoff_messages",
    "handoff_back_messages": "add_handoff_back_messages",
    "system_prompt": "prompt",
    "name": "supervisor_name",
    "ModelInput": "prompt",
    **{option.middleware: name for name, option in OPTIONS.items() if option.middleware},
}
# The new call gets these again if it needs them.
_DERIVED = ("AnswerAtStepLimit", "CallbacksOnPython310", "ToolNodeErrors", "tool_node")


class _Changed(Exception):
    """The owner has changed the form so that it no longer says what a supervisor's options say."""


def find_graphs(project: Project) -> list[SupervisorCall]:
    found: dict[ast.AST, SupervisorCall] = {}
    paths = project.tree.containing([b"langgraph"], PYTHON_ENDINGS)
    homes = [path for path in paths if _SIGN.encode() in contents(project, path)]
    users = [user for path in homes for user in (project.module(path), *project.importers(path))]
    for module in filter(None, dict.fromkeys(users)):
        for call in module.nodes(ast.Call):
            maker = _helper_called(project, module, call) if _is_named(call.func) else ""
            if maker not in _MAKERS or _is_inside_helper(module, call):
                continue
            if maker.endswith("supervisor_graph_from"):
                found[call] = replace(
                    describe_call(project, module, call), open_ended=True, current=Form.GRAPH
                )
            elif graph := _Reader(project, module).read(call, maker):
                found.setdefault(graph.node, graph)
    return list(found.values())


def _is_named(function: ast.expr) -> bool:
    return getattr(function, "id", getattr(function, "attr", "")).endswith(_MAKERS)


def _is_inside_helper(module: Module, call: ast.Call) -> bool:
    function = getattr(module.scopes.enclosing(call), "name", "")
    return _SIGN in module.text and function.endswith((*_MAKERS, "_graph_around"))


def _helper_called(project: Project, module: Module, call: ast.AST) -> str:
    """The helper's own name, even where a prefix keeps it apart from the user's names."""
    for origin in project.origins(module, call.func) if isinstance(call, ast.Call) else ():
        if isinstance(origin, Ref) and _SIGN in origin.module.text:
            name: str = getattr(origin.node, "name", "")
            return name.removeprefix("subagents_").removeprefix("Subagents")
    return ""


@dataclass
class _Reader:
    project: Project
    module: Module
    options: dict[str, Ref] = field(default_factory=dict)
    # The supervisor's own call first, then the other calls and statements of the form.
    form: list[ast.AST] = field(default_factory=list)
    builder: ast.Call | None = None
    reports_tool_errors: bool = False

    def read(self, call: ast.Call, maker: str) -> SupervisorCall | None:
        change = ""
        try:
            (self._read_statements if maker == "AgentNode" else self._read_expression)(call)
        except _Changed as error:
            change = str(error)
        if self.builder is None:
            return None
        described = describe_options(self.project, self.module, self.builder, self.options, False)
        return replace(
            described,
            current=Form.GRAPH,
            form=tuple(self.form or [self.builder]),
            obstacle=change,
            reports_tool_errors=self.reports_tool_errors,
        )

    def _read_expression(self, call: ast.Call) -> None:
        self.builder = call
        _expect(len(call.args) == 2, "its arguments are not written out")
        self._read_supervisor(call.args[0])
        self._take(call, None, "agents")
        self._check_uses(call.args[0])

    def _read_statements(self, node: ast.Call) -> None:
        module, adding = self.module, self.module.parents[node]
        builder = getattr(getattr(adding, "func", None), "value", None)
        made = self._assigned(builder)
        if not (made and is_call_of(self.project, Ref(module, made), "StateGraph")):
            return
        assert isinstance(builder, ast.Name) and isinstance(made, ast.Call)
        self.builder, loop = made, module.parents[module.statement(node)]
        _expect(isinstance(loop, ast.For) and len(node.args) == 2, "a worker has a node of its own")
        assert isinstance(loop, ast.For)
        graph, agent, lead = builder.id, ast.unparse(loop.target), ast.unparse(node.args[1])
        body = [
            f"{graph}.add_node({agent}.name, {ast.unparse(node)})",
            f"{graph}.add_edge({agent}.name, {lead}.name)",
        ]
        is_plain = [*map(ast.unparse, loop.body + loop.orelse)] == body
        _expect(is_plain and ast.unparse(node.args[0]) == agent, "its workers' loop was changed")
        self._read_supervisor(node.args[1])
        self._set("agents", loop.iter)
        self._take(node, None, None)
        schemas = [*made.args[:1], *(k.value for k in made.keywords if k.arg == "state_schema")]
        names = {n for s in schemas for n in self.project.qualified_names(module, s)}
        is_default = "state_schema" not in self.options and any(
            ".MessagesState" in n for n in names
        )
        self._take(made, None if is_default else "state_schema", "context_schema")
        start = (f"{graph}.add_node({lead}, destinations=", f"{graph}.add_edge(")
        wiring = [
            statement
            for statement in module.block(loop)
            if isinstance(statement, ast.Expr) and made.lineno < statement.lineno < loop.lineno
            if (code := ast.unparse(statement)).startswith(start[0])
            or (code.startswith(start[1]) and code.endswith(f"START, {lead}.name)"))
        ]
        self.form += [*wiring, loop]
        methods = [getattr(u.module.parents[u.node], "attr", "") for u in self._other_uses(builder)]
        is_whole = len(wiring) == 2 and not any(m.startswith(("add_", "set_")) for m in methods)
        _expect(is_whole, "its nodes or edges were changed")
        self._check_uses(node.args[1])
        self._check_uses(node.args[0])

    def _read_supervisor(self, supervisor: ast.expr) -> None:
        made = self._assigned(supervisor)
        call = made or supervisor
        if isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "with_config":
            bound = ", ".join(map(ast.unparse, [*call.args, *call.keywords]))
            _expect(bound.endswith("RECURSION_LIMIT") and "," not in bound, "its config was set")
            call = call.func.value  # type: ignore[attr-defined]
        is_react = self._helper(call) == "react_supervisor"
        is_agent = is_call_of(self.project, Ref(self.module, call), "create_agent")
        _expect(is_react or is_agent, "its supervisor is made elsewhere")
        assert isinstance(call, ast.Call)
        self.form += [call, *([self.module.statement(made)] if made else [])]
        for name, value in _named(call, "model", "tools"):
            if name == "tools":
                _expect(self._helper(value) == "handoff_tools", "its handoff tools were changed")
                self._take(value, "agents", "tools")
            elif name == "middleware":
                self._read_middleware(value)
            elif name == "state_schema" and not is_react:
                _expect(self._helper(value) == "agent_state", "its state schema was changed")
                self._take(value, "state_schema")
            elif name == "tool_errors_to_model":
                self.reports_tool_errors = True
            elif is_react or name in ("model", "system_prompt", "name", "context_schema"):
                self._set(name, value)
            else:
                self.options[f"+keyword {name}"] = Ref(self.module, value)
        _expect({"agents", "model"} <= self.options.keys(), "its handoff tools were changed")

    def _read_middleware(self, layers: ast.expr) -> None:
        _expect(isinstance(layers, ast.List), "its middleware is not written out")
        assert isinstance(layers, ast.List)
        self.form.append(layers)
        for index, layer in enumerate(layers.elts):
            helper = self._helper(layer)
            _expect(not isinstance(layer, ast.Starred), "its middleware is not written out")
            if helper == "SupervisorMiddleware":
                self._take(layer, "parallel_tool_calls")
            elif helper in _OPTION_OF:
                self._take(layer, helper, None)
            elif helper == "ToolErrorsToModel":
                self.reports_tool_errors = True
            elif helper not in _DERIVED:
                self.options[f"+middleware {index}"] = Ref(self.module, layer)

    def _take(self, call: ast.AST, *positional: str | None) -> None:
        """Read a call's arguments as options. None stands for one that says nothing new."""
        assert isinstance(call, ast.Call)
        self.form.append(call)
        for name, value in _named(call, *positional):
            self._set(name, value)

    def _set(self, name: str, value: ast.expr) -> None:
        option = _OPTION_OF.get(name, name)
        if name not in _DERIVED:
            _expect(option in OPTIONS, f"`{name}=` has no place with tools")
            first = self.options.setdefault(option, Ref(self.module, value)).node
            _expect(ast.dump(first) == ast.dump(value), f"it has two values for `{name}`")

    def _helper(self, call: ast.AST) -> str:
        return _helper_called(self.project, self.module, call)

    def _assigned(self, name: ast.AST | None) -> ast.expr | None:
        bindings = self.module.scopes.reaching(name) if isinstance(name, ast.Name) else []
        return bindings[0].value if len(bindings) == 1 else None

    def _other_uses(self, name: ast.Name) -> list[Ref]:
        inside = {node for part in self.form for node in ast.walk(part)}
        uses = self.project.references(self.module, self.module.scopes.reaching(name)[-1])
        return [use for use in uses if use.node not in inside]

    def _check_uses(self, variable: ast.expr) -> None:
        """It goes with the form."""
        if isinstance(variable, ast.Name):
            _expect(not self._other_uses(variable), f"other code uses `{variable.id}`")


def _expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise _Changed(otherwise)


def _named(call: ast.Call, *positional: str | None) -> Iterator[tuple[str, ast.expr]]:
    is_plain = all(k.arg for k in call.keywords) and len(call.args) <= len(positional)
    is_plain = is_plain and not any(isinstance(value, ast.Starred) for value in call.args)
    _expect(is_plain, "its arguments are not written out")
    yield from ((name, value) for name, value in zip(positional, call.args, strict=False) if name)
    yield from ((str(keyword.arg), keyword.value) for keyword in call.keywords)


def take_apart(editor: ModuleEditor, call: SupervisorCall) -> tuple[Group, list[Argument]]:
    """Remove the form. Returns the look of its supervisor's call, and the options as arguments."""
    module = editor.module
    brackets = [part for part in call.form if isinstance(part, ast.Call | ast.List)]
    groups = list(map(editor.brackets, brackets))
    items = {item.value.node: item for group in groups for item in group.items}
    arguments = []
    for position, (name, value) in enumerate(call.options.items()):
        # `tools=handoff_tools(agents)` has the comments of `agents`.
        item, outer = items.pop(value.node), items.pop(module.parents[value.node], Item([]))
        both = [outer.beside.strip()] if item.beside and outer.beside else []
        above = [*outer.above, *item.above, *both]
        arguments.append(Argument(name, item.value, position, above, item.beside or outer.beside))
    comments = [line for item in items.values() for line in (*item.above, item.beside)]
    comments += [
        line for group in groups[1:] for line in (group.beside_opening, *group.before_closing)
    ]
    for part in call.form:
        if isinstance(part, ast.stmt):
            inner = {c for b in brackets for c in comments_in(module.source(b))}
            comments += [c for c in statements.comments_of(module, part) if c not in inner]
            editor.add(statements.deleted(module, part))
    look = replace(groups[0], item_indent=None, closing_indent=None, has_last_comma=True)
    look.before_closing += [line.strip() for line in comments if line]
    editor.released |= own_nodes(call)
    return look, arguments


def own_nodes(call: SupervisorCall) -> set[ast.expr]:
    """The expressions of the form that go with it, as they are no part of an option's value."""
    kept = {node for value in call.options.values() for node in ast.walk(value.node)}
    nodes = (node for part in call.form or [call.node.func] for node in ast.walk(part))
    return {node for node in nodes if isinstance(node, ast.expr) and node not in kept}


def nearest_import(call: SupervisorCall) -> ast.alias:
    """One that has run by the time of the call."""
    module = call.module
    bindings = [
        binding
        for node in own_nodes(call)
        if isinstance(node, ast.Name)
        for binding in module.scopes.reaching(node)
    ]
    aliases = [binding.node for binding in bindings if isinstance(binding.node, ast.alias)]
    return min(aliases, key=module.start, default=module.nodes(ast.alias)[0])
