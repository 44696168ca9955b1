"""What providers refuse: media in a result, others' signed thinking, and a parallel setting."""

import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage

from tests.codemods.python.runtime.kit import Side, ask, each_form, helpers, node_worker, source

IMAGE = {"type": "image", "base64": "AAAA", "mime_type": "image/png"}
THINKING = {"type": "thinking", "thinking": "hm", "signature": "signed"}


def has(block, message):
    return isinstance(message.content, list) and block in message.content


@pytest.mark.parametrize("keep", [False, True])
def test_an_agents_image_follows_its_result_in_a_user_message(keep):
    side = Side("tools")
    browser = node_worker("a", lambda state: {"messages": [HumanMessage(["#page", IMAGE])]})
    side.run(side.team([browser, side.worker("b")], "to_a to_b", keep=keep), ask())
    shown = side.calls["boss"][1]["messages"]
    assert [message.type for message in shown] == ["human", "ai", "tool", "ai", "human"]
    assert (shown[2].content, shown[4].content) == ("#page", [IMAGE])
    with_image = [m.type for m in side.calls["b"][0]["messages"] if has(IMAGE, m)]
    assert with_image == ["human"]


def test_an_image_from_the_supervisors_own_tool_stays_in_its_result():
    side = Side("tools")
    side.run(side.team([side.worker("a")], "own", tools=[source("own", lambda: [IMAGE])]), ask())
    assert side.calls["boss"][1]["messages"][-1].content == [IMAGE]


@each_form
@pytest.mark.parametrize(
    ("model_name", "is_shown"),
    [
        ("claude-opus-5-5", False),
        ("us.anthropic.claude-sonnet-5-v1:0", False),
        ("claude-sonnet-4-5", True),
        ("claude-3-7-sonnet-latest", True),
        ("gemini-3-pro", True),
    ],
)
def test_a_worker_is_shown_no_thinking_that_is_bound_to_another(form, model_name, is_shown):
    side = Side(*form)
    earlier = AIMessage([THINKING, "#earlier"], response_metadata={"model_name": model_name})
    app = side.team([side.worker("a")], "to_a", output_mode="full_history")
    stored = side.run(app, {"messages": [("user", "#one"), earlier, ("user", "#two")]})["messages"]
    assert has(THINKING, side.calls["a"][0]["messages"][1]) == is_shown
    assert has(THINKING, side.calls["boss"][1]["messages"][1])
    assert has(THINKING, stored[1])


def test_the_supervisor_node_is_shown_no_thinking_that_a_worker_signed():
    side = Side("graph")
    answer = AIMessage([THINKING, "#done"], response_metadata={"model_name": "claude-opus-5-5"})
    side.run(side.team([node_worker("a", lambda state: {"messages": [answer]})], "to_a"), ask())
    assert ["#done"] in [message.content for message in side.calls["boss"][1]["messages"]]


def test_a_parallel_handoff_keeps_the_thinking_that_claude_4_needs():
    calls = [{"name": name, "args": {}, "id": name} for name in ("transfer_to_a", "other")]
    request = AIMessage([THINKING], tool_calls=calls)
    request.response_metadata["model_name"] = "claude-sonnet-4-5"
    handed = helpers._with_only_call(request, "transfer_to_a")
    assert has(THINKING, helpers._without_signed_thinking(handed))


@pytest.mark.parametrize("target", ["tools", "graph", "react"])
@pytest.mark.parametrize(
    ("name", "has_setting"),
    [("o3-2025-04-16", False), ("o4-mini-2025-04-16", False), ("o1", False), ("olmo-3", True)],
)
def test_the_o_series_gets_no_parallel_setting(target, name, has_setting):
    side = Side(target)
    side.answer(side.team([side.worker("a")], model=side.model(name)))
    assert ("parallel_tool_calls" in side.calls[name][0]["settings"]) == has_setting


def test_async_model_calls_reach_callbacks():
    """Only on Python 3.10 does this need the middleware. `scripts/test_at_floor.sh` runs there."""
    side = Side("tools", "async")
    worker = side.worker("a", middleware=[helpers.CallbacksOnPython310()])
    tools = [helpers.subagent_tool(worker, returns=helpers.last_message)]
    middleware = [helpers.CallbacksOnPython310(), helpers.SupervisorMiddleware()]
    app = create_agent(side.model("boss", "to_a"), tools, middleware=middleware, name="boss")

    async def speakers():
        events = [e async for e in app.astream_events(ask()) if e["event"] == "on_chat_model_end"]
        return [event["metadata"]["lc_agent_name"] for event in events]

    assert asyncio.run(speakers()) == ["boss", "a", "a", "boss"]
