import { getCurrentTaskInput, ReducedValue, StateGraph, StateSchema, type BaseChannel } from "@langchain/langgraph";
import type { createMiddleware } from "langchain";
import { z as zod4 } from "zod/v4";
import type { Subagent } from "./agents.js";
import { runningAs } from "./wrappers.js";

/** pnpm may give langchain its own copy of LangGraph, with types of its own. */
type StateSchemaOfLangChain = NonNullable<Parameters<typeof createMiddleware>[0]["stateSchema"]>;

/** The keys of a state schema, without the two that createAgent defines itself. */
function ownChannels(schema: any): [string, BaseChannel][] {
  const channels = Object.entries(schema ? new StateGraph(schema).channels : {});
  return channels.filter(([key]) => key !== "messages" && key !== "structuredResponse");
}

function valueAfter(channel: BaseChannel, current: unknown, updates: unknown[]): unknown {
  const copy = channel.fromCheckpoint(current);
  if (updates.length > 0) copy.update(updates);
  return copy.isAvailable() ? copy.get() : undefined;
}

/** A graph's state schema in the form that createAgent takes. It would ignore an `Annotation.Root`. */
export function agentState(schema: any, { skipPrivate = false } = {}): Extract<StateSchemaOfLangChain, { fields: unknown }> {
  const fields: Record<string, ReducedValue<any, any>> = {};
  for (const [key, channel] of ownChannels(schema)) {
    if (key.startsWith("_")) {
      if (skipPrivate) continue;
      throw new Error(`createAgent keeps "${key}" out of its input and output: rename it without the underscore.`);
    }
    const initial = valueAfter(channel, undefined, []);
    const declared = "operator" in channel ? undefined : (schema.shape ?? schema.fields)?.[key];
    const withDefault: any = zod4.any().transform((value) => (value === undefined ? initial : value));
    fields[key] = new ReducedValue(withDefault, {
      inputSchema: declared?.["~standard"] ? declared : zod4.any(),
      // All runs share `initial`, so a reducer is given a new default in its place.
      reducer: (current, update) => valueAfter(channel, current === initial ? undefined : current, [update]),
    });
  }
  return new StateSchema(fields) as any;
}

/** Sends the agent every key of the schema, and passes on only those that it changed. */
export function sharingState(agent: Subagent & { channels?: Record<string, object> }, schema: any): Subagent {
  const channels = ownChannels(schema);
  return runningAs(agent, async (input, config) => {
    const state = getCurrentTaskInput<Record<string, unknown>>();
    const sent = channels.filter(([key]) => key in state).map(([key]) => [key, copyOf(state[key])]);
    const output = { ...(await agent.invoke({ ...Object.fromEntries(sent), ...input }, config)) };
    for (const [key, channel] of channels) {
      if (!(key in output) || sameValue(state[key], output[key])) delete output[key];
      else output[key] = updateBetween(channel, state[key], output[key], agent.channels?.[key]);
    }
    return output;
  });
}

/** A worker returns a key's whole value. A reducer that appends or adds must be given only the new part. */
function updateBetween(channel: BaseChannel, before: any, after: any, workerChannel?: object): unknown {
  if (!("operator" in channel) || typeof before !== typeof after) return after;
  const isList = Array.isArray(before) && Array.isArray(after);
  const isTotal = typeof after === "number" && (!workerChannel || "operator" in workerChannel);
  if (!isList && !isTotal && typeof after !== "string") return after;
  const added = typeof after === "number" ? after - before : after.slice(before.length);
  const result: any = valueAfter(channel, copyOf(before), [added]);
  // Fractions do not add up exactly.
  const isAfter = isTotal ? result === before + added : sameValue(result, after);
  return isAfter ? added : after;
}

function isPlain(value: any): boolean {
  return Array.isArray(value) || value?.constructor === Object;
}

/** A worker may change its input in place. */
function copyOf(value: any): any {
  if (!isPlain(value)) return value;
  if (Array.isArray(value)) return value.map(copyOf);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copyOf(item)]));
}

function sameValue(one: any, other: any): boolean {
  if (Object.is(one, other)) return true;
  if (!one || !other || one.constructor !== other.constructor) return false;
  // After an interrupt, dates and messages are new objects read from a checkpoint.
  if (!isPlain(one)) return Boolean(one.toJSON) && JSON.stringify(one) === JSON.stringify(other);
  const keys = Object.keys(one);
  return keys.length === Object.keys(other).length && keys.every((key) => sameValue(one[key], other[key]));
}
