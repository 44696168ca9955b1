import assert from "node:assert/strict";
import { test } from "node:test";
import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { createAgent } from "langchain";
import { z } from "zod";
import { workerMiddleware } from "../../../../codemods/templates/typescript/middleware.js";
import { alwaysReturnDirect } from "../../../../codemods/templates/typescript/models.js";
import { action, ask, outline, Stage, THREAD } from "./kit.js";

const fail = () => Promise.reject(new TypeError("#broken"));
const SCRIPTS = [[], ["works+fails", "picky", "absent"], ["works+pauses"], ["direct+works"], ["direct_fails"]];

for (const steps of SCRIPTS) {
  test(`a converted worker is the same as createReactAgent: ${steps.join(", ")}`, async () => {
    const play = async (make: (model: any, common: any) => any) => {
      const stage = new Stage("tools");
      let runs = 0;
      const tools = [
        action("works", () => `#run_${(runs += 1)}`),
        action("fails", fail),
        action("picky", () => "", { schema: z.object({ count: z.number() }) }),
        action("pauses", () => interrupt("go on?")),
        action("direct", () => "#done", { returnDirect: true }),
        action("direct_fails", fail, { returnDirect: true }),
      ];
      const agent = make(stage.model("a", ...steps), { tools, name: "a", checkpointer: new MemorySaver() });
      let result = await agent.invoke(ask(), THREAD);
      if (result.__interrupt__) result = await agent.invoke(new Command({ resume: "#yes" }), THREAD);
      const requests = stage.log.map((request) => ({ ...request, messages: request.messages.map((m) => m.content) }));
      return [requests, outline(result.messages)];
    };
    const converted = (model: any, common: any) =>
      createAgent({ model, systemPrompt: "#rules", middleware: [alwaysReturnDirect(), workerMiddleware()], version: "v1", ...common }).graph;
    assert.deepEqual(await play(converted), await play((llm, common) => createReactAgent({ llm, prompt: "#rules", ...common })));
  });
}
