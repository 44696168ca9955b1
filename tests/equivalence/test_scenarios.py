"""Which scenarios are derived from an app, and what they measure."""

import pytest

import equivalence
from equivalence import CheckError, RunOptions, Script, ScriptTurn, Settings, Verdict
from equivalence.discovery.matching import Subject
from equivalence.discovery.teams import Key, Team, Worker
from equivalence.recording import scenarios_for
from tests.equivalence.by_hand import AFTER, BEFORE
from tests.equivalence.kit import (
    IMPORTS,
    TEAM,
    Variant,
    assert_judged,
    compare,
    differences,
    in_folders,
    only,
    playing,
    write,
)
from tests.support import migrated

INNER = Team("support", "lead", (Worker("orders", "ask_orders", tools=("find",)),))
COMPANY = Team(
    "company",
    "boss",
    (Worker("support", "ask_support", team=INNER), Worker("writer", "ask_writer", custom=True)),
    tools=("clock",),
    control_tools=("forward_message",),
    keys={"customer": Key({"type": "string"}, reducer=False)},
    structured=True,
    host_keys={},
)


def names(team, **options):
    subject = Subject("app.py", "app.py", 1, "app.py", 0, team)
    return [one.name for one in scenarios_for(subject, Settings(), RunOptions(**options))]


def with_migration(source):
    old = {"team.py": TEAM, "app.py": IMPORTS + source}
    return old, migrated(old)[1]


def test_scenarios_follow_from_what_the_team_has():
    assert names(COMPANY) == [
        "direct answer",
        "support/orders alone",
        "writer alone",
        "chain",
        "two turns",
        "interrupt and resume in support/orders",
        "support/orders fails, then another turn",
        "writer fails",
        "a tool of support/orders fails",
        "support/orders runs away",
        "the supervisor's clock fails",
        "the supervisor's model fails",
        "support/orders answers in content blocks",
        "writer raises a validation error",
        "writer answers with an image",
        "long conversation",
        "back and forth",
        "two handoffs at once",
        "boss uses forward_message",
        "structured output",
        "state keys in and out",
        "from the outer graph",
        "support/orders cites a source",
        "a message added during a pause",
        "two pauses at once",
        "support/orders draws a picture",
        "boss often uses its own tools",
    ]


@pytest.mark.parametrize("count", [1, 2, 3, 7, 40])
def test_shards_together_hold_each_scenario_once(count):
    shards = [names(COMPANY, shard=(index + 1, count), growth=True) for index in range(count)]
    assert sorted(name for shard in shards for name in shard) == sorted(names(COMPANY, growth=True))


def test_growth_measures_the_published_counts(tmp_path):
    source = "app = create_supervisor([orders, refunds], model=model, output_mode={!r}).compile()"
    apps = {mode: with_migration(source.format(mode)) for mode in ("full_history", "last_message")}
    old, new = (in_folders({mode: pair[i] for mode, pair in apps.items()}) for i in (0, 1))
    with playing(lambda label, name: name.startswith("growth")):
        sides = write(tmp_path / "old", old), write(tmp_path / "new", new)
        rows = equivalence.compare_folders(*sides, options=RunOptions(growth=True)).growth

    def messages(mode, varies):
        chosen = (r for r in rows if r.supervisor.startswith(mode) and r.varies == varies)
        return {getattr(row, varies): (row.old.messages, row.new.messages) for row in chosen}

    assert messages("full_history", "tool_calls") == {1: (9, 4), 3: (13, 4), 6: (19, 4)}
    assert messages("last_message", "tool_calls") == {1: (7, 4), 3: (7, 4), 6: (7, 4)}
    assert messages("full_history", "workers") == {1: (9, 4), 2: (16, 6)}
    assert messages("last_message", "turns") == {1: (7, 4), 2: (14, 8), 4: (28, 16)}
    assert all(row.old.model_calls == row.new.model_calls for row in rows)


def test_a_users_script_is_played_and_its_expectation_checked(tmp_path):
    turn = {"route": ("opening_hours", "refunds"), "tool_results": {"refund": "Paid 12 euros."}}
    scripts = (
        Script("met", (ScriptTurn("My money, please.", **turn, expect="Paid 12 euros."),)),
        Script("unmet", (ScriptTurn("My money, please.", **turn, expect="Paid 13 euros."),)),
    )
    with only("script: met", "script: unmet"):
        (supervisor,) = compare(tmp_path, BEFORE, AFTER, scripts=scripts).supervisors
    verdicts = {run.name: run.verdict for run in supervisor.scenarios}
    assert verdicts == {"script: met": Verdict.EQUIVALENT, "script: unmet": Verdict.DIFFERENT}
    assert set(differences(supervisor)) == {"run:expected:script-unmet"}


