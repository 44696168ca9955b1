"""Facts about `langgraph_supervisor`: its options, and what takes the place of each name."""

from codemods.knowledge.options import options_in

LIBRARY = "langgraph_supervisor"
MODULES = {LIBRARY, *(f"{LIBRARY}.{name}" for name in ("supervisor", "handoff", "agent_name"))}
ENTRY_POINT = "create_supervisor"
PACKAGE_EXPORTS = (ENTRY_POINT, "create_handoff_tool", "create_forward_message_tool")

OPTIONS = options_in("python")
# The option that each of our middleware stands for, and takes as its first argument.
OPTION_OF_MIDDLEWARE = {
    "ModelInput": "prompt",
    **{option.middleware: name for name, option in OPTIONS.items() if option.middleware},
}

HELPER_FOR = {
    "_normalize_agent_name": "normalize_agent_name",
    **{
        name: name
        for name in (
            "AgentNameMode",
            "METADATA_KEY_HANDOFF_DESTINATION",
            "METADATA_KEY_IS_HANDOFF_BACK",
            "OutputMode",
            "add_inline_agent_name",
            "create_forward_message_tool",
            "create_handoff_back_messages",
            "create_handoff_tool",
            "remove_inline_agent_name",
            "with_agent_name",
        )
    },
}

# Names that the library's modules only import, and that apps pick up from there.
HOME_OF = {
    name: home
    for home, names in {
        "langchain_core.language_models": "BaseChatModel LanguageModelLike",
        "langchain_core.messages": "AIMessage AnyMessage BaseMessage ToolCall ToolMessage",
        "langchain_core.runnables": "RunnableConfig",
        "langchain_core.tools": "BaseTool InjectedToolCallId tool",
        "langgraph.graph": "END START StateGraph add_messages",
        "langgraph.prebuilt": "InjectedState ToolNode create_react_agent",
        "langgraph.prebuilt.chat_agent_executor": "AgentState AgentStateWithStructuredResponse "
        "Prompt StateSchemaType StructuredResponseSchema",
        "langgraph.pregel": "Pregel",
        "langgraph.pregel.remote": "RemoteGraph",
        "langgraph.types": "Command Send",
    }.items()
    for name in names.split()
}


def is_library(dotted: str) -> bool:
    return dotted.partition(".")[0] == LIBRARY


def last_part(dotted: str) -> str:
    return dotted.rpartition(".")[2]
