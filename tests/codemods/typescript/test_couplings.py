"""Code that needs the old shape keeps a site a graph. Code that does not leaves it to tools."""

import textwrap

import pytest

from tests.codemods.typescript.apps import HEAD, LIBRARY, TEAM, migrate, migrate_app, targets
from tests.support import codes_of

APP = f"const app = {TEAM}.compile();\n"
RUN = "const { messages } = await app.invoke(input);\n"
UPDATES = "for await (const chunk of await app.stream(input)) "
TOKENS = 'for await (const [token, meta] of await app.stream(input, { streamMode: "messages" })) '
DEEP = """for await (const [, [token]] of await app.stream(input, {
  streamMode: "messages", subgraphs: true })) """
EVENTS = 'for await (const event of app.streamEvents(input, { version: "v2" })) '
GRAPH = 'import { Annotation, Command, StateGraph } from "@langchain/langgraph";\n'
COUPLED = [
    ("SM201", UPDATES + "send(chunk.poet?.messages);"),
    ("SM201", UPDATES + 'if ("supervisor" in chunk) done();'),
    ("SM201", UPDATES + "{ const { critic: review } = chunk; send(review); }"),
    ("SM201", UPDATES + 'for (const [node] of Object.entries(chunk)) if (node === "poet") f();'),
    ("SM201", UPDATES + 'switch (Object.keys(chunk)[0]) { case "poet": f(); }'),
    ("SM201", UPDATES + "send({ node: Object.keys(chunk)[0] });"),
    ("SM201", UPDATES + "res.write(`event: ${Object.keys(chunk)[0]}`);"),
    ("SM201", UPDATES + "for (const node in chunk) results[node] = chunk[node];"),
    ("SM201", f"const path = [];\n{UPDATES}path.push(...Object.keys(chunk));\nsave({{ path }});"),
    ("SM201", TOKENS + 'if (meta.langgraph_checkpoint_ns.startsWith("poet")) send(token);'),
    ("SM201", TOKENS + 'send({ agent: meta.checkpoint_ns.split(":")[0], token });'),
    ("SM201", EVENTS + 'if (event.name === "critic") f();'),
    ("SM212", TOKENS + 'if (meta.langgraph_node === "agent") send(token);'),
    ("SM212", EVENTS + 'if (event.metadata?.langgraph_node !== "agent") continue;'),
    ("SM214", EVENTS + 'if (event.name === "LangGraph") finish(event.data.output);'),
    ("SM202", RUN + 'messages.findLast((m) => m.name === "poet");'),
    ("SM202", RUN + 'messages.filter(({ name }) => ["poet"].includes(name));'),
    ("SM202", RUN + "res.json(messages.map((m) => ({ author: m.name, text: m.text })));"),
    ("SM203", RUN + 'messages.filter((m) => !m.text.startsWith("Transferring back"));'),
    ("SM204", RUN + "send(messages.at(-4));"),
    ("SM204", RUN + "send(messages[messages.length - 2]);"),
    ("SM204", RUN + "const [, , , answer] = messages;"),
    ("SM213", RUN + 'send(messages.filter((m) => m.getType() === "ai"));'),
    ("SM213", RUN + "send(messages.filter(isAIMessage).map((m) => m.text).join());"),
    ("SM213", RUN + "send(messages.filter((m) => !(m instanceof ToolMessage)));"),
    ("SM213", RUN + 'for (const m of messages) if (m.type === "ai") reply += m.text;'),
    ("SM213", RUN + 'for (let i = 0; i < n; i++) if (messages[i].type === "ai") all.push(i);'),
    ("SM213", RUN + 'const last = messages.findLast((m) => m.type === "tool");'),
    ("SM213", RUN + "messages.reduce((sum, m) => sum + m.usage_metadata.total_tokens, 0);"),
    ("SM213", RUN + "send(messages.flatMap((m) => m.additional_kwargs.sources ?? []));"),
    ("SM213", TOKENS + "if (isAIMessageChunk(token)) send(token.text);"),
    ("SM213", TOKENS + '{ if (token.getType() === "tool") continue; send(token.text); }'),
    ("SM205", 'await app.invoke(input, { interruptBefore: ["poet"] });'),
    ("SM206", "await app.getState(config, { subgraphs: true });"),
    ("SM206", 'if ((await app.getState(config)).next.includes("poet")) ask();'),
    ("SM207", 'await app.updateState(config, values, "poet");'),
    ("SM207", GRAPH + 'await app.invoke(new Command({ goto: "poet" }));'),
]
FREE = [
    RUN + "send(messages.at(-1).text);",
    RUN + "send(messages[messages.length - 1].content, messages[0]);",
    RUN + 'send(messages.findLast((m) => m.type === "ai"));',
    RUN + "send(messages.filter(isAIMessage).pop());",
    RUN + 'const said = messages.filter((m) => m.type === "ai");\nsend(said[said.length - 1]);',
    RUN + 'for (const m of messages.reverse()) if (m.type === "ai") { send(m); break; }',
    RUN + 'send(messages.filter((m) => m.type === "human"));',
    RUN + "await app.invoke({ messages: [...messages.slice(-20), question] });",
    "await app.getState(config);\nawait app.updateState(config, values);",
    'const other = load();\nfor await (const c of other.stream()) if ("poet" in c) f();',
]
ONLY_NOTED = [
    UPDATES + "console.log(chunk);",
    UPDATES
    + "for (const [node, update] of Object.entries(chunk)) console.log(`${node}:`, update);",
    f"const path = [];\n{UPDATES}path.push(...Object.keys(chunk));\nconsole.log(path.join());",
    UPDATES + "if (chunk.__interrupt__) ask();",
    TOKENS + "send(token.text);",
    DEEP + "if (isAIMessageChunk(token)) send(token.text);",
    EVENTS + 'if (event.event === "on_chat_model_stream") send(event.data.chunk);',
    RUN + "for (const m of messages) console.log(`${m.name}: ${m.text}`);",
    RUN + "console.log(messages.map((m) => ({ name: m.name, text: m.text })));",
    RUN + 'messages.forEach((m) => { if (m.type === "ai") console.log(m.text); });',
    RUN + 'send(messages.map((m) => ({ role: m.type === "human" ? "user" : "assistant" })));',
    "console.log((await app.getGraphAsync()).drawMermaid());",
]


