"""Migrated supervisors: each form is read back as it was written, and can step down."""

import re
from textwrap import dedent

import pytest

from codemods.model.forms import Form
from tests.codemods.rules.apps import files_of
from tests.support import ROOT, all_fixtures, codes_of, files_in, migrated

LANGUAGES = pytest.mark.parametrize("language", ["python", "typescript"])
MAIN = {"python": "main.py", "typescript": "main.ts"}
HELPERS = {"python": "subagents.py", "typescript": "subagents.ts"}
# A reader that needs each form. None names the helpers, so each can be cut out by its mark.
READERS = {
    "python": {
        Form.PRIVATE: 'send(app.invoke(ask)["messages"][-1].content)',
        Form.KEEP: 'send([m.content for m in app.invoke(ask)["messages"] if m.name == "math"])',
        Form.BY_AGENT: 'for update in app.stream(ask): send(update["math"])',
        Form.GRAPH: 'app.invoke(ask, interrupt_before=["math"])',
    },
    "typescript": {
        Form.PRIVATE: "send((await app.invoke(ask)).messages.at(-1).content);",
        Form.KEEP: 'send((await app.invoke(ask)).messages.filter((m) => m.name === "math"));',
        Form.BY_AGENT: "for await (const update of await app.stream(ask)) send(update.math);",
        Form.GRAPH: 'await app.invoke(ask, { interruptBefore: ["math"] });',
    },
}
FORMS = list(READERS["python"])
CALLS = {
    "python": [
        "",
        'create_supervisor([math], model=model, output_mode="full_history", tools=[tidy])',
        'create_supervisor([*[math]], model=model, supervisor_name="boss", prompt="Go.")',
        "create_supervisor([math], model=model, add_handoff_messages=False)",
    ],
    "typescript": [
        "",
        'createSupervisor({ agents: [math], llm, outputMode: "full_history" })',
        'createSupervisor({ agents: [...[math]], llm, supervisorName: "boss", prompt: "Go." })',
        "createSupervisor({ agents: [math], llm, addHandoffMessages: false })",
    ],
}


def app(language, form, call=""):
    start = {"python": "app = {}.compile()\n", "typescript": "const app = {}.compile();\n"}
    return files_of(language, (call and start[language].format(call)) + READERS[language][form])


def in_form(language, form, call=""):
    plan, files = migrated(app(language, form, call))
    assert [site.wanted for site in plan.sites] == [form]
    return files


def edited(files, path, old, new):
    assert old in files[path]
    return files | {path: files[path].replace(old, new)}


def with_reader(files, language, form):
    """Replace the reader, which is the last line. A stream keeps its wrap, and is only printed."""
    *lines, last = files[MAIN[language]].splitlines()
    if "gent(app" in last:
        lines.append(re.sub(r"send\(update.*?\)", "send(1)", last))
    return files | {MAIN[language]: "\n".join([*lines, READERS[language][form], ""])}


def scan(files, **options):
    return migrated(files, lists_migrated=True, **options)[0]


@LANGUAGES
@pytest.mark.parametrize("form", FORMS[1:], ids=lambda form: form.name)
def test_each_form_is_read_back_and_held_by_its_reader(language, form):
    files = in_form(language, form)
    (before,) = migrated(app(language, form))[0].sites
    plan = scan(files, simplify=True)
    (site,) = plan.sites
    assert (site.current, site.wanted, plan.changes) == (form, form, [])
    assert site.supervisor_name == before.supervisor_name
    assert [worker.name for worker in site.workers] == ["math"]
    last_line = len(files[MAIN[language]].splitlines())
    assert last_line in {finding.location.line for finding in plan.findings}
    assert site.reason.startswith(f"{MAIN[language]}:{last_line} ")
    assert not plan.blockers and "SM132" not in codes_of(plan)


@LANGUAGES
def test_the_plain_pattern_is_not_listed(language):
    plan = scan(in_form(language, Form.PRIVATE), simplify=True)
    assert (plan.sites, plan.findings, plan.changes) == ([], [], [])


@LANGUAGES
@pytest.mark.parametrize("call", range(4))
def test_taking_keep_away_gives_what_a_first_migration_would(language, call):
    source = app(language, Form.PRIVATE, CALLS[language][call])
    kept = migrated(source, keep="on")[1]
    plan, simplified = migrated(kept, simplify=True)
    assert [(site.current, site.wanted) for site in plan.sites] == [(Form.KEEP, Form.PRIVATE)]
    direct = migrated(source)[1]
    assert simplified[HELPERS[language]] == direct[HELPERS[language]]
    assert words(simplified[MAIN[language]]) == words(direct[MAIN[language]])


def words(code):
    return re.findall(r"\w+", code)


