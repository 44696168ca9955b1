import { ToolMessage } from "@langchain/core/messages";
import { RunnableBinding } from "@langchain/core/runnables";
import { Command } from "@langchain/langgraph";
import { createMiddleware, type ModelRequest } from "langchain";

/**
 * Takes the bound tools off a model, and keeps its other settings. createAgent
 * binds the tools itself, and rejects a model that has some.
 */
export function withoutTools<Model>(model: Model): Model {
  if (!RunnableBinding.isRunnableBinding(model)) return model;
  const config: Record<string, unknown> = { ...model.config };
  const kwargs: Record<string, unknown> = { ...model.kwargs };
  if (!config.tools && !kwargs.tools) return model;

  delete config.tools;
  delete kwargs.tools;
  const { bound, configFactories } = model;
  const fields = { bound, config, kwargs, configFactories };
  return new RunnableBinding(fields) as Model;
}

/** The places where a model may hold the settings that were bound to it. */
type BoundSettings = Partial<
  Record<
    "defaultOptions" | "config" | "kwargs",
    { tool_choice?: ModelRequest["toolChoice"] }
  >
>;

/** Keeps a `tool_choice` that is bound to the model. createAgent would clear it. */
export function boundToolChoice() {
  return createMiddleware({
    name: "BoundToolChoice",
    wrapModelCall: (request, handler) => {
      const { defaultOptions, config, kwargs } = request.model as BoundSettings;
      const bound = { ...defaultOptions, ...config, ...kwargs };
      const toolChoice = request.toolChoice ?? bound.tool_choice;
      return handler({ ...request, toolChoice });
    },
  });
}

/**
 * Ends the run after a `returnDirect` tool. createAgent would go on if the tool
 * failed, or was called along with others.
 */
export function alwaysReturnDirect() {
  return createMiddleware({
    name: "AlwaysReturnDirect",
    wrapModelCall: (request, handler) => {
      const isResult = request.messages.map(ToolMessage.isInstance);
      const results = request.messages.slice(isResult.lastIndexOf(false) + 1);
      const isOver = request.tools
        .filter((tool) => "returnDirect" in tool && tool.returnDirect)
        .some((tool) => results.some((result) => result.name === tool.name));
      if (!isOver) return handler(request);
      // The cast is for pnpm, which may give langchain its own copy of LangGraph.
      return new Command({ update: { messages: [] } }) as never;
    },
  });
}
