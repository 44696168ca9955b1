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
        """`comment` says who needs `keep`."""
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
        hides = self._call.value("addHandoffMessages")
        is_known = hides is None or text(unwrap(hides.node)) in ("true", "false")
        if self._call.is_static and is_known and self._call.graph is None:
            if not self._as_graph:
                is_written = self._write_tools()
            elif self._statement and not is_mocked:
                is_written = self._write_graph(self._statement)
            else:
                is_written = self._write_graph_by_helper()
            if is_written:
                return []
        self._write_run_time()
        return [codes.RUN_TIME_OPTIONS.at(self._call.builder.location)]

    def _layout(self) -> Layout:
        argument = self._call.argument or self._node
        if unwrap(argument).type == "object":
            layout = take_apart(self._editor, unwrap(argument))
        else:
            layout = Layout(self._style.indent, items={argument: Item()})
        around = take_apart(self._editor, field(self._node, "arguments") or argument)
        items = (*around.items.values(), around.closing)
        outside = tuple(c for item in items for c in (*item.above, *item.beside) if c)
        layout.closing = layout.closing.with_comments_of(Item(above=outside))
        return layout

    def _hoist(self, *also: str) -> list[str] | None:
        """Write the statements that evaluate options ahead of the call, after a trial of the new
        code.

        None if there are some, and no statement can precede the call.
        """
        options = self._options
        early = options_to_hoist(options.values, self._call, options.written, also)
        return None if early and not self._statement else [self._constant(o) for o in early]

    def _constant(self, option: Option) -> str:
        options, end = self._options, self._style.semicolon
        node = option.value.node
        code = (
            f"{text(option.through)}.{option.name}" if option.through else self._editor.code(node)
        )
        if option.name not in options.written:
            return f"void {code if node.type in PRIMARY else f'({code})'}{end}"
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
        self._agent()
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
        self._replace(agent if compiled else f"{agent}.graph.builder")
        return True

    def _absorb(self, compiled: Compile) -> list[Item]:
        moved = take_apart(self._editor, compiled.argument) if compiled.argument else Layout("")
        name = field(field(compiled.call, "function"), "property") or compiled.call
        self._editor.splice(name.start_byte, compiled.call.end_byte, "graph")
        items = [
            item if node in compiled.entries else item.with_code("")
            for node, item in moved.items.items()
        ]
        return [*items, moved.closing]

    def _write_graph(self, statement: Node) -> bool:
        imports, end = self._file.imports, self._style.semicolon
        supervisor = imports.local_name(self._node, "supervisor", "supervisorAgent")
        graph = GraphCode(self._options, self._tools, supervisor)
        workers = local_workers(self._project, self._call)
        own_name = _declared_name(self._node)
        builder = own_name or ("" if workers else imports.local_name(self._node, "builder"))

        def code() -> tuple[str, str, str]:
            agent = self._agent(used=self._style.width - self._options.room + len("const  = ") * 2)
            if workers:
                return agent, graph.chain(workers), ""
            return agent, graph.start(), graph.loop(builder)

        code()
        given = self._options.literal("agents")
        is_repeatable = workers or not given or re.fullmatch(r"[\w$.]+", text(given))
        lines = self._hoist(*() if is_repeatable else ("agents",)) or []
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
        self._agent(), graph.helper_options()
        if (lines := self._hoist()) is None:
            return False
        if self._statement:
            self._editor.insert_before(self._statement, lines)
        given = [Item(self._agent(used=self._style.width)), Item(graph.helper_options())]
        tall = replace(options.layout, tall=True, closing=Item())
        self._replace(options.helper("supervisorGraph") + put_together("()", given, tall, 0))
        return True

    def _write_run_time(self) -> None:
        options, argument = self._options, self._call.argument or self._node
        given = self._editor.code(field(self._node, "arguments") or argument)
        # The helper would obey an option that the project's release of the library ignored.
        unread = [f"{o.name}: undefined" for o in self._call.ignored if o.name in OPTIONS]
        if (unread and not self._call.graph) or self._form == "kept":
            code = self._editor.code(argument)
            code = f"{{ ...{code}, {', '.join(unread)} }}" if unread else code
            keep = f", {options.settings(keep='true')}" if self._form == "kept" else ""
            given = f"({code}{keep})"
        translated = options.helper(RUN_TIME_HELPERS[self._form]) + given
        if self._as_graph:
            self._replace(options.helper_call("supervisorGraph", f"...{translated}"))
            return
        agent = f"{agent_maker(options, self._form)}({translated})"
        is_typed = self._call.expr.source.typed
        self._replace(typed_builder(options, agent, "") if is_typed else f"{agent}.graph.builder")

    def _replace(self, code: str) -> None:
        function = field(self._node, "function")
        misread_await = function is not None and function.type == "await_expression"
        self._editor.replace(self._call.builder.node, f"await {code}" if misread_await else code)


def agent_maker(options: OptionCode, form: Shape) -> str:
    if form == "react":
        return options.helper("reactSupervisor")
    return options.imported("langchain", "createAgent")


def keep_comment(reason: str) -> Item:
    return Item(above=(f"// keep: {' '.join(reason.split())}",))


def needs_typed_builder(options: OptionCode) -> bool:
    return options.names_graph_types or (options.call.expr.source.typed and options.has_state)


def typed_builder(options: OptionCode, agent: str, state_type: str | None = None) -> str:
    """The builder with the type that the library gave it, so that the code around compiles."""
    given = parts(field(options.call.builder.node, "type_arguments"))
    state_type = options.state_type() if state_type is None else state_type
    root = options.file.editor.code(given[0]) if given else state_type
    return f"{options.helper('builderOf')}{f'<{root}>' if root else ''}({agent})"


def _declared_name(call: Node) -> str:
    """The constant that the whole statement declares, with the call as its value."""
    declarator = call.parent
    name = field(declarator, "name") if field(declarator, "value") == call else None
    is_alone = declarator and len(parts(declarator.parent)) == 1
    return text(name) if name and is_alone and name.type == "identifier" else ""