@LANGUAGES
@pytest.mark.parametrize(
    ("start", "end"),
    [(start, end) for start in FORMS for end in FORMS if end < start],
    ids=lambda form: form.name,
)
def test_a_site_steps_down_once_its_reader_is_gone(language, start, end):
    files = with_reader(in_form(language, start), language, end)
    assert not migrated(files)[0].changes
    assert "--simplify" in scan(files).sites[0].reason
    plan, files = migrated(files, simplify=True)
    assert [(site.current, site.wanted) for site in plan.sites] == [(start, end)]
    code = files[MAIN[language]] + files[HELPERS[language]]
    assert bool(re.search(r"by_agent|byAgent", code)) == (end is Form.BY_AGENT)
    assert bool(re.search(r"keep[=:?]", code)) == end.has_keep
    assert not re.search("[aA]gentNode", code)
    again = scan(files, simplify=True)
    assert not again.changes and "SM132" not in codes_of(again)


@LANGUAGES
def test_keep_off_takes_keep_away_and_scan_then_warns(language):
    files = in_form(language, Form.KEEP)
    assert not migrated(files, keep="off")[0].changes  # The setting is for new migrations.
    plan, files = migrated(files, keep="off", drops_keep=True)
    assert plan.sites[0].wanted is Form.PRIVATE and "keep" not in files[MAIN[language]]
    (warning,) = scan(files).findings
    assert warning.code.id == "SM132" and warning.severity == "note"
    assert warning.location.line == len(files[MAIN[language]].splitlines())
    assert not scan(files, keep="off").findings


@LANGUAGES
def test_a_reader_written_for_tools_is_no_lost_wrap(language):
    files = in_form(language, Form.PRIVATE)
    files[MAIN[language]] += READERS[language][Form.BY_AGENT].replace("math", "tools") + "\n"
    assert not [f for f in scan(files).findings if "by_agent" in f.message]


@LANGUAGES
@pytest.mark.parametrize("form", FORMS[1:], ids=lambda form: form.name)
def test_an_edited_helper_holds_its_site_and_is_named(language, form):
    files = with_reader(in_form(language, form), language, Form.PRIVATE)
    path = HELPERS[language]
    # Every agent is run through `invoke`, in some helper that the site reaches.
    files = edited(files, path, "invoke(", "maskedInvoke(")
    plan = scan(files, simplify=True)
    assert not plan.changes and not plan.blockers
    assert "was edited" in plan.sites[0].reason
    plan = migrated(files, target="tools", keep="off", drops_keep=True)[0]
    assert not plan.changes
    assert {(f.code.id, f.location.path) for f in plan.blockers} == {("SM133", path)}


@pytest.mark.parametrize("target", ["subagents.AgentNode.invoke", "subagents.AgentNode"])
def test_a_helper_that_another_file_patches_counts_as_edited(target):
    files = with_reader(in_form("python", Form.GRAPH), "python", Form.PRIVATE)
    files["audit.py"] = f"import subagents\nfrom shop import masked\n{target} = masked\n"
    plan = migrated(files, target="tools")[0]
    assert not plan.changes and [str(found.location) for found in plan.blockers] == ["audit.py:3"]


@LANGUAGES
def test_the_owners_own_definitions_survive(language):
    files = with_reader(in_form(language, Form.KEEP), language, Form.PRIVATE)
    addition = {
        "python": "\n\ndef mask(text):\n    return text\n",
        "typescript": "const mask = 1;\n",
    }
    files[HELPERS[language]] += addition[language]
    plan, files = migrated(files, simplify=True)
    assert plan.sites[0].wanted is Form.PRIVATE
    assert addition[language].strip() in files[HELPERS[language]]


@pytest.mark.parametrize(
    ("language", "source", "manifest"),
    [
        (
            "python",
            "from langchain_openai import ChatOpenAI\n"
            "from langgraph.prebuilt import create_react_agent\n"
            "def look(): 'Look.'\n"
            'poet = create_react_agent(ChatOpenAI(), [look], name="poet")\n'
            "app = create_supervisor([poet], model=model).compile()\n",
            {"requirements.txt": "langgraph==0.6.6\nlanggraph-supervisor\n"},
        ),
        (
            "typescript",
            'import { ChatOpenAI } from "@langchain/openai";\n'
            'import { createReactAgent } from "@langchain/langgraph/prebuilt";\n'
            'const poet = createReactAgent({ llm: new ChatOpenAI(), tools: [], name: "poet" });\n'
            "const app = createSupervisor({ agents: [poet], llm }).compile();\n",
            {},
        ),
    ],
    ids=["python", "typescript"],
)
def test_our_middleware_on_a_converted_worker_holds_nothing(language, source, manifest):
    files = files_of(language, source + READERS[language][Form.PRIVATE]) | manifest
    files = migrated(files, keep="on")[1]
    assert files[MAIN[language]].count("middleware") == 2
    assert migrated(files, simplify=True)[0].sites[0].wanted is Form.PRIVATE


