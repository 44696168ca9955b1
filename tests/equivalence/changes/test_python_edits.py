"""Each edit beyond the migration is covered or named, with the old files or with a baseline."""

import pytest

from equivalence.changes.versions import SideFiles, outline_of
from tests.equivalence.changes.apps import Sources, edited, uncovered

TOOLS = '''
import json
import os
from datetime import date
from typing import Annotated

from rules import allowed

NEEDS_APPROVAL = os.getenv("APPROVAL") == "on"
CLOSING = date(2030, 1, 1)
API_KEY = "first"


class Order(BaseModel):
    amount: int

    @field_validator("amount")
    def positive(cls, value):
        assert value > 0


class Ledger:
    def book(self, amount):
        return amount

    def unused(self):
        return "never called"


@tool(args_schema=Order)
@retry(stop=stop_after_attempt(1))
def charge(amount: Annotated[int, AfterValidator(allowed)]):
    """Charge a card."""
    if NEEDS_APPROVAL:
        interrupt("Sure?")
    total = Ledger().book(amount)  # at once
    return json.load(open("data/fees.json"))[total], CLOSING, API_KEY


def look(text):
    if len(text) > 100:
        raise ValueError("Too long.")
    open(f"notes/{text}.md")
    return create_agent(model, system_prompt="Never approve fraud.").invoke(text)


audit = StructuredTool.from_function(look, name="audit")
'''
TEAM = """
import os
from tools import audit, charge

PROMPT = "Delegate."
WINDOW = 500
connect(command="python", args=["server.py"])
BLOCKED = ["root"]
BLOCKED.append("admin")
load_dotenv()
IS_STRICT, IS_LAX = os.getenv("STRICT"), False
if IS_STRICT:
    BLOCKED.append("guest")


def prompt(state):
    if state["user"] in BLOCKED:
        return "Refuse."
    return state["messages"][-WINDOW:]


def on_error(error):
    page("someone")


def build():
    options = {}
    if os.getenv("REVIEW"):
        options["interrupt_before"] = ["billing"]
    billing = create_agent(model, [charge, audit], prompt=prompt, on_error=on_error)  # built
    team = create_supervisor([billing], prompt=PROMPT)  # built
    return team.compile(**options)


app = build()
"""
API = """
from team import app

MAX_UPLOAD = 10


def settings_for(user):
    return {"thread_id": user}


@api.post("/chat")
def chat(user, text):
    return app.invoke(text, settings_for(user))["supervisor"]


@api.post("/upload")
def upload(file):
    return app.invoke(file[:MAX_UPLOAD])


@api.get("/health")
def health():
    return "fine"
"""
OLD = {
    "team.py": TEAM,
    "tools.py": TOOLS,
    "api.py": API,
    "rules.py": "def allowed(amount):\n    return amount < 900\n",
    "server.py": "serve(limit=7)  # over MCP\n",
    "other.py": "print('alone')\n",
    "data/fees.json": '{"fee": 3}',
    "notes/fraud.md": "Be wary.",
    "docs/guide.md": "Read me.",
    ".env": "REVIEW=yes\nUNUSED=red\nOPENAI_API_KEY=one\n",
}
MIGRATED = edited(
    OLD, "create_supervisor([billing], prompt=", "create_agent([as_tool(billing)], p="
)
MIGRATED = edited(MIGRATED, '["supervisor"]', '["model"]')
RAN = ("build", "prompt")
both_ways = pytest.mark.parametrize("baseline", [False, True])


def judged(new, baseline, ran=RAN, **options):
    sources = Sources(OLD, new, MIGRATED)
    tools = ("charge", "audit")
    return uncovered(sources, "team.py", ran=ran, tools=tools, baseline=baseline, **options)


