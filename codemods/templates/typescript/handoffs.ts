import {
  AIMessage,
  ToolMessage,
  type BaseMessage,
} from "@langchain/core/messages";
import { tool, type StructuredToolInterface } from "@langchain/core/tools";
import { v4 as uuidV4 } from "@langchain/core/utils/uuid";
import { Command, getCurrentTaskInput } from "@langchain/langgraph";
import { z } from "zod";
import { toolNameFor, type Subagent } from "./agents.js";
import { withEveryCallAnswered } from "./conversation.js";

/**
 * Makes a tool that leaves the calling agent, and goes on at the node of `agent`
 * in the parent graph.
 */
export function handoffTool(
  agent: Pick<Subagent, "name" | "description">,
  options: { addHandoffMessages?: boolean } = {},
): StructuredToolInterface {
  const { addHandoffMessages = true } = options;
  const name = toolNameFor(agent);

  function handOff(_: unknown, config: { toolCall?: { id?: string } }) {
    const state = getCurrentTaskInput() as { messages: BaseMessage[] };
    const receipt = new ToolMessage({
      name,
      tool_call_id: config.toolCall?.id ?? "",
      content: `Successfully transferred to ${agent.name}`,
    });
    const messages = addHandoffMessages
      ? [...state.messages, receipt]
      : state.messages.slice(0, -1);
    return new Command({
      graph: Command.PARENT,
      goto: agent.name,
      update: { messages: withEveryCallAnswered(messages) },
    });
  }

  const description = agent.description ?? "Ask another agent for help.";
  return tool(handOff, { name, description, schema: z.object({}) });
}

/** Makes a `handoffTool` from the arguments that the supervisor library took. */
export function createHandoffTool(options: {
  agentName: string;
  description?: string;
  agentDescription?: string;
  addHandoffMessages?: boolean;
}): StructuredToolInterface {
  const description = options.description ?? options.agentDescription;
  return handoffTool({ name: options.agentName, description }, options);
}

/** Makes the call and result that record an agent's return to its supervisor. */
export function createHandoffBackMessages(
  agentName: string,
  supervisorName: string,
): [AIMessage, ToolMessage] {
  const id = uuidV4();
  const handoffName = toolNameFor({ name: supervisorName });
  const name = handoffName.replace("transfer_to_", "transfer_back_to_");
  const call = new AIMessage({
    name: agentName,
    content: `Transferring back to ${supervisorName}`,
    tool_calls: [{ id, name, args: {} }],
  });
  const result = new ToolMessage({
    name,
    tool_call_id: id,
    content: `Successfully transferred back to ${supervisorName}`,
  });
  return [call, result];
}
