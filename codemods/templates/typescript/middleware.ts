import { SystemMessage, ToolMessage } from "@langchain/core/messages";
import { Command, isGraphBubbleUp } from "@langchain/langgraph";
import { createMiddleware, ToolInvocationError, type ModelRequest, type ToolCallRequest } from "langchain";
import { closeOpenCalls } from "./conversation.js";
import { oneCallAtATime } from "./models.js";
import { NO_ARGUMENTS, workerOfTool } from "./workers.js";

/**
 * Goes first in `middleware`. OpenAI models delegate to one worker at a time, a worker's failure is thrown,
 * and any other tool's failure goes back to the model.
 */
export function supervisorMiddleware() {
  return createMiddleware({
    name: "Supervisor",
    wrapModelCall: (request, handler) => {
      const inTurn = request.tools.length > 0 ? oneCallAtATime(request.model) : undefined;
      const modelSettings = { ...request.modelSettings, ...inTurn };
      return callModel({ ...request, modelSettings, messages: closeOpenCalls(request.messages) }, handler);
    },
    wrapToolCall: async (request, handler) => {
      const { tool, toolCall } = request;
      if (!tool || !workerOfTool.has(tool)) return callTool(request, handler);
      if (tool.schema !== NO_ARGUMENTS) return handler(request);
      try {
        // Models sometimes invent arguments for a tool that takes none.
        return await handler({ ...request, toolCall: { ...toolCall, args: {} } });
      } catch (error) {
        // createAgent would blame the model for bad arguments that were given to a tool inside the worker.
        throw error instanceof ToolInvocationError ? error.toolError : error;
      }
    },
  });
}

/** Gives an agent the prompt format and the tool error messages of createReactAgent. */
export function workerMiddleware() {
  return createMiddleware({ name: "Worker", wrapModelCall: callModel, wrapToolCall: callTool });
}

async function callModel(request: ModelRequest<any, any>, handler: (request: any) => any) {
  if (endsWithDirectResult(request)) return new Command({ update: { messages: [] } });
  const model: any = request.model;
  // createAgent would clear a choice that is bound to the model.
  const toolChoice = request.toolChoice ?? { ...model.defaultOptions, ...model.config, ...model.kwargs }.tool_choice;
  return handler({ ...request, toolChoice, systemMessage: asPlainText(request.systemMessage) });
}

async function callTool(request: ToolCallRequest<any, any>, handler: (request: any) => any) {
  const { name, id = "" } = request.toolCall;
  try {
    if (!request.tool) throw new Error(`Tool "${name}" not found.`);
    return await handler(request);
  } catch (error: any) {
    if (isGraphBubbleUp(error)) throw error;
    const cause = error instanceof ToolInvocationError ? error.toolError : error;
    const content = `Error: ${cause.message}\n Please fix your mistakes.`;
    return new ToolMessage({ status: "error", name, tool_call_id: id, content });
  }
}

/** A `returnDirect` tool ends the run even if it failed, or was called along with others. */
function endsWithDirectResult({ messages, tools }: ModelRequest<any, any>): boolean {
  const results = messages.slice(messages.map(ToolMessage.isInstance).lastIndexOf(false) + 1);
  return tools.some((tool: any) => tool.returnDirect && results.some((result) => result.name === tool.name));
}

/** createAgent sends a text prompt as a list of blocks, which some OpenAI-compatible servers refuse. */
function asPlainText(prompt: SystemMessage): SystemMessage {
  const wrapped = JSON.stringify(prompt.content) === JSON.stringify([{ type: "text", text: prompt.text }]);
  return wrapped ? new SystemMessage(prompt.text) : prompt;
}
