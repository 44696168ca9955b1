"""Readers in TypeScript. A word in capitals stands for the start of a common one."""

import json
import re

import pytest

from tests.codemods.rules.apps import form, form_of
from tests.codemods.typescript.apps import TEAM, migrate_app

APP = f"const app = {TEAM}.compile();\nawait app.invoke(input);\n"
RUN = "const { messages } = await app.invoke(input);\n"
UPDATES = "for await (const chunk of await app.stream(input)) "
TOKENS = 'for await (const [token, meta] of await app.stream(input, { streamMode: "messages" })) '
DEEP = """for await (const [, [token]] of await app.stream(input, {
  streamMode: "messages", subgraphs: true })) """
EVENTS = 'for await (const event of app.streamEvents(input, { version: "v2" })) '
GRAPH = 'import { Annotation, Command, StateGraph } from "@langchain/langgraph";\n'
READERS = """
by_agent: UPDATES send(chunk.poet?.messages);
by_agent: UPDATES if ("supervisor" in chunk) done();
by_agent: UPDATES { const { critic: review } = chunk; send(review); }
by_agent: UPDATES for (const [node] of Object.entries(chunk)) if (node === "poet") f();
by_agent: UPDATES switch (Object.keys(chunk)[0]) { case "poet": f(); }
by_agent: UPDATES send({ node: Object.keys(chunk)[0] });
by_agent: UPDATES res.write(`event: ${Object.keys(chunk)[0]}`);
by_agent: UPDATES for (const node in chunk) results[node] = chunk[node];
by_agent: const path = []; UPDATES path.push(...Object.keys(chunk)); save({ path });
graph: TOKENS if (meta.langgraph_checkpoint_ns.startsWith("poet")) send(token);
graph: TOKENS send({ agent: meta.checkpoint_ns.split(":")[0], token });
graph: EVENTS if (event.name === "critic") f();
graph: TOKENS if (meta.langgraph_node === "agent") send(token);
graph: EVENTS if (event.metadata?.langgraph_node !== "agent") continue;
graph: EVENTS if (event.name === "LangGraph") finish(event.data.output);
keep: RUN messages.findLast((m) => m.name === "poet");
keep: RUN messages.filter(({ name }) => ["poet"].includes(name));
keep: RUN res.json(messages.map((m) => ({ author: m.name, text: m.text })));
keep: RUN messages.filter((m) => !m.text.startsWith("Transferring back"));
graph: RUN send(messages.at(-4));
graph: RUN send(messages.at(-settings.back));
graph: RUN send(messages[settings.position]);
graph: RUN let last; for (const m of messages) { if (m.name === "poet") f(last); last = m; }
keep: RUN for (let i = 0; i < messages.length; i++) f(messages[i].name);
keep: RUN send(messages[messages.findIndex((m) => m.name === "poet")]);
graph: RUN for (let i = messages.length - 1; i > 0; i--) if (messages[i].name) f(messages[i - 1]);
keep: RUN for (let i = messages.length - 1; i > 0; i--) if (messages[i].name) f(messages[i]);
graph: RUN send(messages[messages.length - 2]);
graph: RUN const [, , , answer] = messages;
keep: RUN send(messages.filter((m) => m.getType() === "ai"));
keep: RUN send(messages.filter(isAIMessage).map((m) => m.text).join());
keep: RUN send(messages.filter((m) => !(m instanceof ToolMessage)));
keep: RUN for (const m of messages) if (m.type === "ai") reply += m.text;
keep: RUN for (let i = 0; i < n; i++) if (messages[i].type === "ai") all.push(i);
keep: RUN const last = messages.findLast((m) => m.type === "tool");
keep: RUN send(messages.reduce((sum, m) => sum + m.usage_metadata.total_tokens, 0));
keep: RUN send(messages.flatMap((m) => m.additional_kwargs.sources ?? []));
graph: TOKENS if (isAIMessageChunk(token)) send(token.text);
graph: TOKENS { if (token.getType() === "tool") continue; send(token.text); }
graph: await app.invoke(input, { interruptBefore: ["poet"] });
graph: await app.getState(config, { subgraphs: true });
graph: if ((await app.getState(config)).next.includes("poet")) ask();
graph: await app.updateState(config, values, "poet");
graph: GRAPH await app.invoke(new Command({ goto: "poet" }));
tools: RUN send(messages.at(-1).text);
tools: RUN send(messages[messages.length - 1].content, messages[0]);
tools: RUN send(messages.findLast((m) => m.type === "ai"));
tools: RUN const said = messages.filter((m) => m.type === "ai"); send(said[said.length - 1]);
tools: RUN for (const m of messages.reverse()) if (m.type === "ai") { send(m); break; }
tools: RUN send(messages.filter((m) => m.type === "human"));
keep: RUN await app.invoke({ messages: [...messages.slice(-20), question] });
tools: await app.getState(config); await app.updateState(config, values);
tools: const other = load(); for await (const c of other.stream()) if ("poet" in c) f();
tools: UPDATES console.log(chunk);
tools: UPDATES for (const [node, data] of Object.entries(chunk)) console.log(`${node}:`, data);
by_agent: const path = []; UPDATES path.push(...Object.keys(chunk)); console.log(path.join());
tools: UPDATES if (chunk.__interrupt__) ask();
graph: TOKENS send(token.text);
keep: DEEP if (isAIMessageChunk(token)) send(token.text);
keep: EVENTS if (event.event === "on_chat_model_stream") send(event.data.chunk);
tools: RUN for (const m of messages) console.log(`${m.name}: ${m.text}`);
tools: RUN console.log(messages.map((m) => ({ name: m.name, text: m.text })));
keep: RUN messages.forEach((m) => { if (m.type === "ai") console.log(m.text); });
keep: RUN send(messages.map((m) => ({ role: m.type === "human" ? "user" : "assistant" })));
tools: console.log((await app.getGraphAsync()).drawMermaid());
"""


