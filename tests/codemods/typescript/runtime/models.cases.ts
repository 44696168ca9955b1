import assert from "node:assert/strict";
import { test } from "node:test";
import { AIMessage, HumanMessage, RemoveMessage, SystemMessage, ToolMessage } from "@langchain/core/messages";
import { ChatPromptTemplate } from "@langchain/core/prompts";
import { Annotation, Command, InMemoryStore, interrupt, MessagesAnnotation, REMOVE_ALL_MESSAGES } from "@langchain/langgraph";
import { AzureChatOpenAI, ChatOpenAI } from "@langchain/openai";
import { initChatModel } from "langchain";
import { z } from "zod";
import { action, answer, ask, FORMS, markersIn, sameAsLibrary, Stage, THREAD } from "./kit.js";

const stateSchema = Annotation.Root({ ...MessagesAnnotation.spec, customer: Annotation<string> });
const byState = (state: any, config: any) => [
  { role: "system", content: `${state.customer} #${config.configurable.thread_id}` },
  ...state.messages,
];

const PROMPTS = {
  none: undefined,
  message: new SystemMessage({ content: [{ type: "text", text: "#cached", cache_control: { type: "ephemeral" } }] }),
  function: byState,
  "function that returns text": async (state: any) => `Serve ${state.customer}`,
  template: ChatPromptTemplate.fromMessages([["system", "Serve {customer}"], ["placeholder", "{messages}"]]),
};
for (const [kind, prompt] of Object.entries(PROMPTS)) {
  test(`prompt: ${kind}`, async () => {
    await sameAsLibrary((stage) => answer(stage.team({ prompt, stateSchema }), { ...ask(), customer: "#acme" }));
  });
}

const humanOnly = (state: any) => state.messages.filter((message: any) => message.type === "human").slice(-1);
const PRE_HOOKS = {
  "chooses the input": (state: any) => ({ llmInputMessages: humanOnly(state) }),
  "removes history": (state: any) => ({ messages: [new RemoveMessage({ id: REMOVE_ALL_MESSAGES }), ...humanOnly(state)] }),
  "adds a message": () => ({ messages: [new HumanMessage({ id: "reminder", content: "#reminder" })] }),
  "edits a message": (state: any) => ({ messages: [new HumanMessage({ id: state.messages[0].id, content: "#masked" })] }),
  "writes state for the prompt": () => new Command({ update: { customer: "#from_hook" } }),
};
for (const [kind, preModelHook] of Object.entries(PRE_HOOKS)) {
  test(`a preModelHook that ${kind}`, async () => {
    await sameAsLibrary(async (stage) => {
      const app = stage.team({ preModelHook, stateSchema, prompt: byState });
      await answer(app, { ...ask(), customer: "#acme" });
      const result = await app.invoke(ask("#again"), THREAD);
      return [markersIn(result.messages.map((message: any) => message.content)), result.customer];
    });
  });
}

test("a postModelHook rewrites the answer before the structured response is made", async () => {
  const postModelHook = ({ messages, customer }: any) => {
    const last = messages[messages.length - 1];
    return last.tool_calls.length ? {} : { messages: [new AIMessage({ id: last.id, content: `#for ${customer}` })] };
  };
  const text = await sameAsLibrary((stage) =>
    answer(stage.team({ postModelHook, stateSchema, responseFormat: z.object({}) }), { ...ask(), customer: "#acme" }),
  );
  assert.equal(text, "#for #acme");
});

for (const resume of ["yes", "no"]) {
  test(`a postModelHook asks for approval and hears ${resume}`, async () => {
    const postModelHook = ({ messages }: any) => {
      const [call] = messages[messages.length - 1].tool_calls;
      if (call?.name !== "transfer_to_a" || interrupt("allow?") === "yes") return {};
      return { messages: [new ToolMessage({ tool_call_id: call.id, content: "#refused" })] };
    };
    const calls = await sameAsLibrary(async (stage) => {
      const app = stage.team({ postModelHook });
      await answer(app);
      await answer(app, new Command({ resume }));
      return stage.shown("a").length;
    });
    assert.equal(calls, resume === "yes" ? 2 : 0);
  });
}

for (const option of ["prompt", "preModelHook", "postModelHook"]) {
  test(`an error from ${option} is thrown as it is`, async () => {
    const failure = new RangeError("over budget");
    for (const form of ["library", "tools", "graph"] as const) {
      const app = new Stage(form).team({ [option]: () => Promise.reject(failure) });
      await assert.rejects(answer(app), (error) => error === failure);
    }
  });

  test(`${option} is given the store and the context`, async () => {
    const seen = await sameAsLibrary(async (stage) => {
      const given = new Set();
      const reader = (state: any, config: any) => {
        given.add(`${config.context.tenant} ${typeof config.store.get}`);
        return option === "prompt" ? state.messages : {};
      };
      await answer(stage.team({ [option]: reader }, { store: new InMemoryStore() }), ask(), { context: { tenant: "acme" } });
      return [...given];
    });
    assert.deepEqual(seen, ["acme function"]);
  });
}

