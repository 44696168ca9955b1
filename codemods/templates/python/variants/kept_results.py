"""For an app in which a subagent's own messages stay in the conversation."""

from langchain.agents.middleware import ModelRequest

from ..conversation import _acceptable
from ..keeping import _with_kept_as_results
from ..supervisor import _with_parallel_setting


def _prepared(request: ModelRequest, parallel: bool = False) -> ModelRequest:
    messages = _acceptable(_with_kept_as_results(request.messages))
    return _with_parallel_setting(request.override(messages=messages), parallel)
