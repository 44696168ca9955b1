"""Calls a function, method or class that builds a graph, making up the arguments it needs."""

import asyncio
import inspect
from typing import Any

from langchain_core.runnables import Runnable
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore

from .models import PlainModel
from .stubs import Anything

EMPTY = {"int": 1, "float": 1.0, "bool": False, "dict": {}, "list": [], "sequence": []}


class Factories:
    """Builds what an entry point names."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.made_up: list[str] = []
        """The parameters for which a value had to be made up."""
        self._loop = loop
        self._open: list[Any] = []  # Context managers stay open for as long as the probe runs.

    def build(self, expression: str, scope: dict[str, Any]) -> None:
        owner, _, method = expression.rpartition(".")
        if owner.isidentifier() and inspect.isclass(scope.get(owner)):
            needs_instance = inspect.isfunction(inspect.getattr_static(scope[owner], method, None))
            if needs_instance:
                self._call(getattr(self._instance(scope[owner], scope), method))
                return
        value = self._settle(eval(expression, scope))
        if callable(value) and not isinstance(value, Runnable):
            self._call(value)

    def _instance(self, cls: type, scope: dict[str, Any]) -> Any:
        made = [value for value in scope.values() if type(value) is cls]
        return made[0] if made else self._call(cls)

    def _call(self, factory: Any) -> Any:
        args, kwargs = [], {}
        for name, parameter in inspect.signature(factory).parameters.items():
            if parameter.default is None and name in ("checkpointer", "store"):
                kwargs[name] = _made_up(name, None)  # To see whether it reaches the graph.
            if parameter.default is not parameter.empty:
                continue
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                continue
            self.made_up.append(name)
            if parameter.kind is parameter.KEYWORD_ONLY:
                kwargs[name] = _made_up(name, parameter.annotation)
            else:
                args.append(_made_up(name, parameter.annotation))
        made = factory(*args, **kwargs)
        return made if inspect.isclass(factory) else self._settle(made)

    def _settle(self, value: Any) -> Any:
        if isinstance(value, Anything):
            return None
        self._open.append(value)
        if inspect.isawaitable(value):
            return self._settle(self._loop.run_until_complete(value))
        if inspect.isasyncgen(value):
            return self._loop.run_until_complete(anext(value, None))
        if inspect.isgenerator(value):
            return next(value, None)
        if not inspect.isclass(value) and hasattr(value, "__aenter__"):
            return self._loop.run_until_complete(value.__aenter__())
        if not inspect.isclass(value) and hasattr(value, "__enter__"):
            return value.__enter__()
        return value


def _made_up(name: str, annotation: Any) -> Any:
    kind = (annotation.__name__ if type(annotation) is type else str(annotation)).lower()
    kind, words = kind.removeprefix("typing."), name.lower().split("_")
    if kind == "str":
        return "gpt-4o" if "model" in words else name
    if "chat" in kind or "languagemodel" in kind or words[-1] in ("model", "llm"):
        return PlainModel()
    if words[-1] in ("checkpointer", "saver", "memory"):
        return InMemorySaver()
    if words[-1] == "store" and "vector" not in words:
        return InMemoryStore()
    if words[-1] in ("agents", "workers", "subagents", "teams", "members", "specialists"):
        return [_stand_in_worker("first_worker"), _stand_in_worker("second_worker")]
    if words[-1] in ("agent", "worker", "team") or "compiled" in kind or "pregel" in kind:
        return _stand_in_worker(name)
    if "runnableconfig" in kind or (name == "config" and kind == "_empty"):
        return {"configurable": {}}
    if words[-1] == "tools":
        return []
    if kind.partition("[")[0] in EMPTY:
        empty = EMPTY[kind.partition("[")[0]]
        return empty.copy() if isinstance(empty, list | dict) else empty
    texts = ("prompt", "query", "question", "name", "id", "key", "message", "input", "text")
    return name if words[-1] in texts else Anything(name)


def _stand_in_worker(name: str) -> Any:
    model = PlainModel()

    def answer(state: MessagesState) -> dict[str, Any]:
        return {"messages": [model.invoke(state["messages"])]}

    return StateGraph(MessagesState).add_node(answer).add_edge(START, "answer").compile(name=name)