test("a preModelHook can interrupt", async () => {
  await sameAsLibrary(async (stage) => {
    const preModelHook = ({ messages }: any) => (messages.length === 1 && interrupt("go on?"), {});
    const app = stage.team({ preModelHook });
    const paused = await app.invoke(ask(), THREAD);
    return [paused.__interrupt__[0].value, await answer(app, new Command({ resume: "yes" }))];
  });
});

test("a hook that jumps is refused", async () => {
  const app = new Stage("tools").team({ postModelHook: () => new Command({ goto: "tools" }) });
  await assert.rejects(answer(app), /cannot use `goto`/);
});

for (const responseFormat of [z.object({}), { schema: { type: "object" }, prompt: "#summarise", strict: true }]) {
  test(`responseFormat ${"schema" in responseFormat ? "with a prompt and options" : "as a schema"}`, async () => {
    const [structured] = await sameAsLibrary(async (stage) => {
      const llm = stage.model("boss", "transfer_to_a").withConfig({ tags: ["bound"] });
      const result = await stage.team({ responseFormat, llm }).invoke(ask(), THREAD);
      return [result.structuredResponse, result.messages.pop().text];
    });
    assert.ok(structured.saw.includes("#a_answer_1"));
  });
}

test("a worker's structured response reaches the result", async () => {
  const structured = await sameAsLibrary(async (stage) => {
    const agents = [stage.worker("a", undefined, { responseFormat: z.object({}) }), stage.worker("b")];
    return (await stage.team({ agents }).invoke(ask(), THREAD)).structuredResponse;
  });
  assert.ok(structured.saw.includes("#found_by_a"));
});

test("inline agent names", async () => {
  const shown = await sameAsLibrary(async (stage) => {
    const app = stage.team({ includeAgentName: "inline" });
    await answer(app);
    await answer(app, ask("#again"));
    return stage.shown("boss")[3]?.slice(-2)[0]?.text;
  });
  assert.equal(shown, "<name>supervisor</name><content>#boss_answer_2</content>");
});

test("a model with bound tools and a bound choice", async () => {
  await sameAsLibrary(async (stage) => {
    const handoff = action("transfer_to_a", () => "", { description: "Ask another agent for help." });
    const llm = stage.model("boss", "transfer_to_a").bindTools([handoff], { tool_choice: "auto" });
    await answer(stage.team({ llm, agents: [stage.worker("a")] }));
    assert.equal(stage.log[0]?.toolChoice, "auto");
  });
});

const AZURE = {
  azureOpenAIApiKey: "unused",
  azureOpenAIBasePath: "http://127.0.0.1",
  azureOpenAIApiDeploymentName: "unused",
  azureOpenAIApiVersion: "1",
};
const OPENAI_MODELS: Record<string, (fields: any) => unknown> = {
  plain: (fields) => new ChatOpenAI(fields),
  strict: (fields) => new ChatOpenAI({ ...fields, supportsStrictToolCalling: true }),
  "pre-bound": (fields) => new ChatOpenAI(fields).bindTools([action("old", () => "")], { tool_choice: "required" }),
  "with config": (fields) => new ChatOpenAI(fields).withConfig({ stop: ["END"] }),
  "with retries": (fields) => new ChatOpenAI(fields).withRetry(),
  Azure: (fields) => new AzureChatOpenAI({ ...fields, ...AZURE }),
  initChatModel: (fields) => initChatModel("gpt-4o", { ...fields, modelProvider: "openai" }),
};
for (const [kind, makeModel] of Object.entries(OPENAI_MODELS)) {
  test(`OpenAI gets the same request: ${kind}`, async () => {
    const bodies: unknown[] = [];
    const fetch = async (_url: unknown, init: any) => {
      bodies.push(JSON.parse(init.body, (key, value) => (key === "$schema" ? undefined : value)));
      return Response.json({ id: "1", choices: [{ message: { role: "assistant", content: "{}" } }] });
    };
    for (const form of Object.keys(FORMS) as (keyof typeof FORMS)[]) {
      const llm = await makeModel({ model: "gpt-4o", apiKey: "unused", maxRetries: 0, configuration: { fetch } });
      await answer(new Stage(form).team({ llm, responseFormat: z.object({}) }));
    }
    assert.deepEqual(bodies, Array(5).fill(bodies.slice(0, 2)).flat());
  });
}
