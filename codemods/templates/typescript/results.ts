import {
  AIMessage,
  HumanMessage,
  ToolMessage,
  type BaseMessage,
  type ContentBlock,
  type ToolMessageFields,
} from "@langchain/core/messages";
import type { Returns } from "./returns.js";

/** The types of the blocks that hold an image, a sound or a file. */
const MEDIA_TYPE = /^(input_)?(image|audio|video|media|file|document)(_url)?$/;

/** The types of the blocks that are an agent's reasoning, or repeat a call. */
const PRIVATE_TYPE = /reasoning|thinking|^tool_(call|use)|^image_generation/;

/** Turns an agent's answer into the tool's result, followed by any media. */
export function resultMessages(
  call: ToolMessageFields,
  answer: ReturnType<Returns>,
): BaseMessage[] {
  const blocks = [answer].flat().map(asBlock);
  const content = blocks.map(readableText).join("").trim() || "No text.";
  const media = blocks.filter(({ type }) => MEDIA_TYPE.test(type));
  return [new ToolMessage({ ...call, content }), ...attachments(media)];
}

/** Unwraps plain text, and the blocks that LangChain leaves in a provider's form. */
function asBlock(block: string | ContentBlock): ContentBlock {
  if (typeof block === "string") return { type: "text", text: block };
  if (block.type === "non_standard") {
    return asBlock(block.value as ContentBlock);
  }
  // Gemini's images and files.
  return block.inlineData ? { type: "file", ...block.inlineData } : block;
}

/** Writes out a block's text and citations, or its data, but no reasoning. */
function readableText(block: ContentBlock) {
  const { type, text, annotations, citations } = block;
  if (MEDIA_TYPE.test(type) || PRIVATE_TYPE.test(type)) return "";
  if (type !== "text") return `\n${JSON.stringify(block)}`;
  const sources = JSON.stringify(annotations ?? citations ?? []);
  return sources === "[]" ? text : `${text} ${sources}`;
}

/**
 * Puts media in a user message, since OpenAI and Groq take only text in a
 * result. Mistral rejects a user message right after one, so a reply comes first.
 */
function attachments(media: ContentBlock[]) {
  if (media.length === 0) return [];
  // Clients translate blocks that are marked "v1". OpenAI's own must stay as is.
  const isOpenAIForm = media.some(({ type }) => type.startsWith("input_"));
  return [
    new AIMessage("The attachments follow."),
    new HumanMessage({
      content: [{ type: "text", text: "Attached:" }, ...media.map(portable)],
      response_metadata: isOpenAIForm ? {} : { output_version: "v1" },
    }),
  ];
}

/** Gives an image or a file the form that most providers' clients take. */
function portable(block: ContentBlock) {
  const { type, mimeType, data } = block;
  const url =
    typeof data === "string" ? `data:${mimeType};base64,${data}` : block.url;
  const isImage = String(mimeType ?? type).startsWith("image");
  if (isImage && url) return { type: "image_url", image_url: { url } };
  if (type !== "file" || !data) return block;
  return { ...block, source_type: "base64", mime_type: mimeType };
}
