import { tool } from "@langchain/core/tools";
import { Command } from "@langchain/langgraph";
import { z } from "zod";
import { toolNameFor, type Subagent } from "./agents.js";
import { isFirstDelegation, runAgent, type Runtime } from "./delegation.js";
import { resultMessages } from "./results.js";
import { lastMessage, type Returns } from "./returns.js";

/**
 * Makes a tool that shows `agent` the conversation and runs it.
 *
 * `returns` turns the messages that the agent adds into the tool's result. Any
 * function from messages to text will do.
 */
export function subagentTool(
  agent: Subagent,
  { returns }: { returns: Returns },
) {
  async function delegate(_: unknown, runtime: Runtime) {
    if (!isFirstDelegation(runtime)) return "Ask one agent at a time.";
    const { receipt, output, added, edited } = await runAgent(agent, runtime);
    const messages = resultMessages(receipt, returns(added));
    // An agent that passes on more than its answer may edit earlier messages.
    if (returns !== lastMessage) messages.unshift(...edited);
    return new Command({ update: { ...output, messages } });
  }

  const subagent = tool(delegate, {
    name: toolNameFor(agent),
    description: agent.description ?? "Ask another agent for help.",
    schema: z.object({}),
  });
  return Object.assign(subagent, { returns });
}
