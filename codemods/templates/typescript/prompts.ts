import {
  coerceMessageLikeToMessage,
  SystemMessage,
  type BaseMessage,
} from "@langchain/core/messages";
import {
  RunnableLambda,
  RunnableSequence,
  type Runnable,
} from "@langchain/core/runnables";
import {
  getConfig,
  getCurrentTaskInput,
  type LangGraphRunnableConfig,
} from "@langchain/langgraph";
import { createMiddleware, type ModelRequest } from "langchain";
import type { Unchecked } from "./builders.js";

/**
 * Gives the model a prompt of any kind. A function or a template is given the
 * state, and returns all that the model is shown.
 */
export function modelInput(prompt: SupervisorPrompt) {
  return createMiddleware({
    name: "ModelInput",
    wrapModelCall: (request, handler) =>
      promptMessages(prompt, stateFor(request)).then(
        (messages) => handler({ ...request, messages }),
        (error) => handler({ ...request, model: failingModel(request, error) }),
      ),
  });
}

export type SupervisorPrompt = Prompt | undefined | null;

type Prompt = string | SystemMessage | StateReader;

/**
 * A runnable or a function that is given the graph's state. The function is
 * declared as a method, so that it may ask for the app's own type of state.
 */
export type StateReader =
  | Runnable
  | {
      read(state: ConversationState, config: LangGraphRunnableConfig): unknown;
    }["read"];

/** The graph's state: its messages, and the app's own keys. */
export type ConversationState = {
  messages: BaseMessage[];
  [key: string]: Unchecked;
};

/** Reads the whole state. `request.state` has only a middleware's own keys. */
export function stateFor(request: ModelRequest): ConversationState {
  const state = getCurrentTaskInput<ConversationState>();
  return { ...state, messages: request.messages };
}

/** Applies a prompt to the state, and lists what the model is shown. */
export async function promptMessages(
  prompt: SupervisorPrompt,
  state: ConversationState,
): Promise<BaseMessage[]> {
  if (prompt === undefined || prompt === null) return state.messages;
  if (typeof prompt === "string") {
    return [new SystemMessage(prompt), ...state.messages];
  }
  if (SystemMessage.isInstance(prompt)) return [prompt, ...state.messages];
  const input = await callWithState(prompt, state);
  const messages = input.toChatMessages?.() ?? [input].flat();
  return messages.map(coerceMessageLikeToMessage);
}

/** Calls a prompt or a hook with the state and the running graph's config. */
export function callWithState(reader: StateReader, state: ConversationState) {
  const runnable: Runnable =
    typeof reader === "function" ? RunnableLambda.from(reader) : reader;
  return runnable.invoke(state, getConfig());
}

/**
 * Makes a model that throws `error`. createAgent wraps a middleware's error in
 * a class of its own, but lets the model's reach the caller as it is.
 */
export function failingModel({ model }: ModelRequest, error: unknown) {
  const steps = RunnableSequence.isRunnableSequence(model)
    ? model.steps
    : [model];
  const fail = () => Promise.reject(error);
  return RunnableSequence.from([fail, ...steps] as never);
}
