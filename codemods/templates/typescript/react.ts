import type { LanguageModelLike } from "@langchain/core/language_models/base";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import type { SupervisorPrompt } from "./prompts.js";

export interface ReactSupervisorOptions {
  llm: LanguageModelLike;
  tools: any[];
  name: string;
  prompt?: SupervisorPrompt;
  responseFormat?: any;
  stateSchema?: any;
  includeAgentName?: "inline";
  preModelHook?: any;
  postModelHook?: any;
}

/** A supervisor on createReactAgent, for an app that createAgent cannot run as it was. */
export function reactSupervisor(options: ReactSupervisorOptions): { graph: any } {
  const { llm, tools, prompt }: any = options;
  const isOpenAI = llm.bindTools?.length > 1 && llm.getName() === "ChatOpenAI";
  const bound = llm.bindTools?.(tools, isOpenAI ? { parallel_tool_calls: false } : undefined) ?? llm;
  // Some releases of LangGraph 0.3 look for bound tools only in `kwargs`.
  if (bound.config?.tools) bound.kwargs = { tools: bound.config.tools, ...bound.kwargs };
  return { graph: createReactAgent({ ...options, llm: bound, prompt }) };
}