@pytest.mark.parametrize(("code", "reader"), COUPLED)
def test_a_coupled_reader_keeps_the_graph(code, reader):
    plan, after = migrate_app(f"{APP}{reader}\n")
    assert targets(plan) == ["graph"]
    assert code in codes_of(plan)
    assert ("reactSupervisor(" in after) == (code == "SM212")


@pytest.mark.parametrize("reader", FREE + ONLY_NOTED)
def test_other_readers_leave_it_to_tools(reader):
    plan, _ = migrate_app(f"{APP}{reader}\n")
    assert targets(plan) == ["tools"]
    assert codes_of(plan) == (["SM220"] if reader in ONLY_NOTED else [])


@pytest.mark.parametrize(("mode", "target"), [("full_history", "graph"), ("last_message", "tools")])
def test_the_workers_tool_calls_are_only_in_a_full_history(mode, target):
    team = f'createSupervisor({{ agents: [poet], llm, outputMode: "{mode}" }})'
    reader = "send(messages.flatMap((m) => m.tool_calls ?? []));"
    assert targets(migrate_app(f"const app = {team}.compile();\n{RUN}{reader}")[0]) == [target]


def test_a_reader_that_knows_both_names_of_the_inner_node_is_not_tied_to_the_old():
    reader = TOKENS + 'if (["agent", "model_request"].includes(meta.langgraph_node)) send(token);'
    assert "SM212" not in codes_of(migrate_app(APP + reader)[0])


def test_a_graph_on_create_agent_says_that_the_inner_node_is_renamed():
    plan, _ = migrate_app(APP + DEEP + "send(token);", target="graph")
    assert ["model_request" in finding.message for finding in plan.findings] == [True]


JUMP = 'new Command({ goto: "critic", graph: Command.PARENT })'
WORKER = "new StateGraph(S).addNode('work', %s).compile({ name: 'own' })"
DROP_TOOLS = '({ messages }) => messages.filter((m) => m.getType() !== "tool")'
MADE_WITH = [
    ("SM209", f"agents: [poet, {WORKER % f'() => {JUMP}'}]", False),
    ("SM210", "agents: [graph.compile({ checkpointer: true })]", False),
    ("SM211", f"agents: [critic], tools: [tool(() => {JUMP}, about)]", False),
    ("SM213", f"agents: [poet, {WORKER % DROP_TOOLS}]", False),
    ("SM213", f"agents: [poet], prompt: {DROP_TOOLS}", False),
    ("SM204", f"agents: [poet, {WORKER % '(state) => state.messages.at(-3)'}]", False),
    ("SM401", "agents: [poet], stateSchema: Annotation.Root({ _plan: Annotation })", True),
    ("SM401", "agents: [poet], stateSchema: S({ id: A({ default: () => Date.now() }) })", True),
    ("SM401", "agents: [poet], stateSchema: S({ messages: A({ reducer: (a, b) => b }) })", True),
    ("SM403", 'agents: [poet], tools: [tool(run, { name: "extract-dates" })]', True),
    ("SM403", 'agents: [poet], postModelHook: () => new Command({ goto: "agent" })', True),
    ("SM403", "agents: [poet], llm: (state) => pick(state)", True),
]


