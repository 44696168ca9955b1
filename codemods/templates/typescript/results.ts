import { HumanMessage, ToolMessage } from "@langchain/core/messages";
import type { BaseMessage, ContentBlock, ToolMessageFields } from "@langchain/core/messages";
import { callsOf } from "./conversation.js";

export type Returns = (messages: BaseMessage[]) => string | ContentBlock[];

/** The agent's final answer. */
export const lastMessage: Returns = (messages) => messages[messages.length - 1]?.contentBlocks ?? [];

/** A transcript of the agent's work. */
export const fullHistory: Returns = (messages) =>
  messages.flatMap((message) => {
    const calls = callsOf(message).map(({ name, args }) => `${name}(${JSON.stringify(args)}) `);
    return [{ type: "text", text: `\n[${message.name ?? message.type}] ${calls.join("")}` }, ...message.contentBlocks];
  });

/** All of an answer but its reasoning. Only text suits every provider's tool result, so media follow it. */
export function asResult(receipt: ToolMessageFields, answer: ReturnType<Returns>): BaseMessage[] {
  let text = typeof answer === "string" ? answer : "";
  const media: ContentBlock[] = [{ type: "text", text: `Attached by ${receipt.name}:` }];
  for (const given of typeof answer === "string" ? [] : answer) {
    const block = given.type === "non_standard" ? (given.value as ContentBlock) : given;
    const { type, mimeType, data, url = typeof data === "string" && `data:${mimeType};base64,${data}` } = block;
    const sources = [block.annotations ?? block.citations ?? []].flat().map((source) => ` ${JSON.stringify(source)}`);
    if (type === "text") text += block.text + sources.join("");
    else if (url && `${mimeType ?? type}`.startsWith("image")) media.push({ type: "image_url", image_url: { url } });
    else if (type === "file" && data) media.push({ ...block, source_type: "base64", mime_type: mimeType });
    else if (/^(input_)?(image|audio|video|media|file|document)(_url)?$/.test(type)) media.push(block);
    else if (!/reasoning|thinking|^tool_(call|use)|^image_generation/.test(type)) text += `\n${JSON.stringify(block)}`;
  }
  const result = new ToolMessage({ ...receipt, content: text.trim() || "No text." });
  const response_metadata = media.some(({ type }) => type.startsWith("input_")) ? {} : { output_version: "v1" };
  return media.length > 1 ? [result, new HumanMessage({ content: media, response_metadata })] : [result];
}

/** For an output mode that is known only at run time. */
export function returnsFor(outputMode: string = "last_message"): Returns {
  if (outputMode === "last_message") return lastMessage;
  if (outputMode === "full_history") return fullHistory;
  throw new Error(`The output mode must be "full_history" or "last_message", not "${outputMode}".`);
}
