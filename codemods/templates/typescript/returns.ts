import type { BaseMessage, ContentBlock } from "@langchain/core/messages";
import { callsOf } from "./conversation.js";

/** Makes a tool's result from the messages that its agent added. */
export type Returns = (messages: BaseMessage[]) => string | ContentBlock[];

/** Gives the supervisor the agent's final answer. */
export function lastMessage(messages: BaseMessage[]) {
  return messages[messages.length - 1]?.contentBlocks ?? [];
}

/** Gives the supervisor a transcript of the agent's work. */
export function fullHistory(messages: BaseMessage[]): ContentBlock[] {
  return messages.flatMap((message) => {
    let text = `\n[${message.name ?? message.type}] `;
    for (const { name, args } of callsOf(message)) {
      text += `${name}(${JSON.stringify(args)}) `;
    }
    return [{ type: "text", text }, ...message.contentBlocks];
  });
}

/** Picks `returns` for an output mode that is known only at run time. */
export function returnsFor(outputMode: string = "last_message"): Returns {
  if (outputMode === "last_message") return lastMessage;
  if (outputMode === "full_history") return fullHistory;
  throw new Error(
    `The output mode must be "full_history" or "last_message", not "${outputMode}".`,
  );
}