@pytest.mark.parametrize(("code", "options", "on_react"), MADE_WITH)
def test_what_a_supervisor_is_made_of(code, options, on_react):
    model = "" if "llm:" in options else "llm, "
    app = f"{GRAPH}createSupervisor({{ {model}{options} }});\n"
    plan, after = migrate_app(app)
    assert targets(plan) == ["graph"]
    assert code in codes_of(plan)
    assert ("reactSupervisor(" in after) == on_react
    if on_react:
        forced, after = migrate_app(app, target="tools")
        assert ([f.code.id for f in forced.blockers], after) == ([code], HEAD + app)


def test_run_time_options_reach_react_supervisor_too():
    app = "const app = createSupervisor(load()).compile();\n"
    _, after = migrate_app(app + TOKENS + 'if (meta.langgraph_node === "agent") send(token);')
    assert "supervisorGraph(...reactSupervisorArguments(load()))" in after


def test_an_extended_builder():
    plan, after = migrate_app(f'const w = {TEAM};\nw.addNode("audit", audit);\nw.compile();\n')
    assert (targets(plan), codes_of(plan)) == (["graph"], ["SM208"])
    assert 'w.addNode("audit", audit);\nw.compile();' in after


def test_a_stream_is_followed_through_a_class_and_other_files():
    service = f"""\
        export class Service {{
          private graph;
          async start() {{ this.graph = {TEAM}.compile(); }}
          async *run(input) {{ yield* await this.graph.stream(input); }}
        }}
        """
    route = """\
        import { Service } from "./service.js";
        import { show } from "./view.js";
        export class Route {
          constructor(private readonly service: Service) {}
          async post(input) { for await (const each of this.service.run(input)) show(each); }
        }
        """
    plan, _ = migrate(
        {
            "service.ts": HEAD + textwrap.dedent(service),
            "route.ts": route,
            "view.ts": "export const show = (update) =>\n  render(update.poet);\n",
        }
    )
    assert [str(coupling.location) for coupling in plan.sites[0].couplings] == ["view.ts:2"]


@pytest.mark.parametrize("given", ["app", "{ graph: app }"])
def test_a_graph_that_goes_to_another_package_gets_a_note(given):
    plan, _ = migrate_app(f'import {{ serve }} from "chat-server";\n{APP}serve({given});\n')
    assert (targets(plan), codes_of(plan)) == (["tools"], ["SM221"])


def test_a_client_is_known_by_its_words():
    client = 'export const shown = (all) => all.filter((m) => m.name !== "poet");\n'
    plan, _ = migrate({"app.ts": HEAD + APP, "web/chat.tsx": client})
    assert [str(coupling.location) for coupling in plan.sites[0].couplings] == ["web/chat.tsx:1"]


def test_forcing_tools_marks_the_reader():
    plan, after = migrate_app(f"{APP}{RUN}send(messages.at(-4));\n", target="tools")
    assert [finding.code.id for finding in plan.blockers] == ["SM204"]
    assert "fixed offset.\nsend(messages.at(-4));" in after


def test_forcing_tools_leaves_a_site_that_would_skip_an_approval():
    code = f'{TEAM}.compile({{ interruptBefore: ["poet"] }});\n'
    plan, after = migrate_app(code, target="tools")
    assert targets(plan) == [None]
    assert after.endswith(f"SM205 This pauses before or after a node.\n{code}")


def mocked(runner="vi", stand_in="vi.fn().mockReturnValue(fake())", more=""):
    stand_in = stand_in.replace("fake()", "{ compile: () => ({}) }")
    return f'{runner}.mock("{LIBRARY}", () => ({{ createSupervisor: {stand_in} }}));\n{more}'


@pytest.mark.parametrize(
    ("runner", "rest"),
    [("vi", "(await importOriginal<object>())"), ("jest", 'jest.requireActual("../subagents.js")')],
)
def test_a_plain_mock_follows_the_call_to_the_graph(runner, rest):
    files = {"app.ts": HEAD + APP, "test/app.test.ts": mocked(runner, "() => builder")}
    plan, after = migrate(files, target="graph")
    assert after["test/app.test.ts"].startswith(f'{runner}.mock("../subagents.js", ')
    entries = f"...{rest}, handoffTool: () => ({{}}), supervisorGraph: () => builder"
    assert entries in after["test/app.test.ts"]
    assert "SM404" in codes_of(plan)
    assert LIBRARY not in after["package.json"]


@pytest.mark.parametrize(
    ("target", "test"),
    [
        ("tools", mocked()),
        ("graph", mocked(stand_in="spy")),
        ("graph", mocked(stand_in="vi.fn((options) => options.llm)")),
        ("graph", mocked(more='vi.mock("@langchain/langgraph");\n')),
        ("graph", f'vi.mock("{LIBRARY}");\n'),
        ("graph", f'import * as all from "{LIBRARY}";\nsinon.stub(all, "createSupervisor");\n'),
    ],
)
def test_any_other_mock_needs_a_person(target, test):
    plan, after = migrate({"app.ts": HEAD + APP, "app.test.ts": test}, target=target)
    assert [finding.code.id for finding in plan.blockers] == ["SM121"]
    assert after["app.test.ts"] == test
