import { ToolMessage, type BaseMessage } from "@langchain/core/messages";
import type { ToolRuntime } from "@langchain/core/tools";
import { messagesStateReducer } from "@langchain/langgraph";
import { toolNameFor, type Subagent } from "./agents.js";
import { callsOf, lastCaller, withEveryCallAnswered } from "./conversation.js";
import { withoutSignedThinking } from "./thinking.js";

export type Runtime = ToolRuntime<{ messages: BaseMessage[] }>;

/** Runs an agent on the conversation, and finds what it added and edited. */
export async function runAgent(
  agent: Subagent,
  { state, config, toolCallId }: Runtime,
) {
  // The receipt answers the running call, which providers would reject as open.
  const receipt = {
    // The tool runs again when a paused agent resumes, so the id must not vary.
    id: `${config.configurable?.checkpoint_ns}:${toolCallId}`,
    name: toolNameFor(agent),
    tool_call_id: toolCallId,
    content: `Successfully transferred to ${agent.name}`,
  };
  const messages = withEveryCallAnswered([
    ...state.messages.map(withoutSignedThinking),
    new ToolMessage(receipt),
  ]);
  const shown = new Map(messages.map(({ id, text }) => [id, text]));
  const output = await agent.invoke({ messages }, config);

  // Messages are matched by id, since an agent may trim what it was shown.
  const changed = messagesStateReducer([], output.messages).filter(
    ({ id, text }) => shown.get(id) !== text,
  );
  const added = changed.filter(({ id }) => !shown.has(id));
  const edited = changed.filter(({ id }) => shown.has(id));
  return { receipt, output, added, edited };
}

/**
 * Tells whether this call is the first of its reply that asks an agent. Only
 * that one runs, since one answer cannot resume two paused agents.
 */
export function isFirstDelegation({ state, toolCallId }: Runtime) {
  const calls = callsOf(lastCaller(state.messages));
  const first = calls.find(({ name }) => name.startsWith("transfer_to_"));
  return first?.id === toolCallId;
}