@pytest.mark.parametrize("line", READERS.strip().splitlines())
def test_a_reader_takes_its_form(line):
    wanted, _, reader = line.partition(": ")
    reader = re.sub(r"\b(RUN|UPDATES|TOKENS|EVENTS|DEEP|GRAPH) ", lambda m: globals()[m[1]], reader)
    plan, _ = migrate_app(f"{APP}{reader}\n", keep="auto")
    assert form_of(plan.sites[0]) == wanted


READ = "send((await graph.invoke(ask)).messages.at(-3));"


@pytest.mark.parametrize(
    ("exported", "other"),
    [
        ("export default app;", f'import graph from "./main.js";\n{READ}'),
        ("export { app as desk };", f'import {{ desk as graph }} from "./main.js";\n{READ}'),
        ("export { app };", f'import * as all from "./main.js";\nconst graph = all.app;\n{READ}'),
        ("export { app };", f'const {{ app: graph }} = await import("./main.js");\n{READ}'),
        ("module.exports = { app };", f'const graph = require("./main.js").app;\n{READ}'),
        (
            "export class Desk { graph = app; get team() { return this.graph; } }",
            'import { Desk } from "./main.js";\n'
            "class Api { constructor(private desk: Desk) {}\n"
            f"async chat() {{ const graph = this.desk.team; {READ} }} }}",
        ),
        (
            'export const all = new Map([["desk", app]]);',
            f'import {{ all }} from "./main.js";\nconst graph = all.get(thread);\n{READ}',
        ),
        (
            "export const desk = { app, async chat() { const graph = this.app; " + READ + " } };",
            "",
        ),
    ],
)
def test_the_graph_is_followed_into_another_file(exported, other):
    assert form("typescript", f"await app.invoke(ask);\n{exported}", {"other.ts": other}) == "graph"


def test_a_served_graph_keeps_its_messages():
    served = {"langgraph.json": json.dumps({"graphs": {"desk": "./main.ts:app"}})}
    assert form("typescript", "await app.invoke(ask);\nexport { app };", served) == "keep"
