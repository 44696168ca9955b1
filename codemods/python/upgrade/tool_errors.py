"""Part of the rule `changed-defaults`: before 1.0, a tool's exception went back to the model."""

import ast

from codemods.codes import upgrade as codes
from codemods.findings import Finding
from codemods.python.editor import Editors
from codemods.python.project import Project, Ref
from codemods.python.source import Module
from codemods.python.upgrade import react_calls
from codemods.python.upgrade.call_edits import append_argument, calls_of, import_of, is_open_ended
from codemods.python.values import keyword

_SETTING = "handle_tool_errors"


class ToolErrors:
    """`converted` are the workers that became `create_agent`, which keep it by middleware."""

    def __init__(
        self, project: Project, editors: Editors, converted: set[ast.AST], *, has_tool_nodes: bool
    ) -> None:
        self._project, self._editors, self._converted = project, editors, converted
        self._has_tool_nodes = has_tool_nodes

    def keep(self, module: Module) -> list[Finding]:
        calls = self._affected(module)
        lost = [call for call in calls if not self._keep(module, call)]
        kept = [call for call in calls if call not in lost]
        return [
            *(codes.TOOL_ERRORS_KEPT.at(module.location(call)) for call in kept[:1]),
            *(codes.TOOL_ERRORS_PROPAGATE.at(module.location(call)) for call in lost),
        ]

    def report(self, module: Module) -> list[Finding]:
        calls = self._affected(module)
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
        editor, tools = self._editors.of(module), react_calls.tools_argument(call)
        if self._project.qualified_names(module, call.func) <= react_calls.TOOL_NODE:
            if is_open_ended(call) or not (call.args or call.keywords):
                return False
            append_argument(editor, module, call, f"{_SETTING}=True")
            return True
        near = import_of(module, call.func)
        if not tools or not near or not self._fits_a_tool_node(call, Ref(module, tools)):
            return False
        node = editor.imported("langgraph.prebuilt", "ToolNode", near=near)
        editor.replace(module.start(tools), module.start(tools), f"{node}(")
        editor.replace(module.end(tools), module.end(tools), f", {_SETTING}=True)")
        return True

    def _fits_a_tool_node(self, call: ast.Call, tools: Ref) -> bool:
        if any(isinstance(argument, ast.Starred) for argument in call.args):
            return False
        is_list = not self._has_tool_nodes or react_calls.is_written_list(self._project, tools)
        return is_list and not react_calls.has_provider_tool(self._project, tools)
