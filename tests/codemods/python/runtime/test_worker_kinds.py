"""Every kind of worker that the library took."""

from unittest.mock import MagicMock
from uuid import UUID, uuid5

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.pregel.remote import RemoteGraph
from langgraph_sdk.schema import StreamPart
from langgraph_swarm import create_handoff_tool, create_swarm

from tests.codemods.python.runtime.kit import THREAD, ask, each_form, react_agent, same, source

each_mode = pytest.mark.parametrize("mode", ["last_message", "full_history"])


def react(side):
    return react_agent(side.model("inner", "lookup"), [source("lookup")], name="team")


def functional(side):
    @task
    def think(messages):
        return side.model("inner").invoke(messages)

    @entrypoint()
    def team(state):
        return {"messages": [*state["messages"], think(state["messages"]).result()]}

    team.name = "team"
    return team


def swarm(side):
    first = side.worker("first", "second", [create_handoff_tool(agent_name="second")])
    agents = [first, side.worker("second")]
    return create_swarm(agents, default_active_agent="first").compile(name="team")


def nested(side):
    options = {"supervisor_name": "lead", "output_mode": "full_history"}
    return side.team([side.worker("inner")], "inner", {"name": "team"}, **options)


@each_form
@each_mode
@pytest.mark.parametrize("kind", [react, functional, swarm, nested])
def test_worker(form, mode, kind):
    def scenario(side):
        return side.answer(side.team([kind(side), side.worker("b")], "team to_b", output_mode=mode))

    same(form, scenario)


@each_form
@each_mode
@pytest.mark.parametrize("config", [THREAD, None])
def test_remote_graph_keeps_its_thread(form, mode, config):
    def scenario(side):
        threads = []

        def stream(thread_id, input, **options):
            threads.append(thread_id)
            messages = [*input["messages"], AIMessage("#remote", id="r1")]
            yield StreamPart("values", {"messages": [m.model_dump() for m in messages]})

        async def astream(**options):
            for part in stream(**options):
                yield part

        client, sync_client = MagicMock(), MagicMock()
        client.runs.stream, sync_client.runs.stream = astream, stream
        remote = RemoteGraph("far", client=client, sync_client=sync_client)
        saver = {"checkpointer": InMemorySaver()} if config else {}
        app = side.team([remote], "far", saver, output_mode=mode)
        return side.answer(app, ask(), config), threads

    expected = config and str(uuid5(UUID(config["configurable"]["thread_id"]), "far"))
    assert same(form, scenario)[1] == [expected]
