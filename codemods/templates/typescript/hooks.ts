import {
  AIMessage,
  RemoveMessage,
  ToolMessage,
  type BaseMessage,
} from "@langchain/core/messages";
import {
  Command,
  getCurrentTaskInput,
  messagesStateReducer,
  Overwrite,
  REMOVE_ALL_MESSAGES,
  type Messages,
  type ReducedValue,
} from "@langchain/langgraph";
import { createMiddleware } from "langchain";
import {
  callWithState,
  failingModel,
  promptMessages,
  stateFor,
  type ConversationState,
  type StateReader,
  type SupervisorPrompt,
} from "./prompts.js";

export interface HookOptions {
  /** The supervisor's prompt, which is applied to what the hook leaves. */
  prompt?: SupervisorPrompt;
  /** The result of `agentState`, if the app has state keys of its own. */
  stateSchema?: { fields: object };
}

/**
 * Runs `hook` before each model call. Messages that it removes are hidden from
 * the model, but stay stored.
 */
export function preModelHook(hook?: StateReader, options: HookOptions = {}) {
  return createMiddleware({
    name: "PreModelHook",
    wrapModelCall: async (request, handler) => {
      let prepared;
      try {
        prepared = await prepareInput(hook, stateFor(request), options);
      } catch (error) {
        return handler({ ...request, model: failingModel(request, error) });
      }
      const { shown, written, update } = prepared;
      const response = await handler({ ...request, messages: shown });

      if (written.length > 0) update.messages = storedBefore(response, written);
      if (Object.keys(update).length === 0) return response;
      // The cast is for pnpm, which may give langchain its own copy of LangGraph.
      return new Command({ update }) as never;
    },
  });
}

/**
 * Runs `hook` after each model call. If it answers the tool calls itself, the
 * model is asked again.
 */
export function postModelHook(hook?: StateReader, options: HookOptions = {}) {
  async function afterModel(state: ConversationState) {
    const update = await runHook(hook, state);
    const messages = messagesStateReducer(
      state.messages,
      update.messages ?? [],
    );
    return {
      ...unchangedKeys(state, options),
      ...update,
      jumpTo: areCallsAnswered(messages) ? "model" : undefined,
    } as never;
  }
  return createMiddleware({
    name: "PostModelHook",
    stateSchema: options.stateSchema as undefined,
    afterModel: { canJumpTo: ["model"], hook: afterModel },
  });
}

/** What a hook returns: messages to store or to show, and other state keys. */
interface HookUpdate {
  messages?: Messages;
  llmInputMessages?: Messages;
  [key: string]: unknown;
}

/** Runs a hook, and gives its update, even if that came in a `Command`. */
async function runHook(
  hook: StateReader | undefined,
  state: ConversationState,
): Promise<HookUpdate> {
  const result = hook && (await callWithState(hook, { ...state }));
  if (!(result instanceof Command)) return result ?? {};
  const { graph, goto = [], update = {} } = result;
  if (graph || [goto].flat().length > 0) {
    throw new Error("A model hook cannot use `goto`.");
  }
  return Array.isArray(update) ? Object.fromEntries(update) : update;
}

/** Runs the hook and the prompt. Gives what to show, and what the hook wrote. */
async function prepareInput(
  hook: StateReader | undefined,
  state: ConversationState,
  options: HookOptions,
) {
  const { messages, llmInputMessages, ...update } = await runHook(hook, state);
  const edited = messagesStateReducer(state.messages, messages ?? []);
  const chosen = messagesStateReducer([], llmInputMessages ?? []);
  const shown = await promptMessages(options.prompt, {
    ...updatedState(state, update, options),
    messages: chosen.length > 0 ? chosen : edited,
  });
  const written = edited.filter((message) => !state.messages.includes(message));
  return { shown, written, update };
}

/** Applies a hook's update to a copy of the state, so that the prompt sees it. */
function updatedState(
  state: ConversationState,
  update: HookUpdate,
  { stateSchema }: HookOptions,
) {
  const updated = { ...state };
  for (const [key, field] of Object.entries(stateSchema?.fields ?? {})) {
    if (!(key in update)) continue;
    const { reducer } = field as ReducedValue;
    const isUnset = state[key] === undefined;
    updated[key] = isUnset ? update[key] : reducer(state[key], update[key]);
  }
  return updated;
}

/** Writes the history anew, since a hook's messages go before the response. */
function storedBefore(response: BaseMessage, written: BaseMessage[]) {
  const { messages } = getCurrentTaskInput<ConversationState>();
  const history = messagesStateReducer(messages, written);
  return [new RemoveMessage({ id: REMOVE_ALL_MESSAGES }), ...history, response];
}

/**
 * Pins the app's keys to their values. createAgent writes back every key that a
 * hook was given, which would run their reducers again.
 */
function unchangedKeys(state: ConversationState, { stateSchema }: HookOptions) {
  const pinned: Record<string, unknown> = {};
  for (const key of Object.keys(stateSchema?.fields ?? {})) {
    if (key in state) pinned[key] = new Overwrite(state[key]);
  }
  return pinned;
}

/** Tells whether the conversation ends with the results of all the last calls. */
function areCallsAnswered(messages: BaseMessage[]) {
  if (!ToolMessage.isInstance(messages[messages.length - 1])) return false;
  const results = messages.filter(ToolMessage.isInstance);
  const calls = messages.filter(AIMessage.isInstance).pop()?.tool_calls ?? [];
  return calls.every(({ id }) =>
    results.some((result) => result.tool_call_id === id),
  );
}
