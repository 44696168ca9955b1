// JSON lines to and from the parent process.
import { AsyncLocalStorage } from "node:async_hooks";
import { once } from "node:events";
import { writeSync } from "node:fs";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { currentStack } from "./state.mjs";

export const input = process.stdin;
export const exit = process.exit.bind(process);
const write = writeSync;
const waiting = new Map();
let asked = 0;
let socket;
/** Which of the app's own runs of a graph a question belongs to. */
export const turn = new AsyncLocalStorage();

/** Sends a message to the parent at once, so that nothing is lost if the process exits straight after. */
export function send(event) {
  let bytes = Buffer.from(`\n@@probe ${JSON.stringify(event)}\n`);
  if (socket) return void socket.write(bytes);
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
  send({ stack: currentStack(), ...event, turn: turn.getStore(), ask: asked });
  socket?.ref();
  return new Promise((resolve) => waiting.set(asked, resolve));
}

function takeReply(message) {
  waiting.get(message.reply)(message);
  waiting.delete(message.reply);
  if (waiting.size === 0) socket?.unref();
}

/** Talk through a socket, as each process of a script or command does. It keeps no process alive. */
export async function connectTo(address) {
  socket = connect(address);
  await once(socket, "connect");
  createInterface({ input: socket }).on("line", (line) => takeReply(JSON.parse(line)));
  socket.unref();
}

export function serve(handlers) {
  const lines = createInterface({ input });
  lines.on("close", () => exit(0));
  lines.on("line", async (line) => {
    if (!line.trim()) return;
    const message = JSON.parse(line);
    if ("reply" in message) return takeReply(message);
    try {
      send({ type: "done", ...(await handlers[message.type](message)) });
    } catch (error) {
      write(2, `The Node probe failed: ${error?.stack ?? error}\n`);
      exit(1);
    }
  });
}
