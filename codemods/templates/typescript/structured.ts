import type { LanguageModelLike } from "@langchain/core/language_models/base";
import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import {
  SystemMessage,
  ToolMessage,
  type BaseMessage,
} from "@langchain/core/messages";
import { RunnableBinding, RunnableSequence } from "@langchain/core/runnables";
import { getConfig } from "@langchain/langgraph";
import { createMiddleware } from "langchain";
import { withEveryCallAnswered } from "./conversation.js";

/**
 * Fills `structuredResponse` with one more model call, after the final answer.
 *
 * `format` is a schema, or `{ schema, prompt }` with any options that
 * `withStructuredOutput` takes.
 */
export function structuredResponse(model: LanguageModelLike, format?: object) {
  let modelWithTools = model;
  return createMiddleware({
    name: "StructuredResponse",
    // A model that keeps bound tools, as ChatOpenAI does, has them in that call too.
    wrapModelCall: (request, handler) => {
      const { tools, modelSettings } = request;
      const chatModel = model as BaseChatModel;
      modelWithTools = chatModel.bindTools?.(tools, modelSettings) ?? model;
      return handler(request);
    },
    afterAgent: async ({ messages }) => {
      const endedByTool = ToolMessage.isInstance(messages[messages.length - 1]);
      if (!format || endedByTool) return undefined;
      const response = await askForFormat(modelWithTools, format, messages);
      return { structuredResponse: response } as never;
    },
  });
}

/** Asks the model to put the conversation's outcome in the given format. */
async function askForFormat(
  model: LanguageModelLike,
  format: object,
  messages: BaseMessage[],
) {
  const settings = "schema" in format ? format : { schema: format };
  const { schema, prompt, ...options } = settings as FormatSettings;
  const input = withEveryCallAnswered(messages);
  if (prompt) input.unshift(new SystemMessage(prompt));

  const structured = chatModelIn(model)?.withStructuredOutput(schema, options);
  const response = await structured?.invoke(input, getConfig());
  if (response === undefined || response === null) {
    throw new Error("The model's answer does not fit the schema.");
  }
  return response;
}

type FormatSettings = { schema: Record<string, unknown>; prompt?: string };

/** Finds the chat model inside a binding or a sequence. */
function chatModelIn(model: object): BaseChatModel | undefined {
  if ("withStructuredOutput" in model) return model as BaseChatModel;
  if (RunnableBinding.isRunnableBinding(model)) return chatModelIn(model.bound);
  if (!RunnableSequence.isRunnableSequence(model)) return undefined;
  return model.steps.map(chatModelIn).find(Boolean);
}
