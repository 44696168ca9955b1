import {
  getCurrentTaskInput,
  ReducedValue,
  StateGraph,
  StateSchema,
  type BaseChannel,
} from "@langchain/langgraph";
import type { createMiddleware } from "langchain";
import { z as zod4 } from "zod/v4";
import type { Subagent } from "./agents.js";
import { runningAs } from "./wrappers.js";

/**
 * Converts a graph's state schema to the form that createAgent takes. It would
 * ignore an `Annotation.Root` without a word.
 */
export function agentState(schema?: object, { skipPrivate = false } = {}) {
  const fields: Record<string, ReducedValue> = {};
  for (const [key, channel] of ownChannels(schema)) {
    if (!key.startsWith("_")) {
      fields[key] = fieldFor(channel, validatorOf(key, schema));
    } else if (!skipPrivate) {
      throw new Error(
        `createAgent keeps "${key}" out of its input and output: rename it without the underscore.`,
      );
    }
  }
  return new StateSchema(fields) as unknown as AgentStateSchema;
}

/** Sends an agent the schema's keys, and passes on only those that it changed. */
export function sharingState(
  agent: Subagent & { channels?: Record<string, object> },
  schema?: object,
): Subagent {
  const channels = ownChannels(schema);
  return runningAs(agent, async (input, config) => {
    const state = getCurrentTaskInput<Record<string, unknown>>();
    const shared: Record<string, unknown> = {};
    for (const [key] of channels) {
      if (key in state) shared[key] = copyOf(state[key]);
    }

    const output = { ...(await agent.invoke({ ...shared, ...input }, config)) };
    for (const [key, channel] of channels) {
      const change = { before: state[key], after: output[key] };
      if (key in output && !isSameValue(change.before, change.after)) {
        output[key] = updateFor(change, channel, agent.channels?.[key]);
      } else {
        delete output[key];
      }
    }
    return output;
  });
}

/** `StateSchema` as langchain knows it. pnpm may give it its own LangGraph. */
type AgentStateSchema = Extract<
  Parameters<typeof createMiddleware>[0]["stateSchema"],
  { fields: unknown }
>;

/** Lists a schema's keys, without the two that createAgent defines itself. */
function ownChannels(schema?: object): [string, BaseChannel][] {
  if (!schema) return [];
  const { channels } = new StateGraph(schema as never);
  return Object.entries(channels).filter(
    ([key]) => key !== "messages" && key !== "structuredResponse",
  );
}

/** A zod object has its keys in `shape`, and a `StateSchema` in `fields`. */
type KeyedSchema = Partial<Record<"shape" | "fields", Record<string, object>>>;

/** Finds the validator that a schema declares for a key, if it has one. */
function validatorOf(key: string, schema: KeyedSchema = {}) {
  const declared = (schema.shape ?? schema.fields)?.[key];
  return declared && "~standard" in declared ? declared : undefined;
}

/** Makes a field that has a channel's default, and reduces as the channel does. */
function fieldFor(channel: BaseChannel, validator?: object): ReducedValue {
  const initial = valueAfter(channel, undefined, []);
  const withDefault = zod4
    .any()
    .transform((value) => (value === undefined ? initial : value));
  // A reducer's updates need not have the type of its value.
  const updates = validator && !hasReducer(channel) ? validator : zod4.any();
  return new ReducedValue(withDefault as never, {
    inputSchema: updates as never,
    reducer: (current, update) => {
      // All runs share `initial`, so a reducer gets a new default in its place.
      const start = current === initial ? undefined : current;
      return valueAfter(channel, start, [update]);
    },
  });
}

/** Tells whether a channel combines its updates, or keeps only the last. */
function hasReducer(channel: object) {
  return "operator" in channel;
}

/** Works out what a channel would hold after the updates, without changing it. */
function valueAfter(channel: BaseChannel, start: unknown, updates: unknown[]) {
  const copy = channel.fromCheckpoint(start);
  if (updates.length > 0) copy.update(updates);
  return copy.isAvailable() ? copy.get() : undefined;
}

/**
 * Finds the update that takes a key to the value that an agent left. An agent
 * returns the whole value, but a reducer that appends must get only the new part.
 */
function updateFor(
  { before, after }: { before: unknown; after: unknown },
  channel: BaseChannel,
  agentChannel?: object,
) {
  if (!hasReducer(channel)) return after;
  if (typeof before === "number" && typeof after === "number") {
    // An agent without the reducer returns its own number, and no running total.
    if (agentChannel && !hasReducer(agentChannel)) return after;
    const added = after - before;
    // Fractions do not add up exactly, so the sum may differ from `after`.
    const isSum = valueAfter(channel, before, [added]) === before + added;
    return isSum ? added : after;
  }
  const areLists = Array.isArray(before) && Array.isArray(after);
  const areTexts = typeof before === "string" && typeof after === "string";
  if (!areLists && !areTexts) return after;
  const appended = after.slice(before.length);
  const result = valueAfter(channel, copyOf(before), [appended]);
  return isSameValue(result, after) ? appended : after;
}

/** Tells an array or an object literal from an instance of a class. */
function isPlain(value: unknown): value is Record<string, unknown> {
  return Array.isArray(value) || value?.constructor === Object;
}

/** Copies plain data, since an agent may change its input in place. */
function copyOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyOf);
  if (!isPlain(value)) return value;
  const entries = Object.entries(value);
  return Object.fromEntries(entries.map(([key, item]) => [key, copyOf(item)]));
}

/** Compares two values by what they hold. */
function isSameValue(one: unknown, other: unknown): boolean {
  if (Object.is(one, other)) return true;
  if (!one || !other || one.constructor !== other.constructor) return false;
  if (isPlain(one) && isPlain(other)) {
    const keys = Object.keys(one);
    if (keys.length !== Object.keys(other).length) return false;
    return keys.every((key) => isSameValue(one[key], other[key]));
  }
  // After a pause, dates and messages are new objects read from a checkpoint.
  const hasJson = typeof one === "object" && "toJSON" in one;
  return hasJson && JSON.stringify(one) === JSON.stringify(other);
}
