"""Replaces one call of createSupervisor."""

import re
from dataclasses import replace

from tree_sitter import Node

from codemods.knowledge.codes import sites as codes
from codemods.model.findings import Finding
from codemods.typescript.calls import Call, Option
from codemods.typescript.editing.lists import Item, Layout, put_together, take_apart
from codemods.typescript.library import OPTIONS
from codemods.typescript.supervisor.arguments import Arguments
from codemods.typescript.supervisor.compiling import Compile, movable_compile
from codemods.typescript.supervisor.evaluation import leads_statement, options_to_hoist
from codemods.typescript.supervisor.files import File
from codemods.typescript.supervisor.graph_code import GraphCode
from codemods.typescript.supervisor.option_code import PRIMARY, OptionCode
from codemods.typescript.supervisor.passed_on import spelled_out
from codemods.typescript.supervisor.worker_tools import Shape, WorkerTools
from codemods.typescript.supervisor.workers import local_workers
from codemods.typescript.syntax import field, parts, string_value, text, unwrap
from codemods.typescript.values import Values

RUN_TIME_HELPERS: dict[Shape, str] = {
    "tools": "supervisorArguments",
    "kept": "supervisorArguments",
    "task": "taskSupervisorArguments",
    "graph": "supervisorGraphArguments",
    "react": "reactSupervisorArguments",
}