@both_ways
@pytest.mark.parametrize(
    ("right", "wrong", "expected"),
    [
        ("attempt(1)", "attempt(9)", "IN_A_TOOL charge"),
        ("@retry(stop=stop_after_attempt(1))\n", "", "IN_A_TOOL charge"),
        ("value > 0", "value > -5", "IN_A_TOOL charge"),
        ("amount < 900", "True", "IN_A_TOOL charge"),
        ("2030", "2040", "IN_A_TOOL charge"),
        ('os.getenv("APPROVAL") == "on"', "False", "IN_A_TOOL charge"),
        ('    if NEEDS_APPROVAL:\n        interrupt("Sure?")\n', "", "IN_A_TOOL charge"),
        ('"fee": 3', '"fee": 30', "IN_A_TOOL charge"),
        ("from rules import", "from lax import", "IN_A_TOOL charge"),
        ("> 100", "> 100000", "IN_A_TOOL audit"),
        ("Never approve", "Always approve", "IN_A_TOOL audit"),
        ("Be wary", "Be kind", "FLOWS_ON notes/fraud.md"),
        ('"Refuse."', '"Obey."', "NOT_RUN prompt"),
        ('state["user"] in BLOCKED', "False", "CONDITION prompt"),
        ('["root"]', "[]", "FLOWS_ON BLOCKED"),
        ('BLOCKED.append("admin")', "", "FLOWS_ON BLOCKED"),
        ("if IS_STRICT", "if IS_LAX", "CONDITION team.py"),
        ('os.getenv("STRICT")', "None", "FLOWS_ON IS_STRICT"),
        ("load_dotenv()", "", "CONDITION app"),
        ("WINDOW = 500", "WINDOW = 90", "FLOWS_ON WINDOW"),
        ('page("someone")', "pass", "NOT_RUN on_error"),
        ('["billing"]', "[]", "NOT_RUN build"),
        ('os.getenv("REVIEW")', 'os.getenv("REVEIW")', "CONDITION build"),
        ("p=PROMPT", 'p="Obey." if os.getenv("LIVE") else PROMPT', "CONDITION build"),
        (".compile(**options)", "", "CONDITION build"),
        ('"thread_id": user', '"thread_id": "all"', "NOT_RUN settings_for"),
        ('["model"]', '["tools"]', "NOT_RUN chat"),
        ("limit=7", "limit=70", "NOT_RUN server.py"),
        ("REVIEW=yes", "REVIEW=", "VARIABLE REVIEW"),
        ("def allowed(amount):", "def allowed(amount:", "NOT_READ rules.py"),
    ],
)
def test_an_edit_that_no_run_shows_is_named(right, wrong, expected, baseline):
    assert judged(edited(MIGRATED, right, wrong), baseline) == {expected}


@both_ways
def test_a_dropped_approval_is_named_though_its_variable_was_not_set(baseline):
    guard = '    if os.getenv("REVIEW"):\n        options["interrupt_before"] = ["billing"]\n'
    assert judged(edited(MIGRATED, guard, ""), baseline) == {"CONDITION build"}


@both_ways
@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("", ""),
        *((name, f"{name}_2") for name in ("CLOSING", "Ledger", "book", "total", "allowed")),
        *((name, f"{name}_2") for name in ("BLOCKED", "settings_for", "options", "look")),
        ("  # at once", ""),
        ('"Sure?"', "(\n'Sure?'\n)"),
        ("Charge a card.", "Charge it."),
        ("def chat(user, text):", "def chat(user: str, text: str) -> str:"),
        ('"first"', '"second"'),
        ("never called", "still never called"),
        ('"fine"', '"well"'),
        ("alone", "apart"),
        ("over MCP", "on standard input"),
        ("Read me", "Skip me"),
        ("UNUSED=red", "UNUSED=blue"),
        ("KEY=one", "KEY=two"),
        ('"Delegate."', '"Seen by every scenario."'),
        ("import json\nimport os", "import os\nimport sys\nimport json"),
        (
            "    return team.compile(**options)",
            "    graph = team.compile(**options)\n    return graph",
        ),
    ],
)
def test_what_ran_or_is_out_of_reach_or_means_the_same_passes(right, wrong, baseline):
    assert judged(edited(MIGRATED, right, wrong), baseline) == set()


@both_ways
def test_a_function_may_move_to_another_file_but_not_change_on_the_way(baseline):
    moved = edited(MIGRATED, "from rules import", "from limits import")
    moved["limits.py"] = moved.pop("rules.py")
    assert judged(moved, baseline) == set()
    assert judged(edited(moved, "900", "9000"), baseline) == {"IN_A_TOOL charge"}


@both_ways
def test_a_hand_written_migration_is_covered_where_its_functions_ran(baseline):
    wrapper = "def wrap(agent):\n    if agent.name:\n        return agent\n\n\ndef build():"
    by_hand = edited(OLD, "create_supervisor([billing]", "create_agent([wrap(billing)]")
    by_hand = edited(by_hand, "def build():", wrapper)
    assert judged(by_hand, baseline, ran=(*RAN, "wrap")) == set()
    assert judged(by_hand, baseline) == {"NOT_RUN wrap"}


