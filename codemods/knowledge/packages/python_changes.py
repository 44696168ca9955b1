"""The defaults that Python's 1.x changed, and the methods that it removed.

scripts/check_packages.py proves each against the packages from before and after the change.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class ChangedDefault:
    """A default of `callees` that 1.x changed.

    It affects a call that passes none of `set_by`. If `matters_with` lists any arguments, the call
    must also pass one of those. The old value is written into the call, unless it `was_unsafe`.
    """

    callees: tuple[str, ...]
    set_by: tuple[str, ...]
    old_value: str
    change: str
    matters_with: tuple[str, ...] = ()
    was_unsafe: bool = False


DEFAULTS = (
    ChangedDefault(
        ("langchain_anthropic.ChatAnthropic",),
        ("max_tokens", "max_tokens_to_sample"),
        "1024",
        "1.x no longer cuts an answer at 1,024 tokens by default.",
    ),
    ChangedDefault(
        ("langchain_openai.ChatOpenAI", "langchain_openai.AzureChatOpenAI"),
        ("output_version",),
        '"v0"',
        "With the Responses API, 1.x gives reasoning and built-in tool calls as content blocks.",
        ("use_responses_api", "reasoning", "include", "truncation", "use_previous_response_id"),
    ),
    ChangedDefault(
        tuple(f"langchain_core.load{m}.{f}" for m in ("", ".load") for f in ("load", "loads")),
        ("secrets_from_env",),
        "True",
        "Loading no longer fills in secrets from the environment.",
        was_unsafe=True,
    ),
    ChangedDefault(
        ("langgraph.cache.memory.InMemoryCache", "langgraph.cache.sqlite.SqliteCache"),
        ("serde",),
        "JsonPlusSerializer(pickle_fallback=True)",
        "A cache no longer pickles the values that it cannot serialise otherwise.",
        was_unsafe=True,
    ),
)
# These took a query and passed it to their successor.
RENAMED_METHODS = {"get_relevant_documents": "invoke", "aget_relevant_documents": "ainvoke"}
REMOVED_METHODS = {
    **RENAMED_METHODS,
    "predict": "invoke",
    "apredict": "ainvoke",
    "predict_messages": "invoke",
    "apredict_messages": "ainvoke",
    "call_as_llm": "invoke",
    "bind_functions": "bind_tools",
}
# Attributes of the module `langchain` that nothing reads any more.
REMOVED_SWITCHES = ("debug", "verbose", "llm_cache")
