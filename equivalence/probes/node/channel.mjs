// JSON lines to and from the parent process.
import { writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { currentStack } from "./state.mjs";

export const input = process.stdin;
export const exit = process.exit.bind(process);
const write = writeSync;
const waiting = new Map();
let asked = 0;

/** Written at once, so that nothing is lost when the process exits straight after. */
export function send(event) {
  let bytes = Buffer.from(`\n@@probe ${JSON.stringify(event)}\n`);
  while (bytes.length > 0) {
    try {
      bytes = bytes.subarray(write(1, bytes));
    } catch (error) {
      if (error.code !== "EAGAIN") exit(1);
    }
  }
}

export function ask(event) {
  asked += 1;
  send({ stack: currentStack(), ...event, ask: asked });
  return new Promise((resolve) => waiting.set(asked, resolve));
}

export function serve(handlers) {
  const lines = createInterface({ input });
  lines.on("close", () => exit(0));
  lines.on("line", async (line) => {
    if (!line.trim()) return;
    const message = JSON.parse(line);
    if ("reply" in message) {
      waiting.get(message.reply)(message);
      waiting.delete(message.reply);
      return;
    }
    try {
      send({ type: "done", ...(await handlers[message.type](message)) });
    } catch (error) {
      write(2, `The Node probe failed: ${error?.stack ?? error}\n`);
      exit(1);
    }
  });
}
