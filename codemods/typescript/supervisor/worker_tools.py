"""Writes the tool that stands for each worker, and the new call's list of tools."""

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
Shape = Literal["tools", "kept", "task", "graph", "react"]

RETURNS = {"last_message": "lastMessage", "full_history": "fullHistory"}
KEEP = {"last_message": "answer", "full_history": "steps"}


class WorkerTools:
    """Writes the tools of one call, in the given form."""

    def __init__(
        self,
        options: OptionCode,
        form: Shape,
        *,
        can_define: bool = False,
        may_be_plain: bool = True,
    ) -> None:
        """With `can_define`, constants may stand ahead of the call.

        Without `may_be_plain`, the tools of `--context task` come from a helper in any case.
        """
        self._options, self._form = options, form
        self._project = options.values.project
        mode = options.call.value("outputMode")
        # None if only a run would tell.
        self._mode = string_value(mode.node) if mode else "last_message"
        known = local_workers(self._project, options.call)
        self._may_be_remote = not known and may_have_remote_workers(options.values, options.call)

        # The writer of plain tool functions, where those can stand for the workers.
        self.tasks: TaskTools | None = None
        needs_helper = not self._mode or options.has_state or self._may_be_remote
        if form == "task" and may_be_plain and not needs_helper:
            named = known if can_define else None
            self.tasks = TaskTools(options, self._mode == "full_history", named)

    def all_tools(self) -> str:
        """Write the list of tools: the supervisor's own, then the workers'."""
        options = self._options
        own, layout = self._own_tools()
        if workers := self._list_to_keep(own):
            options.written.append("agents")
            return self.listed(workers, own, tall=layout.tall)
        mapped = self.mapped(options.operand("agents"))
        if not own:
            return mapped
        return options.array("tools", [*own, Item(f"...{mapped}")], layout)

    def _list_to_keep(self, own: list[Item]) -> Node | None:
        """Find the written-out list of workers, if each item can become a tool in its place."""
        workers = self._options.literal("agents")
        if workers is None or workers.type != "array" or (self.tasks and not self.tasks.named):
            return None
        follows_spread = any(item.code.startswith("...") for item in own)
        return None if ends_after_spread(workers, follows_spread) else workers

    def listed(self, workers: Node, own: Sequence[Item] = (), *, tall: bool = False) -> str:
        """Write the tools for a written-out list of workers, with its comments."""
        options = self._options
        layout = take_apart(options.file.editor, workers)
        items = [item.with_code(self._element(node)) for node, item in layout.items.items()]
        is_one_spread = [node.type for node in layout.items] == ["spread_element"]
        has_comments = any(item.has_comments for item in (*items, layout.closing))
        if is_one_spread and not own and not has_comments:
            return items[0].code.removeprefix("...")
        return options.array("tools", [*own, *items], replace(layout, tall=layout.tall or tall))

    def _own_tools(self) -> tuple[list[Item], Layout]:
        """List the supervisor's own tools as items, with the layout of their list."""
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
        """Write the tool for one item of the list of workers, or the tools for a spread."""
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
        """Write the `map` that turns a list of workers into tools."""
        options = self._options
        agent = options.file.imports.local_name(options.near, "agent", "subagent", reserve=False)
        with options.in_a_loop():
            parameter, body = self._callback(agent)
        call = f".map(({parameter}) => {body})"
        last_line = workers.rpartition("\n")[2]
        if len(f"tools: {last_line}{call},") <= options.room:
            return workers + call
        comma = "," if options.layout.trailing_comma else ""
        body = options.indented(f"\n{body}")
        return f"{workers}.map(({parameter}) =>{body}{comma}\n)"

    def _callback(self, agent: str) -> tuple[str, str]:
        """Write the parameter and the body of a function from a worker to its tool."""
        if self.tasks:
            return self.tasks.function(agent)
        if self._options.call.expr.source.typed:
            # A list of type `any` gives its callback's parameter no type.
            return f"{agent}: {self._options.helper('Subagent')}", self.tool(agent)
        return agent, self.tool(agent)

    def on_own_thread(self, worker: str) -> str:
        """Wrap a worker that may be remote, so that it keeps its own thread."""
        return self._options.helper_call("onOwnThread", worker) if self._may_be_remote else worker

    def tool(self, worker: str, *, is_local: bool = False) -> str:
        """Write the tool for one worker, inside the wrappers that the call's options need."""
        options = self._options
        if self._form in ("graph", "react"):
            hidden = options.settings(addHandoffMessages="false") if options.hides_handoffs else ""
            return options.helper_call("handoffTool", worker, hidden)
        if not is_local:
            worker = self.on_own_thread(worker)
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
        """Write the value of `keep`. It is empty in a form that keeps nothing."""
        quoted = self._options.style.quoted
        if self._form != "kept":
            return ""
        if self._mode:
            return quoted(KEEP[self._mode])
        is_full = f"{self._options.operand('outputMode')} === {quoted('full_history')}"
        return f"{is_full} ? {quoted('steps')} : {quoted('answer')}"
