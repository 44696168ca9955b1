"""Custom state keys, in and out of workers."""

import operator
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, AnyMessage
from langgraph.graph import MessagesState, add_messages
from langgraph.managed import IsLastStep, RemainingSteps
from pydantic import BaseModel
from typing_extensions import NotRequired, TypedDict

from tests.codemods.python.runtime.kit import (
    Side,
    ask,
    each_form,
    each_tools_form,
    helpers,
    node_worker,
    same,
)


class State(MessagesState):
    remaining_steps: NotRequired[RemainingSteps]
    is_last_step: IsLastStep
    customer: str
    plan: dict
    facts: Annotated[dict, operator.or_]


class Tally(MessagesState):
    remaining_steps: RemainingSteps
    owner: str
    log: Annotated[list, operator.add]
    cost: Annotated[int, operator.add]
    facts: Annotated[dict, operator.or_]
    recent: Annotated[list, lambda old, new: (old + new)[-2:]]


def writer(name, schema, update, **schemas):
    def work(state):
        return {"messages": [AIMessage(f"#{name}")], **update(state)}

    return node_worker(name, work, schema, **schemas)


def keys(result):
    return {key: value for key, value in result.items() if key != "messages"}


@each_form
def test_keys_go_in_and_out_whole(form):
    def amend(state):
        state["plan"]["steps"].append("check")
        return {"plan": state["plan"], "facts": {"b": state["facts"]["a"] + 1}}

    def scenario(side):
        first = writer(
            "a", State, lambda s: {"plan": {"steps": [s["customer"] * 500]}, "facts": {"a": 1}}
        )
        agents = [first, writer("b", State, amend), side.worker("c")]
        app = side.team(agents, "to_a to_b to_c", state_schema=State)
        return keys(side.run(app, ask(customer="acme", facts={"given": 0})))

    assert same(form, scenario) == {
        "customer": "acme",
        "plan": {"steps": ["acme" * 500, "check"]},
        "facts": {"given": 0, "a": 1, "b": 2},
    }


@each_form
def test_without_a_schema_only_messages_cross(form):
    def scenario(side):
        agent = writer("a", State, lambda state: {"plan": {"for": state.get("customer")}})
        return keys(side.run(side.team([agent], "to_a"), ask(customer="acme")))

    assert same(form, scenario) == {}


@each_form
def test_a_prompt_can_read_remaining_steps(form):
    def prompt(state):
        return [("system", f"#steps_{state['remaining_steps'] > 0}"), *state["messages"]]

    same(
        form, lambda s: s.answer(s.team([s.worker("a")], "to_a", state_schema=State, prompt=prompt))
    )


def adder(name):
    update = {"owner": name, "log": [name], "cost": 2, "facts": {name: 1}}
    return writer(name, Tally, lambda state: update)


@each_tools_form
def test_reducers_apply_once(form):
    side = Side(*form)
    app = side.team([adder("a"), adder("b")], "to_a to_b", state_schema=Tally)
    result = side.run(app, ask(log=["start"], cost=2, facts={"a": 0}, recent=["r"]))
    assert keys(result) == {
        "owner": "b",
        "log": ["start", "a", "b"],
        "cost": 6,
        "facts": {"a": 1, "b": 1},
        "recent": ["r"],
    }


class Plain(MessagesState):
    log: list
    cost: int


@each_tools_form
@pytest.mark.parametrize(
    ("schema", "schemas", "update", "expected"),
    [
        (Plain, {}, {"log": ["new"], "cost": 1}, {"log": ["x", "y", "new"], "cost": 6}),
        (Plain, {}, {"log": ["x", "y", "new"]}, {"log": ["x", "y", "new"], "cost": 5}),
        (Tally, {"input_schema": MessagesState}, {"log": ["new"]}, {"log": ["x", "y", "new"]}),
        (Tally, {}, {"recent": ["new"]}, {"recent": ["y", "new"]}),
    ],
)
def test_workers_with_other_reducers(form, schema, schemas, update, expected):
    side = Side(*form)
    agent = writer("a", schema, lambda state: update, **schemas)
    app = side.team([agent], "to_a", state_schema=Tally)
    result = side.run(app, ask(log=["x", "y"], recent=["x", "y"], cost=5))
    assert {key: result[key] for key in expected} == expected


@each_tools_form
def test_values_without_a_truth_value(form):
    class Frame:
        def __eq__(self, other):
            raise ValueError("ambiguous")

    side = Side(*form)
    app = side.team([writer("a", State, lambda state: {})], "to_a", state_schema=State)
    assert isinstance(side.run(app, ask(plan=Frame()))["plan"], Frame)


class Appended(TypedDict):
    messages: Annotated[list, operator.add]
    remaining_steps: int
    customer: str


class Validated(BaseModel):
    messages: Annotated[list[AnyMessage], add_messages]
    remaining_steps: RemainingSteps = 25
    customer: str = "nobody"


@each_tools_form
@pytest.mark.parametrize("schema", [Appended, Validated])
def test_other_schemas(form, schema):
    side = Side(*form)
    agent = writer("a", State, lambda state: {"customer": state["customer"] + "!"})
    result = side.run(side.team([agent], "to_a", state_schema=schema), ask(customer="acme"))
    assert [m.type for m in result["messages"]] == ["human", "ai", "tool", "ai"]
    assert keys(result) == {"customer": "acme!"}


def test_only_messages_are_required_as_input():
    agent = create_agent(Side("tools").model("a"), state_schema=helpers.agent_state(State))
    schema = agent.get_input_jsonschema()
    assert set(schema["properties"]) == {"messages", "customer", "plan", "facts"}


def test_no_schema():
    assert helpers.agent_state(None) is None
    assert helpers.shared_state(None) is None
