// Stores threads of the old graph with JavaScript's own saver. Usage: node FILE STORE
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage } from "@langchain/core/messages";
import { Command, interrupt, MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { createSupervisor } from "@langchain/langgraph-supervisor";

class Boss extends BaseChatModel {
  _llmType() {
    return "boss";
  }

  bindTools() {
    return this;
  }

  async _generate(messages) {
    const call = { name: "transfer_to_booking", args: {}, id: crypto.randomUUID() };
    const tool_calls = messages.at(-1).getType() === "human" ? [call] : [];
    return { generations: [{ text: "", message: new AIMessage({ content: "", tool_calls }) }] };
  }
}

async function saverFor(store) {
  if (!store.startsWith("postgres")) {
    const { SqliteSaver } = await import("@langchain/langgraph-checkpoint-sqlite");
    return SqliteSaver.fromConnString(store);
  }
  const { PostgresSaver } = await import("@langchain/langgraph-checkpoint-postgres");
  const saver = PostgresSaver.fromConnString(store);
  await saver.setup();
  return saver;
}

const booking = new StateGraph(MessagesAnnotation)
  .addNode("book", () => ({ messages: [new AIMessage(interrupt("approve?"))] }))
  .addEdge("__start__", "book")
  .compile({ name: "booking" });
const checkpointer = await saverFor(process.argv[2]);
const app = createSupervisor({ agents: [booking], llm: new Boss({}) }).compile({ checkpointer });
const question = [{ messages: [{ role: "user", content: "Book it." }] }];
const yes = [new Command({ resume: "yes" })];
const threads = {
  asks: [question],
  before_the_worker: [[...question, { interruptBefore: ["booking"] }]],
  after_the_worker: [question, [...yes, { interruptAfter: ["booking"] }]],
  done: [question, yes],
  done_twice: [question, yes, question, yes],
};
for (const [thread_id, steps] of Object.entries(threads)) {
  for (const [given, options] of steps) {
    await app.invoke(given, { configurable: { thread_id }, ...options });
  }
}
await checkpointer.end?.();
