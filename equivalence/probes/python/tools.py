"""Has the parent answer for every tool, except those that it wants run for real."""

from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool

from . import wire
from .channel import Json
from .models import raise_if_told
from .reach import bound_values, is_async_only, moves_control
from .stage import Stage

_REAL, _REPORTED = object(), object()


def script_tools(stage: Stage) -> None:
    base: Any = BaseTool
    run, arun = base.run, base.arun
    described: dict[int, tuple[BaseTool, Json]] = {}

    def scripted_result(tool: BaseTool, call_id: str | None) -> Any:
        stage.refuse_if_inspecting(f"The tool {tool.name}")
        if stage.root is None:
            return "A scripted result."
        if id(tool) not in described:
            control, bound = moves_control(tool, stage.app), bound_values(tool, stage.app)
            described[id(tool)] = tool, {"name": tool.name, "control": control, "bound": bound}
        reply = stage.ask("tool", call_id=call_id, **described[id(tool)][1])
        raise_if_told(reply)
        if reply.get("real"):
            return _REPORTED if reply.get("report") else _REAL
        content = reply["content"]
        return ToolMessage(content, tool_call_id=call_id, name=tool.name) if call_id else content

    def reported(tool: BaseTool, result: Any) -> Any:
        event = stage.event("result", stage.stack(), name=tool.name, text=str(wire.plain(result)))
        stage.channel.send(event)
        return result

    def scripted(tool: BaseTool, *args: Any, **options: Any) -> Any:
        if stage.root is not None and is_async_only(tool):
            raise NotImplementedError(f"the tool {tool.name} cannot be called synchronously")
        result = scripted_result(tool, options.get("tool_call_id"))
        if result is _REPORTED:
            return reported(tool, run(tool, *args, **options))
        return run(tool, *args, **options) if result is _REAL else result

    async def ascripted(tool: BaseTool, *args: Any, **options: Any) -> Any:
        result = scripted_result(tool, options.get("tool_call_id"))
        if result is _REPORTED:
            return reported(tool, await arun(tool, *args, **options))
        return await arun(tool, *args, **options) if result is _REAL else result

    base.run, base.arun = scripted, ascripted
