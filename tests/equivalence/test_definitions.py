"""What no scenario runs is compared as code and settings, in which a name counts for nothing."""

from equivalence import Script, ScriptTurn, Verdict
from tests.equivalence import by_hand
from tests.equivalence.kit import TEAM, Variant, assert_judged, compare, only

SHOP = '''
import sqlite3
from dataclasses import dataclass

import limits
from langchain.agents.middleware import AgentMiddleware, ToolCallLimitMiddleware
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.sqlite import SqliteSaver
from pydantic import SecretStr

API_KEY = "first"


class Provider(Model):
    max_retries: int = 2
    api_key: SecretStr | None = None


@dataclass
class Customer:
    plan: str = "free"


class Ledger:
    def __init__(self, currency):
        self.currency = currency

    def book(self, amount):
        return f"{amount} {self.currency}"

    def unused(self):
        return "never called"


class Guard(AgentMiddleware):
    def __init__(self, word):
        self.word = word

    def before_model(self, state, runtime):
        if self.word in state["messages"][-1].text:
            raise ValueError("blocked")


def needs_approval(amount):
    return amount > limits.APPROVAL  # by the shop's rules


def pay_back(amount: int) -> str:
    """Refund an order."""
    from rules import fees

    amount -= fees.fee_for(amount)
    return "ask" if needs_approval(amount) else ledger.book(amount) + API_KEY


def audit(state):
    assert len(state["messages"]) < 5000


ledger, model = Ledger("EUR"), Provider(max_retries=3, api_key="one")
saver = SqliteSaver(sqlite3.connect("threads.db", check_same_thread=False))
refunds = create_agent(
    model,
    [StructuredTool.from_function(pay_back, name="refund")],
    middleware=[Guard("lawsuit"), ToolCallLimitMiddleware(run_limit=50)],
    name="refunds",
)
'''
FEES = """
from .rates import FREE_UP_TO

UNRELATED = "idle"


def fee_for(amount):
    return 0 if amount <= FREE_UP_TO else 3
"""
SHARED = {
    "team.py": TEAM + SHOP,
    "limits.py": "APPROVAL = 100",
    "rules/fees.py": FEES,
    "rules/rates.py": "FREE_UP_TO = 70",
}
OPENING = by_hand.SHARED.replace("import model,", "import Customer, audit, saver, model,")
OLD = by_hand.OLD.replace(
    "model=model,", "model=model, post_model_hook=audit, context_schema=Customer,"
)
NEW = by_hand.NEW.replace(
    "middleware=[Desk()],",
    "context_schema=Customer, middleware=[Desk(), after_model(lambda s, r: audit(s))],",
)
BEFORE, AFTER = (
    {**SHARED, "app.py": OPENING + app.replace("InMemorySaver()", "saver")} for app in (OLD, NEW)
)
ALONE, TURNS = "refunds alone", "two turns"
CODE = "refunds:code:refund"


def fails(right, wrong, cause, scenarios=ALONE):
    return Variant(right, wrong, scenarios, cause, is_only_cause=True)


def test_each_edit_is_named_once_as_the_cause(tmp_path):
    limit = "ToolCallLimitMiddleware"
    variants = {
        "constant": fails("APPROVAL = 100", "APPROVAL = 1000", CODE),
        "helper": fails("amount > limits", "amount >= limits", CODE),
        "method": fails("{amount} {self", "-{amount} {self", CODE),
        "attribute": fails('Ledger("EUR")', 'Ledger("USD")', CODE),
        "imported_late": fails("else 3", "else 30", CODE),
        "imported_by_that": fails("FREE_UP_TO = 70", "FREE_UP_TO = 700", CODE),
        "retries": fails("max_retries=3", "max_retries=0", "supervisor:setting:max_retries"),
        "own_argument": fails('Guard("lawsuit")', 'Guard("other")', "refunds:hook:Guard"),
        "own_dropped": fails('Guard("lawsuit"), ', "", "refunds:hook:Guard"),
        "argument": fails("run_limit=50", "run_limit=500", f"refunds:hook:{limit}"),
        "gained": fails("[Desk(),", f"[Desk(), {limit}(run_limit=99),", f"supervisor:hook:{limit}"),
        "hook_edited": fails("< 5000", "< 500", "supervisor:hook:audit"),
        "hook_dropped": fails("audit(s))", "None)", "supervisor:hook:audit"),
        "target": fails("threads.db", "other.db", "supervisor:target:checkpointer"),
        "no_saver": fails("checkpointer=saver,", "", "graph:changed:checkpointer", TURNS),
    }
    assert_judged(tmp_path, BEFORE, AFTER, variants)


def test_names_comments_layout_and_secrets_are_no_difference(tmp_path):
    renamed = ("needs_approval", "pay_back", "book", "Ledger", "Guard", "audit", "APPROVAL")
    edits = {
        **{name: (name, f"{name}2") for name in (*renamed, "Customer", "Provider", "FREE_UP_TO")},
        "comment": ("  # by the shop's rules", ""),
        "layout": (
            '"ask" if needs_approval(amount) else',
            "'ask' if (\n  needs_approval(amount)) else",
        ),
        "unused_method": ("never called", "still never called"),
        "unused_beside_an_import": ("idle", "still idle"),
        "secrets": ('api_key="one"', 'api_key="two"'),
        "secret_constant": ('"first"', '"second"'),
    }
    variants = {name: Variant(*edit, ALONE) for name, edit in edits.items()}
    assert_judged(tmp_path, BEFORE, AFTER, variants)


def test_a_real_tool_runs_on_a_scripts_arguments_and_only_the_others_are_not_checked(tmp_path):
    turn = ScriptTurn("Pay.", ("refunds",), tool_arguments={"refund": {"amount": 42}})
    edited = Variant("APPROVAL = 100", "APPROVAL = 10").of(AFTER)
    with only("script: pay"):
        result = compare(
            tmp_path, BEFORE, edited, scripts=(Script("pay", (turn,)),), real_tools=("refund",)
        )
    assert result.verdict is Verdict.DIFFERENT
    changes = {found.id: (found.old, found.new) for found in result.causes}
    assert changes["app.py:refunds:given:refund"] == ("42 EURfirst", "ask")
    assert changes[f"app.py:{CODE}"] == tuple(
        f'APPROVAL = {n}; currency = "<hidden>"' for n in (100, 10)
    )
    gaps = {gap.kind: gap.names for gap in result.not_checked}
    assert gaps == {"models": (), "tools": ("find_order", "opening_hours")}
