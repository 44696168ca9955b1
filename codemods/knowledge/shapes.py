"""The shapes of LangGraph's states, streams and snapshots, and the library's handoff notices."""

import re
from collections.abc import Collection

from codemods.model.facts import Kind
from codemods.model.ir import FIXTURES, HELPERS

# What each field gives. A field that is not listed is the same in every form of the graph.
FIELDS: dict[Kind, dict[str, tuple[Kind, ...]]] = {
    Kind.DRAWING: dict.fromkeys(("nodes", "edges"), (Kind.INTERNALS,)),
    # `value` is in the second version of the output, and `state` in a middleware's request.
    Kind.STATE: {"messages": (Kind.MESSAGES,), "value": (Kind.STATE,), "state": (Kind.STATE,)},
    Kind.METADATA: {
        **dict.fromkeys(
            ("langgraph_node", "langgraph_checkpoint_ns", "checkpoint_ns"), (Kind.NODE,)
        ),
        **dict.fromkeys(
            ("langgraph_step", "langgraph_path", "langgraph_triggers", "step", "writes"),
            (Kind.INTERNALS,),
        ),
    },
    Kind.EVENT: {
        "event": (Kind.EVENT_TYPE,),
        "name": (Kind.RUN_NAME,),
        "metadata": (Kind.METADATA,),
        "parent_ids": (Kind.INTERNALS,),
        "data": (Kind.EVENT_DATA,),
    },
    Kind.EVENT_DATA: {
        "chunk": (Kind.MESSAGE,),
        "output": (Kind.MESSAGE, Kind.STATE),
        "input": (Kind.STATE,),
    },
    Kind.SNAPSHOT: {
        "values": (Kind.STATE,),
        "next": (Kind.NEXT,),
        "tasks": (Kind.TASKS,),
        "metadata": (Kind.METADATA,),
    },
    Kind.CHECKPOINT: {
        "checkpoint": (Kind.CHECKPOINT,),
        **dict.fromkeys(("channel_values", "values"), (Kind.STATE,)),
        "metadata": (Kind.METADATA,),
        **dict.fromkeys(("pending_writes", "pendingWrites", "versions_seen"), (Kind.INTERNALS,)),
    },
    Kind.RUN: {"output": (Kind.STATE,)},
    Kind.TASK: {"name": (Kind.NODE,), "path": (Kind.INTERNALS,), "state": (Kind.INTERNALS,)},
}
# The fields of a `RUN` that do not show its steps.
RESULTS_OF_A_RUN = ("output", "interrupts", "interrupted")
# What a sequence holds.
ITEMS = {Kind.MESSAGES: Kind.MESSAGE, Kind.NEXT: Kind.NODE, Kind.TASKS: Kind.TASK}
# Whatever is taken from one of these is of the same kind.
PLAIN = frozenset(
    {Kind.FIELD, Kind.NODE, Kind.INTERNALS, Kind.RUN_NAME, Kind.EVENT_TYPE, Kind.NOTICE_TEST}
)
# The attributes of a message. A list has none of them.
MESSAGE_FIELDS = frozenset(
    {
        *("content", "text", "type", "role", "name", "id", "artifact", "content_blocks"),
        *("tool_calls", "additional_kwargs", "response_metadata", "usage_metadata"),
    }
)
MESSAGE_CLASSES = {
    "AIMessage": "ai",
    "HumanMessage": "human",
    "SystemMessage": "system",
    "ToolMessage": "tool",
}
# Every message is of these classes or has these attributes, or else none does.
SAME_FOR_ALL_MESSAGES = ("BaseMessage", "dict", "list", "str", "tuple", "content", "pretty_print")
# The methods of a message that give a field.
FIELD_GETTERS = {"getType": "type", "_getType": "type", "text": "text"}
# The fields of a message that a dump shows, under the names that `Value.origin` has for them.
FIELD_ORIGINS = {
    **dict.fromkeys(("content", "text"), "content"),
    **dict.fromkeys(("type", "role", "getType", "_getType", "constructor", "__class__"), "type"),
    "name": "name",
}
NAMESPACE_KEYS = frozenset({"checkpoint_ns", "langgraph_checkpoint_ns"})
# A value with one of these keys may be LangGraph's, wherever it comes from.
TELLING_KEYS = frozenset({"messages", "channel_values", "streamMetadata", *NAMESPACE_KEYS})
GRAPH_INTERNALS = frozenset({"nodes", "edges", "branches", "builder", "channels"})

