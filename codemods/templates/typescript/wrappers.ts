import { v5 as uuidV5 } from "@langchain/core/utils/uuid";
import type { BaseMessage } from "@langchain/core/messages";
import { nameOf, type Subagent } from "./agents.js";
import { callsOf } from "./conversation.js";

export function runningAs({ name, description }: Subagent, invoke: Subagent["invoke"]): Subagent {
  return { name, description, invoke };
}

/** Hides from the agent the call that chose it. */
export function withoutHandoff(agent: Subagent): Subagent {
  return runningAs(agent, (input: { messages: BaseMessage[] }, config) => {
    const call = input.messages.map((message) => callsOf(message).length > 0).lastIndexOf(true);
    return agent.invoke({ ...input, messages: input.messages.slice(0, call) }, config);
  });
}

/** A remote graph gets a thread of its own, derived from the caller's. Any other agent stays as it is. */
export function onOwnThread(agent: Subagent & { lc_id?: string[] }): Subagent {
  if (!agent.lc_id?.includes("RemoteGraph")) return agent;
  return runningAs(agent, (input, config) => {
    const thread = config?.configurable?.thread_id;
    const configurable = { ...config?.configurable, thread_id: thread ? uuidV5(nameOf(agent), thread) : null };
    return agent.invoke(input, { ...config, configurable });
  });
}
