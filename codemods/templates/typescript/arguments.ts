import type { LanguageModelLike } from "@langchain/core/language_models/base";
import { createAgent } from "langchain";
import type { Subagent } from "./agents.js";
import type { OpenState } from "./builders.js";
import type { GraphOptions } from "./graph.js";
import { handoffTool } from "./handoffs.js";
import { postModelHook, preModelHook } from "./hooks.js";
import { keptAsResults, withoutHandoffMessages } from "./keep.js";
import { supervisorMiddleware } from "./middleware.js";
import { alwaysReturnDirect, boundToolChoice, withoutTools } from "./models.js";
import { modelInput, type SupervisorPrompt } from "./prompts.js";
import { reactSupervisor } from "./react.js";
import { returnsFor } from "./results.js";
import { agentState, sharingState } from "./state.js";
import { structuredResponse } from "./structured.js";
import { subagentTool } from "./subagents.js";
import { taskTool } from "./tasks.js";
import { onOwnThread, withoutHandoff } from "./wrappers.js";

export type AgentNameMode = "inline";

export interface CreateSupervisorParams<State = any, Response extends Record<string, any> = Record<string, any>> {
  agents: Subagent[];
  llm: LanguageModelLike;
  tools?: any[];
  prompt?: SupervisorPrompt;
  responseFormat?: Response | Record<string, any>;
  stateSchema?: State;
  contextSchema?: any;
  outputMode?: string;
  addHandoffMessages?: boolean;
  addHandoffBackMessages?: boolean;
  supervisorName?: string;
  includeAgentName?: AgentNameMode;
  preModelHook?: any;
  postModelHook?: any;
}

type GraphArguments = [{ graph: any }, GraphOptions<OpenState>];

function agentArguments(options: CreateSupervisorParams, agentTools: any[], stateSchema: any, more: any[] = []) {
  const { llm, prompt } = options;
  const input = options.preModelHook ? preModelHook(options.preModelHook, { prompt, stateSchema }) : modelInput(prompt);
  const middleware: any[] = [alwaysReturnDirect(), boundToolChoice(), input, ...more, supervisorMiddleware()];
  if (options.postModelHook) middleware.push(postModelHook(options.postModelHook, { stateSchema }));
  if (options.responseFormat) middleware.push(structuredResponse(llm, options.responseFormat));
  return {
    model: withoutTools(llm),
    tools: [...(options.tools ?? []), ...agentTools],
    middleware,
    stateSchema,
    includeAgentName: options.includeAgentName,
    name: options.supervisorName ?? "supervisor",
  };
}

/** The argument of createAgent, for a supervisor whose options are known only at run time. */
export function supervisorArguments(options: CreateSupervisorParams, { keep = false } = {}) {
  const { stateSchema, contextSchema, outputMode, addHandoffMessages = true } = options;
  const kept = outputMode === "full_history" ? "steps" : "answer";
  const tools = options.agents
    .map((agent) => sharingState(onOwnThread(agent), stateSchema))
    .map((agent) => (addHandoffMessages ? agent : withoutHandoff(agent)))
    .map((agent) => subagentTool(agent, { returns: returnsFor(outputMode), keep: keep ? kept : undefined }));
  const more = keep ? [addHandoffMessages ? keptAsResults() : withoutHandoffMessages()] : [];
  return { ...agentArguments(options, tools, agentState(stateSchema), more), contextSchema };
}

/** As `supervisorArguments`, with agents that are shown only a written request. */
export function taskSupervisorArguments(options: CreateSupervisorParams) {
  const { stateSchema, contextSchema, outputMode } = options;
  const tools = options.agents
    .map((agent) => sharingState(onOwnThread(agent), stateSchema))
    .map((agent) => taskTool(agent, { returns: returnsFor(outputMode) }));
  return { ...agentArguments(options, tools, agentState(stateSchema)), contextSchema };
}

/** The arguments of `supervisorGraph`, for a supervisor whose options are known only at run time. */
export function supervisorGraphArguments(options: CreateSupervisorParams): GraphArguments {
  const handoffs = options.agents.map((agent) => handoffTool(agent, options));
  const agent = createAgent(agentArguments(options, handoffs, agentState(options.stateSchema, { skipPrivate: true })));
  return [agent, graphOptions(options)];
}

/** As `supervisorGraphArguments`, with the supervisor on createReactAgent. */
export function reactSupervisorArguments(options: CreateSupervisorParams): GraphArguments {
  const { llm, prompt, responseFormat, stateSchema, includeAgentName, preModelHook, postModelHook } = options;
  const tools = [...(options.tools ?? []), ...options.agents.map((agent) => handoffTool(agent, options))];
  const name = options.supervisorName ?? "supervisor";
  const settings = { prompt, responseFormat, stateSchema, includeAgentName, preModelHook, postModelHook };
  return [reactSupervisor({ llm, tools, name, ...settings }), graphOptions(options)];
}

function graphOptions(options: CreateSupervisorParams): GraphArguments[1] {
  const addHandoffBackMessages = options.addHandoffBackMessages ?? options.addHandoffMessages;
  return { ...options, agents: options.agents.map(onOwnThread), addHandoffBackMessages };
}
