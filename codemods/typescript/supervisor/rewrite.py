"""Replaces one call of createSupervisor."""

import re
from dataclasses import replace

from tree_sitter import Node

from codemods.knowledge.codes import sites as codes
from codemods.model.findings import Finding
from codemods.model.sites import Site
from codemods.typescript.calls import Call, Option
from codemods.typescript.editing.lists import Item, Layout, put_together, take_apart
from codemods.typescript.library import OPTIONS
from codemods.typescript.supervisor.arguments import PRIMARY, Arguments, Form
from codemods.typescript.supervisor.compiling import Compile, movable_compile
from codemods.typescript.supervisor.describe import needs_react
from codemods.typescript.supervisor.evaluation import leads_statement, options_to_hoist
from codemods.typescript.supervisor.files import File
from codemods.typescript.syntax import callee, field, parts, string_value, text, unwrap
from codemods.typescript.values import Values

# The type of createAgent's own graph does not fit an annotation with one of these.
GRAPH_TYPES = re.compile(rb"\b(Compiled(State)?Graph|StateGraph\s*<|typeof\s+createSupervisor)")


class CallRewrite:
    def __init__(self, values: Values, file: File, call: Call, site: Site, *, task: bool) -> None:
        self._values, self._file, self._call, self._site = values, file, call, site
        self._editor, self._style = file.editor, file.editor.style
        self._node = call.expr.node
        self._near = callee(self._node) or self._node
        self._as_graph = site.target == "graph"
        self._as_react = self._as_graph and needs_react(site)
        self._task = task and not self._as_graph
        self._margin = len(call.expr.source.indent_at(self._node.start_byte).expandtabs(4))

    def run(self) -> list[Finding]:
        argument = self._call.argument
        if argument is None:
            return []
        if self._call.is_static and self._write_static(argument):
            return []
        self._write_run_time(argument)
        return [codes.RUN_TIME_OPTIONS.at(self._site.location)]

    def _write_static(self, argument: Node) -> bool:
        literal = unwrap(argument)
        if literal.type == "object":
            layout = take_apart(self._editor, literal)
        else:
            layout = Layout(self._style.indent, items={argument: Item()})
        around = take_apart(self._editor, field(self._node, "arguments") or argument)
        outside = [
            c
            for item in (*around.items.values(), around.closing)
            for c in (*item.above, *item.beside)
            if c
        ]
        layout.closing = layout.closing.with_comments_of(Item(above=tuple(outside)))
        form: Form = "react" if self._as_react else "graph" if self._as_graph else "tools"
        arguments = Arguments(self._values, self._file, self._call, form, self._task, self._near)
        room = (
            self._style.width
            - self._margin
            - len(layout.indent.expandtabs(4)) * (1 + self._as_graph)
        )

        def translate() -> tuple[list[Item], list[Item]]:
            of_agent = arguments.of_agent(layout, room)
            return of_agent, arguments.of_graph(layout) if self._as_graph else []

        entries, graph_entries = translate()
        if early := options_to_hoist(self._values, self._call, arguments.written):
            statement = leads_statement(self._node)
            if statement is None:
                return False
            lines = [self._hoist(option, arguments) for option in early]
            self._editor.insert_before(statement, lines)
            entries, graph_entries = translate()
        if self._as_graph:
            self._write_graph(entries, graph_entries, layout, room)
        else:
            self._write_tools(entries, layout, arguments.state_type())
        return True

    def _hoist(self, option: Option, arguments: Arguments) -> str:
        node, end = option.value.node, self._style.semicolon
        code = (
            f"{text(option.through)}.{option.name}" if option.through else self._editor.code(node)
        )
        if option.name not in arguments.written:
            return f"void {code if node.type in PRIMARY else f'({code})'}{end}"
        alias = f"supervisor{option.name[0].upper()}{option.name[1:]}"
        name = arguments.hoisted[option.name] = self._file.imports.free_name(option.name, alias)
        return f"const {name} = {code}{end}"

    def _create_agent(self, argument: str) -> str:
        if self._as_react:
            return f"{self._file.helper('reactSupervisor', self._near)}({argument})"
        return f"{self._file.imports.name('langchain', 'createAgent', self._near)}({argument})"

    def _object(self, entries: list[Item], layout: Layout, room: int) -> str:
        return put_together("{}", entries, layout, room, self._style.padding)

    def _write_tools(self, entries: list[Item], layout: Layout, state_type: str | None) -> None:
        name = self._call.value("supervisorName")
        literal_name = string_value(name.node) if name else "supervisor"
        source = self._call.expr.source
        if source.typed and (state_type is not None or GRAPH_TYPES.search(source.data)):
            self._replace(self._typed_builder(self._object(entries, layout, 0), state_type or ""))
            return
        compiled = movable_compile(self._values.project, self._call.expr, literal_name)
        if compiled:
            entries += self._absorb(compiled)
        room = self._style.width - self._node.start_point[1] - len("createAgent().graph.builder;")
        agent = self._create_agent(self._object(entries, layout, room))
        self._replace(agent if compiled else f"{agent}.graph.builder")

    def _typed_builder(self, argument: str, state_type: str = "") -> str:
        """The builder with the type that the library gave it, so that the code around compiles."""
        root = self._type_argument() or (state_type and f"<{state_type}>")
        helper = self._file.helper("builderOf", self._near)
        return f"{helper}{root}({self._create_agent(argument)})"

    def _type_argument(self) -> str:
        """The first of the old call's, which is the state's."""
        given = parts(field(self._node, "type_arguments"))
        return f"<{self._editor.code(given[0])}>" if given else ""

    def _absorb(self, compiled: Compile) -> list[Item]:
        moved = take_apart(self._editor, compiled.argument) if compiled.argument else Layout("")
        name = field(field(compiled.call, "function"), "property") or compiled.call
        self._editor.splice(name.start_byte, compiled.call.end_byte, "graph")
        items = [
            item if node in compiled.entries else item.with_code("")
            for node, item in moved.items.items()
        ]
        return [*items, moved.closing]

    def _write_graph(
        self, entries: list[Item], options: list[Item], layout: Layout, room: int
    ) -> None:
        argument = self._object(entries, layout, room - len(self._create_agent("") + ","))
        given = [Item(self._create_agent(argument))]
        if options:
            flat = Layout(layout.indent, trailing_comma=layout.trailing_comma)
            given.append(Item(self._object(options, flat, room)))
        outer = replace(layout, tall=True, closing=Item())
        self._replace(
            self._file.helper("supervisorGraph", self._near) + put_together("()", given, outer, 0)
        )

    def _write_run_time(self, argument: Node) -> None:
        given = self._editor.code(field(self._node, "arguments") or argument)
        # The helper would obey an option that the project's release of the library ignored.
        unread = [f"{o.name}: undefined" for o in self._call.ignored if o.name in OPTIONS]
        if unread or self._task:
            options = self._editor.code(argument)
            options = f"{{ ...{options}, {', '.join(unread)} }}" if unread else options
            task = f", {self._file.helper('taskTool', self._near)}" if self._task else ""
            given = f"({options}{task})"
        if self._as_graph:
            graph = self._file.helper("supervisorGraph", self._near)
            translate = "reactSupervisorArguments" if self._as_react else "supervisorGraphArguments"
            self._replace(f"{graph}(...{self._file.helper(translate, self._near)}{given})")
        else:
            options = self._file.helper("supervisorArguments", self._near) + given
            is_typed = self._call.expr.source.typed
            plain = f"{self._create_agent(options)}.graph.builder"
            self._replace(self._typed_builder(options) if is_typed else plain)

    def _replace(self, code: str) -> None:
        function = field(self._node, "function")
        misread_await = function is not None and function.type == "await_expression"
        self._editor.replace(self._node, f"await {code}" if misread_await else code)
