"""What crosses each handoff, and differences that the user accepts."""

from equivalence import Verdict
from tests.equivalence.kit import IMPORTS, TEAM, Variant, check_variants, compare, differences, only
from tests.support import migrated

BEFORE = {
    "team.py": TEAM,
    "app.py": IMPORTS
    + """
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt.chat_agent_executor import AgentState

class Desk(AgentState):
    customer: str

class Orders(MessagesState):
    customer: str
    draft: str

def work(state: Orders):
    answer = model.invoke(state["messages"])
    return {"messages": [("ai", "I had a look."), answer], "customer": "known", "draft": "first"}

orders = StateGraph(Orders).add_node(work).add_edge(START, "work").compile(name="orders")
app = create_supervisor([orders], model=model, state_schema=Desk).compile()
""",
}
DOWN, UP = ("supervisor", "orders"), ("orders", "supervisor")
ALONE = "orders alone"


def crossings(outcome):
    return {(one.sender, one.receiver): one for one in outcome.handoffs}


def test_each_loss_is_named_at_its_boundary(tmp_path):
    arguments = "make_input(runtime), _run_config(agent, runtime)"
    call = f"agent.invoke({arguments})"
    streamed = f"agent.stream({arguments}, stream_mode='values')"
    variants = {
        "same": Variant("", "", ALONE),
        "no_state": Variant(", state=shared_state(Desk)", "", ALONE),
        "cut": Variant("returns=last_message", "returns=lambda own: last_message(own)[:80]", ALONE),
        "streamed": Variant(call, f"list({streamed})[-1]", "state keys in and out"),
    }
    results = check_variants(tmp_path, BEFORE, migrated(BEFORE, keep="off")[1], variants)
    runs = {name: supervisor.scenarios[0] for name, (supervisor,) in results.items()}
    assert runs["same"].verdict is runs["streamed"].verdict is Verdict.EQUIVALENT

    for side in (runs["same"].old, runs["same"].new):
        down, up = crossings(side)[DOWN], crossings(side)[UP]
        assert (down.sent.keys, down.arrived.keys, down.lost) == (("customer",), ("customer",), ())
        assert (up.sent.keys, up.arrived.keys) == (("customer", "draft"), ("customer",))
        assert up.lost == ("the state key draft", "orders's own text")

    assert crossings(runs["no_state"].new)[DOWN].lost == ("the state key customer",)
    assert "the state key customer" in crossings(runs["no_state"].new)[UP].lost
    cut = crossings(runs["cut"].new)[UP]
    assert cut.lost[-1].startswith("part of orders") and cut.arrived.characters < 200
    assert "gets only part of orders" in runs["cut"].first_difference.text


def test_differences_are_accepted_one_by_one(tmp_path):
    source = "app = create_supervisor([orders], model=model).compile()"
    old = {"team.py": TEAM, "app.py": IMPORTS + source}
    new = migrated(old, context="task")[1]

    def checked(accept):
        with only(ALONE):
            return compare(tmp_path, old, new, accept=tuple(accept)).supervisors[0]

    found = sorted({f"app.py:{name}" for name in differences(checked([]))})
    lost = "app.py:orders:lost:user-message"
    assert {lost, "app.py:supervisor:tool:transfer_to_orders"} <= set(found)
    all_but_one = checked(name for name in found if name != lost)
    assert all_but_one.verdict is Verdict.DIFFERENT
    assert set(differences(all_but_one)) == {"orders:lost:user-message"}

    accepted = checked(["*:lost:*", *(name for name in found if ":lost:" not in name)])
    assert accepted.verdict is Verdict.EQUIVALENT
    assert {one.id for run in accepted.scenarios for one in run.differences} == set(found)
