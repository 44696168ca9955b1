"""`by_agent` gives a reader the library's stream, apart from its transfer-back call."""

from unittest.mock import AsyncMock, Mock

import pytest
from langchain_core.messages import ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState
from langgraph.managed import RemainingSteps
from langgraph.types import Command, interrupt

from codemods.templates.python.streams import by_agent
from tests.codemods.python.runtime.kit import THREAD, Side, ask, outline, source

ALL = ["updates", "values", "messages"]


class State(MessagesState):
    remaining_steps: RemainingSteps
    customer: str


def is_notice(message):
    return "back to" in message.text


def of_state(state):
    if not isinstance(state, dict):
        return None
    messages = state.get("messages", [])
    said = outline(message for message in messages if not is_notice(message))
    return sorted(state.keys() - {"remaining_steps"}), said, outline(messages[-1:])


def summary(mode, data):
    if mode == "messages":
        message, metadata = data
        steps = [part.partition(":")[0] for part in metadata["langgraph_checkpoint_ns"].split("|")]
        return outline([message]), metadata["langgraph_node"], steps
    return of_state(data) if mode == "values" else {k: of_state(v) for k, v in data.items()}


def read(side, inputs, asked, deep, script="own to_a to_b", pause=None, **options):
    """A summary of each chunk of each run."""

    def tool(name):
        return source(name, (lambda: interrupt("ok?")) if pause == name else None)

    agents = [side.worker("a", "pay", [tool("pay")]), side.worker("b", "")]
    saver = {"checkpointer": InMemorySaver()}
    app = side.team(agents, script, saver, tools=[tool("own")], keep=True, **options)
    flags = {
        "history": options.get("output_mode") == "full_history",
        "notices": options.get("add_handoff_back_messages", True),
    }
    seen = []
    for given in inputs:
        graph = by_agent(app, options.get("supervisor_name", "supervisor"), **flags)
        for chunk in side.stream(graph, given, THREAD, stream_mode=asked, subgraphs=deep):
            parts = list(chunk) if deep or isinstance(asked, list) else [chunk]
            path = [part.partition(":")[0] for part in parts.pop(0)] if deep else []
            mode = parts.pop(0) if isinstance(asked, list) else asked
            (data,) = parts
            if mode != "messages" or isinstance(data[0], ToolMessage) or not is_notice(data[0]):
                told = summary(mode, data)
                # Inside a worker, the last message may be a notice that the library added later.
                is_workers = mode == "values" and path in (["a"], ["b"])
                seen.append((path, mode, told[:2] if is_workers else told))
    return seen


def assert_same(style, *args, **options):
    old = read(Side("library", style), *args, **options)
    new = read(Side("tools", style), *args, **options)
    for mode in ALL:
        assert [c for c in new if c[1] == mode] == [c for c in old if c[1] == mode]
    assert old


@pytest.mark.parametrize("deep", [False, True])
@pytest.mark.parametrize(
    ("style", "options"),
    [
        ("sync", {}),
        ("async", {"output_mode": "full_history", "supervisor_name": "Team Lead"}),
        ("sync", {"add_handoff_back_messages": False, "output_mode": "full_history"}),
        ("async", {"add_handoff_back_messages": False, "script": "to_b to_b"}),
    ],
)
def test_two_turns(style, options, deep):
    assert_same(style, [ask("#first"), ask("#second")], ALL, deep, **options)


@pytest.mark.parametrize("deep", [False, True])
@pytest.mark.parametrize("mode", ALL)
def test_one_mode_has_no_label(mode, deep):
    assert_same("sync", [ask()], mode, deep, script="to_b")


@pytest.mark.parametrize("deep", [False, True])
@pytest.mark.parametrize("pause", ["pay", "own"])
def test_pause_and_resume(pause, deep):
    assert_same("sync", [ask(), Command(resume="#yes")], ["updates", "messages"], deep, pause=pause)


def test_values_around_a_pause_in_a_worker():
    assert_same("sync", [ask(), Command(resume="#yes")], "values", False, pause="pay")


def test_a_new_question_while_a_worker_is_paused():
    assert_same("sync", [ask(), ask("#other")], "messages", False, script="to_a", pause="pay")


def test_state_keys_are_in_each_value():
    assert_same("sync", [ask(customer="#acme")], "values", False, state_schema=State)


def test_anything_else_passes_through():
    side = Side("tools")
    for other in (side.worker("a"), side.worker("b", "", []), Mock(), AsyncMock(), object()):
        assert by_agent(other) is other
