import { AIMessage, ToolMessage, type BaseMessage } from "@langchain/core/messages";
import { IterableReadableStream } from "@langchain/core/utils/stream";

type Chunk = [path: string[], mode: string, data: unknown];
type StreamState = { messages: BaseMessage[] };
type StreamOptions = { streamMode?: string | string[]; subgraphs?: boolean };
type ToolsNode = { bound?: { tools?: { name: string; metadata?: { agent?: string } }[] } };
type Streams = { stream(input: unknown, options: StreamOptions): Promise<AsyncIterable<unknown[]>> };
type AgentSteps = { name?: string; history?: boolean; notices?: boolean };

/**
 * Streams a supervisor with a step for each agent, in place of `model_request` and `tools`.
 * `history` puts the whole conversation into a worker's update, and `notices` ends its step with a tool message.
 * Any other graph is returned as it is.
 */
export function byAgent<Graph>(graph: Graph, steps: AgentSteps = {}): Graph {
  const tools = (graph as { nodes?: { tools?: ToolsNode } }).nodes?.tools?.bound?.tools ?? [];
  const workers = new Map(tools.map(({ name, metadata }) => [name, metadata?.agent]));
  async function* run(input: unknown, options: StreamOptions) {
    const { streamMode = "updates", subgraphs } = options;
    const modes = [streamMode].flat();
    const widened = { ...options, streamMode: [...new Set([...modes, "updates", "values"])] };
    const chunks = await (graph as Streams).stream(input, widened);
    for await (const [path, mode, data] of agentSteps(chunks, workers, Boolean(subgraphs), steps)) {
      const before = [...(subgraphs ? [path] : []), ...(Array.isArray(streamMode) ? [mode] : [])];
      if (modes.includes(mode)) yield before.length > 0 ? [...before, data] : data;
    }
  }
  const stream = async (input: unknown, options = {}) => IterableReadableStream.fromAsyncGenerator(run(input, options));
  return [...workers.values()].some(Boolean) ? ({ stream } as Graph) : graph;
}

async function* agentSteps(
  chunks: AsyncIterable<unknown[]>,
  workers: Map<string, string | undefined>,
  isDeep: boolean,
  { name = "supervisor", history, notices }: AgentSteps,
): AsyncGenerator<Chunk> {
  let state: StreamState | undefined;
  let call: { id?: string; name: string } | undefined; // the delegation that is running
  let isPaused = false;
  const notice = (text: string, tool: string) =>
    new ToolMessage({ content: `Successfully transferred ${text}`, name: tool, tool_call_id: call?.id ?? "" });
  for await (const chunk of chunks) {
    const [path, mode, data] = (isDeep ? chunk : [[], ...chunk]) as [string[], string, Record<string, unknown>];
    const worker = call && workers.get(call.name);
    if (mode === "messages") {
      const [message, metadata] = data as unknown as [BaseMessage, Record<string, string>];
      const [step, ...inner] = String(metadata.langgraph_checkpoint_ns).split("|");
      const [node, id] = String(step).split(":");
      const agent = worker && node === "tools" ? worker : name;
      const isOwn = isDeep && agent === name;
      const own = isOwn ? String(node).replace("model_request", "agent") : agent;
      const renamed = {
        langgraph_node: inner.length > 0 ? metadata.langgraph_node : own,
        langgraph_checkpoint_ns: [`${agent}:${id}`, ...inner].join("|"),
        checkpoint_ns: `${agent}:${id}`,
      };
      const below = isOwn && inner.length === 0 ? [`${own}:${id}`] : path.slice(1);
      yield [[`${agent}:${id}`, ...below], mode, [message, { ...metadata, ...renamed }]];
    } else if (path.length > 0) {
      yield [[String(path[0]).replace(/^\w+/, worker ?? name), ...path.slice(1)], mode, data];
    } else if (!["updates", "values"].includes(mode) || "__interrupt__" in data) {
      isPaused ||= mode === "updates";
      yield [path, mode, data];
    } else if (mode === "updates") {
      if (isDeep && data.model_request) yield [[`${name}:`], mode, { agent: data.model_request }];
      if (isDeep && data.tools && !worker) yield [[`${name}:`], mode, data];
    } else {
      const isInput = !state;
      state = data as StreamState;
      const { messages } = state;
      const start = messages.map((m) => ToolMessage.isInstance(m) && m.tool_call_id).lastIndexOf(call?.id ?? "") + 1;
      if (worker && start > 0) {
        const own = history ? messages : messages.slice(Math.min(start, messages.length - 1));
        const closing = notices ? [notice(`back to ${name}`, `transfer_back_to_${name}`)] : [];
        yield [[], "updates", { [worker]: { ...state, messages: [...own, ...closing] } }];
        yield [[], "values", { ...state, messages: [...messages, ...closing] }];
      }
      const [known, last] = [call, messages[messages.length - 1]];
      const asked = messages.filter(AIMessage.isInstance).pop();
      call = ToolMessage.isInstance(last) ? undefined : asked?.tool_calls?.find((c) => workers.get(c.name));
      if (call && call.id !== known?.id && asked === last) {
        const handedOver = { ...state, messages: [...messages, notice(`to ${workers.get(call.name)}`, call.name)] };
        if (!isInput) yield [[], "updates", { [name]: handedOver }];
        yield [[], "values", handedOver];
      } else if (isInput) {
        yield [[], "values", state];
      }
    }
  }
  if (state && !isPaused) {
    yield [[], "updates", { [name]: state }];
    yield [[], "values", state];
  }
}
