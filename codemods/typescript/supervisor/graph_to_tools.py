"""Takes a supervisor that is a graph on to tools. The owner's edits to its agent stay."""

from dataclasses import replace

from tree_sitter import Node

from codemods.typescript.calls import Call, GraphParts
from codemods.typescript.editing.lists import Item, Layout, cut, put_together, take_apart
from codemods.typescript.kinds import ends_after_spread
from codemods.typescript.library import REACT_OPTIONS
from codemods.typescript.scopes import binding_of
from codemods.typescript.supervisor.arguments import Arguments, inner_middleware, outer_middleware
from codemods.typescript.supervisor.files import File
from codemods.typescript.supervisor.helper_uses import HelperUses
from codemods.typescript.supervisor.option_code import PRIMARY, OptionCode, pair
from codemods.typescript.supervisor.rewrite import keep_comment, needs_typed_builder, typed_builder
from codemods.typescript.supervisor.worker_tools import Shape, WorkerTools
from codemods.typescript.syntax import arguments, callee, entry_name, text
from codemods.typescript.values import Values

# These come after supervisorMiddleware, since they read what it prepares.
INNERMOST = ("postModelHook", "structuredResponse")


class GraphToTools:
    def __init__(
        self, values: Values, file: File, call: Call, graph: GraphParts, form: Shape
    ) -> None:
        self._file, self._editor, self._call, self._graph = file, file.editor, call, graph
        self._form = form
        self._helpers = HelperUses(values.project).calls_in(call.expr.source)
        self._literal = call.argument or call.expr.node
        layout = take_apart(self._editor, self._literal)
        margin = call.expr.source.indent_at(call.expr.node.start_byte) + layout.indent
        room = self._editor.style.width - len(margin.expandtabs(4))
        self._options = OptionCode(values, file, call, layout, room)

    def run(self, comment: str) -> None:
        options, editor, made = self._options, self._editor, self._call.expr.node
        self._replace_tools(self._call.options["tools"].value.node)
        self._replace_middleware()
        layout = options.layout = take_apart(editor, self._literal)
        if comment:
            tools = self._call.options["tools"].entry
            layout.items[tools] = layout.items[tools].with_comments_of(keep_comment(comment))
        entries = self._translated(layout) if made in self._helpers else self._as_they_are(layout)
        if options.has("contextSchema"):
            entries.append(Item(pair("contextSchema", options.code("contextSchema"))))
        argument = put_together("{}", entries, layout, 0, editor.style.padding)
        editor.replace(made, f"{options.imported('langchain', 'createAgent')}({argument})")
        self._replace_builder(editor.code(self._graph.agent))

    def _replace_builder(self, agent: str) -> None:
        options, editor, old = self._options, self._editor, self._graph.builder
        is_typed = needs_typed_builder(options)
        editor.replace(old, typed_builder(options, agent) if is_typed else f"{agent}.graph.builder")
        # `.compile` no longer needs a line of its own.
        dot = old.next_sibling
        if dot and dot.type == "." and "\n" not in agent:
            editor.splice(old.end_byte, dot.start_byte, "")
        if loop := self._graph.loop:
            cut(editor, loop.start_byte, loop.end_byte)

    def _as_they_are(self, layout: Layout) -> list[Item]:
        options, entries = self._options, list(layout.items.values())
        if options.has_state and "stateSchema" not in map(entry_name, layout.items):
            state = options.helper_call("agentState", options.code("stateSchema"))
            entries.append(Item(pair("stateSchema", state)))
        return entries

    def _translated(self, layout: Layout) -> list[Item]:
        """Translate the argument of reactSupervisor, which still has the library's options."""
        theirs = {e: item for e, item in layout.items.items() if entry_name(e) in REACT_OPTIONS}
        options = self._options
        options.layout = replace(layout, items=theirs)
        if "stateSchema" in map(entry_name, theirs):
            entry = next(entry for entry in theirs if entry_name(entry) == "stateSchema")
            schemas = self._call.options
            schemas["stateSchema"] = replace(schemas["stateSchema"], entry=entry)
        new = Arguments(options, self._form, self._tools_of(options)).entries()
        kept = [item for entry, item in layout.items.items() if entry not in theirs]
        return kept + [item for key, item in new.items() if key != "name"]

    def _tools_of(self, options: OptionCode) -> WorkerTools:
        return WorkerTools(options, self._form, may_be_plain=False)

    def _replace_tools(self, listed: Node) -> None:
        editor, options, handoffs = self._editor, self._options, self._graph.handoffs
        per_worker = {name for settings in handoffs.values() for name in settings}
        shared = {name: o for name, o in self._call.options.items() if name not in per_worker}
        for handoff, settings in handoffs.items():
            call = replace(self._call, options=shared | settings)
            own = OptionCode(options.values, self._file, call, options.layout, options.room)
            tools, given = self._tools_of(own), arguments(handoff)[0]
            code = editor.code(given)
            if self._helpers[handoff] == "handoffTool":
                code = tools.tool(code)
            elif handoff == listed and given.type == "array" and not ends_after_spread(given):
                code = tools.listed(given)
            else:
                code = tools.mapped(code if given.type in PRIMARY else f"({code})")
            editor.replace(handoff, code)
        if listed.type == "array":
            layout = take_apart(editor, listed)
            editor.replace(listed, options.array("tools", [*layout.items.values()], layout))

    def _replace_middleware(self) -> None:
        """Put the middleware that tools need into the list, in its order.

        The first release listed supervisorMiddleware first, and from a module of its own.
        """
        options, helpers = self._options, self._graph.middleware
        old = next((node for node, name in helpers.items() if name == "supervisorMiddleware"), None)
        if old is None or old.parent is None:
            return
        layout = take_apart(self._editor, old.parent)
        outer = [name for name in outer_middleware(options) if name not in helpers.values()]
        *kept, supervisor = inner_middleware(options, self._form)
        inner = [Item(options.helper_call(name)) for name in kept]
        inner.append(layout.items.pop(old).with_code(f"{self._successor(old, supervisor)}()"))
        items = list(layout.items.values())
        at = next((n for n, e in enumerate(layout.items) if helpers[e] in INNERMOST), len(items))
        items = [
            *(Item(options.helper_call(name)) for name in outer),
            *items[:at],
            *inner,
            *items[at:],
        ]
        self._editor.replace(old.parent, options.array("middleware", items, layout))

    def _successor(self, old: Node, name: str) -> str:
        """Import the new helper. Where the old one has no other use, it takes over its name."""
        project, used = self._options.values.project, callee(old) or old
        binding = binding_of(self._editor.source, used)
        link = project.link_of(binding) if binding else None
        if binding and link and link.module != self._file.helpers and len(binding.references) == 1:
            self._file.imports.move(self._file.helpers, name, used, is_type=False)
            self._file.moved_links.append(link.node)
            return text(used)
        return self._options.helper(name)
