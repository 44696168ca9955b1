"""Finds the code and the pins that need a release of another package which 1.x breaks."""

import ast
from collections.abc import Iterator

from codemods.knowledge.codes.upgrade import INTEGRATION_BREAKS
from codemods.knowledge.packages.pypi import releases
from codemods.model.findings import Finding
from codemods.python.project import Project, Ref
from codemods.python.source import Module
from codemods.python.upgrade.call_edits import is_call_of
from codemods.python.upgrade.subprojects import Subproject
from codemods.python.upgrade.versions import is_exact
from codemods.python.values import possible_values

OLD_API_WORDS = (b"langfuse", b"langchain_mcp_adapters")
_MCP_CLIENT = frozenset({"langchain_mcp_adapters.client.MultiServerMCPClient"})


def stuck_pins(subproject: Subproject) -> Iterator[Finding]:
    """Packages that are pinned to a release which excludes 1.x, and that no table can raise."""
    for pin in subproject.declarations:
        if is_exact(pin.specifier) and pin.name not in releases():
            for needs in filter(None, (lock.keeps_out_v1(pin.name) for lock in subproject.locks)):
                yield INTEGRATION_BREAKS.at(
                    pin.location,
                    f"`{pin.name}{pin.specifier}` needs {needs}, so it cannot install beside 1.x.",
                    remedy="Raise it to a release that admits LangChain 1.x, or remove it. Then "
                    "run `migrate apply` again.",
                )


def old_apis(project: Project, module: Module) -> Iterator[Finding]:
    """Code for a release that 1.x breaks, whose successor works differently."""
    for node in _langfuse_2_handlers(module)[:1]:
        yield INTEGRATION_BREAKS.at(
            module.location(node),
            "This is the handler of langfuse 2, which cannot be imported on LangChain 1.x.",
            remedy="Move to `langfuse.langchain` of langfuse 3.8 or later, which also runs on your "
            "present LangChain. Then run `migrate apply` again.",
        )
    for client in [c for c in _connected_in_place(module) if _is_mcp_client(project, module, c)][
        :1
    ]:
        yield INTEGRATION_BREAKS.at(
            module.location(client),
            "LangChain 1.x needs a langchain-mcp-adapters whose client is no context manager.",
            remedy="Move to langchain-mcp-adapters 0.1, which also runs on your present LangChain: "
            "`tools = await MultiServerMCPClient(servers).get_tools()`. Then run `migrate apply` "
            "again.",
        )


def _langfuse_2_handlers(module: Module) -> list[ast.stmt | ast.expr]:
    """But for those in a file that can take the new handler as well."""
    if "langfuse.langchain" in module.text:
        return []
    return [
        *(
            s
            for s in module.nodes(ast.ImportFrom)
            if (s.module or "").startswith("langfuse.callback")
        ),
        *(
            s
            for s in module.nodes(ast.Import)
            if any(a.name == "langfuse.callback" for a in s.names)
        ),
        *(
            a
            for a in module.nodes(ast.Attribute)
            if a.attr.endswith("_langchain_handler") and "langfuse" in ast.unparse(a.value)
        ),
    ]


def _connected_in_place(module: Module) -> Iterator[ast.expr]:
    for statement in module.nodes(ast.AsyncWith):
        yield from (item.context_expr for item in statement.items)
    for call in module.nodes(ast.Call):
        if isinstance(method := call.func, ast.Attribute):
            if method.attr == "__aenter__" or method.attr.startswith("connect_to_server"):
                yield method.value
            elif method.attr == "enter_async_context":
                yield from call.args


def _is_mcp_client(project: Project, module: Module, node: ast.expr) -> bool:
    return any(
        isinstance(value, Ref) and is_call_of(project, value.module, value.node, _MCP_CLIENT)
        for value in possible_values(project, module, node)
    )
