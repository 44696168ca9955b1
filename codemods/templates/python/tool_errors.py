"""What happens when one of an agent's own tools raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import ToolMessage
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolInvocationError

from .supervisor import Handler
from .toolsets import _destination


class ToolErrorsToModel(AgentMiddleware[Any, Any]):
    """Reports a tool's exception to the model. A subagent's failure ends the run."""

    def wrap_tool_call(self, request: Any, handler: Handler) -> Any:
        try:
            return handler(request)
        except Exception as error:
            if self._ends_the_run(request, error):
                raise
            return self._report(request, error)

    async def awrap_tool_call(self, request: Any, handler: Handler) -> Any:
        try:
            return await handler(request)
        except Exception as error:
            if self._ends_the_run(request, error):
                raise
            return self._report(request, error)

    def _ends_the_run(self, request: Any, error: Exception) -> bool:
        metadata = getattr(request.tool, "metadata", None) or {}
        # An interrupt is a `GraphBubbleUp`.
        return isinstance(error, GraphBubbleUp) or "subagent" in metadata

    def _report(self, request: Any, error: Exception) -> ToolMessage:
        return ToolMessage(
            f"Error: {error!r}\n Please fix your mistakes.",
            name=request.tool_call["name"],
            tool_call_id=request.tool_call["id"],
            status="error",
        )


class ToolNodeErrors(AgentMiddleware[Any, Any]):
    """Runs the tools of a ToolNode with that node's error handling.

    `create_agent` takes no ToolNode. Given any other `tools`, this does nothing.
    """

    def __init__(self, tools: Any) -> None:
        self.node = tools if isinstance(tools, ToolNode) else ToolNode([])
        own_tools = list(self.node.tools_by_name.values())
        # The library kept a node's wrappers only if the node had the handoff tools.
        if not any(map(_destination, own_tools)):
            handling = _node_setting(self.node, "handle_tool_errors")
            self.node = ToolNode(own_tools, handle_tool_errors=handling)

    def wrap_tool_call(self, request: Any, handler: Handler) -> Any:
        if self._is_in_node(request):
            with self._unhandled_errors_raised():
                output = self.node.invoke(self._input(request), request.runtime.config)
            return self._result(output)
        if wrapper := _node_setting(self.node, "wrap_tool_call"):
            return wrapper(request, handler)
        return handler(request)

    async def awrap_tool_call(self, request: Any, handler: Handler) -> Any:
        if self._is_in_node(request):
            with self._unhandled_errors_raised():
                config = request.runtime.config
                output = await self.node.ainvoke(self._input(request), config)
            return self._result(output)
        if wrapper := _node_setting(self.node, "awrap_tool_call"):
            return await wrapper(request, handler)
        if _node_setting(self.node, "wrap_tool_call"):
            raise NotImplementedError("Async runs need the ToolNode's awrap_tool_call.")
        return await handler(request)

    def _is_in_node(self, request: Any) -> bool:
        tool = self.node.tools_by_name.get(request.tool_call["name"])
        return tool is not None and tool is request.tool

    def _input(self, request: Any) -> dict[str, Any]:
        return {
            "__type": "tool_call_with_context",
            "tool_call": request.tool_call,
            "state": request.state,
        }

    def _result(self, output: Any) -> Any:
        """Take a tool's message or commands out of the node's update."""
        items = output["messages"] if isinstance(output, dict) else output
        results = [
            item["messages"][0] if isinstance(item, dict) else item for item in items
        ]
        return results[0] if len(results) == 1 else results

    @contextmanager
    def _unhandled_errors_raised(self) -> Iterator[None]:
        try:
            yield
        except ToolInvocationError as error:
            # `create_agent` would report this one to the model.
            raise error.source from None


def _node_setting(node: ToolNode, name: str) -> Any:
    """Read an argument that a ToolNode was made with. It is private in LangGraph 1."""
    return getattr(node, name if hasattr(node, name) else f"_{name}")


def _sets_error_handling(tools: Any) -> bool:
    if not isinstance(tools, ToolNode):
        return False
    default = _node_setting(ToolNode([]), "handle_tool_errors")
    return bool(_node_setting(tools, "handle_tool_errors") != default)
