"""Finds the code that needs a release of another package which 1.x breaks."""

import ast
from collections.abc import Iterator

from codemods.knowledge.codes.upgrade import INTEGRATION_BREAKS
from codemods.model.findings import Finding
from codemods.python.project import PythonCodebase, Ref
from codemods.python.source import Module
from codemods.python.upgrade.call_edits import is_call_of
from codemods.python.values import possible_values

OLD_INTERFACE_WORDS = (b"langfuse", b"langchain_mcp_adapters")
_MCP_CLIENT = frozenset({"langchain_mcp_adapters.client.MultiServerMCPClient"})


def old_interfaces(project: PythonCodebase, module: Module) -> Iterator[Finding]:
    """Yield the first use of each interface that has no release for 1.x."""
    for node in _langfuse_2_handlers(module)[:1]:
        yield INTEGRATION_BREAKS.at(
            module.location(node),
            "This is the handler of langfuse 2, which cannot be imported on LangChain 1.x.",
            remedy="Move to `langfuse.langchain` of langfuse 3.8 or later, which also runs on your "
            "present LangChain.",
        )
    clients = [c for c in _connected_in_place(module) if _is_mcp_client(project, module, c)]
    for client in clients[:1]:
        yield INTEGRATION_BREAKS.at(
            module.location(client),
            "LangChain 1.x needs a langchain-mcp-adapters whose client is no context manager.",
            remedy="Move to langchain-mcp-adapters 0.1, which also runs on your present LangChain: "
            "`tools = await MultiServerMCPClient(servers).get_tools()`.",
        )


def _langfuse_2_handlers(module: Module) -> list[ast.stmt | ast.expr]:
    """Find the uses of langfuse 2's handler, unless the file can take the new handler too."""
    if "langfuse.langchain" in module.text:
        return []
    found: list[ast.stmt | ast.expr] = []
    for statement in module.nodes(ast.ImportFrom):
        if (statement.module or "").startswith("langfuse.callback"):
            found.append(statement)
    for plain in module.nodes(ast.Import):
        if any(alias.name == "langfuse.callback" for alias in plain.names):
            found.append(plain)
    for getter in module.nodes(ast.Attribute):
        if getter.attr.endswith("_langchain_handler") and "langfuse" in ast.unparse(getter.value):
            found.append(getter)
    return found


def _connected_in_place(module: Module) -> Iterator[ast.expr]:
    """Yield each value that is entered as an async context manager, or told to connect."""
    for statement in module.nodes(ast.AsyncWith):
        yield from (item.context_expr for item in statement.items)
    for call in module.nodes(ast.Call):
        if isinstance(method := call.func, ast.Attribute):
            if method.attr == "__aenter__" or method.attr.startswith("connect_to_server"):
                yield method.value
            elif method.attr == "enter_async_context":
                yield from call.args


def _is_mcp_client(project: PythonCodebase, module: Module, node: ast.expr) -> bool:
    return any(
        isinstance(value, Ref) and is_call_of(project, value.module, value.node, _MCP_CLIENT)
        for value in possible_values(project, module, node)
    )