# Where web frameworks keep an app's objects between requests.
STORES = frozenset(
    {
        "session_state",
        "user_session",
        "state",
        "g",
        "locals",
        "globalThis",
        "ctx",
        "config",
        FIXTURES,
    }
)
AGENT_MAKERS = frozenset({"create_agent", "create_react_agent"})
TOOL_MAKERS = frozenset(
    {"tool", "tool_node", "from_function", "structured_tool", "dynamic_structured_tool"}
)
_ENTRY_METHODS = re.compile(
    r"__call__|execute|_call|_a?run|a?invoke|a?(before|after)_(model|agent)|a?wrap_model_call"
)
# These middleware act on the agent's own calls, and never look at another agent's messages.
SELF_CONTAINED_MIDDLEWARE = frozenset(
    {
        *("human_in_the_loop_middleware", "model_fallback_middleware"),
        *("model_retry_middleware", "tool_retry_middleware"),
    }
)
MEMORY_SAVERS = frozenset({"memory_saver", "in_memory_saver"})
# The steps inside `create_react_agent` that `create_agent` names differently.
INNER_NODES = frozenset(
    {"agent", "call_model", "pre_model_hook", "post_model_hook", "generate_structured_response"}
)
NEW_NODES = frozenset({"model", "model_request", "tools"})
RENAMED_NODES = (INNER_NODES | NEW_NODES) - {"tools"}
# The messages that one delegation stores, with the question and the answer.
TURN_LENGTH = 7

# The notices of a hand-back exist only on a graph, and so does the library's metadata.
_HAND_BACK = (
    "transferring back to supervisor",
    "successfully transferred back to supervisor",
    "transfer_back_to_supervisor",
)
_METADATA = re.compile("is_handoff_back|handoff_destination")
_NAMED_HAND_BACK = re.compile(r"transfer(?:ring|red)?[ _]back")


def names_a_notice(text: str) -> bool:
    """Whether a test for this text, or for this pattern, may find a notice that tools lack."""
    text = text.lower()
    if _METADATA.search(text) or _NAMED_HAND_BACK.search(text):
        return True
    words = (word.strip("^$.*()?: ") for word in text.split("|"))
    telling = (word for word in words if "transfer" in word or "back to" in word)
    return any(word in notice for word in telling for notice in _HAND_BACK)


def rules_out_nodes(tested: Collection[str]) -> bool:
    """Whether an event of one of these types is a model's or a tool's, and never a node's."""
    types = [text for text in tested if text.startswith("on_")]
    return bool(types) and not any("chain" in text for text in types)


def is_entry_method(name: str) -> bool:
    """Whether LangChain calls a node, a tool or a middleware that is a class by this method."""
    return _ENTRY_METHODS.fullmatch(name) is not None


def makes_a_model(name: str) -> bool:
    """Whether a LangChain class or method, by its name in snake case, gives a chat model."""
    is_a_model_class = "chat_" in name and not re.search("prompt|message|history", name)
    return is_a_model_class or name in ("bind_tools", "with_structured_output")


def package_of(module: str) -> str:
    """The name under which the table of summaries has a module: `json` for `json.decoder`."""
    module = module.removeprefix("node:")
    if module.startswith("django.db"):
        return "django.db"
    return module if module.startswith("@") else module.partition(".")[0]


def is_framework(package: str) -> bool:
    """Whether the package makes agents, tools or other parts of a team."""
    return package.startswith(("lang", "@langchain/", "@langfuse/", "deepagents", HELPERS))


def snake_case(name: str) -> str:
    """The Python spelling of a JavaScript name."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def camel_case(name: str) -> str:
    return re.sub(r"_(\w)", lambda letter: letter[1].upper(), name)
