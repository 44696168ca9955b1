import { HumanMessage } from "@langchain/core/messages";
import { tool, type ToolRuntime } from "@langchain/core/tools";
import { Command, messagesStateReducer } from "@langchain/langgraph";
import { z } from "zod";
import { toolNameFor, type Subagent } from "./agents.js";
import { asResult, type Returns } from "./results.js";

/** Shows `agent` only a written request, and answers with `returns(its messages)`. */
export function taskTool(agent: Subagent, { returns }: { returns: Returns }) {
  const [name, description] = [toolNameFor(agent), agent.description ?? "Ask another agent for help."];
  const delegate = async ({ request }: { request: string }, { toolCallId, config }: ToolRuntime) => {
    const id = `request:${toolCallId}`;
    const output = await agent.invoke({ messages: [new HumanMessage({ id, content: request })] }, config);
    delete output.structuredResponse; // agents may run at once, and this key takes one value a step
    const own = messagesStateReducer([], output.messages).filter((message) => message.id !== id);
    const messages = asResult({ name, tool_call_id: toolCallId }, returns(own));
    return new Command({ update: { ...output, messages } });
  };
  const schema = z.object({ request: z.string().describe("What to do, with every fact that it needs.") });
  return Object.assign(tool(delegate, { name, description, schema }), { returns });
}
