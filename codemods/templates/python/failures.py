"""Letting an agent's failure through its tool."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class SubagentError(Exception):
    """Carries an agent's `ValidationError` out of its tool.

    LangChain would take that error for bad arguments, and tell the model to try again.
    """


@contextmanager
def _marked_as_agent_failure() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise SubagentError(error) from error


@contextmanager
def _agent_failure_unwrapped() -> Iterator[None]:
    try:
        yield
    except SubagentError as error:
        raise error.args[0] from None
