import { HumanMessage, ToolMessage, type BaseMessage } from "@langchain/core/messages";
import { tool, type StructuredToolInterface, type ToolRuntime } from "@langchain/core/tools";
import { Command, messagesStateReducer } from "@langchain/langgraph";
import { conversationFor } from "./conversation.js";
import type { Returns } from "./returns.js";
import {
  DEFAULT_DESCRIPTION,
  NO_ARGUMENTS,
  runWorker,
  toolNameFor,
  workerName,
  workerOfTool,
  type ConversationState,
  type WorkerGraph,
} from "./workers.js";

/** Which state goes to a worker, and which of its changes come back. */
export interface SharedState {
  send(state: Record<string, any>): Record<string, any>;
  changes(state: Record<string, any>, received: Record<string, any>, worker: WorkerGraph): Record<string, any>;
}

export interface SubagentOptions {
  returns: Returns;
  state?: SharedState;
  /** Set to false to hide the supervisor's call from the worker. */
  addHandoffMessages?: boolean;
}

/** A worker as a tool without arguments. The worker is shown the whole conversation. */
export function subagentTool(worker: WorkerGraph, options: SubagentOptions): StructuredToolInterface {
  const { addHandoffMessages = true } = options;
  const name = toolNameFor(workerName(worker));
  const subagent = tool(
    (_input: unknown, runtime: ToolRuntime<ConversationState>) => {
      const call = { name, id: runtime.toolCallId };
      const messages = conversationFor(workerName(worker), runtime.state.messages, call, addHandoffMessages);
      return delegate(worker, messages, options, runtime);
    },
    { name, description: worker.description ?? DEFAULT_DESCRIPTION, schema: NO_ARGUMENTS },
  );
  workerOfTool.set(subagent, worker);
  return subagent;
}

/** A worker as a tool that takes a task. The worker is shown nothing but that task. */
export function taskTool(worker: WorkerGraph, options: SubagentOptions): StructuredToolInterface {
  const task = { type: "string" as const, description: "What to do, with every fact that is needed to do it." };
  const subagent = tool(
    (input: any, runtime: ToolRuntime<ConversationState>) => {
      const request = new HumanMessage({ id: `task-of-${runtime.toolCallId}`, content: input.task });
      return delegate(worker, [request], options, runtime);
    },
    {
      name: toolNameFor(workerName(worker)),
      description: worker.description ?? DEFAULT_DESCRIPTION,
      schema: { ...NO_ARGUMENTS, properties: { task }, required: ["task"] },
    },
  );
  workerOfTool.set(subagent, worker);
  return subagent;
}

async function delegate(
  worker: WorkerGraph,
  messages: BaseMessage[],
  { returns, state }: SubagentOptions,
  runtime: ToolRuntime<ConversationState>,
): Promise<Command> {
  const shown = new Map(messages.map((message) => [message.id, JSON.stringify(message.content)]));
  const received = await runWorker(worker, { ...state?.send(runtime.state), messages }, runtime.config);
  const history = messagesStateReducer([], received.messages);
  const added = history.filter((message) => !shown.has(message.id));
  const stored = new Set(runtime.state.messages.map((message) => message.id));
  const edited = history.filter(
    ({ id, content }) => stored.has(id) && shown.has(id) && shown.get(id) !== JSON.stringify(content),
  );
  const content = returns(added);
  // Earlier messages that the worker rewrote (to redact them, say) come back if `returns` reaches that far.
  const keepsEdits = edited.length > 0 && JSON.stringify(returns([...edited, ...added])) !== JSON.stringify(content);
  const name = toolNameFor(workerName(worker));
  const result = new ToolMessage({ name, tool_call_id: runtime.toolCallId, content });
  const update: Record<string, unknown> = {
    ...state?.changes(runtime.state, received, worker),
    messages: keepsEdits ? [...edited, result] : [result],
  };
  if (received.structuredResponse !== undefined && isLastCall(runtime)) {
    update.structuredResponse = received.structuredResponse;
  }
  return new Command({ update });
}

/** `structuredResponse` takes one value a step, so of calls made together only the last may set it. */
function isLastCall({ state, toolCallId }: ToolRuntime<ConversationState>): boolean {
  const calls = state.messages.flatMap((message: any) => message.tool_calls ?? []);
  return calls[calls.length - 1]?.id === toolCallId;
}
