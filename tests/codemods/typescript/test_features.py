"""An app gets the helpers that it uses, whatever words its files hold."""

import pytest

from tests.codemods.rules.apps import files_of
from tests.codemods.typescript.apps import HEAD, flat, migrate, migrate_app, targets
from tests.support import codes_of, migrated

TOOL = 'import { tool } from "@langchain/core/tools";\n'
DIRECT = 'tool(run, { name: "done", returnDirect: true })'
PLAIN = 'tool(() => "noon", { name: "clock" })'


def with_tools(code, tools="tools", others=()):
    app = f"{TOOL}{HEAD}{code}\ncreateSupervisor({{ agents: [poet], llm, tools: {tools} }});\n"
    return migrate({"app.ts": app, **dict(others)}, target="tools")[1]["app.ts"]


def test_comments_and_prose_change_nothing():
    words = "returnDirect tool_choice RemoteGraph bindTools responseFormat recursionLimit"
    app = (
        HEAD + "export const team = (agents, tools) => createSupervisor({ agents, llm, tools });\n"
    )
    notes = f'// {words}\nexport const help = "See {words}.";\n'
    for target in ("tools", "graph"):
        plain = migrate({"app.ts": app}, target=target)[1]
        noted = migrate({"app.ts": app, "notes.ts": notes}, target=target)[1]
        assert noted == {**plain, "notes.ts": notes}


@pytest.mark.parametrize(
    "code",
    [
        f"const tools = [{DIRECT}];",
        f"const tools = [{PLAIN}];\ntools[0].returnDirect = true;",
        f"const one = {PLAIN}, tools = [one];\nObject.assign(one, {{ returnDirect: true }});",
        f"const tools = [];\nfill(tools, {DIRECT});",
        f"let tools;\nexport const set = (given) => (tools = given);\nconst done = {DIRECT};",
    ],
)
def test_a_feature_that_may_reach_the_supervisor_gets_its_helper(code):
    assert "alwaysReturnDirect()" in with_tools(code)


def test_a_feature_that_is_seen_to_be_elsewhere_gets_none():
    others = {"other.ts": f"{TOOL}export const done = {DIRECT};\n"}
    assert "alwaysReturnDirect" not in with_tools(f"const tools = [{PLAIN}];", others=others)


LEAD = """\
function lead(%s) {
  return createSupervisor({ agents: [poet], llm, ...options }).compile();
}
%s;
"""


@pytest.mark.parametrize("parameter", ["options: Options", "{ label, ...options }: Options = {}"])
def test_options_that_are_passed_on_are_spelled_out(parameter):
    callers = 'lead({ prompt: "Lead." }), lead({ outputMode: "full_history" })'
    plan, after = migrate({"app.ts": HEAD + LEAD % (parameter, callers)})
    assert targets(plan) == ["tools"]
    assert "returns: returnsFor(options.outputMode)" in flat(after["app.ts"])
    assert "modelInput(options.prompt)" in after["app.ts"]
    assert "Hook" not in after["subagents.ts"].replace("WrapToolCallHook", "")


@pytest.mark.parametrize(
    ("parameter", "callers"),
    [
        ("options: Options", "lead(load())"),
        ("options: Options", "lead({ ...load() })"),
        ("options: Options", "lead({}), all.map(lead)"),
        ("options: Options", "lead({ llm: other })"),
        ("options: Options", "export { lead }"),
        ("options?: Options", "lead({ prompt }), lead()"),
        ("options: object", "lead({ prompt })"),
    ],
)
def test_options_that_cannot_all_be_seen_are_translated_at_run_time(parameter, callers):
    assert "supervisorArguments(" in migrate_app(LEAD % (parameter, callers), target="tools")[1]


@pytest.mark.parametrize("option", ["tools: [clock]", "postModelHook", "...load()"])
def test_what_would_take_steps_of_the_limit_stays_one_node(option):
    code = f"createSupervisor({{ agents: [poet], llm, {option} }}).compile();"
    plan, _ = migrate_app(code)
    assert targets(plan) == ["graph"] and "SM116" in codes_of(plan)
    forced, _ = migrate_app(code, target="tools")
    assert targets(forced) == ["tools"] and not forced.blockers


@pytest.mark.parametrize(("tools", "wanted"), [("", "tools"), ("tools: [clock]", "graph")])
def test_the_handoffs_of_a_graph_are_not_its_own_tools(tools, wanted):
    code = f"const app = createSupervisor({{ agents: [math], llm, {tools} }}).compile();"
    _, files = migrated(files_of("typescript", f"{code}\nawait app.invoke(ask);"), target="graph")
    assert targets(migrated(files, simplify=True)[0]) == [wanted]


def test_an_empty_list_of_tools_takes_no_steps():
    plan, _ = migrate_app("createSupervisor({ agents: [poet], llm, tools: [] }).compile();")
    assert targets(plan) == ["tools"]
