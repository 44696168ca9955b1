"""Prompts, hooks, structured output, tools and models: the same as on the library."""

import pytest
from langchain_core.messages import (
    AIMessage,
    HumanMessage,
    RemoveMessage,
    SystemMessage,
    ToolMessage,
)
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableConfig, RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.managed import RemainingSteps
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, interrupt
from pydantic import BaseModel

from tests.codemods.python.runtime.kit import (
    THREAD,
    Side,
    ask,
    each_form,
    each_tools_form,
    helpers,
    markers,
    same,
    source,
)


class State(MessagesState):
    remaining_steps: RemainingSteps
    structured_response: object
    customer: str


class Verdict(BaseModel):
    summary: str


def with_everything(state, config: RunnableConfig, *, store: BaseStore, runtime):
    facts = [state["customer"], config["configurable"]["tenant"], runtime.context["user"]]
    return [("system", " ".join([*facts, store.get(("a",), "b").value["c"]])), *state["messages"]]


async def awaited(state, config):
    return [("system", config["configurable"]["tenant"]), *state["messages"]]


PROMPTS = {
    "text": "#rules {not a field}",
    "empty": "",
    "message": SystemMessage([{"type": "text", "text": "#rules"}]),
    "callable": with_everything,
    "async": awaited,
    "returns text": lambda state: f"#only {state['customer']}",
    "runnable": RunnableLambda(lambda state: [SystemMessage("#rules"), *state["messages"]]),
    "template": ChatPromptTemplate([("system", "{customer}"), ("placeholder", "{messages}")]),
}


@each_form
@pytest.mark.parametrize("kind", PROMPTS)
def test_prompt(form, kind):
    def scenario(side):
        store = InMemoryStore()
        store.put(("a",), "b", {"c": "#stored"})
        options = {"prompt": PROMPTS[kind], "state_schema": State}
        app = side.team([side.worker("a")], "to_a", {"store": store}, **options)
        config = {"configurable": {"tenant": "#tenant"}}
        return side.answer(app, ask(customer="#acme"), config, context={"user": "#user"})

    same((form[0], "async") if kind == "async" else form, scenario)


def remember(state, config):
    return {"llm_input_messages": [HumanMessage("#memory"), *state["messages"]], "customer": "#set"}


def since_last_question(state):
    start = max(i for i, m in enumerate(state["messages"]) if m.type == "human")
    return {"messages": [RemoveMessage(REMOVE_ALL_MESSAGES), *state["messages"][start:]]}


def summarise_once(state):
    first, *rest = state["messages"]
    if first.type == "system":
        return {"messages": []}
    summary = SystemMessage(f"#summary_of_{first.text[1:]}")
    return {"messages": [RemoveMessage(REMOVE_ALL_MESSAGES), summary, *rest]}


def redact(state):
    return Command(update={"messages": [HumanMessage("#redacted", id=state["messages"][0].id)]})


def typed(state: State):
    return {"customer": " ".join(sorted(state))}


@each_form
@pytest.mark.parametrize("hook", [remember, since_last_question, summarise_once, redact, typed])
def test_pre_model_hook(form, hook):
    def scenario(side):
        options = {"pre_model_hook": hook, "state_schema": State, "tools": [source("own")]}
        saver = {"checkpointer": InMemorySaver()}
        app = side.team([side.worker("a")], "own own to_a own", saver, prompt="#rules", **options)
        side.run(app, ask("#first"), THREAD)
        result = side.run(app, ask("#second"), THREAD)
        return markers(result.pop("messages")), result

    same(form, scenario)


@each_tools_form
def test_an_answer_whose_call_was_trimmed_stays_valid(form):
    side = Side(*form)
    app = side.team([side.worker("a")], "to_a", prompt=lambda state: state["messages"][-1:])
    side.run(app, ask())
    (shown,) = side.calls["boss"][1]["messages"]
    assert (shown.type, shown.name, shown.text[:3]) == ("ai", "a", "#a_")


