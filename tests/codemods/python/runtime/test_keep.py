"""With `keep`, the stored conversation is the library's, less its transfer-back notices."""

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.types import Command, interrupt

from tests.codemods.python.runtime.kit import (
    THREAD,
    Side,
    ask,
    each_tools_form,
    helpers,
    markers,
    node_worker,
    outline,
    same,
    source,
)

each_mode = pytest.mark.parametrize("mode", ["last_message", "full_history"])


def saved():
    return {"checkpointer": InMemorySaver()}


def without_notices(messages):
    return outline(m for m in messages if "__is_handoff_back" not in m.response_metadata)


@each_tools_form
@each_mode
@pytest.mark.parametrize("visible", [True, False])
def test_the_stored_conversation_and_what_workers_see(form, mode, visible):
    def scenario(side):
        direct = side.worker("b", "find", [source("find", return_direct=True)])
        options = {"output_mode": mode, "add_handoff_messages": visible, "keep": True}
        options["tools"] = [source("own"), side.forward_tool()]
        script = "own to_a to_b forward:from_agent=a"
        app = side.team([side.worker("a"), direct], script, saved(), **options)
        side.run(app, ask("#first"), THREAD)
        stored = side.run(app, ask("#second"), THREAD)["messages"]
        return without_notices(stored), [without_notices(c["messages"]) for c in side.calls["b"]]

    same(form, scenario)


def test_the_supervisor_gets_one_result_shaped_by_returns():
    side = Side("tools")
    tool = helpers.subagent_tool(side.worker("a"), returns=helpers.full_history, keep="answer")
    app = create_agent(
        side.model("boss", "to_a"), [tool], middleware=[helpers.SupervisorMiddleware()]
    )
    stored = app.invoke(ask())["messages"]
    assert [m.type for m in stored] == ["human", "ai", "tool", "ai", "ai"]
    assert stored[2].response_metadata["agent"] == "a"
    shown = side.calls["boss"][1]["messages"]
    assert [m.type for m in shown] == ["human", "ai", "tool"]
    assert "#from_lookup_a" in shown[2].content


def plain_talk(messages):
    return [m for m in messages if m.type != "tool" and not getattr(m, "tool_calls", None)]


def redacted(messages):
    return [m.model_copy(update={"content": m.text.replace("#a_", "#x_")}) for m in messages]


def without_a(messages):
    return [m for m in messages if m.name != "a" or m.tool_calls]


@each_tools_form
@pytest.mark.parametrize("change", [plain_talk, redacted, without_a])
@pytest.mark.parametrize("option", ["prompt", "pre_model_hook"])
def test_what_hooks_and_prompts_do_to_a_workers_answer_holds(form, change, option):
    def reader(state):
        messages = change(state["messages"])
        return messages if option == "prompt" else {"llm_input_messages": messages}

    same(form, lambda s: s.answer(s.team([s.worker("a")], "to_a", keep=True, **{option: reader})))


@each_tools_form
@pytest.mark.parametrize("keep", [True, False])
def test_a_message_added_during_a_pause(form, keep):
    def scenario(side):
        agent = side.worker("a", "pay", [source("pay", lambda: interrupt("ok?"))])
        app = side.team([agent], "to_a", saved(), keep=keep, output_mode="full_history")
        side.run(app, ask(), THREAD)
        resume = Command(resume="#yes", update=ask("#window"))
        answer = side.answer(app, resume, THREAD)
        side.run(app, ask("#next"), THREAD)
        return answer

    same(form, scenario)


@each_tools_form
def test_of_two_handoffs_at_once_only_the_first_runs(form):
    side, tools = Side(*form), [source("pay", lambda: interrupt("ok?"))]
    app = side.team([side.worker(name, "pay", tools) for name in "ab"], "to_a+to_b", saved())
    assert len(side.run(app, ask(), THREAD)["__interrupt__"]) == 1
    stored = side.run(app, Command(resume="#yes"), THREAD)["messages"]
    assert [call["name"] for call in stored[1].tool_calls] == ["transfer_to_a"]
    assert side.calls["b"] == []


def test_call_ids_may_repeat_from_turn_to_turn():
    def turn(text):
        call = AIMessage("", tool_calls=[{"name": "f", "args": {}, "id": "call_0"}])
        return [
            call,
            HumanMessage("wait"),
            *([ToolMessage(text, tool_call_id="call_0")] if text else []),
        ]

    paired = helpers._with_every_call_answered([*turn("one"), *turn(""), *turn("three")])
    assert [m.text for m in paired[1::3]] == ["one", "No result.", "three"]


def test_a_workers_messages_without_ids_are_kept():
    side = Side("tools")
    agent = node_worker("a", lambda state: {"messages": [("ai", "#done")]})
    stored = side.run(side.team([agent], "to_a", keep=True), ask())["messages"]
    assert markers(stored[3:4]) == markers(side.calls["boss"][1]["messages"][2:]) == ["#done"]


def test_a_thread_whose_messages_were_all_removed_goes_on():
    side = Side("tools")
    app = side.team([side.worker("a")], "to_a", saved())
    side.run(app, ask("#first"), THREAD)
    app.update_state(THREAD, {"messages": [RemoveMessage(REMOVE_ALL_MESSAGES)]})
    assert "#first" not in markers(side.run(app, ask("#second"), THREAD)["messages"])
