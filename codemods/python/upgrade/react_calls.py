"""The arguments of `create_react_agent`, as two rules read them."""

import ast

from codemods.python.calls import list_elements
from codemods.python.project import PythonCodebase, Ref
from codemods.python.upgrade.call_edits import is_call_of
from codemods.python.values import keyword, possible_values

REACT_AGENT = frozenset(
    {
        "langgraph.prebuilt.create_react_agent",
        "langgraph.prebuilt.chat_agent_executor.create_react_agent",
    }
)
TOOL_NODE = frozenset({"langgraph.prebuilt.ToolNode", "langgraph.prebuilt.tool_node.ToolNode"})


def model_argument(call: ast.Call) -> ast.expr | None:
    return call.args[0] if call.args else keyword(call, "model")


def tools_argument(call: ast.Call) -> ast.expr | None:
    return call.args[1] if call.args[1:] else keyword(call, "tools")


def has_no_tools(call: ast.Call) -> bool:
    tools = tools_argument(call)
    return isinstance(tools, ast.List | ast.Tuple) and not tools.elts


def is_tool_node(project: PythonCodebase, tools: Ref) -> bool:
    return all(
        isinstance(value, Ref) and is_call_of(project, value.module, value.node, TOOL_NODE)
        for value in possible_values(project, tools.module, tools.node)
    )


def is_written_list(project: PythonCodebase, tools: Ref) -> bool:
    return all(
        isinstance(value, Ref)
        and isinstance(value.node, ast.List | ast.Tuple | ast.ListComp | ast.BinOp)
        for value in possible_values(project, tools.module, tools.node)
    )


def has_provider_tool(project: PythonCodebase, tools: Ref) -> bool:
    """Tell whether the tools include one that the provider runs: a dict, which ToolNode rejects."""
    return any(
        isinstance(value, Ref) and isinstance(value.node, ast.Dict)
        for element in list_elements(project, tools)[0]
        for value in possible_values(project, element.module, element.node)
    )
