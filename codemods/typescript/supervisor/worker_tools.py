"""The tool that stands for each worker, and the new call's list of tools."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from tree_sitter import Node

from codemods.typescript.editing.lists import Item, Layout, take_apart
from codemods.typescript.kinds import ends_after_spread, is_list
from codemods.typescript.supervisor.option_code import PRIMARY, OptionCode
from codemods.typescript.supervisor.task_tools import TaskTools
from codemods.typescript.supervisor.workers import (
    local_worker,
    local_workers,
    may_have_remote_workers,
)
from codemods.typescript.syntax import parts, string_value

# `kept` is `tools` with `keep`. `react` is the graph, with its supervisor on createReactAgent.
Form = Literal["tools", "kept", "task", "graph", "react"]

RETURNS = {"last_message": "lastMessage", "full_history": "fullHistory"}
KEEP = {"last_message": "answer", "full_history": "steps"}


class WorkerTools:
    def __init__(
        self,
        options: OptionCode,
        form: Form,
        *,
        can_define: bool = False,
        may_be_plain: bool = True,
    ) -> None:
        """With `can_define`, constants may stand ahead of the call. `may_be_plain` is for tasks."""
        self._options, self._form = options, form
        self._project = options.values.project
        mode = options.call.value("outputMode")
        self._mode = string_value(mode.node) if mode else "last_message"
        known = local_workers(self._project, options.call)
        self._may_be_remote = known is None and may_have_remote_workers(
            options.values, options.call
        )
        is_plain = self._mode and not options.has_state and not self._may_be_remote
        self.tasks = (
            TaskTools(options, self._mode == "full_history", known if can_define else None)
            if form == "task" and is_plain and may_be_plain
            else None
        )

    def all_tools(self) -> str:
        """The supervisor's own tools, then the workers'."""
        options = self._options
        own, layout = self._own_tools()
        workers = options.literal("agents")
        own_spread = any(item.code.startswith("...") for item in own)
        is_listed = workers and workers.type == "array" and (not self.tasks or self.tasks.named)
        if not workers or not is_listed or ends_after_spread(workers, own_spread):
            whole = self.mapped(options.operand("agents"))
            return options.array("tools", [*own, Item(f"...{whole}")], layout) if own else whole
        options.written.append("agents")
        return self.listed(workers, own, tall=layout.tall)

    def listed(self, workers: Node, own: Sequence[Item] = (), *, tall: bool = False) -> str:
        """The tools for a list that is written out, with its comments."""
        options = self._options
        theirs = take_apart(options.file.editor, workers)
        items = [item.with_code(self._element(node)) for node, item in theirs.items.items()]
        is_bare = not any(item.above or item.beside for item in (*items, theirs.closing))
        if not own and is_bare and [node.type for node in theirs.items] == ["spread_element"]:
            return items[0].code.removeprefix("...")
        return options.array("tools", [*own, *items], replace(theirs, tall=theirs.tall or tall))

    def _own_tools(self) -> tuple[list[Item], Layout]:
        options, layout = self._options, Layout(self._options.layout.indent)
        if (listed := options.literal("tools")) and listed.type == "array":
            options.written.append("tools")
            layout = take_apart(options.file.editor, listed)
            return [*layout.items.values(), layout.closing], replace(layout, closing=Item())
        if tools := options.call.value("tools"):
            code = options.operand("tools")
            certain = is_list(self._project, tools)
            return [Item(f"...{code}" if certain else f"...({code} ?? [])")], layout
        return [], layout

    def _element(self, element: Node) -> str:
        editor, at = self._options.file.editor, self._options.call.expr.at
        if element.type != "spread_element":
            if self.tasks:
                return self.tasks.constant_for(editor.code(element))
            is_local = local_worker(self._project, at(element)) is not None
            return self.tool(editor.code(element), is_local=is_local)
        workers = parts(element)[0]
        code = editor.code(workers)
        if not is_list(self._project, at(workers)):
            # A spread takes any iterable, and only an array has `map`.
            return f"...{self.mapped(f'[...{code}]')}"
        return f"...{self.mapped(code if workers.type in PRIMARY else f'({code})')}"

    def mapped(self, workers: str) -> str:
        """The tools for a list of workers."""
        options = self._options
        agent = options.file.imports.local_name(options.near, "agent", "subagent", reserve=False)
        before = len(options.written)
        if self.tasks:
            head, body = self.tasks.function(agent)
        elif options.call.expr.source.typed:
            # A list of type `any` gives its callback's parameter no type.
            head, body = f"{agent}: {options.helper('Subagent')}", self.tool(agent)
        else:
            head, body = agent, self.tool(agent)
        options.written += options.written[before:]
        flat = f"tools: {workers.rsplit(chr(10), 1)[-1]}.map(({head}) => {body}),"
        if len(flat) <= options.room:
            return f"{workers}.map(({head}) => {body})"
        body = f"\n{body}".replace("\n", f"\n{options.layout.indent}")
        return f"{workers}.map(({head}) =>{body}{',' * options.layout.trailing_comma}\n)"

    def on_own_thread(self, worker: str) -> str:
        return self._options.helper_call("onOwnThread", worker) if self._may_be_remote else worker

    def tool(self, worker: str, *, is_local: bool = False) -> str:
        options = self._options
        if self._form in ("graph", "react"):
            hidden = options.settings(addHandoffMessages="false" * options.hides_handoffs)
            return options.helper_call("handoffTool", worker, hidden)
        worker = worker if is_local else self.on_own_thread(worker)
        if options.has_state:
            worker = options.helper_call("sharingState", worker, options.code("stateSchema"))
        if options.hides_handoffs and self._form != "task":
            worker = options.helper_call("withoutHandoff", worker)
        if self._mode:
            returns = options.helper(RETURNS[self._mode])
        else:
            returns = options.helper_call("returnsFor", options.code("outputMode"))
        settings = options.settings(returns=returns, keep=self._keep())
        maker = "taskTool" if self._form == "task" else "subagentTool"
        return options.helper_call(maker, worker, settings)

    def _keep(self) -> str:
        quoted = self._options.style.quoted
        if self._form != "kept":
            return ""
        if self._mode:
            return quoted(KEEP[self._mode])
        is_full = f"{self._options.operand('outputMode')} === {quoted('full_history')}"
        return f"{is_full} ? {quoted('steps')} : {quoted('answer')}"
