"""Makes a stubbed tool pause where its own code would, with a value of the same shape.

The tool's body still never runs. Its call of `interrupt` is read from its source.
"""

import ast
import inspect
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import wraps
from textwrap import dedent
from typing import Any

from langchain_core.tools import BaseTool
from langgraph.pregel import Pregel
from langgraph.types import interrupt

from ..describe import tools_of
from ..place import AppFolder
from ..reach import graphs_behind, is_apps_function, moves_control, names_in, reachable, wrapped_by
from ..stage import Stage

MAX_DEPTH = 8


class _Pause:
    """The first call of `interrupt` in a tool's code."""

    def __init__(self, call: ast.Call, function: ast.AST) -> None:
        self._argument = [*call.args, *(keyword.value for keyword in call.keywords)][0]
        self._assigned: dict[str, ast.expr] = {}
        for node in ast.walk(function):
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                self._assigned.setdefault(ast.unparse(target), node.value)

    def value(self, arguments: Any, text: str) -> Any:
        """Keep the value's literals and the tool's arguments, and put `text` for all else."""

        def build(node: ast.expr | None, depth: int) -> Any:
            if depth > MAX_DEPTH:
                return text
            if isinstance(node, ast.Constant):
                return node.value
            if isinstance(node, ast.Dict):
                pairs = zip(node.keys, node.values, strict=True)
                return {str(build(k, depth + 1)): build(v, depth + 1) for k, v in pairs if k}
            if isinstance(node, ast.List | ast.Tuple):
                return [build(item, depth + 1) for item in node.elts]
            if isinstance(node, ast.Call) and node.keywords and isinstance(node.func, ast.Name):
                return {one.arg: build(one.value, depth + 1) for one in node.keywords if one.arg}
            if isinstance(node, ast.Name) and node.id in self._assigned:
                return build(self._assigned[node.id], depth + 1)
            given = arguments.get(getattr(node, "id", None)) if type(arguments) is dict else None
            return given if isinstance(given, int | float) else text

        return build(self._argument, 0)


def pause_in_stubbed_tools(stage: Stage, text: str, real_tools: Collection[str]) -> None:
    """Have such tools pause, and tell the parent which they are, so that its models call them."""
    known: dict[int, tuple[BaseTool, _Pause | None]] = {}

    def pause_of(tool: BaseTool) -> _Pause | None:
        if id(tool) not in known:
            known[id(tool)] = tool, _find_pause(tool, stage.app)
        return known[id(tool)][1]

    def pausing(run: Any) -> Any:
        @wraps(run)
        def paused_first(tool: BaseTool, *args: Any, **options: Any) -> Any:
            if stage.running.get() and tool.name not in real_tools and (pause := pause_of(tool)):
                interrupt(pause.value([*args, options.get("tool_input")][0], text))
            return run(tool, *args, **options)

        return paused_first

    def announcing(stream: Any) -> Any:
        @wraps(stream)
        def announced(graph: Any, *args: Any, **options: Any) -> Any:
            names = [name for name, tool in tools_of(graph).items() if pause_of(tool)]
            if names := [*names, *_tools_under_review(graph)]:
                stage.channel.send({"type": "pausing_tools", "tools": names})
            return stream(graph, *args, **options)

        return announced

    tools: Any = BaseTool
    graphs: Any = Pregel
    tools.run, tools.arun = pausing(tools.run), pausing(tools.arun)
    graphs.stream, graphs.astream = announcing(graphs.stream), announcing(graphs.astream)


def _find_pause(tool: BaseTool, app: AppFolder) -> _Pause | None:
    if moves_control(tool, app) or graphs_behind(tool, app):
        return None  # It is a handoff, which really runs.
    for function in reachable(tool, app, into_tools=False):
        if is_apps_function(function, app) and "interrupt" in names_in(function.__code__):
            with suppress(OSError, SyntaxError, IndexError):
                tree = ast.parse(dedent(inspect.getsource(function.__code__)))
                calls = [node for node in ast.walk(tree) if _is_interrupt(node)]
                assert isinstance(calls[0], ast.Call)
                return _Pause(calls[0], tree)
    return None


def _is_interrupt(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    return ast.unparse(node.func) in ("interrupt", "types.interrupt", "langgraph.types.interrupt")


def _tools_under_review(graph: Any) -> Iterator[str]:
    """Name the tools that LangChain's human-in-the-loop middleware holds for approval."""
    for name, node in graph.nodes.items():
        if name.endswith(".after_model"):
            for hook in wrapped_by(node.bound):
                yield from getattr(getattr(hook, "__self__", None), "interrupt_on", ())
