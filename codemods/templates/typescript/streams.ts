import { ToolMessage, type BaseMessage } from "@langchain/core/messages";
import { IterableReadableStream } from "@langchain/core/utils/stream";
import { Command } from "@langchain/langgraph";
import { callsOf } from "./conversation.js";

type Chunk = [path: string[], mode: string, data: any];
type StreamState = { messages: BaseMessage[] };
type StreamOptions = { streamMode?: string | string[]; subgraphs?: boolean };
type Streams = {
  nodes?: { tools?: { bound?: { tools?: { name: string; metadata?: { agent?: string } }[] } } };
  stream(input: unknown, options: StreamOptions): Promise<AsyncIterable<Chunk>>;
};
type AgentSteps = { name?: string; history?: boolean; notices?: boolean };

/**
 * Streams a supervisor with a step for each agent, in place of `model_request` and `tools`.
 * `history` puts the whole conversation into a worker's update, and `notices` ends its step with a tool message.
 * Any other graph is returned as it is.
 */
export function byAgent<Graph>(graph: Graph, steps: AgentSteps = {}): Graph {
  const tools = (graph as Streams).nodes?.tools?.bound?.tools ?? [];
  const workers = new Map(tools.map(({ name, metadata }) => [name, metadata?.agent]));
  const stream = async (input: unknown, { streamMode = "updates", subgraphs, ...options }: StreamOptions = {}) => {
    const modes = [streamMode].flat();
    const widened = { ...options, subgraphs: true, streamMode: [...new Set([...modes, "updates", "values"])] };
    const chunks = await (graph as Streams).stream(input, widened);
    const isResumed = input === null || input instanceof Command;
    async function* asAsked() {
      for await (const [path, mode, data] of agentSteps(chunks, workers, steps, isResumed, Boolean(subgraphs))) {
        if (!modes.includes(mode) || (path.length > 0 && !subgraphs && mode !== "custom")) continue;
        const before = [...(subgraphs ? [path] : []), ...(Array.isArray(streamMode) ? [mode] : [])];
        yield before.length > 0 ? [...before, data] : data;
      }
    }
    return IterableReadableStream.fromAsyncGenerator(asAsked());
  };
  return [...workers.values()].some(Boolean) ? ({ stream } as Graph) : graph;
}

async function* agentSteps(
  chunks: AsyncIterable<Chunk>,
  workers: Map<string, string | undefined>,
  { name = "supervisor", history, notices }: AgentSteps,
  isResumed: boolean,
  isDeep: boolean,
): AsyncGenerator<Chunk> {
  let state: StreamState | undefined;
  let start = 0; // where the supervisor's present step began
  let worker: { name: string; callId: string; output?: StreamState } | undefined;
  let [metadata, isPaused] = [{}, false];
  const endsAStep = (message: BaseMessage) => message.name !== name && !ToolMessage.isInstance(message);
  function* step(node: string, update: StreamState, after: StreamState, spoken: BaseMessage[]): Generator<Chunk> {
    // Without `subgraphs`, an agent's messages arrive whole, at the end of its step.
    const about = { ...metadata, name: node, langgraph_node: node, langgraph_checkpoint_ns: `${node}:` };
    for (const message of isDeep ? [] : spoken) yield [[], "messages", [message, about]];
    yield [[], "updates", { [node]: update }];
    yield [[], "values", after];
  }
  for await (const [path, mode, data] of chunks) {
    if (mode === "messages") {
      metadata = data[1];
      if (!data[0].response_metadata?.agent) yield tokenOf(worker?.name, name, path, data);
    } else if (path.length > 0) {
      if (worker && mode === "values" && path.length === 1) worker.output = data;
      yield [worker ? renamedPath(path, worker.name) : [`${name}:`, ...path], mode, data];
    } else if (mode !== "updates" && mode !== "values") {
      yield [mode === "custom" ? [`${name}:`] : path, mode, data];
    } else if ("__interrupt__" in data) {
      for (const inner of worker || isPaused ? [] : ["updates", "values"]) yield [[`${name}:`], inner, data];
      isPaused = true;
      yield [path, mode, data];
    } else if (mode === "updates") {
      if (!worker) yield [[`${name}:`], mode, data.model_request ? { agent: data.model_request } : data];
    } else {
      const [isInput, { messages }] = [!state, data as StreamState];
      state = data as StreamState;
      let shown = state;
      if (worker) {
        const { output = state, callId } = worker;
        const closing = notices ? [notice(`back to ${name}`, `transfer_back_to_${name}`, callId)] : [];
        const own = [...(history ? messages : messages.slice(-1)), ...closing];
        const shared = Object.entries(state).filter(([key]) => key in output);
        const spoken = output.messages.slice(lastIndexOf(output.messages, answers(callId)) + 1);
        shown = { ...state, messages: [...messages, ...closing] };
        yield* step(worker.name, { ...Object.fromEntries(shared), messages: own }, shown, spoken);
      }
      const goesOn = isInput && isResumed;
      if (worker || isInput) start = goesOn ? lastIndexOf(messages, endsAStep) + 1 : messages.length;
      const caller = goesOn ? lastIndexOf(messages, (message) => callsOf(message).length > 0) : messages.length - 1;
      const call = worker ? undefined : callsOf(messages[caller]).find((made) => workers.get(made.name));
      const isOpen = call && !messages.slice(caller).some(answers(call.id));
      worker = isOpen ? { name: workers.get(call.name) ?? "", callId: call.id ?? "" } : undefined;
      if (call && worker) {
        const handedOver = [...messages, notice(`to ${worker.name}`, call.name, worker.callId)];
        if (!isInput) yield [[`${name}:`], "values", state];
        if (!isInput) yield [[], "updates", { [name]: { messages: handedOver } }];
        yield [[], "values", { ...state, messages: handedOver }];
      } else {
        if (isInput) yield [[], "values", { ...state, messages: messages.slice(0, start) }];
        yield [[`${name}:`], "values", shown];
      }
    }
  }
  if (state && !isPaused) yield* step(name, state, state, state.messages.slice(start));
}

/** A chunk of the `messages` mode, under the agent that it comes from. */
function tokenOf(worker: string | undefined, supervisor: string, path: string[], [message, about]: any[]): Chunk {
  const steps = String(about.langgraph_checkpoint_ns).split("|");
  const isWorkers = worker && (steps.length > 1 || !ToolMessage.isInstance(message));
  const own = (names: string[]) => [`${supervisor}:`, ...names.map((step) => step.replace(/^model_request/, "agent"))];
  const named = (names: string[]) => (isWorkers ? renamedPath(names, worker) : own(names));
  const names = named(steps);
  const langgraph_node = names[names.length - 1]?.split(":")[0];
  const where = { langgraph_node, langgraph_checkpoint_ns: names.join("|"), checkpoint_ns: names[0] };
  return [named(path), "messages", [message, { ...about, ...where }]];
}

const answers = (callId?: string) => (message: BaseMessage) =>
  ToolMessage.isInstance(message) && message.tool_call_id === callId;

const lastIndexOf = (messages: BaseMessage[], test: (message: BaseMessage) => boolean) =>
  messages.map(test).lastIndexOf(true);

const renamedPath = (path: string[], agent: string) =>
  path.map((step, depth) => (depth === 0 ? agent + step.slice(step.indexOf(":")) : step));

function notice(text: string, name: string, tool_call_id: string): ToolMessage {
  return new ToolMessage({ content: `Successfully transferred ${text}`, name, tool_call_id });
}
