"""The migration that LangChain's guide teaches: a plain tool for each worker."""

from equivalence import Verdict
from tests.equivalence.by_hand import BEFORE, SHARED
from tests.equivalence.kit import TEAM, Variant, assert_judged, compare, only

TOOLS = '''
def ask(agent, request):
    return agent.invoke({"messages": [("user", request)]})["messages"][-1].text


def track(request: str) -> str:
    """Say where a parcel is."""
    return ask(orders, request)


def ask_refunds(request: str) -> str:
    """Give money back."""
    return ask(refunds, request)


def dispatch(description: str, agent_name: str) -> str:
    """Start a worker."""
    return ask({"orders": orders, "refunds": refunds}[agent_name], description)


app = create_agent(
    model,
    [opening_hours, track, ask_refunds],
    system_prompt="You run the desk.",
    checkpointer=InMemorySaver(),
)
'''
RECIPE = {"team.py": TEAM, "app.py": f"from langchain.agents import create_agent\n{SHARED}{TOOLS}"}
CHAIN = "chain"


def test_it_runs_every_worker_and_is_different_unless_chosen(tmp_path):
    with only("orders alone", "refunds alone", CHAIN, "two turns"):
        result = compare(tmp_path, BEFORE, RECIPE)
    old, new = result.costs
    assert result.verdict is Verdict.DIFFERENT and old.model_calls == new.model_calls > 0
    losses = [found.id for found in result.causes if ":lost:" in found.id]
    assert losses == ["app.py:orders:lost:user-message"]

    chosen = compare(tmp_path, BEFORE, RECIPE, task_context=True)
    assert chosen.verdict is Verdict.EQUIVALENT, chosen.causes
    assert {"view", "tools", "parallel-calls"} <= {d.id.split(":")[-1] for d in chosen.accepted}
    assert len(chosen.accepted) < 8
    assert "the user's conversation, to workers" in chosen.no_longer_crosses
    assert "other agents' tool calls and results, to the supervisor" in chosen.no_longer_crosses


def test_the_choice_excuses_only_what_comes_with_a_wrapper(tmp_path):
    def fails(right, wrong, difference):
        return Variant(right, wrong, CHAIN, difference)

    variants = {
        "one_tool_for_all": Variant("track, ask_refunds]", "dispatch]", CHAIN),
        "unnamed_workers": Variant(', name="orders"', "", CHAIN),
        "wrong_worker": fails("ask(refunds,", "ask(orders,", "refunds:count:input"),
        "worker_lost": fails(
            "track, ask_refunds]", "track]", "supervisor:tool:transfer_to_refunds"
        ),
        "tool_lost": fails("[opening_hours, ", "[", "supervisor:tool:opening_hours"),
        "task_lost": fails('("user", request)', '("user", "Help.")', "orders:lost:task"),
        "task_cut": fails('("user", request)', '("user", request[:40])', "orders:lost:task"),
        "answer_cut": fails("[-1].text", "[-1].text[:80]", "supervisor:cut:orders-answer"),
        "wrong_message": fails("[-1].text", "[-2].text", "supervisor:lost:orders-answer"),
        "prompt": fails("You track orders.", "You lose orders.", "orders:changed:prompt"),
        "model": fails("Model()", "Model(temperature=1)", "orders:setting:temperature"),
        "saver": fails("checkpointer=InMemorySaver(),", "", "graph:changed:checkpointer"),
    }
    assert_judged(tmp_path, BEFORE, RECIPE, variants, task_context=True)


def test_a_run_that_skips_a_worker_shows_no_saving(tmp_path):
    with only("orders alone", "refunds alone"):
        result = compare(tmp_path, BEFORE, Variant("track, ask_refunds]", "track]").of(RECIPE))
    runs = {run.name: run for run in result.supervisors[0].scenarios}
    assert runs["refunds alone"].skipped_workers == ("refunds",)
    assert result.costs[0] == runs["orders alone"].old.cost + runs["orders alone"].old.cost