def test_a_script_that_fits_no_supervisor_is_an_error(tmp_path):
    scripts = (Script("typo", (ScriptTurn("Hello", route=("order",)),)),)
    with only(), pytest.raises(CheckError, match=r"script 'typo': app\.py has orders, refunds"):
        equivalence.record(write(tmp_path, BEFORE), Settings(scripts=scripts))


def test_the_settings_give_state_context_config_and_answers_to_interrupts(tmp_path):
    old, new = with_migration("""
from dataclasses import dataclass
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt.chat_agent_executor import AgentState
from langgraph.runtime import Runtime
from langgraph.types import interrupt

class Desk(AgentState):
    tier: str

@dataclass
class Shop:
    country: str

def work(state: Desk, config, runtime: Runtime[Shop]):
    given = state["tier"], runtime.context.country, config["configurable"]["user"]
    assert given == ("gold", "NO", "7") and interrupt("Go on?") == {"ok": True}
    return {"messages": [("ai", "Approved.")]}

orders = StateGraph(Desk).add_node(work).add_edge(START, "work").compile(name="orders")
app = create_supervisor([orders], model=model, state_schema=Desk, context_schema=Shop).compile()
""")
    given = {"state": {"tier": "gold"}, "context": {"country": "NO"}, "config": {"user": "7"}}
    with only("orders alone"):
        result = compare(tmp_path, old, new, resume=({"ok": True},), **given)
    assert result.verdict is Verdict.EQUIVALENT, result
    assert "Approved." in [m.text for m in result.supervisors[0].scenarios[0].new.conversation]


def test_a_worker_may_quote_the_conversation_in_its_prompt(tmp_path):
    old, new = with_migration("""
from langchain_core.messages import get_buffer_string
from langgraph.graph import START, MessagesState, StateGraph

def work(state):
    so_far = f"So far: {get_buffer_string(state['messages'])} Be exact."
    return {"messages": [model.invoke([("system", so_far), ("user", so_far)])]}

clerk = StateGraph(MessagesState).add_node(work).add_edge(START, "work").compile(name="clerk")
app = create_supervisor([orders, clerk], model=model).compile()
""")
    variants = {
        "same": Variant("", "", "chain"),
        "reworded": Variant("Be exact.", "Be vague.", "chain", "clerk/work:changed:prompt"),
    }
    assert_judged(tmp_path, old, new, variants)


def test_the_librarys_own_faults_and_words_are_not_held_against_a_migration(tmp_path):
    """It ran one of two parallel handoffs, and has its words for an answer it cannot forward."""
    old, new = with_migration("""
from langgraph.graph import START, MessagesState, StateGraph
from langgraph_supervisor.handoff import create_forward_message_tool

def worker(name, work):
    return StateGraph(MessagesState).add_node("a", work).add_edge(START, "a").compile(name=name)

unnamed = worker("unnamed", lambda state: {"messages": [("ai", "Done.")]})
workers = [unnamed, worker("broken", lambda state: 1 / 0)]
tools = [create_forward_message_tool()]
app = create_supervisor(workers, model=model, tools=tools, parallel_tool_calls=True).compile()
""")
    with only("broken alone", "two handoffs at once", "supervisor uses forward_message"):
        (supervisor,) = compare(tmp_path, old, new).supervisors
    assert {run.name: run.verdict for run in supervisor.scenarios} == {
        "broken alone": Verdict.UNCHECKED,
        "supervisor uses forward_message": Verdict.EQUIVALENT,
    }


def test_a_providers_own_formats_are_read(tmp_path):
    old, new = with_migration("""
from langchain_anthropic import ChatAnthropic
from pydantic import BaseModel

class Reply(BaseModel):
    text: str

model = ChatAnthropic(model="claude-sonnet-4-5", temperature=0)
app = create_supervisor([orders], model=model, response_format=Reply).compile()
""")
    warm = Variant("temperature=0", "temperature=1").of(new)
    with only("structured output"):
        result = compare(
            tmp_path,
            in_folders({"same": old, "warm": old}),
            in_folders({"same": new, "warm": warm}),
        )
    same, warmer = result.supervisors
    assert same.verdict is Verdict.EQUIVALENT
    assert set(differences(warmer)) == {"supervisor:setting:temperature"}
