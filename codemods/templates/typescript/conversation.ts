import { ToolMessage, type AIMessage, type BaseMessage } from "@langchain/core/messages";

export const callsOf = (message?: BaseMessage) => (message as AIMessage | undefined)?.tool_calls ?? [];

/** Providers need a result right after each tool call, whatever came between or never came. */
export function paired(messages: BaseMessage[]): BaseMessage[] {
  const history: BaseMessage[] = [];
  let open: ToolMessage[] = [];
  for (const message of messages) {
    const standIn = open.find((result) => result.tool_call_id === (message as ToolMessage).tool_call_id);
    history[standIn ? history.indexOf(standIn) : history.length] = message;
    const standIns = callsOf(message).flatMap(({ id, name }) =>
      id ? [new ToolMessage({ id: `${message.id}:${id}`, name, tool_call_id: id, content: "No result." })] : [],
    );
    history.push(...standIns);
    open = [...standIns, ...open.filter((result) => result !== standIn)];
  }
  return history;
}
