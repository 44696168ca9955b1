"""LangChain's callback handlers, by the Python names of their methods and classes.

The sources are `langchain_core.callbacks.base` and `@langchain/core/callbacks/base`.
"""

import re

from codemods.knowledge.shapes import snake_case

# These methods are told the same in every form, and are never given the conversation.
_SAME_IN_EVERY_FORM = ("llm_new_token", "llm_end", "llm_error", "tool_start", "retriever", "custom")
# A handler that names one of these tells a pause from a failure.
PAUSE = re.compile("GraphInterrupt|GraphBubbleUp")
# JavaScript passes everything by position. These are the positions of `metadata` and `runName`.
POSITIONS = {
    "handleLLMStart": (6, 7),
    "handleChatModelStart": (6, 7),
    "handleChainStart": (5, 7),
    "handleToolStart": (5, 6),
    "handleRetrieverStart": (5, 6),
}
# The handlers that only record a run, or count its tokens.
_TRACING_PACKAGES = ("langfuse", "@langfuse/", "langsmith")
_TRACERS = frozenset(
    {
        *("lang_chain_tracer", "console_callback_handler", "std_out_callback_handler"),
        *("usage_metadata_callback_handler", "get_usage_metadata_callback", "get_openai_callback"),
    }
)


def event_of(method: str) -> str | None:
    """The event that a method handles, such as `tool_error`, or None if it handles none."""
    name = snake_case(method.replace("LLM", "Llm"))
    for prefix in ("on_", "handle_"):
        if name.startswith(prefix):
            return name.removeprefix(prefix)
    return None


def is_given_messages(event: str) -> bool:
    return not event.startswith(_SAME_IN_EVERY_FORM)


def is_tracer(package: str, name: str) -> bool:
    return package.startswith(_TRACING_PACKAGES) or name in _TRACERS
