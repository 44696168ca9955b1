// Imported ahead of a script, or of each Node process of a command. The app runs its graphs to their end,
// while the parent plays the models.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { PassThrough } from "node:stream";
import { connectTo, exit, send, turn } from "./channel.mjs";
import { serveDoor } from "./doors/serving.mjs";
import { coverage, watchCoverage } from "./executed.mjs";
import { contain } from "./guard.mjs";
import { describeFailure, runSetup } from "./loading.mjs";
import { interceptModules, registerTypeScript } from "./modules.mjs";
import { app, currentStack, found, where, wrapMethod } from "./state.mjs";

const UNFINISHED_AWAIT = 13;
let turns = 0;
let inputEnded = false;

function watchReaders(Pregel) {
  wrapMethod(Pregel, "stream", function (original, input, ...rest) {
    if (currentStack().length > 0) return original(input, ...rest);
    if (input != null && input.lg_name !== "Command") turns += 1;
    return turn.run(turns, () => original(input, ...rest));
  });
  for (const method of ["invoke", "stream", "streamEvents", "getState", "getStateHistory"]) {
    wrapMethod(Pregel, method, function (original, ...args) {
      send({ type: "reader", where: where() });
      return original(...args);
    });
  }
}

/** Drops the warnings of LangChain's packages, which are not the app's output. */
function silenceLibraries() {
  const { warn } = console;
  console.warn = (...args) => {
    const caller = new Error().stack.split("\n")[2] ?? "";
    if (!/node_modules\/(@langchain|langchain|langsmith)\//.test(caller)) warn(...args);
  };
}

/** Sends each answer as one token, wherever a real model would stream. */
function streamAnswers(BaseChatModel) {
  wrapMethod(BaseChatModel, "_generateUncached", function (original, ...args) {
    const generate = this._generate;
    if (generate.streams) return original(...args);
    this._generate = async (messages, options, listeners) => {
      const result = await generate.call(this, messages, options, listeners);
      if (listeners?.handlers.some((handler) => handler.lc_prefer_streaming)) {
        const { text, message } = result.generations[0];
        message._updateId(message.id ?? randomUUID());
        const { id, content, tool_calls } = message;
        const chunk = { text, message: new found.AIMessageChunk({ id, content, tool_calls }) };
        await listeners.handleLLMNewToken(text, undefined, undefined, undefined, undefined, { chunk });
      }
      return result;
    };
    this._generate.streams = true;
    return original(...args);
  });
}

/** Gives the question, and later the end of input, when the script waits. Sooner, readline drops them. */
function askWhenIdle(question) {
  const stdin = Object.assign(new PassThrough(), { fd: 0, ref() {}, unref() {}, setRawMode() {} });
  Object.defineProperty(process, "stdin", { value: stdin });
  const steps = [() => stdin.write(question), () => (inputEnded = Boolean(stdin.end()))];
  process.on("beforeExit", () => steps.length > 0 && setImmediate(steps.shift()));
  process.on("exit", (status) => {
    if (status === UNFINISHED_AWAIT && inputEnded) process.exitCode = 0;
  });
}

const start = JSON.parse(readFileSync(process.env.MIGRATE_CHECK_START, "utf8"));
app.configure(start);
await connectTo(start.socket);
if (!start.command) {
  await registerTypeScript();
  if (!start.door) askWhenIdle(readFileSync(start.input));
}
app.events.on("found Pregel", watchReaders).on("found BaseChatModel", streamAnswers);
// Workers that become tools leave the drawing, which tells the app's users nothing.
app.events.on("found Graph", (Graph) => (Graph.prototype.drawMermaid = () => "(a drawing of the graph)"));
process.on("uncaughtExceptionMonitor", (error) => {
  if (inputEnded && error?.code === "ERR_USE_AFTER_CLOSE") process.exit(0);
  send({ type: "crashed", ...describeFailure(error) });
});
interceptModules();
silenceLibraries();
watchCoverage({ ofBranches: false });
process.on("exit", () => send({ type: "executed", functions: coverage().functions }));
contain(start);
await runSetup(start.setup);
app.run = { config: {}, context: {} };
if (start.door) {
  // The process ends here, before Node goes on to run the door's file as a script.
  await serveDoor(start.door).catch((error) => {
    send({ type: "crashed", ...describeFailure(error) });
    exit(1);
  });
  exit(0);
}
