"""A TypeScript service's routes are called on both sides, whatever serves them."""

from equivalence import compare_folders
from tests.equivalence.kit import only
from tests.equivalence.test_doors import edited

GRAPH = """
import { tool } from "@langchain/core/tools";
import { interrupt, MemorySaver } from "@langchain/langgraph";
import { createSupervisor } from "@langchain/langgraph-supervisor";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent } from "langchain";
import { z } from "zod";

const llm = new ChatOpenAI({ model: "gpt-4o" });
const pay = tool(({ amount }) => {
  const request = { kind: "approval", question: `Pay ${amount} (net)?` };
  throw new Error(`a real tool was called, and got ${interrupt(request)}`);
}, { name: "pay", description: "Pay a sum back.", schema: z.object({ amount: z.number() }) });
const agents = [createAgent({ model: llm, tools: [pay], name: "billing" }).graph];
export const desk = createSupervisor({ agents, llm }).compile({ checkpointer: new MemorySaver() });

export async function run(input: any, thread_id: string) {
  const result: any = await desk.invoke(input, { configurable: { thread_id } });
  return result.__interrupt__?.[0].value.question ?? result.messages.at(-1).text;
}
export const ask = (content: string) => ({ messages: [{ role: "user", content }] });
"""
FILES = {
    "graph.ts": GRAPH,
    "routes.ts": """
import { Command } from "@langchain/langgraph";
import { Router } from "express";
import { ask, run } from "./graph.js";

const caught = (handler: any) => (req: any, res: any, next: any) => handler(req, res).catch(next);
export const routes = Router();
routes.post("/:id/chat", caught(async (req: any, res: any) => {
  const { message, model = "gpt-4o" } = req.body as { message: string; model?: string };
  res.write(`data: ${await run(ask(message), req.params.id)}\\n\\n`);
}));
routes.post("/:id/resume", async (req, res) => {
  if (req.body.action !== "accept") return res.sendStatus(400);
  res.json({ answer: await run(new Command({ resume: req.body.action }), req.params.id) });
});
routes.get("/health", () => process.exit(9));
""",
    "server.ts": """
import express from "express";
import { routes } from "./routes.js";

async function start() {
  await new Promise((resolve) => setTimeout(resolve, 50));
  express().use(express.json()).use("/threads", routes).listen(3000);
}
start();
""",
    "fast.ts": """
import Fastify from "fastify";
import { ask, run } from "./graph.js";

const properties = { utterance: { type: "string" }, sessionId: { type: "string" } };
const body = { type: "object", required: ["utterance", "sessionId"], properties };
const server = Fastify();
server.register(async (api) => {
  api.post("/ask", { schema: { body } }, async ({ body }: any) => ({
    said: await run(ask(body.utterance), body.sessionId),
  }));
}, { prefix: "/v2" });
await server.listen({ port: 3000 });
""",
    "plain.ts": """
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { ask, run } from "./graph.js";

createServer(async (req, res) => {
  if (req.url === "/health") return res.end("ok");
  if (req.method !== "POST" || req.url !== "/ask") return res.writeHead(404).end();
  const { prompt } = JSON.parse(await text(req));
  res.end(await run(ask(prompt), "one"));
}).listen(3000);
""",
    "src/app/api/(chat)/[thread]/route.ts": """
import { z } from "zod";
import { ask, run } from "../../../../../graph.js";

const Body = z.object({ wish: z.string().min(1), tone: z.string().optional() });
export async function POST(request: Request, { params }: any) {
  const given = Body.parse(await request.json());
  return Response.json(await run(ask(given.wish), (await params).thread));
}
""",
}
EDITS = {
    "routes.ts": [("new Command({ resume: req.body.action })", "ask(req.body.action)")],
    "src/app/api/(chat)/[thread]/route.ts": [("given.wish", "given.wish.nothing.here")],
}


def test_each_framework_is_opened_and_each_harm_found(make_side):
    with only("direct answer"):
        result = compare_folders(make_side(FILES, "old"), make_side(edited(FILES, EDITS), "new"))
    assert [one.id for one in result.causes] == [
        "server.ts:POST /threads/{id}/resume:input:input",
        "src/app:POST /api/{thread}:status",
    ]
    asking = {f"{one.door} {one.request}" for one in result.exchanges if "approval" in one.old}
    assert asking == {
        "fast.ts POST /v2/ask",
        "plain.ts POST /ask",
        "server.ts POST /threads/{id}/chat",
        "src/app POST /api/{thread}",
    }
    asked, resumed, *_ = (one for one in result.exchanges if one.door == "server.ts")
    assert asked.old == asked.new == "data: <the request for approval>"
    assert resumed.old == '{"answer":"<supervisor\'s answer>"}'
    assert [one.text for one in result.not_checked if one.kind in ("routes", "scripts")] == []
