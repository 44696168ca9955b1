import type { LanguageModelLike } from "@langchain/core/language_models/base";
import { createAgent } from "langchain";
import type { OpenState } from "./builders.js";
import type { SupervisorAgent, SupervisorGraphOptions } from "./graph.js";
import { handoffTools } from "./handoffs.js";
import { postModelHook, preModelHook } from "./hooks.js";
import { supervisorMiddleware } from "./middleware.js";
import { withoutTools } from "./models.js";
import { modelInput, type SupervisorPrompt } from "./prompts.js";
import { reactSupervisor } from "./react.js";
import { returnsFor } from "./returns.js";
import { agentState, sharedState } from "./state.js";
import { structuredResponse } from "./structured.js";
import { subagentTool } from "./subagents.js";
import type { WorkerGraph } from "./workers.js";

export type AgentNameMode = "inline";

export interface CreateSupervisorParams<State = any, Response extends Record<string, any> = Record<string, any>> {
  agents: WorkerGraph[];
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

type GraphArguments = [SupervisorAgent, SupervisorGraphOptions<OpenState>];

function agentArguments(options: CreateSupervisorParams, workerTools: any[], stateSchema: any) {
  const { llm, prompt } = options;
  const middleware: any[] = [
    supervisorMiddleware(),
    options.preModelHook ? preModelHook(options.preModelHook, { prompt, stateSchema }) : modelInput(prompt),
  ];
  if (options.postModelHook) middleware.push(postModelHook(options.postModelHook, { stateSchema }));
  if (options.responseFormat) middleware.push(structuredResponse(llm, options.responseFormat));
  return {
    model: withoutTools(llm),
    tools: [...(options.tools ?? []), ...workerTools],
    middleware,
    stateSchema,
    includeAgentName: options.includeAgentName,
    name: options.supervisorName ?? "supervisor",
  };
}

/** The argument of createAgent, for a supervisor whose options are known only at run time. */
export function supervisorArguments(options: CreateSupervisorParams, makeTool = subagentTool) {
  const { stateSchema, contextSchema, addHandoffMessages } = options;
  const shared = { returns: returnsFor(options.outputMode), state: sharedState(stateSchema), addHandoffMessages };
  const subagents = options.agents.map((worker) => makeTool(worker, shared));
  return { ...agentArguments(options, subagents, agentState(stateSchema)), contextSchema };
}

/** The arguments of `supervisorGraph`, for a supervisor whose options are known only at run time. */
export function supervisorGraphArguments(options: CreateSupervisorParams): GraphArguments {
  const handoffs = handoffTools(options.agents, options);
  const agent = createAgent(agentArguments(options, handoffs, agentState(options.stateSchema, { skipPrivate: true })));
  return [agent, graphOptions(options)];
}

/** As `supervisorGraphArguments`, with the supervisor on createReactAgent. */
export function reactSupervisorArguments(options: CreateSupervisorParams): GraphArguments {
  const { llm, prompt, responseFormat, stateSchema, includeAgentName, preModelHook, postModelHook } = options;
  const tools = [...(options.tools ?? []), ...handoffTools(options.agents, options)];
  const name = options.supervisorName ?? "supervisor";
  const settings = { prompt, responseFormat, stateSchema, includeAgentName, preModelHook, postModelHook };
  return [reactSupervisor({ llm, tools, name, ...settings }), graphOptions(options)];
}

function graphOptions(options: CreateSupervisorParams): GraphArguments[1] {
  return { ...options, addHandoffBackMessages: options.addHandoffBackMessages ?? options.addHandoffMessages };
}
