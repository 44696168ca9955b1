"""For an app whose supervisor's model may come with its tools bound."""

from langchain.agents.middleware import ModelRequest

from ..supervisor import _has_bound_tools, _has_parallel_setting


def _with_parallel_setting(request: ModelRequest, parallel: bool) -> ModelRequest:
    if _has_bound_tools(request.model):
        # Binding them again would drop the model's `tool_choice` and `strict`.
        return request.override(tools=[])
    if not request.tools or not _has_parallel_setting(request.model):
        return request
    settings = {**request.model_settings, "parallel_tool_calls": parallel}
    return request.override(model_settings=settings)
