import { ToolMessage, type AIMessage, type BaseMessage } from "@langchain/core/messages";

/** Providers reject a tool call without a result, which a crash or an abandoned interrupt leaves behind. */
export function closeOpenCalls(messages: BaseMessage[]): BaseMessage[] {
  const answered = new Set(messages.map((message) => (message as ToolMessage).tool_call_id));
  return messages.flatMap((message) => {
    const calls = (message as AIMessage).tool_calls ?? [];
    const open = calls.filter((call) => call.id && !answered.has(call.id));
    return [message, ...open.map((call) => standInResult(call.name, call.id ?? "", "This call has not finished."))];
  });
}

export function standInResult(toolName: string, callId: string, content: string): ToolMessage {
  return new ToolMessage({ id: `result-of-${callId}`, name: toolName, tool_call_id: callId, content });
}

/** The conversation as a worker receives it: with the call that chose it acknowledged, or left out. */
export function conversationFor(
  agentName: string,
  messages: BaseMessage[],
  call: { name: string; id?: string },
  addHandoffMessages: boolean,
): BaseMessage[] {
  if (!addHandoffMessages) return closeOpenCalls(messages.slice(0, -1));
  const accepted = standInResult(call.name, call.id ?? "", `Successfully transferred to ${agentName}`);
  return closeOpenCalls([...messages, accepted]);
}
