import type { BaseMessage } from "@langchain/core/messages";
import { v5 as uuidV5 } from "@langchain/core/utils/uuid";
import { nameOf, type Subagent } from "./agents.js";
import { callsOf } from "./conversation.js";

/** Hides from an agent the call that chose it. */
export function withoutHandoff(agent: Subagent): Subagent {
  return runningAs(agent, (input: { messages: BaseMessage[] }, config) => {
    const isCall = input.messages.map((message) => callsOf(message).length > 0);
    const messages = input.messages.slice(0, isCall.lastIndexOf(true));
    return agent.invoke({ ...input, messages }, config);
  });
}

/**
 * Gives a remote graph a thread of its own, derived from the caller's. Any other
 * agent is returned as it is.
 */
export function onOwnThread(agent: Subagent & { lc_id?: string[] }): Subagent {
  if (!agent.lc_id?.includes("RemoteGraph")) return agent;
  return runningAs(agent, (input, config) => {
    const callerThread = config?.configurable?.thread_id;
    const thread_id = callerThread ? uuidV5(nameOf(agent), callerThread) : null;
    const configurable = { ...config?.configurable, thread_id };
    return agent.invoke(input, { ...config, configurable });
  });
}

/** Makes an agent with the name and description of another. */
export function runningAs(agent: Subagent, invoke: Subagent["invoke"]) {
  return { name: agent.name, description: agent.description, invoke };
}
