"""What several middleware classes are built from."""

from typing import Any

from langchain.agents.middleware import AgentMiddleware
from typing_extensions import TypedDict


def _state_schema(name: str, fields: dict[str, Any]) -> Any:
    """Make a TypedDict at run time, so that its annotations need no resolving."""
    make_typed_dict: Any = TypedDict
    return make_typed_dict(name, fields, total=False)


class _OptionalMiddleware(AgentMiddleware[Any, Any]):
    """A middleware that, given None, does nothing and adds no step to the graph."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        arguments = [*args, *kwargs.values()]
        if arguments and arguments[0] is None:
            # `create_agent` tells middleware apart by the names of their classes.
            return type(cls.__name__, (AgentMiddleware,), {})()
        return super().__new__(cls)
