"""What LangGraph 1.x deprecates.

The Python rows come from the warnings in the installed langgraph, and the JavaScript rows from its
`@deprecated` tags, since that one prints no warning. tests/codemods/test_deprecations.py fails if
either library has one that no row accounts for.
"""

# Modules that warn when a name is imported from them. Each of these names is in langgraph.types.
NEW_HOME = "langgraph.types"
MOVED_NAMES = {
    "langgraph.constants": ("Send", "Interrupt"),
    "langgraph.pregel.types": (
        *("All", "StateUpdate", "CachePolicy", "PregelExecutableTask", "PregelTask"),
        *("RetryPolicy", "StateSnapshot", "StreamMode", "StreamWriter", "default_retry_on"),
    ),
}
# Any other name in langgraph.constants is now private.
PUBLIC_CONSTANTS = (
    *("START", "END", "TAG_NOSTREAM", "TAG_HIDDEN"),
    *("CONF", "TASKS", "CONFIG_KEY_CHECKPOINTER"),
)

# Keywords that LangGraph only passes on under a new name, by the function that takes them.
RENAMED_KEYWORDS = {
    "StateGraph": {
        "config_schema": "context_schema",
        "input": "input_schema",
        "output": "output_schema",
    },
    "add_node": {"input": "input_schema", "retry": "retry_policy"},
    "create_react_agent": {"config_schema": "context_schema"},
    "entrypoint": {"config_schema": "context_schema", "retry": "retry_policy"},
    "task": {"retry": "retry_policy"},
    "Pregel": {"config_type": "context_schema"},
}
# The value of `durability=` that LangGraph makes of each value of `checkpoint_during=`.
DURABILITY = {True: "async", False: "exit"}

_OTHER_STATE = "LangChain's `AgentState` lacks `remaining_steps`, which `create_react_agent` needs"
_NO_SUCCESSOR = "the module that its warning names, `langchain.agents.interrupt`, does not exist"
# Names whose successors work differently, with the reason why each is not rewritten.
NAMES_THAT_STAY = {
    "ActionRequest": _NO_SUCCESSOR,
    "AgentState": _OTHER_STATE,
    "AgentStatePydantic": _OTHER_STATE,
    "AgentStateWithStructuredResponse": _OTHER_STATE,
    "AgentStateWithStructuredResponsePydantic": _OTHER_STATE,
    "HumanInterrupt": _NO_SUCCESSOR,
    "HumanInterruptConfig": _NO_SUCCESSOR,
    "MessageGraph": "a `StateGraph` has its messages under a key, which every node would notice",
    "NodeInterrupt": "`interrupt()` returns a value when the run resumes, where this raises again",
    "ValidationNode": "its successor is an agent with error handling, and no node",
}
# Attributes of a graph or an interrupt, likewise.
ATTRIBUTES_THAT_STAY = {
    "config_schema": "`get_context_jsonschema()` gives another schema",
    "get_config_jsonschema": "`get_context_jsonschema()` gives another schema",
    "interrupt_id": "it is `id` on an `Interrupt`, but this may be another kind of object",
    "step_timeout": "it will work only with `ainvoke()` and `astream()`",
}
EVENTS_V3 = '`stream(version="v2")` gives other chunks'
# The result of `invoke(version="v2")` warns when it is read as a dict.
RESULT_AS_DICT = "it is `.value` that has the state, and `.interrupts` the interrupts"

_USE_TOOL_NODE = "`ToolNode` takes the state, where this takes one call"
_WITH_REACT_AGENT = "it belongs to `createReactAgent`"
# JavaScript's deprecated functions, classes and methods, other than createReactAgent.
SCRIPT_NAMES_THAT_STAY = {
    "MultipleSubgraphsError": "it is no longer thrown",
    "ToolExecutor": _USE_TOOL_NODE,
    "createFunctionCallingExecutor": "its successor calls tools, where this calls functions",
    "createReactAgentAnnotation": _WITH_REACT_AGENT,
    "withAgentName": "`createAgent` has the option `includeAgentName` in its place",
}
# Methods of a builder that only add an edge: from the start, and to the end.
SCRIPT_ENTRY, SCRIPT_FINISH = "setEntryPoint", "setFinishPoint"
