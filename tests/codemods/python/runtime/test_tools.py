"""The supervisor's own tools, and the replacements for the library's other exports."""

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, interrupt
from langgraph_supervisor import agent_name, handoff

from tests.codemods.python.runtime.kit import (
    THREAD,
    Side,
    ask,
    each_form,
    each_tools_form,
    helpers,
    node_worker,
    outline,
    react_agent,
    same,
    source,
)


def broken():
    """Fail."""
    raise KeyError("#broken")


def count(number: int):
    """Count."""


def only_value_errors(error: ValueError):
    return "#handled"


@each_form
@pytest.mark.parametrize("handling", [True, False, "#sorry", (KeyError,), only_value_errors])
@pytest.mark.parametrize("step", ["broken", "count:number=#many", "to_a", "own"])
def test_tool_node_error_handling(form, handling, step):
    def scenario(side):
        node = ToolNode([broken, count, source("own")], handle_tool_errors=handling)
        app = side.team([node_worker("a", lambda state: broken())], step, tools=node)
        try:
            return side.answer(app)
        except Exception:
            return "raised"

    same(form, scenario)


@each_form
@pytest.mark.parametrize("own_handoffs", [True, False])
def test_tool_node_wrappers(form, own_handoffs):
    def scenario(side):
        seen = []

        def wrapper(request, handler):
            seen.append(request.tool_call["name"])
            return handler(request)

        async def awrapper(request, handler):
            return await wrapper(request, handler)

        tools = [source("own"), *[side.handoff_tool(agent_name="a")] * own_handoffs]
        node = ToolNode(tools, wrap_tool_call=wrapper, awrap_tool_call=awrapper)
        side.answer(side.team([side.worker("a")], "own to_a", tools=node))
        return seen

    assert same(form, scenario) == (["own", "transfer_to_a"] if own_handoffs else [])


@each_form
@pytest.mark.parametrize("script", ["librarian to_b", "librarian nobody"])
def test_named_handoff_tools(form, script):
    def scenario(side):
        tools = [
            side.handoff_tool(agent_name="a", name="librarian", description="For #facts"),
            side.handoff_tool(agent_name="b", add_handoff_messages=False),
            side.handoff_tool(agent_name="nobody"),
        ]
        return side.answer(side.team([side.worker("a"), side.worker("b")], script, tools=tools))

    same(form, scenario)


def test_a_hand_written_handoff_cannot_be_a_subagent():
    side = Side("tools")
    tool = source("assign", metadata={helpers.METADATA_KEY_HANDOFF_DESTINATION: "a"})
    with pytest.raises(ValueError, match="'assign' is a hand-written handoff tool"):
        side.team([side.worker("a")], tools=[tool])


@each_form
@pytest.mark.parametrize("mode", ["last_message", "full_history"])
def test_forwarding(form, mode):
    def scenario(side):
        hooked, saver = [], {"checkpointer": InMemorySaver()}
        options = {"output_mode": mode, "pre_model_hook": lambda state: hooked.append(1)}
        script, tools = "to_a to_b own forward:from_agent=A", [side.forward_tool(), source("own")]
        app = side.team([side.worker("a"), side.worker("b")], script, saver, tools=tools, **options)
        forwarded = outline(side.run(app, ask(), THREAD)["messages"][-1:])
        return forwarded, side.answer(app, ask("#again"), THREAD), len(hooked)

    ((kind, name, text, _),) = same(form, scenario)[0]
    assert (kind, name, text[:3]) == ("ai", "supervisor", "#a_")


@each_tools_form
def test_forwarding_from_an_agent_that_has_not_spoken(form):
    def scenario(side):
        tools = [side.forward_tool()]
        return side.answer(side.team([side.worker("a")], "forward:from_agent=a", tools=tools))

    assert same(form, scenario).startswith("#boss_")


