"""Conversation, tools, settings and failures: the same as on the library."""

import asyncio

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, interrupt
from pydantic import BaseModel, ValidationError

from tests.codemods.python.runtime.kit import (
    THREAD,
    Side,
    ask,
    each_form,
    each_tools_form,
    every_form,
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


@every_form
@each_mode
@pytest.mark.parametrize("visible", [True, False])
def test_a_chain_over_two_turns(form, mode, visible):
    def scenario(side):
        agents = [side.worker("Web  Search"), side.worker("math")]
        options = {"output_mode": mode, "add_handoff_messages": visible, "prompt": "#rules"}
        app = side.team(agents, "web_search own math", saved(), tools=[source("own")], **options)
        return [side.answer(app, ask(text), THREAD) for text in ("#first", "#second")]

    same(form, scenario)


@each_tools_form
def test_one_delegation_takes_four_messages(form):
    side = Side(*form)
    result = side.run(side.team([side.worker("math")], "math"), ask())
    assert list(result) == ["messages"]
    assert [m.type for m in result["messages"]] == ["human", "ai", "tool", "ai"]
    assert result["messages"][2].content.startswith("#math_")


@each_form
@pytest.mark.parametrize("prefix", [None, "", "ask_"])
def test_tool_names(form, prefix):
    same(form, lambda s: s.answer(s.team([s.worker(" A b")], "a_b", handoff_tool_prefix=prefix)))


@each_form
@pytest.mark.parametrize(("name", "parallel"), [("gpt", False), ("gpt", True), ("o3", False)])
def test_parallel_setting(form, name, parallel):
    def scenario(side):
        side.answer(
            side.team([side.worker("a")], model=side.model(name), parallel_tool_calls=parallel)
        )
        return side.calls[name][0]["settings"]

    assert same(form, scenario) == ({} if name == "o3" else {"parallel_tool_calls": parallel})


@each_form
def test_without_handoff_messages_a_worker_sees_no_calls(form):
    def scenario(side):
        seen = []

        def reply(kind, name):
            def work(state):
                seen.append(outline(state["messages"]))
                return {"messages": [kind(f"#{name}", name=name)]}

            return node_worker(name, work)

        agents = [reply(AIMessage, "one"), reply(HumanMessage, "two"), reply(AIMessage, "three")]
        side.answer(side.team(agents, "one two three", add_handoff_messages=False))
        return seen

    assert [row[2] for row in same(form, scenario)[-1]] == ["#question", "#one", "#two"]


@pytest.mark.parametrize("target", ["tools", "builder", "graph"])
def test_async_only_tool(target):
    async def fetch():
        await asyncio.sleep(0)
        return "#fetched"

    tool = StructuredTool.from_function(coroutine=fetch, description="Fetch.")
    same((target, "async"), lambda s: s.answer(s.team([s.worker("a", "fetch", [tool])], "to_a")))


@each_form
def test_a_worker_that_ends_with_a_tool_result(form):
    def scenario(side):
        tool = source("find", lambda query: "#found", return_direct=True)
        return side.answer(side.team([side.worker("a", "find:query=#asked", [tool])], "to_a"))

    same(form, scenario)


@each_form
@each_mode
def test_a_worker_that_edits_and_removes_messages(form, mode):
    def redact(state):
        first, second = state["messages"][:2]
        edits = [RemoveMessage(first.id), HumanMessage("#redacted", id=second.id)]
        return {"messages": [*edits, AIMessage("#done")]}

    def scenario(side):
        app = side.team([node_worker("a", redact), side.worker("b")], "to_a to_b", output_mode=mode)
        return side.answer(app, {"messages": [("user", "#old"), ("user", "#secret")]})

    same(form, scenario)


class Strict(BaseModel):
    number: int


@each_form
@pytest.mark.parametrize("kind", [ConnectionError, ValidationError])
def test_a_failure_propagates_and_the_next_turn_works(form, kind):
    def fail(state):
        if kind is ConnectionError:
            raise ConnectionError("down")
        Strict(number="many")

    def scenario(side):
        app = side.team([node_worker("a", fail)], "to_a", saved())
        with pytest.raises(kind):
            side.run(app, ask("#first"), THREAD)
        return side.answer(app, ask("#second"), THREAD)

    same(form, scenario)


@each_tools_form
def test_bad_arguments_inside_a_worker_are_not_the_supervisors(form):
    def count(number: int):
        """Count."""

    call = AIMessage("", tool_calls=[{"name": "count", "args": {}, "id": "1"}])
    node = ToolNode([count], handle_tool_errors=False)
    side = Side(*form)
    app = side.team([node_worker("a", lambda state: node.invoke({"messages": [call]}))], "to_a")
    with pytest.raises(Exception, match="Error invoking tool 'count'"):
        side.run(app, ask())


@each_form
@pytest.mark.parametrize("abandoned", [False, True])
def test_interrupt(form, abandoned):
    def scenario(side):
        ran = []
        tools = [source("reserve", lambda: ran.append(1)), source("pay", lambda: interrupt("ok?"))]
        app = side.team([side.worker("a", "reserve pay", tools)], "to_a", saved())
        (pause,) = side.run(app, ask(), THREAD)["__interrupt__"]
        then = ask("#other") if abandoned else Command(resume="#approved")
        return pause.value, side.answer(app, then, THREAD), ran

    assert same(form, scenario)[2] == [1]


@every_form
@pytest.mark.parametrize(("caller", "own"), [(None, None), (10, None), (25, None), (None, 6)])
def test_recursion_limit(form, caller, own):
    def scenario(side):
        agent = side.worker("a", "lookup " * 14)
        agent = agent.with_config(recursion_limit=own) if own else agent
        try:
            return side.answer(
                side.team([agent], "to_a"), ask(), caller and {"recursion_limit": caller}
            )
        except GraphRecursionError:
            return "stopped"

    result = same(form, scenario)
    assert result == "stopped" or caller != 10  # early 1.x takes 25 for no limit, on both sides


@each_form
def test_config_context_store_and_callbacks_reach_the_worker(form):
    class Starts(BaseCallbackHandler):
        count = 0

        def on_chat_model_start(self, *args, **kwargs):
            self.count += 1

    def scenario(side):
        def work(state, config, runtime):
            note = runtime.store.get(("notes",), "one").value["text"]
            facts = [config["configurable"]["tenant"], config["metadata"]["who"], note]
            return {"messages": [AIMessage(" ".join([*facts, runtime.context["user"]]))]}

        store, starts = InMemoryStore(), Starts()
        store.put(("notes",), "one", {"text": "#stored"})
        app = side.team([node_worker("a", work), side.worker("b")], "to_a to_b", {"store": store})
        config = {
            "configurable": {"tenant": "#t"},
            "metadata": {"who": "#w"},
            "callbacks": [starts],
        }
        return side.answer(app, ask(), config, context={"user": "#u"}), starts.count

    assert same(form, scenario)[1] == 5


@each_form
def test_a_workers_output_is_streamed_under_its_name(form):
    def scenario(side):
        def work(state, writer):
            writer("progress")
            return {"messages": [AIMessage("#done")]}

        app = side.team([side.worker("a"), node_worker("b", work)], "to_a to_b")
        chunks = side.stream(app, ask(), stream_mode=["messages", "custom"], subgraphs=True)
        custom = [data for _, mode, data in chunks if mode == "custom"]
        inner = [data for path, mode, data in chunks if mode == "messages" and path]
        spoken = [(m.text, meta) for m, meta in inner if m.text.startswith("#a_")]
        return custom, [(text, meta.get("lc_agent_name", "a")) for text, meta in spoken]

    custom, spoken = same(form, scenario)
    assert custom == ["progress"]
    assert [name for _, name in spoken] == ["a"]


@each_form
def test_as_a_node_of_another_graph(form):
    def scenario(side):
        router = StateGraph(MessagesState).add_node("team", side.team([side.worker("a")], "to_a"))
        return side.answer(router.add_edge(START, "team").compile())

    same(form, scenario)


@each_tools_form
@pytest.mark.parametrize("visible", [True, False])
def test_of_parallel_calls_one_worker_and_the_supervisors_own_tools_run(form, visible):
    side = Side(*form)
    agents = [side.worker("a"), side.worker("b")]
    options = {"add_handoff_messages": visible, "parallel_tool_calls": True}
    app = side.team(agents, "to_a+to_b+own", tools=[source("own")], **options)
    side.run(app, ask())
    assert markers(side.calls["a"][0]["messages"]) == ["#question"]
    assert not side.calls.get("b")
    seen = markers(side.calls["boss"][1]["messages"])
    assert [marker[:3] for marker in seen] == ["#a_", "#fr", "#qu"]


@each_tools_form
def test_a_task_is_all_that_the_worker_sees(form):
    side = Side(*form)
    side.run(side.team([side.worker("a")], "to_a:request=#job", wrap=helpers.task_tool), ask())
    assert outline(side.calls["a"][0]["messages"]) == [("human", None, "#job", [])]
    assert side.calls["boss"][0]["tools"]["transfer_to_a"]["parameters"]["required"] == ["request"]
    assert side.calls["boss"][1]["messages"][-1].text.startswith("#a_")


@pytest.mark.parametrize("target", ["library", "tools", "graph"])
def test_bad_teams_are_refused(target):
    side = Side(target)
    with pytest.raises(ValueError, match="specify a name"):
        side.team([node_worker(None, lambda state: state)])
    with pytest.raises(ValueError, match="already exists"):
        side.team([side.worker("a"), side.worker("a")])
    with pytest.raises(ValueError, match="Invalid agent output mode"):
        side.team([side.worker("a")], output_mode="all")
    with pytest.raises(ValueError, match="Invalid agent name mode"):
        side.team([side.worker("a")], include_agent_name="xml")
    with pytest.raises(ValueError, match="Missing"):
        side.team([side.worker("a"), side.worker("b")], tools=[side.handoff_tool(agent_name="a")])


def test_returns_for():
    assert [helpers.returns_for("last_message"), helpers.returns_for("full_history")] == [
        helpers.last_message,
        helpers.full_history,
    ]
