"""What each option becomes, where `.compile()` goes, and when each value is evaluated."""

import pytest

from codemods.typescript.library import OPTIONS
from tests.codemods.typescript.apps import (
    CURRENT,
    HEAD,
    LIBRARY,
    TEAM,
    flat,
    manifest,
    migrate,
    migrate_app,
    targets,
)
from tests.support import ROOT, codes_of, migrated

TOOL = "subagentTool(poet, { returns: lastMessage"
# The option, then what it becomes as tools and as a graph. None stands for the same.
BECOMES = [
    ("", f"tools: [{TOOL} }})], model: llm", "tools: [handoffTool(poet)], model: llm"),
    ("", 'middleware: [supervisorMiddleware()], name: "supervisor"', None),
    ("tools: [clock]", f"tools: [clock, {TOOL}", "tools: [clock, handoffTool(poet)]"),
    ("tools: extra", "tools: [...(extra ?? []), ", None),
    ('prompt: "Lead."', 'systemPrompt: "Lead."', None),
    ("prompt: `Lead ${name}.`", "systemPrompt: `Lead ${name}.`", None),
    ("prompt: (state) => state.messages", "modelInput((state) => state.messages)", None),
    ("prompt: unknown", "modelInput(unknown)", None),
    ('outputMode: "full_history"', "returns: fullHistory", '{ outputMode: "full_history" }'),
    ("outputMode: mode", "returns: returnsFor(mode)", "{ outputMode: mode }"),
    (
        "addHandoffMessages: false",
        "subagentTool(withoutHandoff(poet), ",
        "{ addHandoffMessages: false }",
    ),
    ("addHandoffMessages: false", "[supervisorMiddleware()]", "{ addHandoffBackMessages: false }"),
    ("addHandoffBackMessages: false", f"{TOOL} }})", "{ addHandoffBackMessages: false }"),
    ('supervisorName: "boss"', 'name: "boss"', None),
    ('includeAgentName: "inline"', 'includeAgentName: "inline"', None),
    ("preModelHook: trim", "preModelHook(trim)", None),
    ("preModelHook: trim, prompt: unknown", "preModelHook(trim, { prompt: unknown })", None),
    ("postModelHook: audit", "postModelHook(audit)", None),
    ("responseFormat: Answer", "structuredResponse(llm, Answer)", None),
    ("stateSchema: State", "sharingState(poet, State)", "StateGraph(State ?? MessagesAnnotation)"),
    ("stateSchema: State", "stateSchema: agentState(State", None),
    ("contextSchema: Context", "contextSchema: Context", "StateGraph(MessagesAnnotation, Context)"),
]


@pytest.mark.parametrize(("option", "as_tools", "as_graph"), BECOMES)
def test_what_an_option_becomes(option, as_tools, as_graph):
    call = f"createSupervisor({{ agents: [poet], llm, {option} }});\n"
    assert as_tools in flat(migrate_app(call, target="tools")[1])
    assert (as_graph or as_tools) in flat(migrate_app(call, target="graph")[1])


def test_every_option_of_the_library_is_known_and_tested():
    source = (ROOT / "node_modules" / LIBRARY / "dist/supervisor.js").read_text("utf-8")
    signature = source.partition("const createSupervisor = ({")[2].partition("})")[0]
    real = {option.split()[0] for option in signature.split(",")}
    assert set(OPTIONS) == real
    assert {row[0].partition(":")[0] for row in BECOMES} >= real - {"agents", "llm"}


@pytest.mark.parametrize(
    ("agents", "tools"),
    [
        ("team", "team.map((agent: Subagent) => subagentTool(agent, "),
        ("[...team]", "[...team].map((agent: Subagent) => subagentTool(agent, "),
        ("[poet, ...team.filter(Boolean)]", f"[{TOOL} }}), ...team.filter(Boolean).map("),
        ("[...team, poet]", "[...team, poet].map((agent: Subagent) => subagentTool(agent, "),
        ("big ? team : [poet]", "(big ? team : [poet]).map("),
    ],
)
def test_a_list_that_is_known_only_at_run_time(agents, tools):
    _, code = migrate_app(f"createSupervisor({{ agents: {agents}, llm }});\n")
    assert f"tools: {tools}" in flat(code)


def test_a_model_with_bound_tools_is_unbound():
    _, code = migrate_app("createSupervisor({ agents: [poet], llm: llm.bindTools([clock]) });\n")
    assert "model: withoutTools(llm.bindTools([clock]))" in code


def test_a_constant_object_of_options_is_read():
    plan, code = migrate_app(
        """\
        const common = { llm, prompt: "Lead." };
        createSupervisor({ ...common, agents: [poet] });
        """
    )
    assert "model: common.llm, systemPrompt: common.prompt" in flat(code)
    assert codes_of(plan) == ["SM221"]


