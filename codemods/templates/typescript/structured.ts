import type { LanguageModelLike } from "@langchain/core/language_models/base";
import { SystemMessage, ToolMessage } from "@langchain/core/messages";
import { getConfig } from "@langchain/langgraph";
import { createMiddleware } from "langchain";
import { paired } from "./conversation.js";

/**
 * After the final answer, one more model call fills `structuredResponse`.
 * `format` is a schema, or `{ schema, prompt }` with any options of `withStructuredOutput`.
 */
export function structuredResponse(model: LanguageModelLike, format: Record<string, any> | undefined) {
  let withTools: any = model;
  return createMiddleware({
    name: "StructuredResponse",
    wrapModelCall: (request, handler) => {
      // A model that keeps its bound tools, as ChatOpenAI does, is offered them in the last call too.
      withTools = (model as any).bindTools?.(request.tools, request.modelSettings) ?? model;
      return handler(request);
    },
    afterAgent: async ({ messages }) => {
      const endedByTool = ToolMessage.isInstance(messages[messages.length - 1]);
      if (!format || endedByTool) return undefined;
      const { schema, prompt, ...options } = "schema" in format ? format : { schema: format, prompt: undefined };
      const input = [...(prompt ? [new SystemMessage(prompt)] : []), ...paired(messages)];
      const response = await chatModelIn(withTools).withStructuredOutput(schema, options).invoke(input, getConfig());
      if (response === undefined || response === null) throw new Error("The model's answer does not fit the schema.");
      return { structuredResponse: response } as any;
    },
  });
}

/** The chat model inside a binding or a sequence. */
function chatModelIn(model: any): any {
  if (model.withStructuredOutput) return model;
  return [model.bound ?? model.steps ?? []].flat().map(chatModelIn).find(Boolean);
}
