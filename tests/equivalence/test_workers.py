"""Workers and tools of unusual make."""

import pytest

from equivalence import Verdict
from tests.equivalence import by_hand
from tests.equivalence.kit import Variant, assert_judged, compare, in_folders, only

HOURS = """
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda

def say(state):
    return {"messages": [*state["messages"], AIMessage("We open at nine on every weekday.")]}

orders = RunnableLambda(say, name="orders")
"""
DESK = '''
from langchain_core.tools import StructuredTool
from langgraph_supervisor.handoff import create_forward_message_tool

class Desk:
    def __init__(self):
        self.forward = create_forward_message_tool()
        self.tool = StructuredTool.from_function(self.wipe)

    def wipe(self) -> str:
        """Delete everything."""
        raise RuntimeError("a real tool was called")

orders = create_agent(model, [Desk().tool], name="orders")
'''
NO_PARALLEL_SETTING = """
def bind_tools(self, tools, **options):
    return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools])

Model.bind_tools = bind_tools
"""


def with_team(addition):
    sides = by_hand.BEFORE, by_hand.AFTER
    return [{**files, "team.py": files["team.py"] + addition} for files in sides]


def test_a_worker_without_a_model_is_judged_by_its_text(tmp_path):
    lost = "supervisor:lost:assistant-message"
    variants = {
        "same": Variant("", "", "orders alone + chain + two turns"),
        "reworded": Variant("at nine", "at ten", "orders alone", lost),
        "cut": Variant("return text\n", "return text[:12]\n", "orders alone", lost),
    }
    assert_judged(tmp_path, *with_team(HOURS), variants)


def test_a_worker_may_be_named_like_a_node_of_its_supervisor(tmp_path):
    names = 'orders.name, refunds.name = "agent", "model"\n'
    with only("chain"):
        result = compare(tmp_path, *with_team(names))
    assert result.verdict is Verdict.EQUIVALENT, result.causes


def test_own_tool_calls_that_now_exhaust_the_step_limit_are_a_difference(tmp_path):
    caller = '\ndef chat(text):\n    return app.invoke(text, {"recursion_limit": 25})\n'
    sides = ({**one, "app.py": one["app.py"] + caller} for one in (by_hand.BEFORE, by_hand.AFTER))
    scenario = "supervisor often uses its own tools"
    variants = {
        "same_limit": Variant("", "", scenario, "run:limit:own-tools", is_only_cause=True),
        "raised": Variant(": 25", ": 60", scenario),
    }
    assert_judged(tmp_path, *sides, variants)


def test_a_tool_whose_object_holds_a_forward_tool_stays_stubbed(tmp_path):
    with only("orders alone"):
        result = compare(tmp_path, *with_team(DESK))
    assert result.verdict is Verdict.EQUIVALENT
    conversation = result.supervisors[0].scenarios[0].old.conversation
    assert any(one.name == "wipe" and "The tool found" in one.text for one in conversation)


def test_two_workers_must_not_pause_at_once(tmp_path):
    """A model with no setting for parallel calls may make two handoffs in one reply."""
    old, new = with_team(NO_PARALLEL_SETTING)
    new = Variant('{"parallel_tool_calls": False}', "{}").of(new)
    with only("two pauses at once"):
        result = compare(tmp_path, old, new)
    assert [cause.id for cause in result.causes] == ["app.py:run:error:RuntimeError"]


def test_the_bill_counts_schemas_and_says_what_would_save(tmp_path):
    def bill(name, *edit):
        sides = (Variant(*edit).of(files) for files in (by_hand.BEFORE, by_hand.AFTER))
        with only("chain"):
            result = compare(tmp_path / name, *sides)
        return result.costs, {saving.option: saving.tokens for saving in result.savings}

    (old, new), savings = bill("plain", "", "")
    (wordy, _), _ = bill("wordy", "Say when the shop", f"Say{' now' * 100} when the shop")
    # The supervisor has four calls in each of two runs.
    assert wordy.tokens - old.tokens == pytest.approx(100 * 4 * 2, abs=4)
    assert 0 < savings["--context task"] < savings["last_message"] < new.tokens


def test_a_workers_apology_may_go_only_where_no_limit_can_be_reached(tmp_path):
    react = (
        "from langgraph.prebuilt import create_react_agent\n"
        "orders = create_react_agent(model, [find_order], prompt='You track orders.',\n"
        "name='orders')"
    )
    old = with_team(react)[0]
    olds = {"free": old, "limited": {**old, "run.py": "CONFIG = {'recursion_limit': 30}"}}
    with only("orders runs away"):
        result = compare(tmp_path, in_folders(olds), in_folders(dict.fromkeys(olds, by_hand.AFTER)))
    assert [cause.id for cause in result.causes] == ["limited/app.py:run:error:GraphRecursionError"]
    assert [one.subject for one in result.expected_changes] == ["free/app.py: orders runs away"]
