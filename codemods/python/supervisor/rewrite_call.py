"""Replaces one supervisor's call in its file."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial

from codemods.model.sites import Site
from codemods.python.calls import SupervisorCall
from codemods.python.editing import statements
from codemods.python.editing.layout import Group, Item, Part, printed
from codemods.python.editing.style import comments_in
from codemods.python.editor import ModuleEditor
from codemods.python.emit.features import Feature
from codemods.python.project import PythonCodebase
from codemods.python.source import CannotEdit
from codemods.python.supervisor.arguments import Argument, Arguments, read_arguments
from codemods.python.supervisor.compiling import Compile, has_own_limit
from codemods.python.supervisor.evaluation import can_hoist_from
from codemods.python.supervisor.graph_form import Line, graph_expression, graph_statements
from codemods.python.supervisor.graph_removal import take_apart
from codemods.python.supervisor.hoisting import hoist, to_hoist
from codemods.python.supervisor.new_call import Library, NewCall
from codemods.python.supervisor.task_functions import TaskFunctions
from codemods.python.supervisor.traits import Traits
from codemods.python.supervisor.typed import end_of_chain, undeclared_target

_FROM_LANGGRAPH = ("StateGraph", "MessagesState", "START", "END")


@dataclass
class CallRewriter:
    project: PythonCodebase
    editor: ModuleEditor
    call: SupervisorCall
    site: Site
    traits: Traits
    near: ast.alias
    create_agent: Callable[[], str]
    as_tasks: bool
    keeps_react_agent: bool
    # The `.compile()` that can move into the call.
    compile: Compile | None
    helpers_used: set[str] = field(default_factory=set)

    def rewrite(self) -> bool:
        """Replace the call. False if its options can be translated only at run time."""
        editor, call = self.editor, self.call
        arguments: list[Argument] | None
        if call.form:
            look, arguments = take_apart(editor, call)
        else:
            look = editor.brackets(call.node)
            arguments = read_arguments(self.project, editor, call, look, self.traits.passed_on)
        editor.release(call.node.func)
        editor.helpers.features |= self.traits.features
        hoisted = None
        if arguments is not None and not _is_ambiguous(arguments, self.site):
            hoisted = to_hoist(editor, call.node, arguments, self._draft, self._is_graph)
        if arguments is None or hoisted is None:
            self._replace(self._translated_at_run_time(look))
            return False
        lines: list[str] = []
        for argument in hoisted:
            lines += hoist(editor, call.node, argument)
        if lines:
            editor.add(statements.inserted_before(editor.module, self._statement, lines))
        look.before_closing += comments_in(editor.module.source(call.node.func))
        names = Library(self._helper, self.create_agent, self._imported)
        new = self._new_call(Arguments(editor, arguments), names)
        if self._is_graph:
            self._write_graph(new, look)
        else:
            self._write_tools(new, look)
        editor.helpers.features |= new.features
        return True

    @property
    def _is_graph(self) -> bool:
        return self.site.target == "graph"

    @property
    def _statement(self) -> ast.stmt:
        return self.editor.module.statement(self.call.node)

    @property
    def _can_add_statements(self) -> bool:
        return can_hoist_from(self.editor.module, self.call.node)

    def _helper(self, name: str) -> str:
        self.helpers_used.add(name)
        return self.editor.helper(name, self.near)

    def _imported(self, source: str, name: str) -> str:
        return self.editor.imported(source, name, self.near)

    def _graph_type(self, is_compiled: bool) -> str:
        """Write the type of a graph that takes any input, as the library's did."""
        anything = self._imported("typing", "Any")
        if is_compiled:
            graph = self._imported("langgraph.graph.state", "CompiledStateGraph")
        else:
            graph = self._imported("langgraph.graph", "StateGraph")
        return f"{graph}[{anything}, {anything}]"

    def _annotate_variable(self) -> None:
        """Declare the type of the variable that gets the agent, or its builder."""
        module = self.editor.module
        last_call = self.compile.call if self.compile else self.call.node
        value, is_compiled = end_of_chain(module, last_call)
        if target := undeclared_target(module, module.statement(value), value):
            end = module.end(target)
            self.editor.replace(end, end, f": {self._graph_type(is_compiled)}")

    def _new_call(self, arguments: Arguments, names: Library) -> NewCall:
        used = {node.id for node in ast.walk(self.call.node) if isinstance(node, ast.Name)}
        variable = next(name for name in ("agent", "worker", "each_agent") if name not in used)
        tool = "task_tool" if self.as_tasks else "subagent_tool"
        return NewCall(arguments, self.site, self.traits, names, self.editor.style, variable, tool)

    def _draft(self, arguments: list[Argument]) -> list[Part]:
        """Write the new code with no names chosen, to see when it would evaluate each argument."""
        source = Arguments(self.editor, arguments)
        new = self._new_call(source, Library(str, str, lambda source, name: name))
        if not self._is_graph:
            return [new.as_tools()]
        graph, agents = new.as_graph(self.keeps_react_agent), source["agents"].value
        if not self._can_add_statements:
            return [graph_expression(graph, agents, "")]
        for_each = [Item([Group("", graph.node_options, "")]), Item([agents])]
        loop = Group("", for_each, "", is_comprehension=True)
        return [graph.supervisor, Group("", graph.schemas, ""), loop]

    def _write_tools(self, new: NewCall, look: Group) -> None:
        tasks = self._task_functions(new.arguments) if self.as_tasks else None
        new.plain_tool = tasks.tool_for if tasks else None
        group = _in_look(look, new.as_tools(), new.arguments)
        if tasks:
            self._define_above(tasks.definitions)
        if self.traits.is_type_checked:
            self._annotate_variable()
        if self.compile:  # This also takes the place of a limit that was bound to that call.
            self._absorb(self.compile.call, group)
            limit = self._limit() if self._needs_limit(self.compile, bool(tasks)) else ""
            self._replace([group, limit], self.compile)
        else:
            new.features.add(Feature.COMPILED_LATER)
            self._replace([group, ".builder"])

    def _needs_limit(self, compiled: Compile, has_plain_tools: bool) -> bool:
        """Tell whether to bind a step limit. Plain tools get one only where the app had one."""
        had_limit = self.traits.step_limit or self.traits.limit_from_environment
        if has_plain_tools and not had_limit:
            return False
        return not has_own_limit(self.editor.module, compiled.call)

    def _limit(self) -> str:
        """Write the step limit that held before. `create_agent` would bind one of its own."""
        return with_limit(self.traits.step_limit or self._helper("RECURSION_LIMIT"))

    def _task_functions(self, arguments: Arguments) -> TaskFunctions | None:
        """Make the writer of plain tool functions.

        None where an option needs the helper `task_tool`.
        """
        traits = self.traits
        prefix, mode = arguments.get("handoff_tool_prefix"), arguments.get("output_mode")
        if (
            not self._can_add_statements
            or any(option and not option.literal for option in (prefix, mode))
            or arguments.get("state_schema")
            or self.site.keep
            or (traits.has_tools and not traits.has_plain_tool_list)
            or traits.may_forward
            or traits.tool_errors_went_to_model
            or Feature.REMOTE_AGENTS in traits.features
        ):
            return None
        start = str(prefix.literal.value) if prefix and prefix.literal else "transfer_to_"
        return TaskFunctions(
            self.editor,
            self.call,
            self.near,
            prefix=start,
            full_history=bool(mode),
            run_style=traits.runs(),
            passes_config=traits.loses_async_callbacks,
            is_type_checked=traits.is_type_checked,
        )

    def _define_above(self, definitions: list[str]) -> None:
        editor, module = self.editor, self.editor.module
        indent = module.indent_at(module.start(self._statement))
        gap = "\n\n" if indent else "\n\n\n"
        top = statements.top_of(module, self._statement)
        code = editor.style.with_indent(gap.join(definitions) + gap)
        end_of_code_above = len(module.text[:top].rstrip())
        newlines_above = module.text[end_of_code_above:top].count("\n")
        is_first = self._statement is module.block(self._statement)[0] or module.is_notebook
        missing_newlines = "" if is_first else gap[newlines_above:]
        lines = (indent + line if line else "" for line in code.split("\n"))
        editor.replace(top, top, missing_newlines + "\n".join(lines))

    def _write_graph(self, new: NewCall, look: Group) -> None:
        editor, module, statement = self.editor, self.editor.module, self._statement
        graph, agents = new.as_graph(self.keeps_react_agent), new.arguments["agents"].value
        if not self._can_add_statements:
            whole = graph_expression(graph, agents, self._helper("supervisor_graph"))
            self._replace([_in_look(look, whole, new.arguments)])
            return
        target = _sole_variable(statement, self.call.node)
        is_own = bool(target) and statements.has_own_lines(module, statement)
        own_names = {"builder": target} if is_own else {}
        name = cache(partial(self._graph_name, own_names))
        loops = self.traits.has_tools and not (self.keeps_react_agent or self.traits.step_limit)
        indent = module.indent_at(module.start(statement))
        if module.indent_at(module.start(self.call.node)) != indent:
            look = replace(look, item_indent=None, closing_indent=None)  # The call moves left.
        graph = graph._replace(supervisor=_in_look(look, graph.supervisor, new.arguments))
        may_declare = not is_own or undeclared_target(module, statement, self.call.node)
        is_declared = self.traits.is_type_checked and may_declare and not new.keeps_versions
        builder_type = self._graph_type(is_compiled=False) if is_declared else ""
        limit = self._limit() if loops else ""
        lines = self._printed(graph_statements(graph, agents, name, limit, builder_type))
        if is_own:
            editor.replace_node(statement, f"\n{indent}".join(lines))
        else:
            editor.add(statements.inserted_before(module, statement, lines))
            editor.replace_node(self.call.node, name("builder"))

    def _graph_name(self, own_names: dict[str, str], name: str) -> str:
        if name in _FROM_LANGGRAPH:
            return self.editor.imported("langgraph.graph", name, self.near)
        if name == "AgentNode":
            return self._helper(name)
        return own_names.get(name) or self.editor.names.variable(name, "team", self.call.node)

    def _printed(self, lines: list[Line]) -> list[str]:
        """Print the statements, each without the indentation of the one that they replace."""
        module, style = self.editor.module, self.editor.style
        indent = module.indent_at(module.start(self._statement))
        written = []
        for depth, parts in lines:
            step = style.indent * depth
            margin = indent + step
            written.append(step + printed(parts, style, margin, len(margin)))
        return written

    def _absorb(self, compile_call: ast.Call, group: Group) -> None:
        """Move the arguments of `.compile()` into the new call. Of `name=`, only comments move."""
        look = self.editor.brackets(compile_call)
        for item in look.items:
            if item.lead == "name=":
                group.before_closing += filter(None, [*item.above, item.beside.strip()])
            else:
                group.items.append(replace(item, parts=[item.lead or "checkpointer=", item.value]))
        group.before_closing += filter(None, [look.beside_opening.strip(), *look.before_closing])

    def _translated_at_run_time(self, options: Group) -> list[Part]:
        if self.call.form:
            raise CannotEdit(self.call.module.path, "its arguments cannot be put in a safe order")
        given = {item.lead for item in options.items}
        if self.traits.held_below_v1 and "tool_errors_to_model=" not in given:
            options.items.append(Item(["tool_errors_to_model=True"]))
        if self._is_graph:
            prefix = "react_" if self.keeps_react_agent else ""
            helper = self._helper(f"{prefix}supervisor_graph_from")
            return [replace(options, opening=f"{helper}(")]
        if self.site.keep:
            options.items.append(Item(["keep=True"]))
            self.editor.helpers.features.add(Feature.KEEP)
        if self.as_tasks:
            options.items.append(Item([f"wrap={self._helper('task_tool')}"]))
        opening = f"{self._helper('supervisor_arguments')}("
        inner = replace(options, opening=opening, item_indent=None, closing_indent=None)
        return [Group(f"{self.create_agent()}(", [Item(["**", inner])], ")"), ".builder"]

    def _replace(self, parts: list[Part], absorbed: Compile | None = None) -> None:
        editor, module = self.editor, self.editor.module
        start = module.start(self.call.node)
        end = module.end(absorbed.call if absorbed else self.call.node)
        if absorbed and absorbed.statements:
            first, second = absorbed.statements
            start = module.start(first)
            if isinstance(first, ast.AnnAssign):
                names = ast.walk(first.annotation)
                editor.released.update(name for name in names if isinstance(name, ast.expr))
            parts = [editor.text_between(module.start(second), module.start(absorbed.call)), *parts]
        column = start - module.line_start(start)
        editor.replace(start, end, printed(parts, editor.style, module.indent_at(start), column))


def with_limit(limit: int | str) -> str:
    return f".with_config(recursion_limit={limit})"


def _in_look(look: Group, new: Group, arguments: Arguments) -> Group:
    """Put the new call in the layout of the old one."""
    comments = [*arguments.leftovers(), *look.before_closing]
    return replace(look, opening=new.opening, items=new.items, before_closing=comments)


def _sole_variable(statement: ast.stmt, call: ast.Call) -> str:
    """Return `x`, for a statement `x = call` whose call does not read `x`."""
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)], value=value) if value is call:
            is_read = any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(call))
            return "" if is_read else name
    return ""


def _is_ambiguous(arguments: list[Argument], site: Site) -> bool:
    """Whether one option falls back on another if it turns out to be None."""
    given = {a.name: a for a in arguments if not (a.literal and a.literal.value is None)}
    back = given.get("add_handoff_back_messages")
    if site.target == "graph" and back and not back.literal:
        return True
    return {"config_schema", "context_schema"} <= given.keys()
