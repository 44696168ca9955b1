import { RemoveMessage, ToolMessage, type BaseMessage } from "@langchain/core/messages";
import { Command } from "@langchain/langgraph";
import { createMiddleware } from "langchain";
import { callsOf } from "./conversation.js";
import { asResult, type Returns } from "./results.js";

/** Shows the model what `keep` stored as the result of its call. Goes after hooks, so that their edits hold. */
export function keptAsResults() {
  return createMiddleware({
    name: "KeptAsResults",
    wrapModelCall: (request, handler) => {
      const tools: { name?: unknown; returns?: Returns }[] = request.tools;
      let messages = request.messages;
      for (const receipt of request.messages.filter(ToolMessage.isInstance)) {
        const { id, name, tool_call_id, response_metadata } = receipt;
        const ids = (response_metadata as { kept?: unknown[] }).kept;
        const kept = ids ? messages.filter((message) => ids.includes(message.id)) : [];
        const returns = tools.find((tool) => tool.name === name)?.returns;
        if (!returns || kept.length === 0) continue;
        const result = asResult({ id, name, tool_call_id }, returns(kept));
        messages = messages.flatMap((old) => (old === receipt ? result : kept.includes(old) ? [] : [old]));
      }
      return handler({ ...request, messages });
    },
  });
}

/** With `keep`, leaves only the agent's own messages in the conversation: no call, and no result. */
export function withoutHandoffMessages() {
  return createMiddleware({
    name: "WithoutHandoffMessages",
    wrapToolCall: async (request, handler) => {
      const result = await handler(request);
      const caller = request.state.messages.filter((message) => callsOf(message).length > 0).pop();
      const isOnlyCall = callsOf(caller).length === 1 && request.tool && "returns" in request.tool;
      if (!isOnlyCall || !(result instanceof Command)) return result;
      const update = result.update as { messages: BaseMessage[] };
      const receipt = update.messages.find((message) => "kept" in message.response_metadata);
      const removed = [caller, receipt].flatMap((gone) => (gone?.id ? [new RemoveMessage({ id: gone.id })] : []));
      // Untyped, since pnpm may give langchain its own copy of LangGraph.
      return new Command({ update: { ...update, messages: [...update.messages, ...removed] } }) as any;
    },
  });
}