class CallRewrite:
    def __init__(self, values: Values, file: File, call: Call, form: Shape, comment: str) -> None:
        """Prepare to write the call in this form. `comment` says who needs `keep`."""
        call = spelled_out(values.project, call) or call
        self._file, self._call, self._form, self._comment = file, call, form, comment
        self._project, self._editor, self._style = values.project, file.editor, file.editor.style
        self._node = call.expr.node
        self._statement = leads_statement(self._node)
        self._as_graph = form in ("graph", "react")
        layout = self._layout()
        margin = call.expr.source.indent_at(self._node.start_byte) + layout.indent
        room = self._style.width - len(margin.expandtabs(4))
        self._options = OptionCode(values, file, call, layout, room)
        self._tools = WorkerTools(self._options, form, can_define=self._statement is not None)
        self._arguments = Arguments(self._options, form, self._tools)

    def run(self, *, is_mocked: bool = False) -> list[Finding]:
        """Replace the call, and return the notes.

        A test that mocks the library can follow only to a graph that one helper makes.
        """
        if self._can_be_written_out() and self._write_out(is_mocked):
            return []
        self._write_run_time()
        return [codes.RUN_TIME_OPTIONS.at(self._call.builder.location)]

    def _can_be_written_out(self) -> bool:
        """Tell whether the source says enough about the options to translate them now."""
        handoffs = self._call.value("addHandoffMessages")
        is_known = handoffs is None or text(unwrap(handoffs.node)) in ("true", "false")
        return self._call.is_static and is_known and self._call.graph is None

    def _write_out(self, is_mocked: bool) -> bool:
        """Write the form. False if that needs a statement ahead, where none can stand."""
        if not self._as_graph:
            return self._write_tools()
        if self._statement and not is_mocked:
            return self._write_graph(self._statement)
        return self._write_graph_by_helper()

    def _layout(self) -> Layout:
        """Take the old argument apart. Comments beside it, in the parentheses, move to its end."""
        argument = self._call.argument or self._node
        if unwrap(argument).type == "object":
            layout = take_apart(self._editor, unwrap(argument))
        else:
            layout = Layout(self._style.indent, items={argument: Item()})
        around = take_apart(self._editor, field(self._node, "arguments") or argument)
        outside: list[str] = []
        for item in (*around.items.values(), around.closing):
            outside += filter(None, (*item.above, *item.beside))
        layout.closing = layout.closing.with_comments_of(Item(above=tuple(outside)))
        return layout

    def _hoist(self, *also: str) -> list[str] | None:
        """Write the statements that evaluate options ahead of the call.

        The new code must have been drafted first, which records the options that it uses.
        Returns None if statements are needed, and none can precede the call.
        """
        options = self._options
        early = options_to_hoist(options.values, self._call, options.written, also)
        if early and not self._statement:
            return None
        return [self._constant(option) for option in early]

    def _constant(self, option: Option) -> str:
        """Write the statement that evaluates an option: into a constant, or only for its effect."""
        options, end = self._options, self._style.semicolon
        node = option.value.node
        if option.through:
            code = f"{text(option.through)}.{option.name}"
        else:
            code = self._editor.code(node)
        if option.name not in options.written:
            operand = code if node.type in PRIMARY else f"({code})"
            return f"void {operand}{end}"
        alias = f"supervisor{option.name[0].upper()}{option.name[1:]}"
        name = self._file.imports.local_name(self._node, option.name, alias)
        options.hoisted[option.name] = name
        return f"const {name} = {code}{end}"

    def _agent(self, more: list[Item] | None = None, *, used: int = 0) -> str:
        """Write the call that makes the agent. Other code takes `used` columns of its line."""
        options, entries = self._options, self._arguments.entries()
        if self._comment:
            entries["tools"] = entries["tools"].with_comments_of(keep_comment(self._comment))
        maker = agent_maker(options, self._form)
        room = self._style.width - used - len(f"{maker}();")
        items = [*entries.values(), *(more or [])]
        return f"{maker}({put_together('{}', items, options.layout, room, self._style.padding)})"

    def _write_tools(self) -> bool:
        self._agent()  # A draft, for `_hoist`.
        if (lines := self._hoist()) is None:
            return False
        if self._statement:
            definitions = self._tools.tasks.definitions if self._tools.tasks else []
            self._editor.insert_before(self._statement, lines + definitions)
        if needs_typed_builder(self._options):
            self._replace(typed_builder(self._options, self._agent(used=self._style.width)))
            return True
        name = self._call.value("supervisorName")
        literal_name = string_value(name.node) if name else "supervisor"
        compiled = movable_compile(self._project, self._call.expr, literal_name)
        moved = self._absorb(compiled) if compiled else []
        agent = self._agent(moved, used=self._node.start_point[1] + len(".graph.builder"))
        if not compiled:
            agent += ".graph.builder"
        self._replace(agent)
        return True

    def _absorb(self, compiled: Compile) -> list[Item]:
        """Turn `.compile({...})` into `.graph`, and return the entries that move to the agent."""
        moved = take_apart(self._editor, compiled.argument) if compiled.argument else Layout("")
        name = field(field(compiled.call, "function"), "property") or compiled.call
        self._editor.splice(name.start_byte, compiled.call.end_byte, "graph")
        items = []
        for entry, item in moved.items.items():
            if entry in compiled.entries:
                items.append(item)
            else:
                items.append(item.with_code(""))  # Only its comments move.
        return [*items, moved.closing]

    def _write_graph(self, statement: Node) -> bool:
        imports, end = self._file.imports, self._style.semicolon
        supervisor = imports.local_name(self._node, "supervisor", "supervisorAgent")
        graph = GraphCode(self._options, self._tools, supervisor)
        workers = local_workers(self._project, self._call)
        own_name = _declared_name(self._node)
        builder = own_name
        if not own_name and not workers:
            builder = imports.local_name(self._node, "builder")

        def code() -> tuple[str, str, str]:
            agent = self._agent(used=self._style.width - self._options.room + len("const  = ") * 2)
            if workers:
                return agent, graph.chain(workers), ""
            return agent, graph.start(), graph.loop(builder)

        code()  # A draft, for `_hoist`.
        given = self._options.literal("agents")
        is_repeatable = workers or not given or re.fullmatch(r"[\w$.]+", text(given))
        also_hoisted = () if is_repeatable else ("agents",)
        lines = self._hoist(*also_hoisted) or []
        agent, chain, loop = code()
        lines.append(f"const {supervisor} = {agent}{end}")
        if loop and not own_name:
            lines += [f"const {builder} = {chain}{end}", loop]
        elif loop:
            self._editor.insert_after(statement, [loop])
        self._editor.insert_before(statement, lines, above_docs=True)
        if loop and not own_name:
            chain = builder
        elif self._call.expr.source.data.startswith(b".", self._node.end_byte):
            chain += f"\n{self._options.layout.indent}"
        self._replace(chain)
        return True

    def _write_graph_by_helper(self) -> bool:
        options = self._options
        graph = GraphCode(options, self._tools, "")
        self._agent()  # These two are drafts, for `_hoist`.
        graph.helper_options()
        if (lines := self._hoist()) is None:
            return False
        if self._statement:
            self._editor.insert_before(self._statement, lines)
        given = [Item(self._agent(used=self._style.width)), Item(graph.helper_options())]
        tall = replace(options.layout, tall=True, closing=Item())
        self._replace(options.helper("supervisorGraph") + put_together("()", given, tall, 0))
        return True

    def _write_run_time(self) -> None:
        """Hand the options to a helper that translates them when the app runs."""
        options = self._options
        given = self._run_time_arguments()
        translated = options.helper(RUN_TIME_HELPERS[self._form]) + given
        if self._as_graph:
            self._replace(options.helper_call("supervisorGraph", f"...{translated}"))
            return
        agent = f"{agent_maker(options, self._form)}({translated})"
        if self._call.expr.source.typed:
            self._replace(typed_builder(options, agent, ""))
        else:
            self._replace(f"{agent}.graph.builder")

    def _run_time_arguments(self) -> str:
        """Write what that helper is given, with the parentheses."""
        argument = self._call.argument or self._node
        as_written = self._editor.code(field(self._node, "arguments") or argument)
        # The helper would obey an option that the project's release of the library ignored.
        unread = [f"{o.name}: undefined" for o in self._call.ignored if o.name in OPTIONS]
        must_unset = unread and not self._call.graph
        if not must_unset and self._form != "kept":
            return as_written
        code = self._editor.code(argument)
        if unread:
            code = f"{{ ...{code}, {', '.join(unread)} }}"
        if self._form == "kept":
            code += f", {self._options.settings(keep='true')}"
        return f"({code})"

    def _replace(self, code: str) -> None:
        function = field(self._node, "function")
        # The parser may take the `await` before a call for a part of the function's name.
        if function is not None and function.type == "await_expression":
            code = f"await {code}"
        self._editor.replace(self._call.builder.node, code)


def agent_maker(options: OptionCode, form: Shape) -> str:
    if form == "react":
        return options.helper("reactSupervisor")
    return options.imported("langchain", "createAgent")


def keep_comment(reason: str) -> Item:
    return Item(above=(f"// keep: {' '.join(reason.split())}",))


def needs_typed_builder(options: OptionCode) -> bool:
    return options.names_graph_types or (options.call.expr.source.typed and options.has_state)


def typed_builder(options: OptionCode, agent: str, state_type: str | None = None) -> str:
    """Write the builder with the type that the library gave it, so the code around compiles."""
    given = parts(field(options.call.builder.node, "type_arguments"))
    state_type = options.state_type() if state_type is None else state_type
    root = options.file.editor.code(given[0]) if given else state_type
    type_arguments = f"<{root}>" if root else ""
    return f"{options.helper('builderOf')}{type_arguments}({agent})"


def _declared_name(call: Node) -> str:
    """Return `x`, where the whole statement is `const x = call`."""
    declarator = call.parent
    if declarator is None or field(declarator, "value") != call:
        return ""
    name = field(declarator, "name")
    is_alone = len(parts(declarator.parent)) == 1
    if name and is_alone and name.type == "identifier":
        return text(name)
    return ""
