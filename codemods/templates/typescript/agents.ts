import type { Runnable } from "@langchain/core/runnables";

export type Subagent = Pick<Runnable, "name" | "invoke"> & { description?: string };

export function toolNameFor({ name }: { name?: string }): string {
  if (!name || name === "LangGraph") throw new Error("An agent needs a name: pass `name` when you make it.");
  return `transfer_to_${name.trim().toLowerCase().replace(/\s+/g, "_")}`;
}

export const nameOf = (agent: Subagent): string => agent.name ?? "";
