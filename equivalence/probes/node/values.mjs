// Messages, state and schemas in the form that the parent compares.
import { found } from "./state.mjs";

const ROLES = { human: "user", ai: "assistant", developer: "system" };
const SILENT_BLOCKS = /^(thinking|redacted_thinking|reasoning|tool_use|tool_call)/;
const MAX_DEPTH = 20;
/** Keys that LangGraph and createAgent keep for themselves. */
export const INTERNAL_KEYS = ["messages", "jumpTo", "llmInputMessages", "__interrupt__"];

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** Turns any value into JSON data, cycles included. */
export function plain(value, parents = []) {
  if (typeof value === "function") return "<function>";
  if (typeof value === "bigint" || typeof value === "symbol") return String(value);
  if (typeof value !== "object" || value === null) return value ?? null;
  if (parents.includes(value) || parents.length > MAX_DEPTH) return "<nested>";
  if (value instanceof Date) return "<date>";
  if (typeof value._getType === "function") return describeMessage(value);
  const inner = (item) => plain(item, [...parents, value]);
  if (Array.isArray(value) || value instanceof Set) return [...value].map(inner);
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.filter(([, item]) => item !== undefined).map(([key, item]) => [key, inner(item)]));
}

function mediaIn(block) {
  const source = block.image_url?.url ?? block.image_url ?? block.url ?? block.data ?? block.source?.data;
  return String(source ?? block.source?.url ?? JSON.stringify(block)).slice(0, 200);
}

export function describeMessage(like) {
  const message = found.coerceMessageLikeToMessage(like);
  const blocks = [message.content ?? ""].flat().map((block) => (isObject(block) ? block : { type: "text", text: block }));
  const type = message._getType();
  const citations = blocks.flatMap((block) => block.citations ?? block.annotations ?? []);
  return {
    role: ROLES[type] ?? type,
    name: message.name ?? "",
    text: blocks.map((block) => (block.type === "text" ? block.text : "")).join(""),
    media: blocks.filter((block) => block.type !== "text" && !SILENT_BLOCKS.test(block.type)).map(mediaIn),
    citations: citations.length > 0 ? JSON.stringify(citations) : "",
    calls: (message.tool_calls ?? []).map(({ id, name, args }) => ({ id: id ?? "", name, args: plain(args) })),
    call_id: message.tool_call_id ?? "",
  };
}

export function describeState(state) {
  if (!isObject(state) || state.lg_name === "Command") return null;
  const values = Object.entries(state).filter(([key]) => !INTERNAL_KEYS.includes(key));
  return { messages: [state.messages ?? []].flat().map(describeMessage), values: plain(Object.fromEntries(values)) };
}

/** Converts a zod or JSON schema to JSON Schema. Empty where there is none. */
export function jsonSchema(schema) {
  try {
    const { $schema, ...rest } = found.toJsonSchema?.(schema) ?? schema;
    return plain(rest);
  } catch {
    return {};
  }
}
