// Runs each generated app before and after its migration. Usage: generated_apps.ts FOLDER FILE...
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { action, markersIn, Stage } from "./runtime/kit.js";

const [folder = "", ...files] = process.argv.slice(2);

async function play(side: string, file: string) {
  const { run } = await import(pathToFileURL(join(folder, side, file)).href);
  const stage = new Stage("library");
  const evaluated: string[] = [];
  const results = await run({
    llm: stage.model("boss", "transfer_to_a", "transfer_to_b"),
    a: stage.worker("a"),
    b: stage.worker("b"),
    clock: action("clock", () => "#noon"),
    noted: (label: string, value: unknown) => (evaluated.push(label), value),
  });
  const requests = stage.log.map(({ messages, ...request }) => ({
    ...request,
    shown: markersIn(messages.map((message) => message.content)),
  }));
  return { results, evaluated, requests };
}

for (const file of files) {
  test(file, async () => {
    const before = await play("before", file);
    assert.ok(before.requests.some((request) => request.agent === "b"));
    assert.deepEqual(await play("after", file), before);
  });
}
