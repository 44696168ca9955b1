"""Part of the rule `changed-defaults`: before 1.0, a tool's exception went back to the model."""

import ast

from codemods.knowledge.codes import upgrade as codes
from codemods.model.findings import Finding
from codemods.python.editor import Editors
from codemods.python.project import PythonCodebase, Ref
from codemods.python.source import Module
from codemods.python.upgrade import react_calls
from codemods.python.upgrade.call_edits import (
    CallRewrite,
    calls_of,
    holds_library_name,
    import_of,
    is_call_of,
    is_open_ended,
)
from codemods.python.values import keyword

_SETTING = "handle_tool_errors"
_SUPERVISOR = frozenset(f"langgraph_supervisor{m}.create_supervisor" for m in ("", ".supervisor"))


class ToolErrors:
    """Makes each ToolNode and `create_react_agent` go on sending a tool's exception to the model.

    The `converted` calls become `create_agent`, and do so by middleware.
    """

    def __init__(
        self,
        project: PythonCodebase,
        editors: Editors,
        converted: set[ast.AST],
        *,
        has_tool_nodes: bool,
    ) -> None:
        self._project, self._editors, self._converted = project, editors, converted
        self._has_tool_nodes = has_tool_nodes

    def keep(self, module: Module) -> list[Finding]:
        """Edit a file's calls, and name those that cannot be edited."""
        calls = self._affected(module)
        # From the end, so that a call inside another is written first.
        lost = [call for call in reversed(calls) if not self._keep(module, call)]
        kept = [call for call in calls if call not in lost]
        return [
            *(codes.TOOL_ERRORS_KEPT.at(module.location(call)) for call in kept[:1]),
            *(codes.TOOL_ERRORS_PROPAGATE.at(module.location(call)) for call in lost),
        ]

    def report(self, module: Module) -> list[Finding]:
        """Name the calls of a file apart from the app, whose tools' errors now end the run."""
        calls = [call for call in self._affected(module) if call not in self._converted]
        return [codes.TOOL_ERRORS_PROPAGATE.at(module.location(call)) for call in calls]

    def _affected(self, module: Module) -> list[ast.Call]:
        nodes = calls_of(self._project, module, react_calls.TOOL_NODE)
        calls = [call for call in nodes if not keyword(call, _SETTING)]
        for call in calls_of(self._project, module, react_calls.REACT_AGENT):
            tools = react_calls.tools_argument(call)
            is_node = tools and react_calls.is_tool_node(self._project, Ref(module, tools))
            if not is_node and not react_calls.has_no_tools(call):
                calls.append(call)
        return sorted(calls, key=module.start)

    def _keep(self, module: Module, call: ast.Call) -> bool:
        if call in self._converted:
            return True
        project, tools = self._project, react_calls.tools_argument(call)
        near = import_of(module, call.func)
        if not near or is_open_ended(call) or holds_library_name(project, module, call):
            return False
        editor = self._editors.of(module)
        rewrite = CallRewrite(editor, call)
        if is_call_of(project, module, call, react_calls.TOOL_NODE):
            rewrite.append(f"{_SETTING}=True")
        elif tools and self._fits_a_tool_node(Ref(module, tools)):
            node = editor.imported("langgraph.prebuilt", "ToolNode", near=near)
            rewrite.wrap(tools, node, f"{_SETTING}=True")
        else:
            return False
        rewrite.write()
        return True

    def _fits_a_tool_node(self, tools: Ref) -> bool:
        is_list = not self._has_tool_nodes or react_calls.is_written_list(self._project, tools)
        return is_list and not react_calls.has_provider_tool(self._project, tools)


def left_supervisors(
    project: PythonCodebase, module: Module, rewritten: set[ast.Call]
) -> list[Finding]:
    """Name the supervisors that stay on the library, and whose tools' errors now end the run."""
    return [
        codes.TOOL_ERRORS_PROPAGATE.at(module.location(call))
        for call in calls_of(project, module, _SUPERVISOR)
        if call not in rewritten and (tools := keyword(call, "tools"))
        if not react_calls.is_tool_node(project, Ref(module, tools))
    ]
