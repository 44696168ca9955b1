"""The forms that are written: with `keep`, as plain tasks, as a graph, and from there to tools."""

import pytest

from codemods.model.forms import Form
from tests.codemods.typescript.apps import HEAD, IMPORT, TEAM, flat, migrate, migrate_app, targets
from tests.support import ROOT, codes_of

APP = f"export const app = {TEAM}.compile();\n"
ANY_TEAM = f"{IMPORT}createSupervisor({{ agents, llm }});\n"
FIRST_HELPERS = (ROOT / "tests/codemods/released/1/graph.ts.txt").read_text("utf-8")
FIRST_GRAPH = """\
import { createAgent } from "langchain";
import { critic, llm, poet } from "./parts.js";
import { handoffTools, modelInput, supervisorGraph, supervisorMiddleware } from "./subagents.js";

export const app = supervisorGraph(
  createAgent({
    tools: handoffTools([poet, critic]),
    model: llm,
    middleware: [supervisorMiddleware(), modelInput(prompt)],
    name: "supervisor",
  }),
  { outputMode: "full_history" },
).compile();
"""


@pytest.mark.parametrize(
    ("option", "keep", "middleware"),
    [
        ("", '"answer"', "keptAsResults()"),
        ('outputMode: "full_history"', '"steps"', "keptAsResults()"),
        ("outputMode: mode", 'mode === "full_history" ? "steps" : "answer"', "keptAsResults()"),
        ("addHandoffMessages: false", '"answer"', "withoutHandoffMessages()"),
        ("preModelHook: trim", '"answer"', "preModelHook(trim), keptAsResults()"),
    ],
)
def test_keep(option, keep, middleware):
    _, code = migrate_app(f"createSupervisor({{ agents: [poet], llm, {option} }});\n", keep="on")
    assert f"keep: {keep} }})" in flat(code)
    assert f"middleware: [{middleware}, supervisorMiddleware()]" in flat(code)


@pytest.mark.parametrize(
    ("elsewhere", "helper"),
    [
        ("new RemoteGraph({ graphId });", "onOwnThread"),
        ("tool(finish, { returnDirect: true });", "alwaysReturnDirect"),
        ('model.withConfig({ tool_choice: "any" });', "boundToolChoice"),
    ],
)
def test_a_helper_is_written_only_for_an_app_that_has_its_feature(elsewhere, helper):
    app = {"app.ts": f"{IMPORT}createSupervisor({{ agents, llm, tools }});\n"}
    assert helper not in migrate(app)[1]["subagents.ts"]
    assert helper in migrate({**app, "other.ts": elsewhere})[1]["app.ts"]


def test_an_ignored_option_stays_as_a_comment():
    given = "agents: [poet],\n  llm,\n  // Our tone.\n  systemPrompt: `Be\nbrief.`, // Really.\n"
    _, code = migrate_app(f"createSupervisor({{\n  {given}}});\n")
    assert (
        "  // Our tone.\n  // Never took effect: the supervisor library ignored this.\n"
        "  // systemPrompt: `Be\n  // brief.`, // Really.\n"
    ) in code


@pytest.mark.parametrize(
    ("options", "written", "has_helpers"),
    [
        ("agents: [poet]", "result.messages[result.messages.length - 1]?.text", False),
        ('agents: [poet], outputMode: "full_history"', "getBufferString(result.", False),
        ("agents: team", "name: `transfer_to_${agent.name}`", False),
        ("agents: [poet], stateSchema: State", "taskTool(sharingState(poet, State)", True),
    ],
)
def test_tasks_need_no_helpers_unless_an_option_does(options, written, has_helpers):
    app = f"{HEAD}createSupervisor({{ {options}, llm }});\n"
    _, after = migrate({"app.ts": app}, context="task")
    assert written in after["app.ts"]
    assert ("subagents.ts" in after) == has_helpers


def test_a_name_that_the_code_changes_is_read_at_run_time():
    _, code = migrate_app(f'poet.name = "bard";\n{APP}', target="graph")
    assert "builder.addNode(nameOf(agent), ...agentNode(agent));" in code


@pytest.mark.parametrize(
    ("paths", "modules"),
    [
        (["src/a/x.ts", "src/b/y.ts", "scripts/z.ts"], ["src/subagents.ts"]),
        (["one/x.ts", "two/y.ts"], ["one/subagents.ts", "two/subagents.ts"]),
    ],
)
def test_files_that_ship_together_share_one_module(paths, modules):
    _, after = migrate(dict.fromkeys(paths, ANY_TEAM))
    assert sorted(path for path in after if "subagents" in path) == modules