def refuse(state):
    calls = state["messages"][-1].tool_calls
    return {"messages": [ToolMessage("#refused", tool_call_id=call["id"]) for call in calls]}


def replace_reply(state):
    return {"messages": [RemoveMessage(state["messages"][-1].id), AIMessage("#blocked")]}


def rewrite(state):
    last = state["messages"][-1]
    return None if last.tool_calls else {"messages": [AIMessage(f"{last.text} #ok", id=last.id)]}


def stop(state):
    return {"messages": [*refuse(state)["messages"], HumanMessage("#stop")]}


def forget(state):
    return {
        "messages": []
        if state["messages"][-1].tool_calls
        else [RemoveMessage(state["messages"][0].id)]
    }


@each_form
@pytest.mark.parametrize("hook", [refuse, replace_reply, rewrite, stop, forget])
def test_post_model_hook(form, hook):
    def scenario(side):
        options = {"post_model_hook": hook, "state_schema": State}
        app = side.team([side.worker("a")], "to_a", **options)
        messages = side.run(app, ask(structured_response="earlier"))["messages"]
        return messages[-1].text, markers(messages)

    same(form, scenario)


@each_form
def test_post_model_hook_pauses_and_a_new_app_resumes(form):
    def approve(state):
        return {"customer": interrupt("ok?")}

    def scenario(side):
        saver = {"checkpointer": InMemorySaver()}
        options = {"post_model_hook": approve, "response_format": Verdict, "state_schema": State}
        for message in (ask(), Command(resume="first"), Command(resume="second")):
            result = side.run(
                side.team([side.worker("a")], "to_a", saver, **options), message, THREAD
            )
        return result["customer"], result["structured_response"]

    assert same(form, scenario)[0] == "second"


@each_form
@pytest.mark.parametrize(
    "response_format", [Verdict, ("#format", Verdict)], ids=["schema", "tuple"]
)
@pytest.mark.parametrize("script", ["to_a", "to_a direct", "to_a forward:from_agent=a"])
def test_response_format(form, response_format, script):
    def scenario(side):
        tools = [source("direct", return_direct=True), side.forward_tool()]
        options = {"response_format": response_format, "state_schema": State, "prompt": "#rules"}
        result = side.run(side.team([side.worker("a")], script, tools=tools, **options), ask())
        return result["messages"][-1].text, result.get("structured_response")

    assert (same(form, scenario)[1] is not None) == (script == "to_a")


@each_form
@pytest.mark.parametrize("how", ["bound", "retried", "configured", "fallbacks", "chained"])
def test_prepared_model(form, how):
    def scenario(side):
        model, tools = side.model("boss", "to_a"), [side.handoff_tool(agent_name="a")]
        bound = model.bind_tools(tools, tool_choice="auto", strict=True)
        prepared = {
            "bound": bound,
            "retried": bound.with_retry(),
            "configured": model.bind(temperature=0).with_config(tags=["boss"]),
            "fallbacks": model.with_fallbacks([side.model("spare")]),
            "chained": helpers.with_agent_name(bound, "inline"),
        }[how]
        side.answer(side.team([side.worker("a")], model=prepared, tools=tools))
        return side.calls["boss"][0]["settings"]

    assert same(form, scenario).get("strict", False) == (how in ("bound", "retried", "chained"))


@each_form
def test_inline_agent_names(form):
    def scenario(side):
        side.answer(side.team([side.worker("a")], "to_a", include_agent_name="inline"))
        return [m.text for m in side.calls["boss"][1]["messages"] if "#a_" in m.text]

    assert same(form, scenario)[0].startswith("<name>a</name><content>#a_")


@each_form
def test_unknown_keywords_are_ignored(form):
    options = {"system_prompt": "#ignored", "name": "other", "store": object()}
    same(form, lambda side: side.answer(side.team([side.worker("a")], "to_a", **options)))


def test_unset_options_add_no_steps():
    side = Side("tools")
    assert set(side.team([side.worker("a")]).nodes) == {"__start__", "model", "tools"}
