import { AIMessage, ToolMessage } from "@langchain/core/messages";
import { tool, type StructuredToolInterface } from "@langchain/core/tools";
import { v4 as uuidV4 } from "@langchain/core/utils/uuid";
import { Command, getCurrentTaskInput } from "@langchain/langgraph";
import { z } from "zod/v4";
import { conversationFor } from "./conversation.js";
import {
  DEFAULT_DESCRIPTION,
  toolNameFor,
  workerName,
  workerOfTool,
  type ConversationState,
  type WorkerGraph,
} from "./workers.js";

export interface HandoffOptions {
  agentName: string;
  description?: string;
  agentDescription?: string;
  addHandoffMessages?: boolean;
}

/** A tool that leaves the calling agent and continues at the parent graph's node `agentName`. */
export function createHandoffTool(options: HandoffOptions): StructuredToolInterface {
  const { agentName, addHandoffMessages = true } = options;
  const name = toolNameFor(agentName);
  const description = options.description ?? options.agentDescription ?? DEFAULT_DESCRIPTION;
  return tool(
    (_input: unknown, config: { toolCall?: { id?: string } }) => {
      const history = getCurrentTaskInput<ConversationState>().messages;
      const messages = conversationFor(agentName, history, { name, id: config.toolCall?.id }, addHandoffMessages);
      return new Command({ graph: Command.PARENT, goto: agentName, update: { messages } });
    },
    { name, description, schema: z.object({}) },
  );
}

/** One handoff tool for each worker. `supervisorGraph` gives each of these workers a node. */
export function handoffTools(
  workers: readonly WorkerGraph[],
  { addHandoffMessages }: { addHandoffMessages?: boolean } = {},
): StructuredToolInterface[] {
  return workers.map((worker) => {
    const agentName = workerName(worker);
    const handoff = createHandoffTool({ agentName, description: worker.description, addHandoffMessages });
    workerOfTool.set(handoff, worker);
    return handoff;
  });
}

/** The call and result that record a worker's return to its supervisor. */
export function createHandoffBackMessages(agentName: string, supervisorName: string): [AIMessage, ToolMessage] {
  const call = { id: uuidV4(), name: toolNameFor(supervisorName, "transfer_back_to_"), args: {} };
  const result = `Successfully transferred back to ${supervisorName}`;
  return [
    new AIMessage({ name: agentName, content: `Transferring back to ${supervisorName}`, tool_calls: [call] }),
    new ToolMessage({ name: call.name, tool_call_id: call.id, content: result }),
  ];
}
