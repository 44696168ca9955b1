import type { BaseMessage } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import {
  Annotation,
  MessagesAnnotation,
  START,
  StateGraph,
} from "@langchain/langgraph";
import { nameOf, type Subagent } from "./agents.js";
import type { AnyState, TeamBuilder, Unchecked } from "./builders.js";
import { createHandoffBackMessages } from "./handoffs.js";
import { withoutSignedThinking } from "./thinking.js";

export type OutputMode = "full_history" | "last_message";

export interface NodeOptions {
  supervisorName?: string;
  outputMode?: string;
  addHandoffBackMessages?: boolean;
}

/**
 * Makes a node that runs `agent`, and passes on its answer or all its messages.
 * Spread the result into `addNode`: it is the node's action and its settings.
 */
export function agentNode(agent: Subagent, options: NodeOptions = {}) {
  const {
    supervisorName = "supervisor",
    outputMode = "last_message",
    addHandoffBackMessages = true,
  } = options;
  if (outputMode !== "last_message" && outputMode !== "full_history") {
    throw new Error(`"${outputMode}" is no output mode.`);
  }

  async function action(state: object, config: RunnableConfig) {
    const stored = (state as { messages: BaseMessage[] }).messages;
    const shown = stored.map(withoutSignedThinking);
    const output = await agent.invoke({ ...state, messages: shown }, config);

    const start = outputMode === "full_history" ? 0 : -1;
    const messages = handedBack(
      output.messages.slice(start),
      stored,
      supervisorName,
    );
    if (addHandoffBackMessages) {
      const back = createHandoffBackMessages(nameOf(agent), supervisorName);
      messages.push(...back);
    }
    return { ...output, messages };
  }
  // With `subgraphs`, the graph can show and reach the agent's own state.
  return [action, { subgraphs: [agent as never] }] as [
    typeof action,
    { subgraphs: never[] },
  ];
}

/**
 * Prepares an agent's messages for storing. The supervisor keeps its own signed
 * thinking, and is not sent the agent's if it runs on Claude.
 */
function handedBack(
  messages: BaseMessage[],
  stored: BaseMessage[],
  supervisorName: string,
) {
  const own = stored.filter(({ name }) => name === supervisorName);
  const isClaude = own.some(({ additional_kwargs }) =>
    String(additional_kwargs.model).includes("claude"),
  );
  return messages.map((message) => {
    const original = stored.find(({ id }) => id === message.id);
    const wasStripped =
      original && withoutSignedThinking(original) !== original;
    if (wasStripped && original.text === message.text) return original;
    return isClaude && !original ? withoutSignedThinking(message) : message;
  });
}

/** The default state, with a key for a structured response. */
export const StructuredState = Annotation.Root({
  ...MessagesAnnotation.spec,
  structuredResponse: Annotation<Unchecked>(),
});

export interface GraphOptions<Root> extends NodeOptions {
  agents: Subagent[];
  stateSchema?: Root;
  contextSchema?: object;
}

/** Builds a graph with a node for the supervisor, and one for each agent. */
export function supervisorGraph<
  Root extends AnyState = typeof MessagesAnnotation,
>(
  supervisor: { graph: Subagent },
  options: GraphOptions<Root>,
): TeamBuilder<Root> {
  const { agents, stateSchema, contextSchema } = options;
  const supervisorName = nameOf(supervisor.graph);
  const schema = stateSchema ?? StructuredState;
  const builder = new StateGraph(schema as AnyState, contextSchema as never)
    .addNode(supervisorName, supervisor.graph as never, {
      ends: agents.map(nameOf),
    })
    .addEdge(START, supervisorName);
  for (const agent of agents) {
    const node = agentNode(agent, { ...options, supervisorName });
    builder.addNode(nameOf(agent), ...node);
    builder.addEdge(nameOf(agent), supervisorName);
  }
  return builder as TeamBuilder<Root>;
}