def test_the_replacements_work_with_the_library():
    def run(handoff_home, forward_home):
        side = Side("library")
        tools = [
            handoff_home.create_handoff_tool(agent_name="a"),
            forward_home.create_forward_message_tool("chief"),
        ]
        app = side.team([side.worker("a")], "to_a forward:from_agent=a", tools=tools)
        messages = side.run(app, ask())["messages"]
        return outline(messages), [m.response_metadata for m in messages]

    assert run(helpers, helpers) == run(handoff, handoff)


def test_a_parallel_handoff_carries_only_its_own_call():
    calls = [{"name": name, "args": {}, "id": name} for name in ("transfer_to_a", "other")]
    blocks = [{"type": "text", "text": "Both"}, *({"type": "tool_use", **call} for call in calls)]
    state = {"messages": [HumanMessage("Hi"), AIMessage(blocks, tool_calls=calls)]}

    def sent(home):
        call = {**calls[0], "type": "tool_call", "args": {"state": state}}
        (send,) = home.create_handoff_tool(agent_name="a").invoke(call).goto
        return send.node, outline(send.arg["messages"])

    assert sent(helpers) == sent(handoff)


@pytest.mark.parametrize("function", ["add_inline_agent_name", "remove_inline_agent_name"])
@pytest.mark.parametrize(
    "content",
    [
        "",
        [],
        "plain",
        "<name>a</name><content>two\nlines</content>",
        "<content>no name</content>",
        [{"type": "thinking", "thinking": "hm"}],
        [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "one"}],
        [{"type": "text", "text": "<name>a</name><content></content>"}, {"type": "image"}],
    ],
)
def test_inline_name_functions(function, content):
    ours, theirs = getattr(helpers, function), getattr(agent_name, function)
    for message in (AIMessage(content), HumanMessage(content, name="a")):
        assert ours(message) == theirs(message)
    if content != []:  # the library writes the characters "[]"
        assert ours(AIMessage(content, name="a")) == theirs(AIMessage(content, name="a"))


@pytest.mark.parametrize("name", ["plain", " Two\t Words\n", "ÜBER-Agent"])
def test_normalize_agent_name(name):
    assert helpers.normalize_agent_name(name) == handoff._normalize_agent_name(name)


@each_form
def test_tool_errors_go_to_the_model_but_a_subagents_do_not(form):
    side = Side(*form)
    failing = node_worker("a", lambda state: broken())
    app = side.team([failing], "broken to_a", tools=[broken], tool_errors_to_model=True)
    with pytest.raises(KeyError):
        side.run(app, ask())
    report = side.calls["boss"][1]["messages"][-1]
    assert report.content == "Error: KeyError('#broken')\n Please fix your mistakes."
    assert report.status == "error"


def test_explicit_error_handling_beats_the_old_default():
    side, node = Side("tools"), ToolNode([broken], handle_tool_errors=False)
    with pytest.raises(KeyError):
        side.answer(side.team([side.worker("a")], "broken", tools=node, tool_errors_to_model=True))


@pytest.mark.parametrize("style", ["sync", "async"])
def test_an_interrupt_is_no_tool_error(style):
    side, tools = Side("tools", style), [source("pay", lambda: interrupt("ok?"))]
    agent = side.worker(
        "a", "pay", tools, middleware=[helpers.ToolErrorsToModel()], checkpointer=InMemorySaver()
    )
    assert side.run(agent, ask(), THREAD)["__interrupt__"][0].value == "ok?"
    assert side.answer(agent, Command(resume="#yes"), THREAD).startswith("#a_")


@pytest.mark.parametrize("style", ["sync", "async"])
@pytest.mark.parametrize("limit", [2, 3, 4, 5, 6, 7, 8])
@pytest.mark.parametrize("direct", [False, True])
def test_answer_at_step_limit(style, limit, direct):
    def run(build, **options):
        side = Side("tools", style)
        tools = [source("lookup"), source("last", return_direct=direct)]
        agent = build(side.model("a", "lookup last"), tools, name="a", **options)
        try:
            return outline(side.run(agent, ask(), {"recursion_limit": limit})["messages"])
        except RecursionError:
            return "stopped"

    assert run(create_agent, middleware=[helpers.AnswerAtStepLimit()]) == run(react_agent)
