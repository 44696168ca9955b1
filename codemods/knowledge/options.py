"""The options of `create_supervisor` and `createSupervisor`, and what each one becomes."""

from collections.abc import Mapping
from dataclasses import dataclass

from codemods.model.sites import LanguageName

Version = tuple[int, int, int]


@dataclass(frozen=True)
class Option:
    """One option. `name` is Python's, and `typescript` is None if only Python has the option."""

    name: str
    typescript: str | None
    # The argument of the new agent that takes its place and its comments, as Python spells it.
    becomes: str
    # The helper that keeps its behaviour, where that is a middleware of its own.
    middleware: str | None = None
    default: object = None
    # All that the library accepts, where it checks the value.
    choices: tuple[object, ...] = ()
    # The first release of the TypeScript library that is known to read it.
    typescript_since: Version = (0, 0, 0)
    is_required: bool = False

    def spelling(self, language: LanguageName) -> str | None:
        return self.name if language == "python" else self.typescript


OPTIONS = (
    Option("agents", "agents", "tools", is_required=True),
    Option("model", "llm", "model", is_required=True),
    Option("tools", "tools", "tools"),
    Option("prompt", "prompt", "system_prompt"),
    Option("state_schema", "stateSchema", "state_schema"),
    Option("context_schema", "contextSchema", "context_schema", typescript_since=(0, 0, 16)),
    Option("config_schema", None, "context_schema"),
    Option("supervisor_name", "supervisorName", "name"),
    Option(
        "output_mode",
        "outputMode",
        "tools",
        default="last_message",
        choices=("full_history", "last_message"),
    ),
    Option(
        "add_handoff_messages",
        "addHandoffMessages",
        "tools",
        default=True,
        typescript_since=(1, 1, 0),
    ),
    Option("add_handoff_back_messages", "addHandoffBackMessages", "tools"),
    Option("handoff_tool_prefix", None, "tools"),
    Option("parallel_tool_calls", None, "middleware", default=False),
    Option(
        "pre_model_hook", "preModelHook", "middleware", "PreModelHook", typescript_since=(0, 0, 19)
    ),
    Option(
        "include_agent_name",
        "includeAgentName",
        "middleware",
        "InlineAgentNames",
        choices=("inline", None),
        typescript_since=(0, 0, 10),
    ),
    Option(
        "post_model_hook",
        "postModelHook",
        "middleware",
        "PostModelHook",
        typescript_since=(0, 0, 19),
    ),
    Option(
        "response_format",
        "responseFormat",
        "middleware",
        "StructuredResponse",
        typescript_since=(0, 0, 10),
    ),
)


def options_in(language: LanguageName) -> Mapping[str, Option]:
    """The options of one language's library, by the names that they have there."""
    return {name: option for option in OPTIONS if (name := option.spelling(language))}
