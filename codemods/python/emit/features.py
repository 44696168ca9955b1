"""What an app may need of its helpers, and which variant of a definition provides it."""

from collections.abc import Collection, Sequence
from enum import Enum, auto


class Feature(Enum):
    # Arguments of `subagent_tool`.
    KEEP = auto()
    TOOL_OPTIONS = auto()  # name, description, prefix and state
    HIDDEN_CALLS = auto()
    # An agent may rewrite earlier messages.
    REWRITES = auto()
    RECORDED_ANSWERS = auto()
    WRITTEN_REQUESTS = auto()
    # An agent may be something other than one of LangChain's prebuilt ones.
    CUSTOM_AGENTS = auto()
    REMOTE_AGENTS = auto()
    # An agent may have a recursion limit of its own.
    OWN_LIMITS = auto()
    # Some model may be Claude, whose thinking is signed.
    CLAUDE = auto()
    PARALLEL_CALLS = auto()
    # An agent's ToolNode may let bad arguments raise.
    UNHANDLED_ARGUMENTS = auto()
    BOUND_MODEL = auto()
    # The app calls `compile()` on the supervisor's builder.
    COMPILED_LATER = auto()
    LIMIT_OF_25 = auto()
    REACT_OPTIONS = auto()
    # No agent is a tool. This one is worked out from the names that an app asks for.
    NODES_ONLY = auto()


Features = frozenset[Feature]

_EVERY_TOOL_OPTION = {Feature.KEEP, Feature.TOOL_OPTIONS, Feature.REWRITES}
# The files in `templates/python/variants/`, from the plainest on, and what each provides.
VARIANTS = {
    "tool_with_options": {Feature.TOOL_OPTIONS, Feature.REWRITES},
    "tool_with_keep": {Feature.KEEP},
    "tool_with_keep_and_options": _EVERY_TOOL_OPTION,
    "tool_with_hidden_calls": {*_EVERY_TOOL_OPTION, Feature.HIDDEN_CALLS},
    "kept_results": {Feature.KEEP},
    "recorded_answers": {Feature.RECORDED_ANSWERS},
    "claude": {Feature.CLAUDE},
    "written_requests": {Feature.WRITTEN_REQUESTS, Feature.CLAUDE},
    "custom_agents": {Feature.CUSTOM_AGENTS},
    "agents_with_settings": {Feature.OWN_LIMITS, Feature.REMOTE_AGENTS},
    "remote_agents": {Feature.REMOTE_AGENTS},
    "unhandled_arguments": {Feature.UNHANDLED_ARGUMENTS},
    "bound_model": {Feature.BOUND_MODEL},
    "nodes_only": {Feature.NODES_ONLY},
    "parallel_calls": {Feature.PARALLEL_CALLS, Feature.NODES_ONLY},
    "compiled_later": {Feature.COMPILED_LATER, Feature.PARALLEL_CALLS},
    "limit_of_25": {Feature.LIMIT_OF_25},
    "react_with_options": {Feature.REACT_OPTIONS},
}

_NEEDED_BY_HELPER = {
    "task_tool": {Feature.WRITTEN_REQUESTS},
    "with_subagents": {Feature.TOOL_OPTIONS},
    "supervisor_arguments": {Feature.HIDDEN_CALLS, Feature.COMPILED_LATER},
    "supervisor_graph_from": {Feature.PARALLEL_CALLS},
    "react_supervisor_graph_from": {Feature.REACT_OPTIONS},
    "EndOnForward": {Feature.RECORDED_ANSWERS},
}
_TOOL_MAKERS = {"subagent_tool", "task_tool", "with_subagents", "supervisor_arguments"}


def with_implied(names: Collection[str], features: Collection[Feature]) -> Features:
    """Add the features that these helpers, and these features, cannot do without."""
    needed = set(features)
    for name in names:
        needed |= _NEEDED_BY_HELPER.get(name, set())
    if Feature.HIDDEN_CALLS in needed:
        needed |= {Feature.KEEP, Feature.RECORDED_ANSWERS}
    if Feature.WRITTEN_REQUESTS in needed:  # Its variant also does what Claude's does.
        needed.add(Feature.CLAUDE)
    if Feature.REMOTE_AGENTS in needed:
        needed.add(Feature.CUSTOM_AGENTS)
    if _TOOL_MAKERS.isdisjoint(names):
        needed.discard(Feature.COMPILED_LATER)
        needed.add(Feature.NODES_ONLY)
    return frozenset(needed)


def choose_variant(variants: Sequence[str], features: Features) -> str | None:
    """Pick the plainest variant that provides all that any of them is needed for.

    Returns None where the plain definition will do.
    """
    needed = {feature for variant in variants for feature in VARIANTS[variant] & features}
    if not needed:
        return None
    return next(variant for variant in variants if needed <= VARIANTS[variant])
