// What the real client packages send for a worker's answer. No request leaves the process.
import assert from "node:assert/strict";
import { test } from "node:test";
import { AIMessage, ToolMessage, type BaseMessage } from "@langchain/core/messages";
import { withoutSignedThinking } from "../../../../codemods/templates/typescript/thinking.js";
import { ask, markersIn, Stage, THREAD } from "./kit.js";

const BYTES = Buffer.from("some bytes").toString("base64");
const LOCAL = "http://127.0.0.1:9";
const load = (name: string) => import(`@langchain/${name}`);

let sent: any;
async function record(url: unknown, request?: RequestInit) {
  sent = url instanceof Request ? await url.json() : JSON.parse(String(request?.body));
  return new Response("{}", { status: 400 });
}
const common = { apiKey: "unused", maxRetries: 0 };
const openAI = { ...common, model: "gpt-4o", configuration: { fetch: record, baseURL: LOCAL } };
const bedrock = { send: async ({ input }: any) => Promise.reject(new Error(`${(sent = input)}`)) };

// Each client, with the keys under which it sends an image, a file and a sound, if it takes them.
const CLIENTS: Record<string, [() => Promise<any>, ...(string | undefined)[]]> = {
  "OpenAI chat": [async () => new (await load("openai")).ChatOpenAI(openAI), "image_url", "file_data", "input_audio"],
  "OpenAI Responses": [
    async () => new (await load("openai")).ChatOpenAI({ ...openAI, useResponsesApi: true }),
    "input_image",
    "input_file",
  ],
};
// scripts/typescript_floors.py installs these.
const EXTRA_CLIENTS: typeof CLIENTS = {
  Anthropic: [
    async () => {
      const where = { anthropicApiUrl: LOCAL, clientOptions: { fetch: record } };
      return new (await load("anthropic")).ChatAnthropic({ ...common, model: "claude-sonnet-4-5", ...where });
    },
    "image",
    "document",
  ],
  Gemini: [
    async () => {
      globalThis.fetch = record;
      const { ChatGoogleGenerativeAI } = await load("google-genai");
      return new ChatGoogleGenerativeAI({ ...common, model: "gemini-2.5-pro", baseUrl: LOCAL });
    },
    "inlineData",
    "inlineData",
    "inlineData",
  ],
  Bedrock: [
    async () => new (await load("aws")).ChatBedrockConverse({ maxRetries: 0, model: "m", region: "r", client: bedrock }),
    "image",
    "document",
    "audio",
  ],
  Groq: [
    async () => new (await load("groq")).ChatGroq({ ...common, model: "m", fetch: record, baseUrl: LOCAL }),
    "image_url",
  ],
  Mistral: [
    async () => {
      globalThis.fetch = record;
      return new (await load("mistralai")).ChatMistralAI({ ...common, model: "mistral-large", serverURL: LOCAL });
    },
    "image_url",
  ],
  Ollama: [async () => new (await load("ollama")).ChatOllama({ ...common, fetch: record, baseUrl: LOCAL }), "images"],
};

const from = (model_provider: string, content: any, additional_kwargs = {}) =>
  new AIMessage({ content, additional_kwargs, response_metadata: { model_provider } });
const found = (...content: any[]) => [
  new AIMessage({ tool_calls: [{ id: "1", name: "find", args: { query: "#query" } }] }),
  new ToolMessage({ tool_call_id: "1", name: "find", content }),
];
const text = { type: "text", text: "#text" };
const WORDS = () => [
  ...found({ type: "json", json: { total: "#json" } }, { type: "search_result", source: "#search", content: [] }),
  from("openai", [{ ...text, annotations: [{ type: "url_citation", url: "#cited" }] }], {
    refusal: "#refusal",
    reasoning: { summary: [{ text: "#private" }] },
  }),
  from("anthropic", [
    { type: "thinking", thinking: "#private" },
    { type: "redacted_thinking", data: "#private" },
    { ...text, citations: [{ type: "web_search_result_location", url: "#located", title: "", encrypted_index: "", cited_text: "" }] },
  ]),
];
const IMAGES = () => [
  [from("openai", [text], { tool_outputs: [{ type: "image_generation_call", result: BYTES }] })],
  [from("google-genai", [{ type: "inlineData", inlineData: { mimeType: "image/png", data: BYTES } }])],
  // Gemini's client names no provider unless it streams.
  [new AIMessage({ content: [text, { type: "inlineData", inlineData: { mimeType: "image/png", data: BYTES } }] })],
  found({ type: "image_url", image_url: { url: `data:image/png;base64,${BYTES}` } }),
  found({ type: "image", source: { type: "base64", media_type: "image/png", data: BYTES } }),
  found({ type: "image", source_type: "base64", mime_type: "image/png", data: BYTES }),
];
const FILE = () => found({ type: "file", mimeType: "application/pdf", data: BYTES, metadata: { filename: "a" } });
const SOUND = () => found({ type: "audio", mimeType: "audio/wav", data: BYTES });

