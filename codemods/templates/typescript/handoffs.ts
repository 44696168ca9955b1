import { AIMessage, ToolMessage, type BaseMessage } from "@langchain/core/messages";
import { tool, type StructuredToolInterface } from "@langchain/core/tools";
import { v4 as uuidV4 } from "@langchain/core/utils/uuid";
import { Command, getCurrentTaskInput } from "@langchain/langgraph";
import { z } from "zod";
import { toolNameFor, type Subagent } from "./agents.js";
import { paired } from "./conversation.js";

/** A tool that leaves the calling agent, and continues at the node of `agent` in the parent graph. */
export function handoffTool(
  agent: Pick<Subagent, "name" | "description">,
  { addHandoffMessages = true }: { addHandoffMessages?: boolean } = {},
): StructuredToolInterface {
  const [name, description] = [toolNameFor(agent), agent.description ?? "Ask another agent for help."];
  const handOff = (_: unknown, config: { toolCall?: { id?: string } }) => {
    const history = (getCurrentTaskInput() as { messages: BaseMessage[] }).messages;
    const content = `Successfully transferred to ${agent.name}`;
    const receipt = new ToolMessage({ name, tool_call_id: config.toolCall?.id ?? "", content });
    const messages = paired(addHandoffMessages ? [...history, receipt] : history.slice(0, -1));
    return new Command({ graph: Command.PARENT, goto: agent.name, update: { messages } });
  };
  return tool(handOff, { name, description, schema: z.object({}) });
}

export function createHandoffTool(options: {
  agentName: string;
  description?: string;
  agentDescription?: string;
  addHandoffMessages?: boolean;
}): StructuredToolInterface {
  const { agentName: name, description = options.agentDescription } = options;
  return handoffTool({ name, description }, options);
}

/** The call and result that record an agent's return to its supervisor. */
export function createHandoffBackMessages(agentName: string, supervisorName: string): [AIMessage, ToolMessage] {
  const name = toolNameFor({ name: supervisorName }).replace("transfer_to_", "transfer_back_to_");
  const id = uuidV4();
  const tool_calls = [{ id, name, args: {} }];
  return [
    new AIMessage({ name: agentName, content: `Transferring back to ${supervisorName}`, tool_calls }),
    new ToolMessage({ name, tool_call_id: id, content: `Successfully transferred back to ${supervisorName}` }),
  ];
}
