import {
  RemoveMessage,
  ToolMessage,
  type BaseMessage,
  type ToolMessageFields,
} from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { Command } from "@langchain/langgraph";
import { createMiddleware } from "langchain";
import { z } from "zod";
import { toolNameFor, type Subagent } from "./agents.js";
import { callsOf, lastCaller } from "./conversation.js";
import { isFirstDelegation, runAgent, type Runtime } from "./delegation.js";
import { resultMessages } from "./results.js";
import { lastMessage, type Returns } from "./returns.js";

export interface SubagentOptions {
  /**
   * Turns the messages that the agent adds into the tool's result. Any function
   * from messages to text will do.
   */
  returns: Returns;
  /**
   * Stores the agent's own answer, or all its steps, in the conversation. The
   * supervisor's model still gets one result, from `keptAsResults`.
   */
  keep?: "answer" | "steps";
}

/** Makes a tool that shows `agent` the conversation and runs it. */
export function subagentTool(agent: Subagent, options: SubagentOptions) {
  const { returns, keep } = options;

  async function delegate(_: unknown, runtime: Runtime) {
    if (!isFirstDelegation(runtime)) return "Ask one agent at a time.";
    const { receipt, output, added, edited } = await runAgent(agent, runtime);

    const kept = keep === "steps" ? added : added.slice(-1);
    const messages = keep
      ? [receiptListing(receipt, agent, kept), ...kept]
      : resultMessages(receipt, returns(added));
    // An agent that passes on more than its answer may edit earlier messages.
    if (returns !== lastMessage) messages.unshift(...edited);
    return new Command({ update: { ...output, messages } });
  }

  const subagent = tool(delegate, {
    name: toolNameFor(agent),
    description: agent.description ?? "Ask another agent for help.",
    schema: z.object({}),
    metadata: { agent: agent.name },
  });
  return Object.assign(subagent, { returns });
}

/**
 * Shows the model what `keep` stored as the result of its call. List it after
 * any hooks, so that their edits hold.
 */
export function keptAsResults() {
  return createMiddleware({
    name: "KeptAsResults",
    wrapModelCall: (request, handler) => {
      const tools: { name?: unknown; returns?: Returns }[] = request.tools;
      let messages = request.messages;
      for (const receipt of request.messages.filter(ToolMessage.isInstance)) {
        const returns = tools.find(
          ({ name }) => name === receipt.name,
        )?.returns;
        if (returns) messages = withKeptAsResult(messages, receipt, returns);
      }
      return handler({ ...request, messages });
    },
  });
}

/** With `keep`, stores only the agent's own messages: no call, no receipt. */
export function withoutHandoffMessages() {
  return createMiddleware({
    name: "WithoutHandoffMessages",
    wrapToolCall: async (request, handler) => {
      const result = await handler(request);
      const caller = lastCaller(request.state.messages);
      const isAlone = callsOf(caller).length === 1;
      const isSubagent = request.tool && "returns" in request.tool;
      if (!isAlone || !isSubagent) return result;
      if (!(result instanceof Command)) return result;

      const update = result.update as { messages: BaseMessage[] };
      const messages = [...update.messages];
      const receipt = messages.find((message) => keptIds(message));
      for (const id of [caller?.id, receipt?.id]) {
        if (id) messages.push(new RemoveMessage({ id }));
      }
      // The cast is for pnpm, which may give langchain its own copy of LangGraph.
      return new Command({ update: { ...update, messages } }) as never;
    },
  });
}

/** Makes the stored receipt, which lists the ids of the agent's messages. */
function receiptListing(
  receipt: ToolMessageFields,
  agent: Subagent,
  kept: BaseMessage[],
) {
  const ids = kept.map((message) => message.id);
  const response_metadata = { agent: agent.name, kept: ids };
  return new ToolMessage({ ...receipt, response_metadata });
}

/** Reads the ids that a receipt lists. Any other message has none. */
function keptIds(message: BaseMessage) {
  return (message.response_metadata as { kept?: unknown[] }).kept;
}

/** Replaces a receipt, and the messages that it lists, with one result. */
function withKeptAsResult(
  messages: BaseMessage[],
  receipt: ToolMessage,
  returns: Returns,
) {
  const kept = messages.filter(({ id }) => keptIds(receipt)?.includes(id));
  if (kept.length === 0) return messages;
  const others = messages.filter((message) => !kept.includes(message));
  const { id, name, tool_call_id } = receipt;
  const result = resultMessages({ id, name, tool_call_id }, returns(kept));
  return others.flatMap((other) => (other === receipt ? result : [other]));
}
