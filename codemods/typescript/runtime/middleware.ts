import { SystemMessage, ToolMessage } from "@langchain/core/messages";
import { isGraphBubbleUp } from "@langchain/langgraph";
import { createMiddleware, ToolInvocationError } from "langchain";
import { closeOpenCalls } from "./conversation.js";
import { NO_ARGUMENTS, workerOfTool } from "./workers.js";

/**
 * Goes first in `middleware`. OpenAI models delegate to one worker at a time, a worker's failure is thrown,
 * and any other tool's failure goes back to the model.
 */
export function supervisorMiddleware() {
  return createMiddleware({
    name: "Supervisor",
    wrapModelCall: (request, handler) => {
      const model: any = request.model;
      const oneAtATime = model.getName() === "ChatOpenAI" && request.tools.length > 0;
      return handler({
        ...request,
        systemMessage: asPlainText(request.systemMessage),
        messages: closeOpenCalls(request.messages),
        modelSettings: { ...request.modelSettings, ...(oneAtATime && { parallel_tool_calls: false }) },
        // createAgent would clear a choice that is bound to the model.
        toolChoice: request.toolChoice ?? { ...model.defaultOptions, ...model.config, ...model.kwargs }.tool_choice,
      });
    },
    wrapToolCall: async (request, handler) => {
      const { tool, toolCall } = request;
      // Models sometimes invent arguments for a tool that takes none.
      const args = tool?.schema === NO_ARGUMENTS ? {} : toolCall.args;
      try {
        if (!tool) throw new Error(`Tool "${toolCall.name}" not found.`);
        return await handler({ ...request, toolCall: { ...toolCall, args } });
      } catch (error: any) {
        const cause = error instanceof ToolInvocationError ? error.toolError : error;
        const badTask = cause !== error && tool?.schema !== NO_ARGUMENTS;
        if (isGraphBubbleUp(error) || (tool && workerOfTool.has(tool) && !badTask)) throw cause;
        const content = `Error: ${cause.message}\n Please fix your mistakes.`;
        return new ToolMessage({ status: "error", name: toolCall.name, tool_call_id: toolCall.id ?? "", content });
      }
    },
  });
}

/** createAgent sends a text prompt as a list of blocks, which some OpenAI-compatible servers refuse. */
function asPlainText(prompt: SystemMessage): SystemMessage {
  const wrapped = JSON.stringify(prompt.content) === JSON.stringify([{ type: "text", text: prompt.text }]);
  return wrapped ? new SystemMessage(prompt.text) : prompt;
}
