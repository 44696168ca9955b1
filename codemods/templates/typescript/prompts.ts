import { coerceMessageLikeToMessage, SystemMessage, type BaseMessage } from "@langchain/core/messages";
import { RunnableLambda, RunnableSequence, type Runnable, type RunnableConfig } from "@langchain/core/runnables";
import { getConfig, getCurrentTaskInput } from "@langchain/langgraph";
import { createMiddleware } from "langchain";

export type ConversationState = { messages: BaseMessage[] } & Record<string, any>;

/** A function or a runnable that is given the graph's state. */
export type StateReader = Runnable | ((state: any, config: any) => unknown);
export type SupervisorPrompt = string | SystemMessage | StateReader | undefined | null;

export function callWithState(reader: StateReader, state: object, config: RunnableConfig): Promise<any> {
  return (typeof reader === "function" ? RunnableLambda.from(reader) : reader).invoke(state, config);
}

export async function promptMessages(prompt: SupervisorPrompt, state: ConversationState): Promise<BaseMessage[]> {
  if (prompt === undefined || prompt === null) return state.messages;
  if (typeof prompt === "string") return [new SystemMessage(prompt), ...state.messages];
  if (SystemMessage.isInstance(prompt)) return [prompt, ...state.messages];
  const input = await callWithState(prompt, state, getConfig());
  return (input.toChatMessages?.() ?? [input].flat()).map(coerceMessageLikeToMessage);
}

/** A prompt of any kind. A function or a template is given the state, and returns all that the model is shown. */
export function modelInput(prompt: SupervisorPrompt) {
  return createMiddleware({
    name: "ModelInput",
    wrapModelCall: (request, handler) => {
      // `request.state` holds only the keys that this middleware declares.
      const state = { ...getCurrentTaskInput<ConversationState>(), messages: request.messages };
      return promptMessages(prompt, state).then(
        (messages) => handler({ ...request, messages }),
        (error) => handler(failingWith(error, request)),
      );
    },
  });
}

/** createAgent wraps an error from middleware in a class of its own, but throws the model's as it is. */
export function failingWith(error: unknown, request: any): any {
  const steps = RunnableSequence.isRunnableSequence(request.model) ? request.model.steps : [request.model];
  return { ...request, model: RunnableSequence.from([() => Promise.reject(error), ...steps] as any) };
}
