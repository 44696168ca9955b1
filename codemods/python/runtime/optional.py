"""Middleware for an option that may be unset."""

from typing import Any

from langchain.agents.middleware import AgentMiddleware


class _OptionalMiddleware(AgentMiddleware):
    """Given None, it does nothing and adds no step to the graph."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        if next(iter([*args, *kwargs.values()]), ...) is None:
            return type(cls.__name__, (AgentMiddleware,), {})()
        return super().__new__(cls)