@pytest.mark.parametrize(
    ("target", "call"),
    [
        ("tools", "builderOf(createAgent(supervisorArguments({ llm, ...given })))"),
        ("graph", "supervisorGraph(...supervisorGraphArguments({ llm, ...given }))"),
    ],
)
def test_other_options_are_translated_at_run_time(target, call):
    code = "export const make = (given) => createSupervisor({ llm, ...given });\n"
    plan, code = migrate_app(code, target=target)
    assert f"=> {call};" in code
    assert "SM120" in codes_of(plan)


def test_an_object_that_is_changed_later_is_not_read():
    _, code = migrate_app(
        """\
        const options = { agents: [poet], llm };
        options.prompt = "Lead.";
        createSupervisor(options);
        """,
        target="tools",
    )
    assert "supervisorArguments(options)" in code


def test_an_ignored_option_is_dropped_but_still_evaluated():
    plan, code = migrate_app("createSupervisor({ agents: [poet], llm, name: next() });\n")
    assert "void next();\ncreateAgent(" in code
    assert 'name: "supervisor"' in code
    assert codes_of(plan) == ["SM111", "SM221"]


def test_an_option_that_the_locked_release_ignored_stays_without_effect():
    call = "createSupervisor({ agents: [poet], llm, addHandoffMessages: false });\n"
    pinned = manifest({**CURRENT, LIBRARY: "1.0.1"})
    plan, after = migrate({"app.ts": HEAD + call, "package.json": pinned})
    assert "withoutHandoff" not in after["app.ts"]
    assert "// addHandoffMessages: false," in after["app.ts"]
    assert codes_of(plan) == ["SM111", "SM221"]


def test_a_value_that_is_needed_twice_is_evaluated_once_and_in_order():
    _, code = migrate_app(
        "createSupervisor({ agents: hire(), llm: connect(), responseFormat: Answer });\n"
    )
    assert code.count("connect()") == code.count("hire()") == 1
    assert code.index("hire()") < code.index("connect()") < code.index("createAgent(")


def test_tasks_on_request():
    plan, code = migrate_app(f"{TEAM};\n", context="task")
    assert "const askPoet = tool(" in code
    assert "tools: [askPoet, askCritic]" in code
    assert "subagents" not in code
    assert codes_of(plan) == ["SM112", "SM221"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (f"const app = {TEAM}.compile();", '"supervisor" }).graph;'),
        (f"const app = {TEAM}.compile({{ store }});", '"supervisor", store }).graph;'),
        (
            f"const w = {TEAM};\nconst app = w.compile({{ store }});",
            "store }); const app = w.graph;",
        ),
        (
            f'const app = {TEAM}.compile({{ name: "desk" }});',
            '.graph.builder.compile({ name: "desk"',
        ),
        (f"const app = {TEAM}.compile(settings);", ".graph.builder.compile(settings);"),
        (f"export const w = {TEAM};\nw.compile();", ".graph.builder; w.compile();"),
        (f"const make = () => {TEAM};", "}).graph.builder;"),
        (f"const w = {TEAM};\nw.compile();\nw.compile();", ".builder; w.compile(); w.compile();"),
        (
            f"const w = {TEAM};\nconst f = () => w.compile();",
            ".builder; const f = () => w.compile()",
        ),
        (
            f"const w = {TEAM};\nconst store = open();\nw.compile({{ store }});",
            ".graph.builder; const store = open(); w.compile({ store });",
        ),
    ],
)
def test_compile_moves_in_only_where_that_is_the_same(old, new):
    plan, code = migrate_app(old + "\n")
    assert targets(plan) == ["tools"]
    assert new in flat(code)


def test_a_team_inside_a_team():
    inner = f'{TEAM}.compile({{ name: "writers" }})'
    plan, code = migrate_app(f"createSupervisor({{ agents: [{inner}], llm }}).compile();\n")
    assert targets(plan) == ["tools", "tools"]
    assert plan.sites[0].workers[0].team == plan.sites[1].location
    assert "subagentTool(createAgent({ tools: [subagentTool(poet" in flat(code)


def test_a_declined_supervisor_keeps_its_import_and_the_package():
    files = {"app.ts": f"{HEAD}{TEAM};\n{TEAM};\n"}
    second = migrate(files)[0].sites[1].location
    plan, after = migrated({**files, "package.json": manifest()}, declined=frozenset({second}))
    assert targets(plan) == ["tools", None]
    assert LIBRARY in after["app.ts"]
    assert LIBRARY in after["package.json"]