@pytest.mark.parametrize(
    ("language", "reader", "node"),
    [
        (
            "python",
            "for last in by_agent(app).stream(ask): pass\n"
            'send(last["supervisor"]["messages"][-1].content)',
            '"model"',
        ),
        (
            "typescript",
            "let last;\nfor await (const u of await byAgent(app).stream(ask)) last = u;\n"
            "send(last.supervisor.messages.at(-1).content);",
            ".model_request",
        ),
    ],
    ids=["python", "typescript"],
)
def test_a_reader_that_loses_its_wrap_gets_the_nodes_new_name(language, reader, node):
    files = in_form(language, Form.BY_AGENT)
    files = edited(files, MAIN[language], files[MAIN[language]].splitlines()[-1], reader)
    plan, files = migrated(files, simplify=True)
    assert plan.sites[0].wanted is Form.PRIVATE
    assert node in files[MAIN[language]].splitlines()[-1]
    assert not scan(files).findings


def test_a_shared_wrap_stays_while_one_supervisor_needs_it():
    source = """
    app = create_supervisor([math], model=model).compile()
    other = create_supervisor([math], model=model).compile()
    def steps(graph):
        return graph.stream(ask)
    for update in steps(app): send(update["math"])
    """
    files = migrated(files_of("python", dedent(source) + "steps(other)"), keep="on")[1]
    plan = scan(files, simplify=True)
    assert not plan.changes and [site.wanted for site in plan.sites] == [Form.BY_AGENT] * 2


def test_tools_that_other_code_uses_keep_their_form():
    files = with_reader(in_form("python", Form.KEEP), "python", Form.PRIVATE)
    tools = re.search(r"\[subagent_tool.*\]", files["main.py"])[0]
    files = edited(files, "main.py", tools, "team")
    files = edited(files, "main.py", "\nmath = ", "\nteam = None\nmath = ")
    files = edited(files, "main.py", 'name="math")\n', f'name="math")\nteam = {tools}\n')
    assert migrated(files, simplify=True)[0].sites[0].wanted is Form.PRIVATE
    files["main.py"] += "send(team)\n"
    plan = scan(files, simplify=True)
    assert not plan.changes and "SM134" in codes_of(plan)


SECOND_RELEASE = {
    "python": """\
from langchain.agents import create_agent
from shop import math, model
from subagents import SupervisorMiddleware, last_message, subagent_tool

app = create_agent(
    # keep=: main.py reads the messages
    tools=[subagent_tool(math, returns=last_message, keep="answer")],
    model=model,
    middleware=[SupervisorMiddleware()],
    name="supervisor",
)
""",
    "typescript": """\
import { createAgent } from "langchain";
import { ask, llm, math } from "shop";
import {
  byAgent, keptAsResults, lastMessage, subagentTool, supervisorMiddleware,
} from "./subagents";
const app = createAgent({
  // keep: main.ts reads a stream by node
  tools: [subagentTool(math, { returns: lastMessage, keep: "answer" })],
  model: llm,
  middleware: [keptAsResults(), supervisorMiddleware()],
  name: "supervisor",
}).graph;
await byAgent(app).stream(ask);
""",
}


@pytest.mark.parametrize(
    ("language", "sample"), [("python", "tools.py"), ("typescript", "readers.ts")]
)
def test_what_the_second_release_wrote_steps_down(language, sample):
    helpers = (ROOT / f"tests/codemods/released/2/{sample}.txt").read_text("utf-8")
    main = SECOND_RELEASE[language]
    files = {MAIN[language]: main, HELPERS[language]: helpers}
    files = migrated(files, keep="off", drops_keep=True)[1]
    assert not re.search(r"keep[=:?]|keptAs|byAgent", "".join(files.values()))


def test_a_module_that_nothing_imports_any_more_is_deleted():
    files = migrated(app("python", Form.PRIVATE), target="graph")[1]
    plan = migrated(files, target="tools", context="task")[0]
    assert [change.path for change in plan.changes if change.is_removed] == ["subagents.py"]


def is_migrated_by_default(fixture):
    return fixture.settings.keys().isdisjoint({"target", "context", "skip"})


@pytest.mark.parametrize(
    "fixture", list(filter(is_migrated_by_default, all_fixtures())), ids=lambda each: each.name
)
def test_a_fresh_migration_has_nothing_to_simplify(fixture):
    plan = scan(files_in(fixture.after), simplify=True)
    migrated_earlier = [site for site in plan.sites if site.current is not Form.LIBRARY]
    assert not any(site.changes for site in migrated_earlier)
    assert "SM132" not in codes_of(plan)