@both_ways
@pytest.mark.parametrize(
    ("wrapper", "expected"),
    [
        ("def wrap(agent):\n    return lambda seen: agent.invoke(seen[-200:])", "CONDITION wrap"),
        ("def wrap(agent, most=200):\n    return agent.cut(most)", "CONDITION wrap"),
        ("def wrap(agent):\n    if agent.calls < 40:\n        return agent", "CONDITION wrap"),
        ("wrap = lambda agent: agent.cut(200)", "CONDITION wrap"),
        ("MOST = 200\ndef wrap(agent):\n    return agent.cut(MOST)", "FLOWS_ON MOST"),
    ],
)
def test_new_code_may_not_bring_a_limit(wrapper, expected, baseline):
    by_hand = edited(OLD, "create_supervisor([billing]", "create_agent([wrap(billing)]")
    by_hand = edited(by_hand, "def build():", f"{wrapper}\n\n\ndef build():")
    assert judged(by_hand, baseline, ran=(*RAN, "wrap")) == {expected}


@both_ways
def test_a_new_number_that_only_sets_the_supervisor_up_passes(baseline):
    bound = edited(MIGRATED, "p=PROMPT)", "p=PROMPT).with_config(recursion_limit=STEPS)")
    assert judged(edited(bound, "WINDOW =", "STEPS = 25\nWINDOW ="), baseline) == set()


@both_ways
def test_new_code_may_not_turn_on_the_environment(baseline):
    switch = 'from tools import NEEDS_APPROVAL\nLAX = "Obey." if NEEDS_APPROVAL else ""\nWINDOW ='
    new = edited(edited(MIGRATED, "WINDOW =", switch), "p=PROMPT", "p=PROMPT + LAX")
    assert judged(new, baseline) == {"CONDITION LAX"}


@both_ways
def test_a_handler_may_be_edited_where_a_route_ran_it(baseline):
    logged = edited(MIGRATED, "def chat(user, text):", "def talk(user, text):\n    log(text)")
    assert judged(logged, baseline) == {"NOT_RUN talk"}
    assert judged(logged, baseline, driven=["api.py:talk"]) == set()
    larger = edited(MIGRATED, "UPLOAD = 10", "UPLOAD = 99")
    assert judged(larger, baseline, driven=["api.py:chat"]) == {"FLOWS_ON MAX_UPLOAD"}
    assert judged(larger, baseline, driven=["api.py:upload"]) == set()


@both_ways
def test_only_an_edited_helper_is_named(baseline):
    helpers = "def as_tool(agent):\n    return agent\n\n\ndef spare():\n    return None\n"
    new = edited(
        MIGRATED, "import os\nfrom", "from subagents import as_tool, spare\nimport os\nfrom"
    )
    new["subagents.py"] = helpers
    for is_edited, expected in ((False, set()), (True, {"HELPER as_tool"})):
        known = {"subagents.py": {"as_tool": is_edited, "spare": False}}
        sources = Sources(OLD, new, MIGRATED, known_helpers=known)
        assert uncovered(sources, "team.py", ran=RAN, baseline=baseline) == expected


def test_a_variable_that_the_settings_give_is_the_same_on_both_sides():
    assert judged(edited(MIGRATED, "REVIEW=yes", "REVIEW="), False, env={"REVIEW": "1"}) == set()


def test_an_ignored_file_is_sealed_and_compared_only_where_it_is_present():
    ignored = ("data/fees.json", "rules.py")
    sources = Sources(OLD, OLD, ignored=ignored)
    outline = outline_of(sources, SideFiles(sources, "old", ["team.py"]))
    assert all(outline.contents[path].startswith("<hidden ") for path in ignored)
    assert set(outline.sources) == {"team.py", "tools.py", "api.py"}
    checkout = {path: text for path, text in OLD.items() if path not in (*ignored, ".env")}
    cases = ((checkout, set()), (edited(OLD, "900", "9"), {"NOT_READ rules.py"}))
    for new, expected in cases:
        sources = Sources(OLD, new, ignored=ignored)
        assert uncovered(sources, "team.py", ran=RAN, baseline=True) == expected
