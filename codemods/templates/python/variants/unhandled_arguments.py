"""For an app in which an agent's ToolNode may let bad arguments raise."""

from collections.abc import Iterator
from contextlib import contextmanager

from langgraph.prebuilt.tool_node import ToolInvocationError
from pydantic import ValidationError

from ..failures import SubagentError


@contextmanager
def _marked_as_agent_failure() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise SubagentError(error) from error
    except ToolInvocationError as error:
        # Bad arguments to one of the agent's tools would pass for the supervisor's.
        raise RuntimeError(f"An agent failed: {error}") from error
