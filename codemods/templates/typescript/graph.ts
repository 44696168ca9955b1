import type { RunnableConfig } from "@langchain/core/runnables";
import { Annotation, MessagesAnnotation, START, StateGraph, type AnnotationRoot } from "@langchain/langgraph";
import { nameOf, type Subagent } from "./agents.js";
import type { TeamBuilder } from "./builders.js";
import { createHandoffBackMessages } from "./handoffs.js";

export type OutputMode = "full_history" | "last_message";

export interface NodeOptions {
  supervisorName?: string;
  outputMode?: string;
  addHandoffBackMessages?: boolean;
}

/** The action and the settings of a node that runs `agent`, and passes on its answer or all its messages. */
export function agentNode(agent: Subagent, options: NodeOptions = {}) {
  const { supervisorName = "supervisor", outputMode = "last_message", addHandoffBackMessages = true } = options;
  if (!["full_history", "last_message"].includes(outputMode)) throw new Error(`"${outputMode}" is no output mode.`);
  const action = async (state: object, config: RunnableConfig) => {
    const output = await agent.invoke(state, config);
    const back = addHandoffBackMessages ? createHandoffBackMessages(nameOf(agent), supervisorName) : [];
    return { ...output, messages: [...output.messages.slice(outputMode === "full_history" ? 0 : -1), ...back] };
  };
  return [action, { subgraphs: [agent] }] as [typeof action, { subgraphs: any[] }];
}

export const StructuredState = Annotation.Root({ ...MessagesAnnotation.spec, structuredResponse: Annotation<any>() });

export interface GraphOptions<Root> extends NodeOptions {
  agents: Subagent[];
  stateSchema?: Root;
  contextSchema?: any;
}

/** A node for the supervisor, and one for each agent, which leads back to it. */
export function supervisorGraph<Root extends AnnotationRoot<any> = typeof MessagesAnnotation>(
  supervisor: { graph: any },
  { agents, stateSchema, contextSchema, ...options }: GraphOptions<Root>,
): TeamBuilder<Root> {
  const supervisorName = nameOf(supervisor.graph);
  const builder: StateGraph<any, any, any, string> = new StateGraph<any>(stateSchema ?? StructuredState, contextSchema);
  builder.addNode(supervisorName, supervisor.graph, { ends: agents.map(nameOf) }).addEdge(START, supervisorName);
  for (const agent of agents) {
    builder.addNode(nameOf(agent), ...agentNode(agent, { ...options, supervisorName }));
    builder.addEdge(nameOf(agent), supervisorName);
  }
  return builder;
}
