import type { Runnable } from "@langchain/core/runnables";

/** A compiled graph, a remote graph, or anything else that runs on messages. */
export type Subagent = Pick<Runnable, "name" | "invoke"> & {
  description?: string;
};

/** Names the tool that asks an agent. Prompts may refer to it by this name. */
export function toolNameFor({ name }: Partial<Subagent>) {
  if (!name || name === "LangGraph") {
    throw new Error("An agent needs a name: pass `name` when you make it.");
  }
  return `transfer_to_${name.trim().toLowerCase().replace(/\s+/g, "_")}`;
}

/** Gives an agent's name, which is its node's name too. */
export function nameOf(agent: Subagent): string {
  return agent.name ?? "";
}

/** Turns parallel tool calls off, where the model has that setting. */
export function oneCallAtATime(
  model: { getName(): string; model?: string },
  tools: unknown[],
) {
  const isOpenAI = "bindTools" in model && model.getName() === "ChatOpenAI";
  // OpenAI rejects the setting without tools, and for o1, o3 and o4 of any date.
  const isRejected = tools.length === 0 || /^o[134]\b/.test(model.model ?? "");
  return isOpenAI && !isRejected ? { parallel_tool_calls: false } : {};
}
