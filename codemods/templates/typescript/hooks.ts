import { AIMessage, RemoveMessage, ToolMessage, type BaseMessage } from "@langchain/core/messages";
import {
  Command,
  getConfig,
  getCurrentTaskInput,
  messagesStateReducer,
  Overwrite,
  REMOVE_ALL_MESSAGES,
} from "@langchain/langgraph";
import { createMiddleware } from "langchain";
import { callWithState, failingWith, promptMessages } from "./prompts.js";
import type { ConversationState, StateReader, SupervisorPrompt } from "./prompts.js";

/** The result of `agentState`. */
export type HookSchema = { fields: Record<string, any> };

async function runHook(hook: StateReader | undefined, state: object): Promise<Record<string, any>> {
  const result = hook && (await callWithState(hook, state, getConfig()));
  if (!(result instanceof Command)) return result ?? {};
  if (result.graph || [result.goto ?? []].flat().length > 0) throw new Error("A model hook cannot use `goto`.");
  return Array.isArray(result.update) ? Object.fromEntries(result.update) : (result.update ?? {});
}

/** Runs `hook` before each model call. Messages that it removes are hidden from the model, but stay stored. */
export function preModelHook(
  hook: StateReader | undefined,
  { prompt, stateSchema }: { prompt?: SupervisorPrompt; stateSchema?: HookSchema } = {},
) {
  const prepare = async (state: ConversationState) => {
    const { messages = [], llmInputMessages, ...update } = await runHook(hook, { ...state });
    for (const [key, value] of Object.entries(update)) {
      const field = stateSchema?.fields[key];
      if (field) state[key] = state[key] === undefined ? value : field.reducer(state[key], value);
    }
    const edited = messagesStateReducer(state.messages, messages);
    const chosen = messagesStateReducer([], llmInputMessages ?? []);
    const shown = await promptMessages(prompt, { ...state, messages: chosen.length > 0 ? chosen : edited });
    return { shown, update, written: edited.filter((message) => !state.messages.includes(message)) };
  };
  return createMiddleware({
    name: "PreModelHook",
    wrapModelCall: async (request, handler) => {
      const stored = getCurrentTaskInput<ConversationState>();
      const prepared = await prepare({ ...stored, messages: request.messages }).catch((error) => ({ error }));
      if ("error" in prepared) return handler(failingWith(prepared.error, request));
      const { shown, update, written } = prepared;
      const response = await handler({ ...request, messages: shown });
      if (written.length > 0) {
        // What the hook wrote belongs before the response, so the list is written anew.
        const history = messagesStateReducer(stored.messages, written);
        update.messages = [new RemoveMessage({ id: REMOVE_ALL_MESSAGES }), ...history, response];
      }
      // Untyped, since pnpm may give langchain its own copy of LangGraph.
      return Object.keys(update).length > 0 ? (new Command({ update }) as any) : response;
    },
  });
}

/** Runs `hook` after each model call. If it answers the tool calls itself, the model is asked again. */
export function postModelHook(hook: StateReader | undefined, { stateSchema }: { stateSchema?: HookSchema } = {}) {
  return createMiddleware({
    name: "PostModelHook",
    stateSchema: stateSchema as undefined,
    afterModel: {
      canJumpTo: ["model"],
      hook: async (state) => {
        const update = await runHook(hook, { ...state });
        // createAgent writes back every key that a hook was given, which would run the reducers again.
        const kept = Object.entries(state)
          .filter(([key]) => stateSchema?.fields[key])
          .map(([key, value]) => [key, new Overwrite(value)]);
        const answered = allCallsAnswered(messagesStateReducer(state.messages, update.messages ?? []));
        return { ...Object.fromEntries(kept), ...update, jumpTo: answered ? "model" : undefined };
      },
    },
  });
}

function allCallsAnswered(messages: BaseMessage[]): boolean {
  const answers = messages.filter(ToolMessage.isInstance).map((message) => message.tool_call_id);
  const calls = messages.filter(AIMessage.isInstance).pop()?.tool_calls ?? [];
  const endsWithResult = ToolMessage.isInstance(messages[messages.length - 1]);
  return endsWithResult && calls.every((call) => answers.includes(call.id ?? ""));
}
