import assert from "node:assert/strict";
import { test } from "node:test";
import { BaseMessage } from "@langchain/core/messages";
import { Annotation, Command, interrupt, MessagesAnnotation } from "@langchain/langgraph";
import { byAgent } from "../../../../codemods/templates/typescript/streams.js";
import { action, ask, Stage, THREAD } from "./kit.js";

const said = (message?: BaseMessage) => `${message?.type} ${message?.text}`;

/** What a reader can tell of a chunk, but for ids and the notices before its last message. */
function view(value: any): unknown {
  if (BaseMessage.isInstance(value)) return said(value);
  if (Array.isArray(value)) return value.map(view);
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries<any>(value).map(([key, item]) => {
    if (key === "__interrupt__") return [key, item.map((pause: any) => pause.value)];
    if (key !== "messages") return [key, view(item)];
    // A delegation that was given up leaves no receipt.
    const earlier = item.slice(0, -1).filter((message: BaseMessage) => !/ransferr|No result/.test(message.text));
    return [key, [...earlier, ...item.slice(-1)].map(said)];
  });
  return Object.fromEntries(entries);
}

const resume = () => new Command({ resume: "#yes" });
const pay = () => action("pay", () => interrupt("pay?"));
const signal = (name: string) => action(name, (_, config) => (config.writer(`from ${name}`), "#done"));
const stateSchema = Annotation.Root({ ...MessagesAnnotation.spec, customer: Annotation<string> });
const TEAMS: Record<string, [(stage: Stage) => Record<string, any>, () => unknown[]]> = {
  "two turns": [() => ({}), () => [ask(), ask("#again")]],
  "full history, under another name": [() => ({ outputMode: "full_history", supervisorName: "desk" }), () => [ask()]],
  "a tool of its own, state, and no notices": [
    (stage) => ({
      llm: Object.assign(stage.model("boss", "clock", "transfer_to_a", "transfer_to_b", "clock"), { remark: "Wait." }),
      agents: [stage.worker("a", signal("work"), { stateSchema }), stage.worker("b")],
      tools: [signal("clock")],
      addHandoffBackMessages: false,
      stateSchema,
    }),
    () => [{ ...ask(), customer: "acme" }],
  ],
  "a pause in a worker": [(stage) => ({ agents: [stage.worker("a", pay()), stage.worker("b")] }), () => [ask(), resume()]],
  "an abandoned pause": [(stage) => ({ agents: [stage.worker("a", pay()), stage.worker("b")] }), () => [ask(), ask("#no")]],
};

async function streamed(form: "library" | "kept", team: string, settings: object) {
  const [stage, [make, inputs]] = [new Stage(form), TEAMS[team]!];
  const options = make(stage);
  const history = options.outputMode === "full_history";
  const steps = { name: options.supervisorName, history, notices: options.addHandoffBackMessages !== false };
  const [app, chunks] = [byAgent(stage.team(options), steps), [] as unknown[]];
  for (const input of inputs()) {
    for await (const chunk of await app.stream(input, { ...THREAD, ...settings })) {
      chunks.push(JSON.stringify(view(chunk)));
    }
  }
  return chunks;
}

for (const team of Object.keys(TEAMS)) {
  for (const settings of [{}, { streamMode: "values" }]) {
    test(`byAgent streams the library's steps: ${team}, ${JSON.stringify(settings)}`, async () => {
      assert.deepEqual(await streamed("kept", team, settings), await streamed("library", team, settings));
    });
  }
}

test("byAgent refuses the streams that it cannot serve", async () => {
  const app = byAgent(new Stage("kept").team());
  for (const settings of [{ streamMode: "messages" }, { streamMode: ["updates"] }, { subgraphs: true }]) {
    await assert.rejects(app.stream(ask(), settings), /"updates" or "values"/);
  }
});

test("byAgent leaves another graph, or a stand-in, as it is", () => {
  for (const other of [new Stage("graph").team(), new Stage("kept").worker("a"), { stream: () => [] }]) {
    assert.equal(byAgent(other), other);
  }
});
