"""A TypeScript app's own scripts, commands and modules are run on both sides."""

import socket

from equivalence import Settings, compare_folders, record
from tests.equivalence.kit import only

TEAM = """
import { tool } from "@langchain/core/tools";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent } from "langchain";
import { z } from "zod";

const model = new ChatOpenAI({ model: "gpt-4o" });
const sales = createAgent({ model, name: "sales" }).graph;
"""
OLD = f"""{TEAM}
import {{ createSupervisor }} from "@langchain/langgraph-supervisor";
export const workflow = createSupervisor({{ agents: [sales], llm: model }});
export const app = workflow.compile();
"""
NEW = f"""{TEAM}
const ask = async () => (await sales.invoke({{ messages: "Sell." }})).messages.at(-1).text;
const tools = [tool(ask, {{ name: "transfer_to_sales", description: "", schema: z.object({{}}) }})];
export const app = createAgent({{ model, tools, name: "supervisor" }}).graph;
"""
FILES = {
    "chat.ts": """
import { createInterface } from "node:readline/promises";
import { app } from "./graph.js";

const terminal = createInterface({ input: process.stdin, output: process.stdout });
terminal.on("close", () => console.log("Bye."));
await new Promise((resolve) => setTimeout(resolve, 50));
while (true) {
  const messages = [{ role: "user", content: await terminal.question("You: ") }];
  for await (const { event, data, metadata } of app.streamEvents({ messages }, { version: "v2" })) {
    const speaker = metadata.checkpoint_ns?.split(":")[0];
    if (event === "on_chat_model_stream" && speaker === "sales") console.log(data.chunk.text);
  }
}
""",
    "drawing.ts": 'export { workflow } from "./graph.js";\n',
    "routes.ts": 'import { app } from "./graph.js";\nexport const post = (b) => app.invoke(b);\n',
    "graph.test.ts": """
import assert from "node:assert";
import { app } from "./graph.js";

const { messages } = await app.invoke({ messages: [{ role: "user", content: "Hello" }] });
assert(messages.some((message) => message.name === "sales"));
""",
}


def test_a_chat_loop_a_test_suite_and_an_import_each_show_a_loss(make_side):
    old, new = (make_side({**FILES, "graph.ts": g}, n) for n, g in (("old", OLD), ("new", NEW)))
    for side in (old, new):
        (side.folder / "node_modules").symlink_to(side.origin / "node_modules")
    tests = "node --import tsx --test graph.test.ts"
    with only("direct answer"):
        result = compare_folders(old, new, Settings(run=(tests,)))
    assert {one.id: one.text for one in result.differences} == {
        "chat.ts:output:gone": "chat.ts no longer shows sales's answer.",
        f"{tests}:exit-status": f"{tests} does not end as it did.",
    }
    (failure,) = result.failures
    assert failure.entry == "drawing.ts" and "'workflow'" in failure.why
    assert [one.names for one in result.not_checked if one.kind == "readers"] == [("routes.ts:2",)]


NEEDY = """
import net from "node:net";

const region = process.env.SHOP_REGION;
if (!region || !process.env.SHOP_TOKEN) throw new Error("Not configured.");
if (process.env.SHOP_CACHE_URL) throw new Error("This one is optional, and must stay unset.");
net.connect(PORT, "127.0.0.1").write("PING");
await fetch("http://127.0.0.1:PORT/prompt").catch(() => "the built-in prompt");
"""


def test_an_app_loads_without_its_services_and_lists_all_that_it_lacks(make_side):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        files = {
            "desk/graph.ts": NEEDY.replace("PORT", str(port)) + OLD,
            "shop/graph.ts": f'import "@crm/sdk/client";\nimport "./books.js";\n{OLD}',
            "shop/books.ts": 'import "path";\nexport const open = () => import("ledger_sdk");',
        }
        with only("sales alone"):
            result = record(make_side(files))[1]
    assert [(one.label, one.verdict.value) for one in result.supervisors] == [
        ("desk/graph.ts", "equivalent")
    ]
    assert {one.what for one in result.stopped} == {f"a connection to 127.0.0.1:{port}"}
    (failure,) = result.failures
    assert failure.advice == "Install @crm/sdk, ledger_sdk, or stub what no model needs."
    assert failure.settings == ('stub = ["@crm/sdk", "ledger_sdk"]',)
