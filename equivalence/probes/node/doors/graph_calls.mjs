// Reports what the app's own code passes to its graphs, and how the last run ended.
import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { send } from "../channel.mjs";
import { swapStorage } from "../running.mjs";
import { app, currentStack, wrapMethod } from "../state.mjs";
import { describeState, isObject, plain } from "../values.mjs";

const POLL_MS = 10;
const MAX_WAIT_MS = 10_000;
/** Set while state is read, since LangGraph reads a subgraph's through the same method. */
const reading = new AsyncLocalStorage();
let unfinished = 0;
let lastRun;

export const isRunning = () => unfinished > 0;

/** Watches the calls on outermost graphs. `invoke`, `stream` and `streamEvents` all end in `_streamIterator`. */
export function watchGraphCalls() {
  app.events.on("found Pregel", (Pregel) => {
    wrapMethod(Pregel, "_streamIterator", function (original, input, options) {
      if (currentStack().length > 0) return original(input, options);
      lastRun = { graph: this, configurable: report(kindOf(input), this, options, input) };
      return counted(original(input, options));
    });
    for (const [method, kind] of Object.entries({ getState: "a read", getStateHistory: "a read", updateState: "an update" })) {
      wrapMethod(Pregel, method, function (original, config, ...rest) {
        if (reading.getStore() || currentStack().length > 0) return original(config, ...rest);
        swapStorage(this);
        report(kind, this, config, kind === "an update" ? rest[0] : undefined);
        return reading.run(true, () => original(config, ...rest));
      });
    }
  });
}

async function* counted(chunks) {
  unfinished += 1;
  try {
    yield* chunks;
  } finally {
    unfinished = Math.max(0, unfinished - 1);
  }
}

function kindOf(input) {
  if (input?.lg_name === "Command" && input.resume !== undefined) return "a resume";
  return input == null ? "no input" : "a message";
}

/** Tells the parent of one call, and returns its configurable values. */
function report(kind, graph, options, input) {
  const configurable = { ...graph.config?.configurable, ...options?.configurable };
  const isCommand = input?.lg_name === "Command";
  const nodes = [options?.interruptBefore, options?.interruptAfter];
  send({
    type: "graph_input",
    kind,
    resume: isCommand ? plain(input.resume) : null,
    state: describeState(isCommand ? input.update : input),
    configurable: plain(configurable),
    context: plain(options?.context ?? {}),
    interrupt_at: nodes.some(Boolean) ? plain(nodes) : [],
  });
  return configurable;
}

/** Waits for runs that outlast their request, and tells whether the last one paused. */
export async function outcomeOfRuns() {
  for (let waited = 0; isRunning() && waited < MAX_WAIT_MS; waited += POLL_MS) await sleep(POLL_MS);
  const { graph, configurable } = lastRun ?? {};
  [unfinished, lastRun] = [0, undefined];
  if (!isObject(graph?.checkpointer) || configurable.thread_id === undefined) return { paused: false, pauses: [] };
  const { next, tasks } = await reading.run(true, () => graph.getState({ configurable: { thread_id: configurable.thread_id } }));
  const pauses = tasks.flatMap((task) => task.interrupts).map((pause) => plain(pause.value));
  return { paused: next.length > 0 && !tasks.some((task) => task.error), pauses };
}
