import { ToolMessage, type BaseMessage } from "@langchain/core/messages";
import { IterableReadableStream } from "@langchain/core/utils/stream";
import { Command } from "@langchain/langgraph";
import { callsOf, lastCaller } from "./conversation.js";

export interface StepOptions {
  /** The supervisor's name. */
  name?: string;
  /** Puts the whole conversation in an agent's update, and not just its answer. */
  history?: boolean;
  /** Ends an agent's step with a notice that it has handed back. */
  notices?: boolean;
}

/**
 * Streams a supervisor with a step for each agent, in place of `model_request`
 * and `tools`. It serves the "updates" and "values" modes of the top graph. Any
 * graph without subagent tools is returned as it is.
 */
export function byAgent<Graph>(graph: Graph, options: StepOptions = {}): Graph {
  const supervisor = graph as SupervisorGraph;
  const agents = agentsByTool(supervisor);
  if (agents.size === 0) return graph;

  async function stream(input: unknown, config: StreamConfig = {}) {
    const { streamMode = "updates", subgraphs } = config;
    if (subgraphs || (streamMode !== "updates" && streamMode !== "values")) {
      throw new Error(
        'byAgent streams "updates" or "values" of the top graph.',
      );
    }
    const deep = { ...config, streamMode: "values", subgraphs: true };
    const states = await supervisor.stream(input, deep);
    const isResumed = input === null || input instanceof Command;

    async function* chunks() {
      for await (const step of stepsIn(states, agents, isResumed, options)) {
        const chunk = streamMode === "values" ? step.values : step.updates;
        if (chunk) yield chunk;
      }
    }
    return IterableReadableStream.fromAsyncGenerator(chunks());
  }
  return { stream } as Graph;
}

type Conversation = { messages: BaseMessage[] };

type StreamConfig = { streamMode?: unknown; subgraphs?: boolean };

/** Each state of a run, with the path of the subgraph that it belongs to. */
type States = AsyncIterable<[path: string[], state: Conversation]>;

/** The parts of a compiled supervisor that `byAgent` uses. */
interface SupervisorGraph {
  nodes?: { tools?: { bound?: { tools?: NamedTool[] } } };
  stream(input: unknown, config: StreamConfig): Promise<States>;
}

type NamedTool = { name: string; metadata?: { agent?: string } };

/** An agent that is running, and the receipt for the call that chose it. */
type Handoff = { agent: string; receipt: ToolMessage };

/** Maps the name of each subagent tool to its agent's name. */
function agentsByTool(graph: SupervisorGraph) {
  const agents = new Map<string, string>();
  for (const { name, metadata } of graph.nodes?.tools?.bound?.tools ?? []) {
    if (metadata?.agent) agents.set(name, metadata.agent);
  }
  return agents;
}

/** Turns a run's states into steps, each with its chunk for either mode. */
async function* stepsIn(
  states: States,
  agents: Map<string, string>,
  isResumed: boolean,
  options: StepOptions,
): AsyncGenerator<{ updates?: object; values: object }> {
  const { name = "supervisor" } = options;
  let latest: Conversation | undefined;
  let handoff: Handoff | undefined;
  let isPaused = false;

  for await (const { state, agentKeys } of topStates(states)) {
    if ("__interrupt__" in state) {
      isPaused = true;
      yield { updates: state, values: state };
    } else if (handoff) {
      yield agentStep(handoff.agent, state, agentKeys, options);
      handoff = undefined;
    } else if (latest) {
      handoff = openHandoff(state.messages.slice(-1), agents);
      const messages = handoff && [...state.messages, handoff.receipt];
      if (messages)
        yield {
          updates: { [name]: { messages } },
          values: { ...state, messages },
        };
    } else {
      // The first state is the input. A resumed run may begin inside an agent.
      handoff = isResumed ? openHandoff(state.messages, agents) : undefined;
      const messages = state.messages.concat(handoff?.receipt ?? []);
      yield { values: { ...state, messages } };
    }
    latest = state;
  }
  if (latest && !isPaused)
    yield { updates: { [name]: latest }, values: latest };
}

/** Picks the top graph's states, each with the keys of the agent that ran last. */
async function* topStates(states: States) {
  let agentKeys: string[] | undefined;
  for await (const [path, state] of states) {
    if (path.length === 1) agentKeys = Object.keys(state);
    if (path.length > 0) continue;
    yield { state, agentKeys: agentKeys ?? Object.keys(state) };
    agentKeys = undefined;
  }
}

/** Finds the agent that the latest call asks for, unless it has answered. */
function openHandoff(messages: BaseMessage[], agents: Map<string, string>) {
  const caller = lastCaller(messages);
  const call = callsOf(caller).find(({ name }) => agents.has(name));
  if (!caller || !call) return undefined;
  const later = messages.slice(messages.indexOf(caller));
  const results = later.filter(ToolMessage.isInstance);
  if (results.some((result) => result.tool_call_id === call.id))
    return undefined;

  const agent = agents.get(call.name) ?? "";
  const content = `Successfully transferred to ${agent}`;
  return { agent, receipt: new ToolMessage(content, call.id ?? "", call.name) };
}

/** Makes the step of an agent that has answered, from the state that it left. */
function agentStep(
  agent: string,
  state: Conversation,
  agentKeys: string[],
  { name = "supervisor", history, notices }: StepOptions,
) {
  const content = `Successfully transferred back to ${name}`;
  const notice = new ToolMessage(content, "back", `transfer_back_to_${name}`);
  const closing = notices ? [notice] : [];
  const own = history ? state.messages : state.messages.slice(-1);
  const shared = Object.entries(state).filter(([key]) =>
    agentKeys.includes(key),
  );
  const update = {
    ...Object.fromEntries(shared),
    messages: [...own, ...closing],
  };
  return {
    updates: { [agent]: update },
    values: { ...state, messages: [...state.messages, ...closing] },
  };
}
