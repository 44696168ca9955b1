import assert from "node:assert/strict";
import { test } from "node:test";
import { AIMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { Command, interrupt, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { RemoteGraph } from "@langchain/langgraph/remote";
import * as library from "@langchain/langgraph-supervisor";
import { createAgent } from "langchain";
import { z } from "zod";
import { withEveryCallAnswered } from "../../../../codemods/templates/typescript/conversation.js";
import { createHandoffBackMessages, createHandoffTool } from "../../../../codemods/templates/typescript/handoffs.js";
import { supervisorMiddleware } from "../../../../codemods/templates/typescript/middleware.js";
import { lastMessage, returnsFor } from "../../../../codemods/templates/typescript/returns.js";
import { subagentTool } from "../../../../codemods/templates/typescript/subagents.js";
import { taskTool } from "../../../../codemods/templates/typescript/tasks.js";
import { action, answer, ask, markersIn, outline, sameAsLibrary, Stage, THREAD } from "./kit.js";

const graphOf = (name: string, node: (state: any) => any): any =>
  new StateGraph(MessagesAnnotation).addNode("work", node).addEdge(START, "work").compile({ name });

for (const outputMode of [undefined, "full_history"]) {
  for (const addHandoffMessages of [undefined, false]) {
    for (const addHandoffBackMessages of [undefined, true, false]) {
      const options = { outputMode, addHandoffMessages, addHandoffBackMessages };
      test(`two turns with ${JSON.stringify(options)}`, async () => {
        await sameAsLibrary(async (stage) => {
          const app = stage.team(options);
          return [await answer(app), await answer(app, ask("#again")), stage.shown("a")[0]?.length];
        });
      });
    }
  }
}

test("names and descriptions of workers and supervisor", async () => {
  const name = await sameAsLibrary(async (stage) => {
    const agents = [stage.worker("Tax  Desk", undefined, { description: "Knows tax." })];
    const app = stage.team({ agents, llm: stage.model("boss", "transfer_to_tax_desk"), supervisorName: "Head Office" });
    return (await app.invoke(ask(), THREAD)).messages.pop().name;
  });
  assert.equal(name, "Head Office");
});

test("a nested team and a createAgent worker", async () => {
  await sameAsLibrary(async (stage) => {
    const leaf = createAgent({ model: stage.model("leaf"), name: "leaf" }).graph;
    const inner = stage.team({ agents: [leaf], llm: stage.model("lead", "transfer_to_leaf") }, { name: "a" });
    return answer(stage.team({ agents: [inner, stage.worker("b")], outputMode: "full_history" }));
  });
});

test("a worker's error is thrown as it is, and the next turn works", async () => {
  const failure = new RangeError("out of stock");
  const [thrown] = await sameAsLibrary(async (stage) => {
    const broken = graphOf("a", () => Promise.reject(failure));
    const app = stage.team({ agents: [broken, stage.worker("b")] });
    return [await answer(app).catch((error) => error === failure), await answer(app, ask("#again"))];
  });
  assert.equal(thrown, true);
});

test("the supervisor model's error is thrown as it is", async () => {
  const failure = new RangeError("rate limit");
  for (const form of ["library", "tools", "graph"] as const) {
    const stage = new Stage(form);
    const llm = Object.assign(stage.model("boss"), { _generate: () => Promise.reject(failure) });
    await assert.rejects(answer(stage.team({ llm })), (error) => error === failure);
  }
});

test("failures of the supervisor's own tools go back to the model in the same words", async () => {
  const results = await sameAsLibrary(async (stage) => {
    const tools = [
      action("fails", () => Promise.reject(new Error("#broken"))),
      action("picky", () => "", { schema: z.object({ count: z.number() }) }),
    ];
    await answer(stage.team({ tools, llm: stage.model("boss", "fails", "picky", "absent", "transfer_to_a") }));
    return stage.shown("boss")[3]?.filter((message) => message.type === "tool").map((message) => message.text);
  });
  assert.equal(results?.length, 3);
});

test("a returnDirect tool ends the run", async () => {
  const result = await sameAsLibrary((stage) => {
    const tools = [action("finish", () => "#done", { returnDirect: true })];
    return answer(stage.team({ tools, llm: stage.model("boss", "finish"), responseFormat: z.object({}) }));
  });
  assert.equal(result, "#done");
});

for (const next of [new Command({ resume: "#approved" }), ask("#never_mind")]) {
  test(`an interrupt in a worker is ${next instanceof Command ? "resumed" : "abandoned"}`, async () => {
    const [question] = await sameAsLibrary(async (stage) => {
      const app = stage.team({ agents: [stage.worker("a", action("pay", () => interrupt("pay?"))), stage.worker("b")] });
      const paused = await app.invoke(ask(), THREAD);
      return [paused.__interrupt__[0].value, await answer(app, next)];
    });
    assert.equal(question, "pay?");
  });
}

test("the recursion limit stops a runaway worker, and allows as many delegations", async () => {
  const results = await sameAsLibrary(async (stage) => {
    const runaway = stage.worker("a", undefined, { llm: stage.model("a", ...Array(50).fill("lookup")) });
    const run = (app: any, recursionLimit: number) => answer(app, ask(), { recursionLimit }).catch((e) => e.name);
    return [await run(stage.team({}, {}), 6), await run(stage.team({ agents: [runaway] }, {}), 8)];
  });
  assert.deepEqual(results, ["#boss_answer_2", "GraphRecursionError"]);
});

test("context and configurable values reach the worker", async () => {
  await sameAsLibrary(async (stage) => {
    const peek = action("peek", (_, config) => `#${config.context.tenant} #${config.configurable.user}`);
    const app = stage.team({ agents: [stage.worker("a", peek)], contextSchema: z.object({ tenant: z.string() }) }, {});
    await answer(app, ask(), { context: { tenant: "acme" }, configurable: { user: "ann" } });
    assert.equal(stage.shown("a")[1]?.pop()?.text, "#acme #ann");
  });
});

test("a remote worker keeps its thread id", async () => {
  const thread = await sameAsLibrary(async (stage) => {
    let seen: string | undefined;
    const remote: any = Object.assign(new RemoteGraph({ graphId: "a", client: {} as any }), { name: "a" });
    remote.invoke = async (_input: unknown, config: any) => {
      seen = config.configurable.thread_id;
      return { messages: [{ type: "ai", content: "#remote_answer", id: "remote-1" }] };
    };
    await answer(stage.team({ agents: [remote, stage.worker("b")] }));
    return seen;
  });
  assert.ok(thread && thread !== THREAD.configurable.thread_id);
});

test("the library's other exports", async () => {
  await sameAsLibrary(async (stage) => {
    const source = stage.form === "library" ? library : { createHandoffTool, createHandoffBackMessages };
    const toB = source.createHandoffTool({ agentName: "b", description: "Ask b." });
    const node = stage.worker("a", toB as any);
    const graph = new StateGraph(MessagesAnnotation).addNode("a", node, { ends: ["b"] });
    const app = graph.addNode("b", stage.worker("b")).addEdge(START, "a").compile();
    return [outline((await app.invoke(ask())).messages), outline(source.createHandoffBackMessages("a", "The Boss"))];
  });
});

test("the graph target streams the same nodes and messages", async () => {
  const updates = async (stage: Stage) => {
    const seen = [];
    for await (const chunk of await stage.team().stream(ask(), THREAD)) {
      seen.push(Object.entries<any>(chunk).map(([node, update]) => [node, outline(update.messages)]));
    }
    return seen;
  };
  assert.deepEqual(await updates(new Stage("graph")), await updates(new Stage("library")));
});

test("a supervisor on createReactAgent keeps its inner nodes", async () => {
  const nodes = await Promise.all(
    (["library", "react"] as const).map(async (form) => {
      const app = new Stage(form).team({ preModelHook: () => ({}) });
      const seen = [];
      for await (const [, update] of await app.stream(ask(), { ...THREAD, subgraphs: true })) seen.push(...Object.keys(update));
      return seen;
    }),
  );
  assert.ok(nodes[0]?.includes("pre_model_hook"));
  assert.deepEqual(nodes[1], nodes[0]);
});

for (const form of ["tools", "kept"] as const) {
  test(`of two handoffs at once only the first runs, so one answer resumes one pause: ${form}`, async () => {
    const stage = new Stage(form);
    const agents = ["a", "b"].map((name) => stage.worker(name, action("pay", () => interrupt(name))));
    const app = stage.team({ agents, llm: stage.model("boss", "transfer_to_a+transfer_to_b", "transfer_to_b") });
    const asked = async (input: unknown) => (await app.invoke(input, THREAD)).__interrupt__?.map((i: any) => i.value);
    const yes = () => new Command({ resume: "#yes" });
    assert.deepEqual([await asked(ask()), await asked(yes()), await asked(yes())], [["a"], ["b"], undefined]);
  });
}

test("a message that is added on resuming reaches every model, in a history that providers accept", async () => {
  await sameAsLibrary(async (stage) => {
    const app = stage.team({ agents: [stage.worker("a", action("pay", () => interrupt("pay?"))), stage.worker("b")] });
    await app.invoke(ask(), THREAD);
    const resumed = await answer(app, new Command({ resume: "#yes", update: ask("#window") }));
    await app.invoke(ask("#again"), THREAD);
    return resumed;
  });
});

test("a message that is added to a paused thread reaches every model", async () => {
  await sameAsLibrary(async (stage) => {
    const app = stage.team({ agents: [stage.worker("a", action("pay", () => interrupt("pay?"))), stage.worker("b")] });
    await app.invoke(ask(), THREAD);
    await app.updateState(THREAD, ask("#window"));
    return [await answer(app, new Command({ resume: "#yes" })), await answer(app, ask("#again"))];
  });
});

test("results follow their calls when ids repeat, and a result without a call stays", () => {
  const call = (...ids: string[]) => new AIMessage({ tool_calls: ids.map((id) => ({ id, name: "f", args: {} })) });
  const result = (id: string, content: string) => new ToolMessage({ tool_call_id: id, content });
  const given = [call("0"), call("0", "0"), new HumanMessage("hi"), result("0", "x"), result("0", "y"), result("1", "z")];
  assert.deepEqual(withEveryCallAnswered(given).map(({ text }) => text), ["", "No result.", "", "x", "y", "hi", "z"]);
});

for (const options of [{}, { outputMode: "full_history" }, { addHandoffMessages: false }]) {
  test(`keep stores the library's conversation without its notices: ${JSON.stringify(options)}`, async () => {
    const stored = async (stage: Stage, more: object) => {
      const app = stage.team({ ...options, ...more });
      await answer(app);
      return outline((await app.invoke(ask("#again"), THREAD)).messages);
    };
    const expected = await stored(new Stage("library"), { addHandoffBackMessages: false });
    assert.deepEqual(await stored(new Stage("kept"), {}), expected);
  });
}

test("the model gets a kept answer as one tool result, after a hook's edits", async () => {
  const stage = new Stage("kept");
  const mask = (m: any) => (m.name === "a" ? new AIMessage({ id: m.id, content: "#masked" }) : m);
  const app = stage.team({ preModelHook: ({ messages }: any) => ({ llmInputMessages: messages.map(mask) }) });
  const { messages } = await app.invoke(ask(), THREAD);
  assert.deepEqual(outline(stage.shown("boss")[1]?.slice(3) ?? []), [["tool", "transfer_to_a", "#masked"]]);
  assert.equal(messages[2].response_metadata.agent, "a");
});

test("a task tool shows the worker only its request", async () => {
  const stage = new Stage("tools");
  const runtime = { toolCallId: "1", config: {} };
  await taskTool(stage.worker("a"), { returns: lastMessage }).invoke({ request: "#task" }, runtime as any);
  assert.deepEqual(markersIn(stage.shown("a")[0]), ["#a_prompt", "#task"]);
});

test("one delegation leaves four messages, and the prompt stays plain text", async () => {
  const stage = new Stage("tools");
  const app = createAgent({
    model: stage.model("boss", "transfer_to_a"),
    tools: [subagentTool(stage.worker("a"), { returns: lastMessage })],
    systemPrompt: "#rules",
    middleware: [supervisorMiddleware()],
    name: "supervisor",
  }).graph;
  const { messages } = await app.invoke(ask());
  assert.deepEqual(messages.map((message: any) => message.text), ["#question", "", "#a_answer_1", "#boss_answer_1"]);
  assert.equal(stage.shown("boss")[0]?.[0]?.content, "#rules");
});

test("a nameless worker and an unknown output mode are refused", () => {
  assert.throws(() => subagentTool(graphOf("LangGraph", () => ({})), { returns: lastMessage }), /needs a name/);
  assert.throws(() => returnsFor("all"), /not "all"/);
});

for (const outputMode of ["last_message", "full_history"]) {
  test(`a worker that rewrites an earlier message, with ${outputMode}`, async () => {
    const first = await sameAsLibrary(async (stage) => {
      const redact = ({ messages }: any) => ({
        messages: [{ role: "user", id: messages[0].id, content: "#redacted" }, new AIMessage("#done")],
      });
      const app = stage.team({ agents: [graphOf("a", redact), stage.worker("b")], outputMode });
      return (await app.invoke(ask(), THREAD)).messages[0].text;
    });
    assert.equal(first, outputMode === "full_history" ? "#redacted" : "#question");
  });
}