def test_the_first_releases_helpers_stay_as_they_are():
    _, after = migrate({"subagents.ts": FIRST_HELPERS, "app.ts": FIRST_GRAPH + ANY_TEAM})
    assert after["subagents.ts"] == FIRST_HELPERS
    assert "supervisorMiddleware as supervisorMiddleware2" in after["app.ts"]
    assert "middleware: [supervisorMiddleware(), modelInput(prompt)]" in after["app.ts"]


def test_the_first_releases_graph_goes_on_to_tools():
    plan, after = migrate({"subagents.ts": FIRST_HELPERS, "app.ts": FIRST_GRAPH}, target="tools")
    assert [(site.target, site.location.line) for site in plan.sites] == [("tools", 5)]
    code = flat(after["app.ts"])
    assert "subagentTool(critic, { returns: fullHistory" in code
    assert 'supervisorMiddleware()], name: "supervisor" }).graph.builder.compile();' in code
    assert 'import { modelInput } from "./subagents.js"' in code
    assert "supervisorGraph" not in after["subagents.ts"]


def on_graph(app=APP, *edits):
    _, files = migrate({"app.ts": HEAD + app}, target="graph")
    for old, new in edits:
        assert old in files["app.ts"]
        files["app.ts"] = files["app.ts"].replace(old, new, 1)
    return files


def test_a_graph_is_listed_and_left_alone():
    plan, _ = migrate(on_graph())
    assert [(site.current, site.target) for site in plan.sites] == [(Form.GRAPH, "graph")]
    assert [worker.name for worker in plan.sites[0].workers] == ["poet", "critic"]
    assert (plan.changes, plan.library_users, plan.blockers) == ([], [], [])


@pytest.mark.parametrize(
    "app",
    [
        APP,
        "export const workflow = createSupervisor({ agents: hire(), llm });\n",
        f"export const make = () => {TEAM};\n",
        "export const make = (given) => createSupervisor(given);\n",
    ],
)
def test_each_shape_of_graph_goes_on_to_tools(app):
    plan, after = migrate(on_graph(app), target="tools")
    assert targets(plan) == ["tools"]
    assert not any(word in after["app.ts"] for word in ("Graph", "handoff", "Node", "START"))


def test_the_owners_edits_go_along():
    files = on_graph(
        APP,
        ("tools: [", "systemPrompt: RULES, // Ours.\n  tools: [clock, "),
        ("[supervisorMiddleware()", "[supervisorMiddleware(), audit"),
        ("agentNode(critic", 'agentNode(critic, { outputMode: "full_history" }'),
    )
    code = flat(migrate(files, target="tools", keep="off")[1]["app.ts"])
    assert (
        "systemPrompt: RULES, // Ours. tools: [clock, subagentTool(poet, { returns: lastMessage }),"
        " subagentTool(critic, { returns: fullHistory })]"
    ) in code
    assert "audit" in code


@pytest.mark.parametrize(
    "edit",
    [
        (".addEdge(START", '.addNode("audit", audit).addEdge(START'),
        ('("poet", "supervisor")', '("poet", "critic")'),
        ('.addEdge("critic", "supervisor")', ""),
        ("agentNode(poet))", "agentNode(poet)).addConditionalEdges(START, route)"),
        ("...agentNode(poet)", "ownNode"),
        ("{ ends:", "{ retryPolicy, ends:"),
        ("export const app", "supervisor.invoke(input);\nexport const app"),
    ],
)
def test_a_graph_that_tools_cannot_stand_for_stays(edit):
    plan, _ = migrate(on_graph(APP, edit), target="tools")
    assert plan.changes == []
    assert "SM130" in [finding.code.id for finding in plan.blockers]


READER = "for await (const update of await app.stream(ask)) console.log(Object.keys(update));"


@pytest.mark.parametrize(
    ("reader", "imported"),
    [
        (f'import {{ app }} from "./app.js";\n{READER}\n', "import { byAgent } from"),
        (
            f'async () => {{\n  const {{ app }} = await import("./app.js");\n  {READER}\n}};\n',
            '  const { byAgent } = await import("./subagents.js");\n',
        ),
    ],
)
def test_a_reader_in_another_file_imports_its_helper(reader, imported):
    _, after = migrate({"app.ts": HEAD + APP, "reader.ts": reader}, keep="auto")
    assert "await byAgent(app).stream(ask)" in after["reader.ts"]
    assert imported in after["reader.ts"]


def test_workers_out_of_sight_are_said_to_be_taken_as_local():
    assert "SM128" in codes_of(migrate({"app.ts": ANY_TEAM})[0])
    assert "SM128" not in codes_of(migrate_app(APP)[0])
