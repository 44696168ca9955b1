import type { RunnableConfig } from "@langchain/core/runnables";
import { Annotation, MessagesAnnotation, START, StateGraph, type AnnotationRoot } from "@langchain/langgraph";
import type { TeamBuilder } from "./builders.js";
import { createHandoffBackMessages } from "./handoffs.js";
import { checkedOutputMode } from "./returns.js";
import { isRemoteWorker, runWorker, workerName, workerOfTool } from "./workers.js";

/** An agent's graph, with the tools that it was given. */
export interface SupervisorAgent {
  graph: any;
  options: { tools?: readonly object[] };
}

export interface SupervisorGraphOptions<Root> {
  outputMode?: string;
  addHandoffBackMessages?: boolean;
  stateSchema?: Root;
  contextSchema?: any;
}

/** A graph with a node for the supervisor, and one for each worker in its `handoffTools`. */
export function supervisorGraph<Root extends AnnotationRoot<any> = typeof MessagesAnnotation>(
  supervisor: SupervisorAgent,
  { outputMode, addHandoffBackMessages = true, stateSchema, contextSchema }: SupervisorGraphOptions<Root> = {},
): TeamBuilder<Root> {
  const name = workerName(supervisor.graph);
  const workers = (supervisor.options.tools ?? []).flatMap((tool) => workerOfTool.get(tool) ?? []);
  const keepAll = checkedOutputMode(outputMode) === "full_history";
  const schema: any =
    stateSchema ?? Annotation.Root({ ...MessagesAnnotation.spec, structuredResponse: Annotation() });

  const builder: StateGraph<any, any, any, string> = new StateGraph(schema, contextSchema);
  builder.addNode(name, supervisor.graph, { ends: workers.map(workerName) });
  builder.addEdge(START, name);
  for (const worker of workers) {
    const node = async (state: object, config: RunnableConfig) => {
      const result = await runWorker(worker, state, config);
      const back = addHandoffBackMessages ? createHandoffBackMessages(workerName(worker), name) : [];
      return { ...result, messages: [...result.messages.slice(keepAll ? 0 : -1), ...back] };
    };
    builder.addNode(workerName(worker), node, { subgraphs: isRemoteWorker(worker) ? undefined : [worker as any] });
    builder.addEdge(workerName(worker), name);
  }
  return builder;
}
