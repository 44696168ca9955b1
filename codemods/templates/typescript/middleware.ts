import { SystemMessage, ToolMessage } from "@langchain/core/messages";
import { isGraphBubbleUp } from "@langchain/langgraph";
import { createMiddleware, type WrapToolCallHook } from "langchain";
import { oneCallAtATime } from "./agents.js";
import { withEveryCallAnswered } from "./conversation.js";

/** Has the supervisor ask one agent at a time, and lets their failures through. */
export function supervisorMiddleware() {
  return createMiddleware({
    name: "Supervisor",
    wrapModelCall: (request, handler) => {
      const { model, tools, systemMessage, messages, modelSettings } = request;
      return handler({
        ...request,
        systemMessage: plainSystemMessage(systemMessage),
        messages: withEveryCallAnswered(messages),
        modelSettings: { ...modelSettings, ...oneCallAtATime(model, tools) },
      });
    },
    wrapToolCall: reportToolErrors,
  });
}

/** Has an agent send its prompt and its tools' errors as createReactAgent did. */
export function workerMiddleware() {
  return createMiddleware({
    name: "Worker",
    wrapModelCall: (request, handler) =>
      handler({
        ...request,
        systemMessage: plainSystemMessage(request.systemMessage),
      }),
    wrapToolCall: reportToolErrors,
  });
}

/**
 * Turns a text prompt back into a string. createAgent makes it a list of blocks,
 * which some OpenAI-compatible servers reject.
 */
function plainSystemMessage(message: SystemMessage) {
  const { content, text } = message;
  const asBlocks = JSON.stringify([{ type: "text", text }]);
  if (JSON.stringify(content) !== asBlocks) return message;
  return new SystemMessage(text);
}

/** Tells the model of a tool's error. A pause or a subagent's error is thrown. */
const reportToolErrors: WrapToolCallHook = async (request, handler) => {
  const { name, id = "" } = request.toolCall;
  try {
    if (!request.tool) throw new Error(`Tool "${name}" not found.`);
    return await handler(request);
  } catch (thrown) {
    // createAgent wraps the error for bad arguments in one of its own.
    const caught = thrown as Error & { toolError?: Error };
    const error = caught.toolError ?? caught;
    // Only an agent's tool carries `returns`.
    const isSubagent = request.tool && "returns" in request.tool;
    if (isSubagent || isGraphBubbleUp(error)) throw error;
    return new ToolMessage({
      name,
      tool_call_id: id,
      status: "error",
      content: `Error: ${error.message}\n Please fix your mistakes.`,
    });
  }
};
