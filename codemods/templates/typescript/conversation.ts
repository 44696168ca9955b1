import {
  ToolMessage,
  type AIMessage,
  type BaseMessage,
} from "@langchain/core/messages";

/**
 * Puts each tool call's result directly after the call.
 *
 * Providers reject any other order. A failure or an abandoned pause leaves a call
 * with no result, and a reply sent during a pause lands between the two.
 */
export function withEveryCallAnswered(messages: BaseMessage[]) {
  const ordered: BaseMessage[] = [];
  const placeholders: ToolMessage[] = [];
  for (const message of messages) {
    const { tool_call_id } = message as ToolMessage;
    const placeholder = placeholders.find(
      (open) => open.tool_call_id === tool_call_id && ordered.includes(open),
    );
    if (placeholder) {
      ordered[ordered.indexOf(placeholder)] = message;
    } else {
      const results = placeholderResults(message);
      ordered.push(message, ...results);
      // Some models reuse ids, so the latest call is matched first.
      placeholders.unshift(...results);
    }
  }
  return ordered;
}

/** Makes a stand-in result for each of a message's tool calls. */
function placeholderResults(caller: BaseMessage) {
  return callsOf(caller).flatMap(({ id, name }) => {
    if (!id) return [];
    return new ToolMessage({
      id: `${caller.id}:${id}`,
      name,
      tool_call_id: id,
      content: "No result.",
    });
  });
}

/** Finds the latest message that calls a tool. */
export function lastCaller(messages: BaseMessage[]) {
  return messages.filter((message) => callsOf(message).length > 0).pop();
}

/** Lists a message's tool calls. Only a model's reply has any. */
export function callsOf(message?: BaseMessage) {
  return (message as AIMessage)?.tool_calls ?? [];
}
