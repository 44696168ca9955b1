"""Generated combinations of options and call shapes parse, are stable, and behave the same."""

import random
import re
import warnings
from dataclasses import dataclass, field

import pytest
from langchain_core.messages import HumanMessage, SystemMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.chat_agent_executor import AgentStateWithStructuredResponse
from pydantic import BaseModel

from tests.codemods.python.runtime.kit import THREAD, Side, ask, markers, source
from tests.support import migrated

OPTIONS = {
    "prompt": [
        '"#rules"',
        'SystemMessage("#rules")',
        "instructions",
        '(\n"#one "\n"#two"\n)',
        "None",
    ],
    "output_mode": ['"full_history"', '"last_message"', "MODE"],
    "supervisor_name": ['"lead"'],
    "handoff_tool_prefix": ['"ask_"', "None"],
    "add_handoff_back_messages": ["True", "False", "None"],
    "add_handoff_messages": ["True", "False"],
    "parallel_tool_calls": ["True", "False"],
    "tools": ["[clock]", "ToolNode([clock])", "None", "[clock] if MODE else None"],
    "pre_model_hook": ["remember"],
    "post_model_hook": ["lambda state: {}"],
    "include_agent_name": ['"inline"'],
    "state_schema": ["State"],
    "response_format": ["Summary", '("#sum", Summary)'],
    "store": ["None", "MODE"],
}
AGENTS = ["[a, b]", "TEAM", "[a, *TEAM[1:]]", "[w for w in TEAM]", '[seen("a", a), seen("b", b)]']
# The options that may become nothing, and take their comments along.
REMOVED = re.compile(r"add_handoff|=None")
SHAPES = [
    "app = CALL.compile(checkpointer=saver)",
    'app = CALL.compile(seen("saver", saver), name="company")',
    "builder = CALL\napp = builder.compile(checkpointer=saver)",
    'builder = CALL\nseen("between", 0)\napp = builder.compile(saver)',
    "def build():\n    return CALL\napp = build().compile(checkpointer=saver)",
    "app = (lambda: CALL)().compile(checkpointer=saver)",
    "app = (CALL if MODE else None).compile(checkpointer=saver)",
    "class Desk:\n    a = a\n    graph = CALL\napp = Desk.graph.compile(checkpointer=saver)",
]


class State(AgentStateWithStructuredResponse):
    customer: str


class Summary(BaseModel):
    summary: str


def generated(chance):
    """The source of an app. `seen` records each time that an argument is evaluated."""

    def perhaps_seen(name, value):
        return f'seen("{name}", {value})' if chance.random() < 0.3 else value

    chosen = chance.sample(sorted(OPTIONS), chance.randrange(6))
    values = {"model": "llm", **{name: chance.choice(OPTIONS[name]) for name in chosen}}
    values["agents"] = chance.choice(AGENTS)
    pairs = [(name, perhaps_seen(name, value)) for name, value in values.items()]
    chance.shuffle(pairs)
    arguments = [f"{name}={value}" for name, value in pairs]
    head, spelling = "", chance.randrange(6)
    if spelling == 0:
        head, arguments[-1] = f"options = dict({arguments[-1]})\n", "**options"
    elif spelling == 1:
        arguments[-1] = f'**seen("options", dict({arguments[-1]}))'
    elif pairs[0][0] == "agents":
        arguments[0] = pairs[0][1]
    inside = ", ".join(arguments)
    if chance.random() < 0.6:
        inside = "".join(f"\n    {a},  # note {n}" for n, a in enumerate(arguments)) + "\n"
    statement = chance.choice(SHAPES).replace("CALL", f"create_supervisor({inside})")
    return f"from langgraph_supervisor import create_supervisor\n{head}{statement}\n"


@dataclass
class Run:
    evaluated: list = field(default_factory=list)
    results: list = field(default_factory=list)
    views: dict = field(default_factory=dict)


def run(text, has_schema):
    side, outcome = Side("library"), Run()
    team = [side.worker("research"), side.worker("math")]
    scope = {
        "a": team[0],
        "b": team[1],
        "TEAM": team,
        "MODE": "full_history",
        "llm": side.model("boss", "research math"),
        "clock": source("clock"),
        "saver": InMemorySaver(),
        "seen": lambda name, value: outcome.evaluated.append(name) or value,
        "instructions": lambda state: [SystemMessage("#made"), *state["messages"]],
        "remember": lambda state: {
            "llm_input_messages": [HumanMessage("#old"), *state["messages"]]
        },
        **{kind.__name__: kind for kind in (State, Summary, SystemMessage, ToolNode)},
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec(text, scope)
    for question in ("#first", "#second"):
        result = scope["app"].invoke(ask(question, customer="#acme"), THREAD)
        last = result["messages"][-1]
        kept = result.get("structured_response") if has_schema else None
        outcome.results.append((last.text, last.name, result.get("customer"), kept))
    outcome.views = side.views(markers)
    return outcome


@pytest.mark.parametrize("seed", range(60))
def test_a_generated_call_is_migrated_faithfully(seed):
    chance = random.Random(seed)
    old, target = generated(chance), chance.choice(["auto", "auto", "graph"])
    # A file that is shipped alone gets its helpers inline.
    sources = {"scripts/app.py": old, "Dockerfile": "COPY scripts/app.py .\n"}
    plan, files = migrated(sources, target=target, keep=chance.choice(["on", "off"]))
    new = files["scripts/app.py"]
    assert not plan.blockers
    assert "langgraph_supervisor" not in new
    lasting = [line for line in old.splitlines() if not REMOVED.search(line)]
    assert all(note in new for note in re.findall(r"# note \d+", "\n".join(lasting)))
    assert not migrated(files)[0].changes
    has_schema = "state_schema" in old
    expected = run(old, has_schema)
    assert run(new, has_schema) == expected
    if target == "graph":
        plan, files = migrated(files, target="tools", keep="on")
        assert [site.target for site in plan.sites] == ["tools"]
        later = run(files["scripts/app.py"], has_schema)
        assert (later.results, later.views) == (expected.results, expected.views)
