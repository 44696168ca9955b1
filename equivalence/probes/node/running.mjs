// Runs a graph for the parent, and reports every graph that starts and ends within it.
import { ask, send } from "./channel.mjs";
import { channelsOf, hasTeam, noteCopy, recordFor, records, toolsOf } from "./graphs.mjs";
import { answerFor } from "./models.mjs";
import { className } from "./source.mjs";
import { app, currentStack, found, running, where, wrapMethod } from "./state.mjs";
import { describeState, isObject, plain } from "./values.mjs";

/** The in-memory saver or store that stands in for each of the app's. */
const standIns = new Map();
const LENT_SAVER = {};
let previousMessages = [];

function standInFor(original, Kind) {
  if (!standIns.has(original)) standIns.set(original, new Kind());
  return standIns.get(original);
}

/** Puts in-memory storage in place of the app's, which the graph's record remembers. */
export function swapStorage(graph) {
  const record = recordFor(graph);
  for (const [field, Kind] of [["checkpointer", found.MemorySaver], ["store", found.InMemoryStore]]) {
    const own = graph[field];
    if (!isObject(own) || own.constructor.name === "InMemoryStore" || [...standIns.values()].includes(own)) continue;
    record[field] = own;
    graph[field] = standInFor(own, Kind);
  }
}

const stackWith = (graph) => [...currentStack(), { graph: recordFor(graph).id, name: graph.name ?? "LangGraph" }];

/** Stops a script for good where it runs a graph beside a supervisor. It has built all that it needs by then. */
async function haltScript(graph, input, options) {
  if (app.run || !hasTeam()) return;
  recordFor(graph).firstCall ??= { input, options };
  app.events.emit("halted");
  await new Promise(() => {});
}

async function* watchedStream(original, input, options) {
  await haltScript(this, input, options);
  swapStorage(this);
  const stack = stackWith(this);
  if (app.run) {
    const tools = toolsOf(this).map((tool) => tool.name);
    send({ type: "enter", stack, state: describeState(input), tools, keys: channelsOf(this).map(([key]) => key) });
  }
  const chunks = original(input, options);
  // A generator's body takes the context of whoever asks for its next value.
  yield* {
    [Symbol.asyncIterator]: () => ({
      next: () => running.run(stack, () => chunks.next()),
      return: (value) => chunks.return(value),
    }),
  };
}

async function reportExit(stack, output) {
  if (!app.run || !isObject(output)) return output;
  const reply = await ask({ type: "exit", stack, state: describeState(output) });
  const changes = Object.entries(reply.set ?? {}).map(([key, value]) => {
    const old = output[key];
    if (Array.isArray(old)) return [key, old.concat(value)];
    return [key, isObject(old) && isObject(value) ? { ...old, ...value } : value];
  });
  return { ...output, ...Object.fromEntries(changes) };
}

export function watchRuns(Pregel) {
  wrapMethod(Pregel, "_streamIterator", watchedStream);
  wrapMethod(Pregel, "invoke", async function (original, ...args) {
    return reportExit(stackWith(this), await original(...args));
  });
  wrapMethod(Pregel, "withConfig", function (original, config) {
    const copy = original(config);
    noteCopy(this, copy);
    return copy;
  });
}

/** Turns each run of a remote graph into one model call. */
export function scriptRemoteGraphs(RemoteGraph) {
  RemoteGraph.prototype.invoke = function (input, config) {
    const stack = [...currentStack(), { graph: null, name: this.name ?? this.graphId }];
    if (app.run) send({ type: "enter", stack, state: describeState(input), tools: [], keys: [] });
    return running.run(stack, async () => {
      const messages = [input.messages ?? []].flat();
      const answer = await answerFor({ model: `RemoteGraph ${this.graphId}`, messages }, config);
      return reportExit(stack, { ...input, messages: [...messages, answer] });
    });
  };
}

function inputFor({ user, state, carry, resume }, own) {
  const fromUser = (content) => found.coerceMessageLikeToMessage({ role: "user", content });
  if (resume) return new found.Command({ resume: resume.value, update: resume.user && { messages: [fromUser(resume.user)] } });
  if (user === null) return null;
  const question = fromUser(user);
  const given = Object.keys(state).length > 0 && describeState(own) ? own : {};
  return { ...given, ...state, messages: [...(carry ? previousMessages : []), question] };
}

/** Puts the parent's values on top of those with which the app was about to call the graph. */
function configFor(request, own = {}) {
  const kept = Object.entries(own.configurable ?? {}).filter(([key]) => !/^(__|checkpoint_|ls_)/.test(key));
  const { interruptBefore, interruptAfter } = own;
  const configurable = { ...Object.fromEntries(kept), ...request.config, thread_id: request.thread };
  const config = { configurable, interruptBefore, interruptAfter };
  if (own.context || Object.keys(request.context).length > 0) config.context = { ...own.context, ...request.context };
  if (request.limit) config.recursionLimit = request.limit;
  return config;
}

async function streamToEnd(graph, input, config) {
  let output = {};
  for await (const [mode, chunk] of await graph.stream(input, { ...config, streamMode: ["values", "messages"] })) {
    if (mode === "values") output = { ...output, ...chunk };
  }
  // A stream shows every channel, `invoke` only those of the output.
  const shown = [graph.outputChannels, "__interrupt__"].flat();
  return Object.fromEntries(Object.entries(output).filter(([key]) => shown.includes(key)));
}

function describeError(error) {
  let cause = error;
  while (cause?.["~brand"] === "MiddlewareError" && cause.cause) cause = cause.cause;
  const type = cause?.constructor ? className(cause.constructor) : "Error";
  return { type, text: String(cause?.message ?? cause), where: where(cause?.stack) };
}

export async function run(request) {
  const { graph, firstCall } = records[request.graph];
  if (request.fresh) {
    for (const standIn of standIns.values()) Object.assign(standIn, new standIn.constructor());
    previousMessages = [];
  }
  const config = configFor(request, firstCall?.options);
  const lend = request.memory && !isObject(graph.checkpointer);
  const { checkpointer } = graph;
  if (lend) graph.checkpointer = standInFor(LENT_SAVER, found.MemorySaver);

  const result = { state: null, error: null, interrupts: [], paused: false };
  app.run = request;
  try {
    const input = inputFor(request, firstCall?.input);
    const output = await (request.mode === "sync" ? graph.invoke(input, config) : streamToEnd(graph, input, config));
    previousMessages = output?.messages ?? [];
    result.state = describeState(output);
    result.interrupts = (output?.__interrupt__ ?? []).map((each) => plain(each.value));
  } catch (error) {
    result.error = describeError(error);
  }
  if (isObject(graph.checkpointer)) {
    const { next, tasks } = await graph.getState(config);
    result.paused = next.length > 0;
    // Older versions of LangGraph leave interrupts out of the output.
    if (result.interrupts.length === 0) {
      result.interrupts = tasks.flatMap((task) => task.interrupts).map((each) => plain(each.value));
    }
  }
  app.run = null;
  if (lend) graph.checkpointer = checkpointer;
  return result;
}
