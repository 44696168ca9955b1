"""Facts about @langchain/langgraph-supervisor."""

from codemods.knowledge.options import options_in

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

OPTIONS = options_in("typescript")
# reactSupervisor takes these as the library did.
REACT_OPTIONS = ("llm", "prompt", "preModelHook", "postModelHook", "responseFormat", "stateSchema")
# The option that each of our middleware stands for, and its position among the arguments.
OPTION_OF_MIDDLEWARE = {
    "modelInput": ("prompt", 0),
    "preModelHook": ("preModelHook", 0),
    "postModelHook": ("postModelHook", 0),
    "structuredResponse": ("responseFormat", 1),
}
# The nodes inside the library's supervisor, and what createAgent calls them.
INNER_NODES = {
    "agent": "model_request",
    "pre_model_hook": "model_request",
    "post_model_hook": "PostModelHook.after_model",
    "generate_structured_response": "StructuredResponse.after_agent",
}