/** The request in which `client` would tell a supervisor of a worker that wrote these messages. */
async function requestFor(client: any, form: "tools" | "kept", messages: BaseMessage[]): Promise<string> {
  const stage = new Stage(form);
  const agents = [{ name: "a", invoke: async () => ({ messages }) }];
  const llm = stage.model("boss", "transfer_to_a");
  await stage.team({ agents, llm, outputMode: "full_history" }).invoke(ask(), THREAD);
  const shown = stage.shown("boss")[1] ?? [];
  assert.ok(shown.filter(ToolMessage.isInstance).every(({ content }) => typeof content === "string"));
  assert.ok(shown.every((message) => !message.text.includes(BYTES)), "bytes were sent as text");
  assert.doesNotMatch(shown.map(({ type }) => type).join(" "), /tool human/, "Mistral rejects this order");
  sent = undefined;
  const failure = await client.invoke(shown).catch((error: Error) => error);
  assert.ok(sent, failure);
  return JSON.stringify(sent);
}

const clients = process.env.EXTRA_CLIENTS ? { ...CLIENTS, ...EXTRA_CLIENTS } : CLIENTS;
for (const [name, [make, image, file, sound]] of Object.entries(clients)) {
  for (const form of ["tools", "kept"] as const) {
    test(`${name} is sent all of a worker's work but its reasoning: ${form}`, async () => {
      const client = await make();
      const words = new Set((await requestFor(client, form, WORDS())).match(/#\w+/g));
      const expected = "#cited #json #located #query #question #refusal #rules #search #text";
      assert.equal([...words].sort().join(" "), expected);
      const media = [...IMAGES().map((messages) => [image, messages] as const), [file, FILE()], [sound, SOUND()]] as const;
      for (const [key, messages] of media.filter(([key]) => key)) {
        assert.match(await requestFor(client, form, [...messages]), new RegExp(`"${key}"`));
      }
    });
  }
}

/** Makes a model think, as Claude's client reports it, before each of its replies. */
function thinking(llm: any, model: string) {
  const generate = llm._generate.bind(llm);
  llm._generate = async (...given: unknown[]) => {
    const result = await generate(...given);
    const { message } = result.generations[0];
    const thought = { type: "thinking", thinking: `#${llm.agent}_thought`, signature: "signed" };
    Object.assign(message, { content: [thought, { type: "text", text: message.text }], additional_kwargs: { model } });
    return result;
  };
  return llm;
}

for (const form of ["tools", "kept", "graph", "react"] as const) {
  const thoughtsShown = async (model: string) => {
    const stage = new Stage(form);
    const agents = [stage.worker("a", undefined, { llm: thinking(stage.model("a"), model) })];
    const llm = thinking(stage.model("boss", "transfer_to_a"), model);
    await stage.team({ agents, llm, outputMode: "full_history" }).invoke(ask(), THREAD);
    const thoughts = (agent: string) => markersIn(stage.shown(agent).flat().map(({ content }) => content));
    return ["a", "boss"].map((agent) => thoughts(agent).filter((marker) => marker.endsWith("_thought")));
  };

  test(`a newer Claude is shown only its own signed thinking: ${form}`, async () => {
    assert.deepEqual(await thoughtsShown("claude-opus-5-5"), [[], ["#boss_thought"]]);
  });

  test(`an older Claude gets the thinking that goes with the open call: ${form}`, async () => {
    assert.deepEqual((await thoughtsShown("claude-sonnet-4-5-20250929"))[0], ["#boss_thought"]);
  });

  test(`parallel_tool_calls is left out for the models that reject it: ${form}`, async () => {
    const settings = [];
    for (const model of ["gpt-4o", "o3", "o3-2025-04-16", "o4-mini-2025-04-16"]) {
      const llm = new (await load("openai")).ChatOpenAI({ ...openAI, model });
      await assert.rejects(new Stage(form).team({ llm }).invoke(ask(), THREAD), /400/);
      settings.push(sent.parallel_tool_calls);
    }
    assert.deepEqual(settings, [false, undefined, undefined, undefined]);
  });
}

test("Bedrock's reasoning stays, since its model may be one that needs it", () => {
  const message = from("bedrock-converse", [{ type: "reasoning", reasoning: "#thought", signature: "signed" }, text]);
  assert.equal(withoutSignedThinking(message), message);
});
