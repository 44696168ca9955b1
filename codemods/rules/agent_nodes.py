"""Judges whether a use of an agent would notice that its node `agent` has been renamed.

`create_agent` takes the same steps as `create_react_agent` and returns the same messages. What
differs is the name of the model's node, and the runs inside it. Any use that is not known to be
blind to those counts.
"""

from codemods.model.facts import Escape, Fact, Insider, Kind, Use

# The model's node before and after, and the runs that only `create_react_agent` has inside it.
_DIFFERING_NAMES = {
    *("agent", "model", "model_request"),
    *("call_model", "should_continue", "Prompt", "prompt", "RunnableSequence"),
}
# These hold node names, or the events of nodes.
_ABOUT_NODES = (
    *(Kind.UPDATE, Kind.NODE, Kind.METADATA, Kind.EVENT, Kind.RUN_NAME),
    *(Kind.SNAPSHOT, Kind.NEXT, Kind.TASKS, Kind.TASK, Kind.CHECKPOINT, Kind.RUN),
)
# These only take a value apart. What is done with the parts has facts of its own.
_TAKING_APART = (Use.READ, Use.ITERATE, Use.SLICE, Use.TEST)
_LOST_SIGHT = {
    Escape.SERVER: "serves it to clients that cannot be seen",
    Escape.NEVER_RUN: "makes it for callers that cannot be seen",
    Escape.UNCALLED: "makes it for callers that cannot be seen",
    Escape.LOADER: "may load it by name",
    Escape.UNREADABLE_FILE: "cannot be read, and may use it",
}


def noticed_by(fact: Fact) -> str:
    """Say how this use may notice the new name, to follow the use's place. Empty if it cannot."""
    if fact.use is Use.LOST:
        return "is in too much code to follow"
    if fact.use is Use.SAVE:
        return "stores its threads"
    if fact.use is Use.GOTO and fact.key == "agent":
        return "goes to its node `agent`"
    if fact.how is Insider.CALLBACK:
        return "gives it a callback that sees its nodes"
    if fact.use is Use.OPTION:
        return "sets an option that depends on its nodes"
    if fact.use is Use.ESCAPE and fact.value.is_runnable:
        return _lost_sight(fact)
    if fact.is_about(Kind.DRAWING, Kind.INTERNALS):
        return "looks at its nodes"
    if fact.is_about(Kind.EVENT_TYPE):
        picks_chains = any("chain" in text for text in fact.texts)
        return "reads the events of its nodes" if picks_chains else ""
    if not fact.is_about(*_ABOUT_NODES):
        return ""
    if names := _names_in(fact) & _DIFFERING_NAMES:
        return f"names `{min(names)}`"
    if fact.use in _TAKING_APART or _is_name_of_tool_or_model(fact):
        return ""
    if fact.use is Use.COMPARE and not fact.is_open:
        return ""
    return "shows the names of its nodes" if fact.use is Use.SHOW else "uses the names of its nodes"


def _lost_sight(fact: Fact) -> str:
    assert isinstance(fact.how, Escape)
    if fact.how is Escape.ATTRIBUTE:
        return ""
    return _LOST_SIGHT.get(fact.how, "hands it to code that cannot be followed")


def _names_in(fact: Fact) -> set[str]:
    """Return the node names that a use spells out. A namespace has an id after the name."""
    key = fact.key if fact.is_about(Kind.UPDATE) else None
    texts = [*fact.texts, key] if isinstance(key, str) else fact.texts
    return {text.partition(":")[0] for text in texts}


def _is_name_of_tool_or_model(fact: Fact) -> bool:
    """Tell whether this is an event's name, under a test that rules out the events of nodes."""
    events = [text for text in fact.place.guard if text.startswith("on_")]
    return fact.is_about(Kind.RUN_NAME) and bool(events) and "chain" not in "".join(events)
