import { AIMessage, type BaseMessage } from "@langchain/core/messages";

/**
 * Leaves the signed thinking out of a message that another agent is shown.
 *
 * Claude rejects a block that was signed under another prompt or other tools. Up
 * to Claude 4 it does not, and rejects a tool call that has lost its thinking.
 * Bedrock does not say which model wrote a message, so its blocks stay too.
 */
export function withoutSignedThinking(message: BaseMessage) {
  const reply = message as AIMessage;
  const { content, additional_kwargs, response_metadata } = reply;
  const writer = additional_kwargs?.model ?? response_metadata?.model_provider;
  const needsThinking = /claude-(\w+-)?[34]|bedrock/.test(String(writer));
  if (needsThinking || !Array.isArray(content)) return message;

  // `Object` is for @langchain/core 0.3, whose types know of no signature.
  const kept = content.filter(
    (block) => !Object(block).signature && block.type !== "redacted_thinking",
  );
  if (kept.length === content.length) return message;
  return new AIMessage({ ...reply, content: kept });
}
