import { ToolMessage } from "@langchain/core/messages";
import { RunnableBinding } from "@langchain/core/runnables";
import { Command } from "@langchain/langgraph";
import { createMiddleware, type ModelRequest } from "langchain";

/** createAgent binds the tools itself and refuses a model that has some. Other bound settings stay. */
export function withoutTools<Model>(model: Model): Model {
  if (!RunnableBinding.isRunnableBinding(model)) return model;
  const config: Record<string, unknown> = { ...model.config };
  const kwargs: Record<string, unknown> = { ...model.kwargs };
  if (!config.tools && !kwargs.tools) return model;
  delete config.tools;
  delete kwargs.tools;
  return new RunnableBinding({ bound: model.bound, config, kwargs, configFactories: model.configFactories }) as Model;
}

/** createAgent would clear a `tool_choice` that is bound to the model. */
export function boundToolChoice() {
  return createMiddleware({
    name: "BoundToolChoice",
    wrapModelCall: (request, handler) => {
      const { defaultOptions, config, kwargs } = request.model as unknown as Record<string, object | undefined>;
      const bound: { tool_choice?: ModelRequest["toolChoice"] } = { ...defaultOptions, ...config, ...kwargs };
      return handler({ ...request, toolChoice: request.toolChoice ?? bound.tool_choice });
    },
  });
}

/** A `returnDirect` tool ends the run even if it failed, or was called along with others. */
export function alwaysReturnDirect() {
  return createMiddleware({
    name: "AlwaysReturnDirect",
    wrapModelCall: (request, handler) => {
      const { messages, tools } = request;
      const results = messages.slice(messages.map(ToolMessage.isInstance).lastIndexOf(false) + 1);
      const direct = tools.filter((tool) => "returnDirect" in tool && tool.returnDirect).map((tool) => tool.name);
      const ends = results.some((result) => direct.includes(result.name));
      // Untyped, since pnpm may give langchain its own copy of LangGraph.
      return ends ? (new Command({ update: { messages: [] } }) as any) : handler(request);
    },
  });
}
