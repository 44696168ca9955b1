import { HumanMessage } from "@langchain/core/messages";
import { tool, type ToolRuntime } from "@langchain/core/tools";
import { Command, messagesStateReducer } from "@langchain/langgraph";
import { z } from "zod";
import { toolNameFor, type Subagent } from "./agents.js";
import { resultMessages } from "./results.js";
import type { Returns } from "./returns.js";

/**
 * Makes a tool that shows `agent` only a written request, and runs it.
 *
 * `returns` turns the messages that the agent adds into the tool's result.
 */
export function taskTool(agent: Subagent, { returns }: { returns: Returns }) {
  const name = toolNameFor(agent);

  async function delegate(input: { request: string }, runtime: ToolRuntime) {
    const id = `request:${runtime.toolCallId}`;
    const request = new HumanMessage({ id, content: input.request });
    const output = await agent.invoke({ messages: [request] }, runtime.config);
    // Agents may run at once, and this key takes only one value in a step.
    delete output.structuredResponse;

    const all = messagesStateReducer([], output.messages);
    const added = all.filter((message) => message.id !== id);
    const call = { name, tool_call_id: runtime.toolCallId };
    const messages = resultMessages(call, returns(added));
    return new Command({ update: { ...output, messages } });
  }

  const schema = z.object({
    request: z.string().describe("What to do, with every fact that it needs."),
  });
  const description = agent.description ?? "Ask another agent for help.";
  const subagent = tool(delegate, { name, description, schema });
  return Object.assign(subagent, { returns });
}
