import assert from "node:assert/strict";
import { test } from "node:test";
import { AIMessage } from "@langchain/core/messages";
import * as langgraph from "@langchain/langgraph";
import { withLangGraph } from "@langchain/langgraph/zod";
import { z as z3 } from "zod/v3";
import { z } from "zod/v4";
import { agentState } from "../../../../codemods/templates/typescript/state.js";
import { answer, ask, sameAsLibrary, Stage, THREAD } from "./kit.js";

const { Annotation, MessagesAnnotation, MessagesValue, MessagesZodMeta, ReducedValue, START } = langgraph;
const merge = (one: object, other: object) => ({ ...one, ...other });
const reduced = (fn: any, initial: () => any): any => ({ reducer: { fn }, default: initial });

function writer(name: string, schema: any, write: (state: any) => object): any {
  const node = (state: any) => ({ ...write(state), messages: [new AIMessage(`#${name}_wrote`)] });
  return new langgraph.StateGraph<any, any, any, string>(schema).addNode("write", node).addEdge(START, "write").compile({ name });
}

const zodSchema = (zod: any) =>
  zod.object({
    messages: withLangGraph(zod.custom(), MessagesZodMeta),
    customer: zod.string(),
    plan: zod.string().optional(),
    facts: withLangGraph(zod.any(), reduced(merge, () => ({ given: 0 }))),
  });
const SCHEMAS = {
  Annotation: Annotation.Root({
    ...MessagesAnnotation.spec,
    customer: Annotation<string>,
    plan: Annotation<string>(),
    facts: Annotation<object>({ reducer: merge, default: () => ({ given: 0 }) }),
  }),
  "zod 3": zodSchema(z3),
  "zod 4": zodSchema(z),
  StateSchema: new langgraph.StateSchema({
    messages: MessagesValue,
    // The types of zod 3.25 do not fit here.
    customer: z.string() as any,
    plan: z.string().optional() as any,
    facts: new ReducedValue(z.any().default({ given: 0 }) as any, { reducer: merge }),
  }),
};
for (const [kind, stateSchema] of Object.entries(SCHEMAS)) {
  test(`state goes in and out: ${kind}`, async () => {
    const state = await sameAsLibrary(async (stage) => {
      const a = writer("a", stateSchema, (state) => ({ plan: `for ${state.customer}`, facts: { a: 1 } }));
      const b = writer("b", stateSchema, (state) => ({ facts: { b: state.plan } }));
      const app = stage.team({ agents: [a, b], stateSchema });
      const { messages: _, ...state } = await app.invoke({ ...ask(), customer: "acme" }, THREAD);
      return state;
    });
    assert.deepEqual(state, { customer: "acme", plan: "for acme", facts: { given: 0, a: 1, b: "for acme" } });
  });
}

test("zod still validates the input", async () => {
  const app = new Stage("tools").team({ stateSchema: SCHEMAS["zod 4"] });
  await assert.rejects(answer(app, { ...ask(), customer: 7 }), /customer/);
});

const Counted = Annotation.Root({
  ...MessagesAnnotation.spec,
  notes: Annotation<string[]>({ reducer: (all, more) => all.concat(more), default: () => [] }),
  cost: Annotation<number>({ reducer: (sum, more) => sum + more, default: () => 0 }),
  latest: Annotation<string[]>({ reducer: (_, next) => next, default: () => [] }),
  last: Annotation<string>,
});
const counter = (name: string) =>
  writer(name, Counted, (state) => ({ notes: [name], cost: 2, latest: [...state.latest, name], last: name }));

test("reducers take each write once", async () => {
  const agents = [counter("a"), counter("b")];
  const app = new Stage("tools").team({ agents, stateSchema: Counted, postModelHook: () => ({}) });
  const result = await app.invoke({ ...ask(), notes: ["given"], cost: 1, latest: ["given"] }, THREAD);
  assert.deepEqual([result.notes, result.cost, result.last], [["given", "a", "b"], 5, "b"]);
  assert.deepEqual(result.latest, ["given", "a", "b"]);
});

test("a reducer that mutates its default leaks nothing between runs", async () => {
  const push = (all: string[], more: string[]) => (all.push(...more), all);
  const stateSchema = Annotation.Root({ ...MessagesAnnotation.spec, notes: Annotation({ reducer: push, default: () => [] }) });
  const app = new Stage("tools").team({ stateSchema }, {});
  await app.invoke({ ...ask(), notes: ["first"] });
  assert.deepEqual((await app.invoke({ ...ask(), notes: ["second"] })).notes, ["second"]);
});

test("a key with a leading underscore is refused as tools, and kept by the graph", async () => {
  const stateSchema = Annotation.Root({ ...MessagesAnnotation.spec, _token: Annotation<string> });
  assert.throws(() => agentState(stateSchema), /"_token"/);
  const agents = [writer("a", stateSchema, (state) => ({ _token: `${state._token}!` }))];
  const result = await new Stage("graph").team({ agents, stateSchema }).invoke({ ...ask(), _token: "t" }, THREAD);
  assert.equal(result._token, "t!");
});

test("a worker that changes its input in place is heard, and leaks nothing between runs", async () => {
  const lengths = await sameAsLibrary(async (stage) => {
    const a = writer("a", Counted, (state) => (state.latest.push("a"), { latest: state.latest }));
    const app = stage.team({ agents: [a], llm: stage.model("boss", "transfer_to_a"), stateSchema: Counted }, {});
    return [(await app.invoke(ask())).latest.length, (await app.invoke(ask())).latest.length];
  });
  assert.deepEqual(lengths, [1, 1]);
});

test("a number from a worker without the reducer is added whole", async () => {
  const Own = Annotation.Root({ ...MessagesAnnotation.spec, cost: Annotation<number> });
  const agents = [writer("a", Own, () => ({ cost: 2 })), writer("b", Own, () => ({ cost: 5 }))];
  assert.equal((await new Stage("tools").team({ agents, stateSchema: Counted }).invoke(ask(), THREAD)).cost, 7);
});

test("fractions and stored messages are not counted twice", async () => {
  const note = () => new AIMessage({ id: "1", content: "noted" });
  const a = { name: "a", invoke: async () => ({ messages: [], cost: 0.9, notes: [note(), "new"] }) };
  const app = new Stage("tools").team({ agents: [a], stateSchema: Counted });
  const { cost, notes } = await app.invoke({ ...ask(), cost: 0.2, notes: [note()] }, THREAD);
  assert.deepEqual([cost.toFixed(6), notes.length], ["0.900000", 2]);
});

test("the graph target works out a default for each run", async () => {
  let made = 0;
  const ticket = Annotation({ reducer: (_: string, next: string) => next, default: () => `ticket ${(made += 1)}` });
  const app = new Stage("graph").team({ stateSchema: Annotation.Root({ ...MessagesAnnotation.spec, ticket }) }, {});
  assert.notEqual((await app.invoke(ask())).ticket, (await app.invoke(ask())).ticket);
});
