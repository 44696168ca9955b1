import { SystemMessage, ToolMessage } from "@langchain/core/messages";
import { isGraphBubbleUp } from "@langchain/langgraph";
import { createMiddleware, type WrapModelCallHook, type WrapToolCallHook } from "langchain";
import { paired } from "./conversation.js";

/** createAgent sends a text prompt as a list of blocks, which some OpenAI-compatible servers refuse. */
const wrapModelCall: WrapModelCallHook = (request, handler) => {
  const { content, text } = request.systemMessage;
  const isText = JSON.stringify(content) === JSON.stringify([{ type: "text", text }]);
  return handler(isText ? { ...request, systemMessage: new SystemMessage(text) } : request);
};

/** A subagent's failure is thrown. Any other tool's goes back to the model. */
const wrapToolCall: WrapToolCallHook = async (request, handler) => {
  const { name, id = "" } = request.toolCall;
  try {
    if (!request.tool) throw new Error(`Tool "${name}" not found.`);
    return await handler(request);
  } catch (thrown) {
    const error = (thrown as { toolError?: Error }).toolError ?? (thrown as Error);
    if (isGraphBubbleUp(error) || (request.tool && "returns" in request.tool)) throw error;
    const content = `Error: ${error.message}\n Please fix your mistakes.`;
    return new ToolMessage({ status: "error", name, tool_call_id: id, content });
  }
};

export const workerMiddleware = () => createMiddleware({ name: "Worker", wrapModelCall, wrapToolCall });

export function supervisorMiddleware() {
  const inTurn: WrapModelCallHook = (request, handler) => {
    const openAI = request.tools.length > 0 && "bindTools" in request.model && request.model.getName() === "ChatOpenAI";
    const modelSettings = { ...request.modelSettings, ...(openAI && { parallel_tool_calls: false }) };
    return wrapModelCall({ ...request, modelSettings, messages: paired(request.messages) }, handler);
  };
  return createMiddleware({ name: "Supervisor", wrapModelCall: inTurn, wrapToolCall });
}
