"""What several middleware classes are built from."""

from typing import Any

from langchain.agents.middleware import AgentMiddleware
from typing_extensions import TypedDict


def _state_schema(name: str, fields: dict[str, Any]) -> Any:
    """A TypedDict made at run time, so that its annotations resolve wherever this code lives."""
    make: Any = TypedDict
    return make(name, fields, total=False)


class _OptionalMiddleware(AgentMiddleware):
    """Given None, it does nothing and adds no step to the graph."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        if next(iter([*args, *kwargs.values()]), ...) is None:
            return type(cls.__name__, (AgentMiddleware,), {})()
        return super().__new__(cls)
