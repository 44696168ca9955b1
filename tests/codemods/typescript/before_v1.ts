// The graph's helpers in a package that stays below LangChain 1.0. scripts/typescript_floors.py runs this.
import assert from "node:assert/strict";
import { test } from "node:test";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { createSupervisor } from "@langchain/langgraph-supervisor";
import { agentNode } from "../../../codemods/templates/typescript/graph.js";
import { handoffTool } from "../../../codemods/templates/typescript/handoffs.js";
import { reactSupervisor } from "../../../codemods/templates/typescript/react.js";

/** Hands the question to `poet`, and answers anything else with the number of messages. */
class Model extends BaseChatModel {
  _llmType() {
    return "scripted";
  }

  bindTools(tools: any[]): any {
    return this.bind({ tools: tools.map(({ name }) => ({ type: "function", function: { name } })) } as any);
  }

  async _generate(messages: BaseMessage[]) {
    const tool_calls = messages.length === 1 ? [{ id: "1", name: "transfer_to_poet", args: {} }] : [];
    return { generations: [{ text: "", message: new AIMessage({ content: `${messages.length}`, tool_calls }) }] };
  }
}

test("the graph stores the library's conversation", async () => {
  const llm = new Model({});
  const poet = createReactAgent({ llm, tools: [], name: "poet" });
  const supervisor = reactSupervisor({ llm, tools: [handoffTool(poet)], name: "supervisor" });
  const graph = new StateGraph(MessagesAnnotation)
    .addNode<string>("supervisor", supervisor.graph, { ends: ["poet"] })
    .addNode("poet", ...agentNode(poet))
    .addEdge(START, "supervisor")
    .addEdge("poet", "supervisor");
  const stored = async (builder: any) => {
    const { messages } = await builder.compile().invoke({ messages: [{ role: "user", content: "A poem?" }] });
    return messages.map((message: BaseMessage) => [message.getType(), message.name, message.content]);
  };
  const expected = await stored(createSupervisor({ agents: [poet], llm }));
  assert.equal(expected.length, 7);
  assert.deepEqual(await stored(graph), expected);
});
