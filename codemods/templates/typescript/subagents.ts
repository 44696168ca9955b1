import { ToolMessage, type BaseMessage } from "@langchain/core/messages";
import { tool, type ToolRuntime } from "@langchain/core/tools";
import { Command, messagesStateReducer } from "@langchain/langgraph";
import { z } from "zod";
import { toolNameFor, type Subagent } from "./agents.js";
import { callsOf, paired } from "./conversation.js";
import { asResult, lastMessage, type Returns } from "./results.js";

/** Shows `agent` the conversation, and answers with `returns(its messages)`. `keep` stores the messages instead. */
export function subagentTool(agent: Subagent, { returns, keep }: { returns: Returns; keep?: "answer" | "steps" }) {
  const name = toolNameFor(agent);
  const delegate = async (_: unknown, { state, toolCallId, config }: ToolRuntime<{ messages: BaseMessage[] }>) => {
    const calls = callsOf(state.messages.filter((message) => callsOf(message).length > 0).pop());
    if (calls.find((call) => /^transfer_to_/.test(call.name))?.id !== toolCallId) return "Ask one agent at a time.";
    const id = `${config.configurable?.checkpoint_ns}:${toolCallId}`; // the same after a pause
    const receipt = { id, name, tool_call_id: toolCallId, content: `Successfully transferred to ${agent.name}` };
    const shown = paired([...state.messages, new ToolMessage(receipt)]);
    const before = new Map(shown.map((message) => [message.id, message.text]));
    const output = await agent.invoke({ messages: shown }, config);
    const changed = messagesStateReducer([], output.messages).filter(({ id, text }) => before.get(id) !== text);
    const own = changed.filter(({ id }) => !before.has(id));
    const edited = returns === lastMessage ? [] : changed.filter(({ id }) => before.has(id));
    const kept = keep === "steps" ? own : own.slice(-1);
    const result = { ...receipt, response_metadata: { agent: agent.name, kept: keep && kept.map(({ id }) => id) } };
    const added = keep ? [new ToolMessage(result), ...kept] : asResult(result, returns(own));
    return new Command({ update: { ...output, messages: [...edited, ...added] } });
  };
  const [description, metadata] = [agent.description ?? "Ask another agent for help.", { agent: agent.name }];
  return Object.assign(tool(delegate, { name, description, metadata, schema: z.object({}) }), { returns });
}
