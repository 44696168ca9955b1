"""What only the graph target keeps, and threads stored by the library."""

import asyncio
from typing import Annotated

import pytest
from langchain_core.messages import ToolMessage
from langchain_core.tools import InjectedToolCallId
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import InjectedState, ToolNode
from langgraph.types import Command, Send, interrupt

from tests.codemods.python.runtime.kit import (
    THREAD,
    Side,
    ask,
    each_form,
    each_graph_form,
    helpers,
    outline,
    same,
    source,
)


def paying(side):
    return side.worker("a", "lookup pay", [source("lookup"), source("pay", lambda: interrupt("?"))])


@each_graph_form
def test_nodes_edges_subgraphs_and_updates(form):
    def scenario(side):
        app = side.team([side.worker("a"), side.worker("b")], "to_a", supervisor_name="chief")
        edges = {(e.source, e.target, e.conditional) for e in app.get_graph().edges}
        updates = [
            (node, list(update), outline(update["messages"]))
            for chunk in side.stream(app, ask(), stream_mode="updates")
            for node, update in chunk.items()
        ]
        return edges, [name for name, _ in app.get_subgraphs()], updates

    assert same(form, scenario)[1] == ["chief", "a", "b"]


def test_events():
    def scenario(side):
        async def collect():
            events = side.team([side.worker("a")], "to_a").astream_events(ask())
            ends = [e async for e in events if e["event"] == "on_chat_model_end"]
            return [e["metadata"]["langgraph_checkpoint_ns"].split(":")[0] for e in ends]

        return asyncio.run(collect())

    assert same(("graph", "async"), scenario) == ["supervisor", "a", "a", "supervisor"]


@each_graph_form
def test_pausing_before_and_inside_a_worker(form):
    def scenario(side):
        options = {"checkpointer": InMemorySaver(), "interrupt_before": ["a"]}
        app = side.team([paying(side)], "to_a", options)
        side.run(app, ask(), THREAD)
        before = app.get_state(THREAD).next
        side.run(app, None, THREAD)
        inside = app.get_state(THREAD, subgraphs=True).tasks[0].state.values["messages"]
        return before, outline(inside), side.answer(app, Command(resume="#yes"), THREAD)

    assert same(form, scenario)[0] == ("a",)


@each_graph_form
def test_hand_written_and_worker_to_worker_handoffs(form):
    def assign(
        task: str,
        state: Annotated[dict, InjectedState],
        call_id: Annotated[str, InjectedToolCallId],
    ):
        update = {"messages": [*state["messages"], ToolMessage("assigned", tool_call_id=call_id)]}
        return Command(graph=Command.PARENT, goto=[Send("a", ask(task))], update=update)

    def scenario(side):
        tools = [
            source("assign", assign, metadata={helpers.METADATA_KEY_HANDOFF_DESTINATION: "a"}),
            side.handoff_tool(agent_name="b"),
            side.handoff_tool(agent_name="c"),
        ]
        passing = side.worker("b", "to_c", [side.handoff_tool(agent_name="c")])
        agents = [side.worker("a"), passing, side.worker("c")]
        return side.answer(side.team(agents, "assign:task=#job to_b", tools=tools))

    same(form, scenario)


@each_graph_form
def test_a_supervisor_out_of_steps_says_so(form):
    def scenario(side):
        app = side.team([side.worker("a")], "own " * 9, tools=[source("own")])
        return side.answer(app, ask(), {"recursion_limit": 6})

    assert same(form, scenario).startswith("Sorry, need more steps")


def carry_on(form, build, then):
    """Start a thread on the library; continue it on the library, and on the helpers."""

    def scenario(side):
        saver = {"checkpointer": InMemorySaver()}
        old = Side("library", side.style, side.calls)
        old.run(build(old, saver), ask(), THREAD)
        stored = outline(build(old, saver).get_state(THREAD).values["messages"])
        app = build(side, saver)
        assert outline(app.get_state(THREAD).values["messages"]) == stored
        return side.answer(app, then, THREAD)

    return same(form, scenario)


@each_form
@pytest.mark.parametrize("mode", ["last_message", "full_history"])
def test_a_finished_thread_loads_whole_and_continues(form, mode):
    def build(side, saver):
        return side.team([side.worker("a")], "to_a", saver, output_mode=mode)

    assert carry_on(form, build, ask("#next")).startswith("#boss_")


@each_graph_form
@pytest.mark.parametrize("where", ["worker", "nested worker", "own tool"])
def test_a_paused_thread_resumes_without_conversion(form, where):
    def build(side, saver):
        if where == "own tool":
            tools = [source("confirm", lambda: interrupt("?"))]
            return side.team([side.worker("a")], "confirm to_a", saver, tools=tools)
        agent = paying(side)
        if where == "nested worker":
            agent = side.team([agent], "to_a", {"name": "a_team"}, supervisor_name="lead")
        return side.team([agent], "to_a", saver)

    assert carry_on(form, build, Command(resume="#yes")).startswith("#boss_")


@pytest.mark.parametrize("style", ["sync", "async"])
def test_react_supervisor_keeps_the_inner_step_names(style):
    def scenario(side):
        node = ToolNode([source("own", lambda: 1 / 0)], handle_tool_errors="#sorry")
        options = {"prompt": "#rules", "include_agent_name": "inline", "tools": node}
        app = side.team([side.worker("a")], "own to_a", **options)
        chunks = side.stream(app, ask(), stream_mode="updates", subgraphs=True)
        return [([part.split(":")[0] for part in path], *update) for path, update in chunks]

    assert same(("react", style), scenario)[0] == (["supervisor"], "agent")


def test_react_supervisor_resumes_a_thread_paused_in_a_hook():
    def approve(state):
        if state["messages"][-1].tool_calls:
            interrupt("?")

    def build(side, saver):
        return side.team([side.worker("a")], "to_a", saver, post_model_hook=approve)

    assert carry_on(("react", "sync"), build, Command(resume="#yes")).startswith("#boss_")
