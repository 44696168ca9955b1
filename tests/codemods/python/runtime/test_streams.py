"""`by_agent` gives a reader the library's stream, apart from its transfer-back call."""

from unittest.mock import AsyncMock, Mock

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState
from langgraph.managed import RemainingSteps
from langgraph.types import Command, interrupt

from tests.codemods.python.runtime.kit import THREAD, Side, ask, helpers, outline, source

each_mode = pytest.mark.parametrize("mode", ["updates", "values"])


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


def read(side, inputs, mode, script="own to_a to_b", pause=None, **options):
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
        graph = helpers.by_agent(app, options.get("supervisor_name", "supervisor"), **flags)
        for chunk in side.stream(graph, given, THREAD, stream_mode=mode):
            if mode == "values":
                seen.append(of_state(chunk))
            else:
                seen.append({node: of_state(update) for node, update in chunk.items()})
    return seen


def assert_same(style, *args, **options):
    old = read(Side("library", style), *args, **options)
    assert read(Side("tools", style), *args, **options) == old
    assert old


@each_mode
@pytest.mark.parametrize(
    ("style", "options"),
    [
        ("sync", {}),
        ("async", {"output_mode": "full_history", "supervisor_name": "Team Lead"}),
        ("sync", {"add_handoff_back_messages": False, "output_mode": "full_history"}),
        ("async", {"add_handoff_back_messages": False, "script": "to_b to_b"}),
        ("sync", {"script": ""}),
    ],
)
def test_two_turns(style, options, mode):
    assert_same(style, [ask("#first"), ask("#second")], mode, **options)


@pytest.mark.parametrize(
    ("pause", "mode"), [("pay", "updates"), ("pay", "values"), ("own", "updates")]
)
def test_pause_and_resume(pause, mode):
    inputs = [ask(), Command(resume="#yes")]
    assert_same("sync", inputs, mode, pause=pause, add_handoff_back_messages=mode == "values")


def test_a_new_question_while_a_worker_is_paused():
    options = {"script": "to_a", "pause": "pay", "pre_model_hook": lambda state: state}
    seen = read(Side("tools"), [ask(), ask("#other")], "updates", **options)
    assert [list(update) for update in seen] == [["supervisor"], ["__interrupt__"], ["supervisor"]]


def test_state_keys_are_in_each_value():
    assert_same("sync", [ask(customer="#acme")], "values", state_schema=State)


def test_anything_else_passes_through():
    side = Side("tools")
    for other in (side.worker("a"), side.worker("b", "", []), Mock(), AsyncMock(), object()):
        assert helpers.by_agent(other) is other
