import { AIMessage, type BaseMessage } from "@langchain/core/messages";

/**
 * Leaves the signed thinking out of a message that another agent is shown.
 *
 * Claude rejects a block that was signed under another prompt or other tools. Up
 * to Claude 4 it does not, and rejects a tool call that has lost its thinking.
 */
export function withoutSignedThinking(message: BaseMessage) {
  const { content, additional_kwargs } = message;
  const isOlderClaude = /claude-(\w+-)?[34]/.test(
    `${additional_kwargs?.model}`,
  );
  if (isOlderClaude || !Array.isArray(content)) return message;

  const kept = content.filter(
    (block) => !block.signature && block.type !== "redacted_thinking",
  );
  if (kept.length === content.length) return message;
  return new AIMessage({ ...message, content: kept });
}
