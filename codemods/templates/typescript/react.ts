import type { LanguageModelLike } from "@langchain/core/language_models/base";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { oneCallAtATime } from "./agents.js";
import type { Unchecked } from "./builders.js";
import type { StateReader, SupervisorPrompt } from "./prompts.js";

export interface ReactSupervisorOptions {
  llm: LanguageModelLike;
  tools: unknown[];
  name: string;
  prompt?: SupervisorPrompt;
  responseFormat?: object;
  stateSchema?: object;
  includeAgentName?: "inline";
  preModelHook?: StateReader;
  postModelHook?: StateReader;
}

/**
 * Makes a supervisor on createReactAgent, for an app that relies on its inner
 * nodes, or that createAgent cannot run as it was.
 */
export function reactSupervisor(options: ReactSupervisorOptions) {
  const llm = withBoundTools(options.llm, options.tools);
  // The types of these options differ between LangGraph's releases.
  const graph: Unchecked = createReactAgent({ ...options, llm } as never);
  return { graph };
}

/** A model, with the members by which tools are bound to it. */
interface ToolModel extends LanguageModelLike {
  bindTools?(tools: unknown[], settings: object): ToolModel;
  config?: object;
  kwargs?: object;
}

/** Binds the supervisor's tools, so that it asks one agent at a time. */
function withBoundTools(model: ToolModel, tools: unknown[]) {
  if (!model.bindTools) return model;
  const bound = model.bindTools(tools, oneCallAtATime(model, tools));
  // Some releases of LangGraph 0.3 look for bound tools only in `kwargs`.
  if (bound.config && "tools" in bound.config) {
    bound.kwargs = { tools: bound.config.tools, ...bound.kwargs };
  }
  return bound;
}
