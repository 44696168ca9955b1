"""Facts about @langchain/langgraph-supervisor."""

LIBRARY = "@langchain/langgraph-supervisor"
FUNCTION = "createSupervisor"
PREBUILT = "@langchain/langgraph/prebuilt"
# The library only passed this one on.
FROM_PREBUILT = frozenset({"withAgentName"})
# The emitted helpers have these under the same names.
FROM_HELPERS = frozenset(
    {
        "AgentNameMode",
        "CreateSupervisorParams",
        "OutputMode",
        "createHandoffBackMessages",
        "createHandoffTool",
    }
)
EXPORTS = FROM_PREBUILT | FROM_HELPERS | {FUNCTION}

# Each option, with the first release that is known to read it.
OPTIONS = {
    "agents": (0, 0, 0),
    "llm": (0, 0, 0),
    "tools": (0, 0, 0),
    "prompt": (0, 0, 0),
    "stateSchema": (0, 0, 0),
    "outputMode": (0, 0, 0),
    "addHandoffBackMessages": (0, 0, 0),
    "supervisorName": (0, 0, 0),
    "responseFormat": (0, 0, 10),
    "includeAgentName": (0, 0, 10),
    "contextSchema": (0, 0, 16),
    "preModelHook": (0, 0, 19),
    "postModelHook": (0, 0, 19),
    "addHandoffMessages": (1, 1, 0),
}
# The nodes inside the library's supervisor, and what createAgent calls them.
INNER_NODES = {
    "agent": "model_request",
    "pre_model_hook": "model_request",
    "post_model_hook": "PostModelHook.after_model",
    "generate_structured_response": "StructuredResponse.after_agent",
}
