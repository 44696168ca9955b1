"""What happens when one of an agent's own tools raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import ToolMessage
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolInvocationError

from .toolsets import _destination


class ToolErrorsToModel(AgentMiddleware):
    """Report a tool's exception to the model. A subagent's failure still ends the run."""

    def wrap_tool_call(self, request: Any, handler: Any) -> Any:
        try:
            return handler(request)
        except Exception as error:
            if self._propagates(request, error):
                raise
            return self._report(request, error)

    async def awrap_tool_call(self, request: Any, handler: Any) -> Any:
        try:
            return await handler(request)
        except Exception as error:
            if self._propagates(request, error):
                raise
            return self._report(request, error)

    def _propagates(self, request: Any, error: Exception) -> bool:
        metadata = getattr(request.tool, "metadata", None) or {}
        return isinstance(error, GraphBubbleUp) or "subagent" in metadata

    def _report(self, request: Any, error: Exception) -> ToolMessage:
        call, text = request.tool_call, f"Error: {error!r}\n Please fix your mistakes."
        return ToolMessage(text, name=call["name"], tool_call_id=call["id"], status="error")


def _node_setting(node: ToolNode, name: str) -> Any:
    """Read an argument that a ToolNode was made with. It has no public way to tell."""
    return getattr(node, f"_{name}")


def _sets_error_handling(tools: Any) -> bool:
    default = _node_setting(ToolNode([]), "handle_tool_errors")
    return isinstance(tools, ToolNode) and _node_setting(tools, "handle_tool_errors") != default


class ToolNodeErrors(AgentMiddleware):
    """If `tools` is a ToolNode, run its tools with its error handling."""

    def __init__(self, tools: Any) -> None:
        self.node = tools if isinstance(tools, ToolNode) else ToolNode([])
        own = list(self.node.tools_by_name.values())
        if not any(map(_destination, own)):  # only a node with handoff tools keeps its wrappers
            handling = _node_setting(self.node, "handle_tool_errors")
            self.node = ToolNode(own, handle_tool_errors=handling)

    def wrap_tool_call(self, request: Any, handler: Any) -> Any:
        if self._owns(request):
            with self._unhandled_errors_propagate():
                return self._result(self.node.invoke(self._input(request), request.runtime.config))
        wrapper = _node_setting(self.node, "wrap_tool_call")
        return wrapper(request, handler) if wrapper else handler(request)

    async def awrap_tool_call(self, request: Any, handler: Any) -> Any:
        if self._owns(request):
            with self._unhandled_errors_propagate():
                output = await self.node.ainvoke(self._input(request), request.runtime.config)
            return self._result(output)
        wrapper = _node_setting(self.node, "awrap_tool_call")
        if not wrapper and _node_setting(self.node, "wrap_tool_call"):
            raise NotImplementedError("Give the ToolNode an awrap_tool_call for async runs.")
        return await (wrapper(request, handler) if wrapper else handler(request))

    def _owns(self, request: Any) -> bool:
        return request.tool is self.node.tools_by_name.get(request.tool_call["name"], ...)

    def _input(self, request: Any) -> dict[str, Any]:
        call, state = request.tool_call, request.state
        return {"__type": "tool_call_with_context", "tool_call": call, "state": state}

    def _result(self, output: Any) -> Any:
        results = output["messages"] if isinstance(output, dict) else output
        results = [r["messages"][0] if isinstance(r, dict) else r for r in results]
        return results[0] if len(results) == 1 else results

    @contextmanager
    def _unhandled_errors_propagate(self) -> Iterator[None]:
        try:
            yield
        except ToolInvocationError as error:  # create_agent would report it to the model
            raise error.source from None
