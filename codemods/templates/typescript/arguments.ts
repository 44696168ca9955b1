import type { LanguageModelLike } from "@langchain/core/language_models/base";
import type { ClientTool, ServerTool } from "@langchain/core/tools";
import { createAgent, type AgentMiddleware } from "langchain";
import type { Subagent } from "./agents.js";
import type { OpenState, Unchecked } from "./builders.js";
import type { GraphOptions } from "./graph.js";
import { handoffTool } from "./handoffs.js";
import { postModelHook, preModelHook } from "./hooks.js";
import { keptAsResults, subagentTool, withoutHandoffMessages } from "./keep.js";
import { supervisorMiddleware } from "./middleware.js";
import { alwaysReturnDirect, boundToolChoice, withoutTools } from "./models.js";
import {
  modelInput,
  type StateReader,
  type SupervisorPrompt,
} from "./prompts.js";
import { reactSupervisor } from "./react.js";
import { returnsFor } from "./returns.js";
import { agentState, sharingState } from "./state.js";
import { structuredResponse } from "./structured.js";
import { taskTool } from "./tasks.js";
import { onOwnThread, withoutHandoff } from "./wrappers.js";

/** Makes createAgent's argument from options that are known only at run time. */
export function supervisorArguments(
  options: CreateSupervisorParams,
  { keep = false } = {},
) {
  const { outputMode, addHandoffMessages = true } = options;
  const returns = returnsFor(outputMode);
  const kept = outputMode === "full_history" ? "steps" : "answer";
  const tools = options.agents.map((agent) => {
    let worker = sharingState(onOwnThread(agent), options.stateSchema);
    if (!addHandoffMessages) worker = withoutHandoff(worker);
    return subagentTool(worker, { returns, keep: keep ? kept : undefined });
  });
  const keeping = addHandoffMessages ? keptAsResults : withoutHandoffMessages;
  const state = agentState(options.stateSchema);
  const made = agentArguments(options, tools, state, keep ? [keeping()] : []);
  return { ...made, contextSchema: options.contextSchema };
}

/** Does as `supervisorArguments`, with agents that see only a written request. */
export function taskSupervisorArguments(options: CreateSupervisorParams) {
  const returns = returnsFor(options.outputMode);
  const tools = options.agents.map((agent) => {
    const worker = sharingState(onOwnThread(agent), options.stateSchema);
    return taskTool(worker, { returns });
  });
  const made = agentArguments(options, tools, agentState(options.stateSchema));
  return { ...made, contextSchema: options.contextSchema };
}

/** Makes `supervisorGraph`'s arguments from options known only at run time. */
export function supervisorGraphArguments(
  options: CreateSupervisorParams,
): GraphArguments {
  const handoffs = options.agents.map((agent) => handoffTool(agent, options));
  const state = agentState(options.stateSchema, { skipPrivate: true });
  const agent = createAgent(agentArguments(options, handoffs, state));
  return [agent, graphOptions(options)];
}

/** Does as `supervisorGraphArguments`, with a supervisor on createReactAgent. */
export function reactSupervisorArguments(
  options: CreateSupervisorParams,
): GraphArguments {
  const handoffs = options.agents.map((agent) => handoffTool(agent, options));
  const supervisor = reactSupervisor({
    llm: options.llm,
    tools: [...(options.tools ?? []), ...handoffs],
    name: options.supervisorName ?? "supervisor",
    prompt: options.prompt,
    responseFormat: options.responseFormat,
    stateSchema: options.stateSchema,
    includeAgentName: options.includeAgentName,
    preModelHook: options.preModelHook,
    postModelHook: options.postModelHook,
  });
  return [supervisor, graphOptions(options)];
}

export type AgentNameMode = "inline";

/** The options that the supervisor library took. */
export interface CreateSupervisorParams<
  State = Unchecked,
  Response extends object = object,
> {
  agents: Subagent[];
  llm: LanguageModelLike;
  tools?: Unchecked[];
  prompt?: SupervisorPrompt;
  responseFormat?: Response | object;
  stateSchema?: State;
  contextSchema?: Unchecked;
  outputMode?: string;
  addHandoffMessages?: boolean;
  addHandoffBackMessages?: boolean;
  supervisorName?: string;
  includeAgentName?: AgentNameMode;
  preModelHook?: StateReader;
  postModelHook?: StateReader;
}

type GraphArguments = [{ graph: Subagent }, GraphOptions<OpenState>];

/** Makes the entries of createAgent's argument that all forms have in common. */
function agentArguments(
  options: CreateSupervisorParams,
  agentTools: (ClientTool | ServerTool)[],
  stateSchema: ReturnType<typeof agentState>,
  keeping: AgentMiddleware[] = [],
) {
  const { llm, prompt, responseFormat } = options;
  const input = options.preModelHook
    ? preModelHook(options.preModelHook, { prompt, stateSchema })
    : modelInput(prompt);
  const middleware: AgentMiddleware[] = [
    alwaysReturnDirect(),
    boundToolChoice(),
    input,
    ...keeping,
    supervisorMiddleware(),
  ];
  if (options.postModelHook) {
    middleware.push(postModelHook(options.postModelHook, { stateSchema }));
  }
  if (responseFormat) middleware.push(structuredResponse(llm, responseFormat));
  return {
    model: withoutTools(llm),
    tools: [...(options.tools ?? []), ...agentTools],
    middleware,
    stateSchema,
    includeAgentName: options.includeAgentName,
    name: options.supervisorName ?? "supervisor",
  };
}

/** Picks the settings of the graph's nodes, with the library's defaults. */
function graphOptions(options: CreateSupervisorParams): GraphArguments[1] {
  const { addHandoffMessages, addHandoffBackMessages } = options;
  return {
    ...options,
    agents: options.agents.map(onOwnThread),
    addHandoffBackMessages: addHandoffBackMessages ?? addHandoffMessages,
  };
}
