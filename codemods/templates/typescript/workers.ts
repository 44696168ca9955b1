import type { BaseMessage } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import { v5 as uuidV5 } from "@langchain/core/utils/uuid";

/** Any named graph that takes and returns `messages`, local or remote. */
export interface WorkerGraph {
  name?: string;
  description?: string;
  lc_id?: string[];
  channels?: Record<string, object>;
  invoke(input: any, config?: any): Promise<any>;
}

export type ConversationState = { messages: BaseMessage[] } & Record<string, any>;

/** The tools that hand work over, each with its worker. */
export const workerOfTool = new WeakMap<object, WorkerGraph>();

export const NO_ARGUMENTS = { type: "object" as const, properties: {}, additionalProperties: false };
export const DEFAULT_DESCRIPTION = "Ask another agent for help.";

export function workerName(worker: WorkerGraph): string {
  if (!worker.name || worker.name === "LangGraph") {
    throw new Error("A worker needs a name: pass `name` when you create or compile it.");
  }
  return worker.name;
}

export function toolNameFor(agentName: string, prefix = "transfer_to_"): string {
  return prefix + agentName.trim().toLowerCase().split(/\s+/).join("_");
}

export function isRemoteWorker(worker: WorkerGraph): boolean {
  return worker.lc_id?.[worker.lc_id.length - 1] === "RemoteGraph";
}

/** Runs a worker under the caller's limits and checkpoints. A remote one keeps a thread of its own. */
export function runWorker(worker: WorkerGraph, input: object, config: RunnableConfig): Promise<Record<string, any>> {
  if (!isRemoteWorker(worker)) return worker.invoke(input, config);
  const thread = config.configurable?.thread_id;
  const configurable = { ...config.configurable, thread_id: thread ? uuidV5(workerName(worker), thread) : null };
  return worker.invoke(input, { ...config, configurable });
}
