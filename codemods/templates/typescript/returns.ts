import { AIMessage, type BaseMessage, type MessageContent } from "@langchain/core/messages";

/** Turns the messages that a worker added into the tool result that the supervisor reads. */
export type Returns = (added: BaseMessage[]) => MessageContent;

const MEDIA_BLOCKS = ["image", "image_url", "audio", "input_audio", "video", "media", "file", "document", "text-plain"];

function withMedia(text: string, messages: BaseMessage[]): MessageContent {
  const media = messages
    .flatMap((message) => (typeof message.content === "string" ? [] : message.content))
    .filter((block) => MEDIA_BLOCKS.includes(block.type));
  if (media.length === 0) return text;
  return text ? [{ type: "text", text }, ...media] : media;
}

/** The worker's final answer. */
export function lastMessage(added: BaseMessage[]): MessageContent {
  const last = added.slice(-1);
  return withMedia(last[0]?.text ?? "", last);
}

/** A transcript of everything the worker said and did. */
export function fullHistory(added: BaseMessage[]): MessageContent {
  const lines = added.map((message) => {
    const calls = AIMessage.isInstance(message) ? (message.tool_calls ?? []) : [];
    const parts = [message.text, ...calls.map((call) => `${call.name}(${JSON.stringify(call.args)})`)];
    return `[${message.name ?? message.type}] ${parts.filter(Boolean).join(" ")}`;
  });
  return withMedia(lines.join("\n"), added);
}

export type OutputMode = "full_history" | "last_message";

export function checkedOutputMode(mode: string = "last_message"): OutputMode {
  if (mode === "full_history" || mode === "last_message") return mode;
  throw new Error(`The output mode must be "full_history" or "last_message", not "${mode}".`);
}

/** For an output mode that is known only at run time. */
export function returnsFor(mode?: string): Returns {
  return checkedOutputMode(mode) === "full_history" ? fullHistory : lastMessage;
}
