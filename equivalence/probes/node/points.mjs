// The definitions that the probe takes from packages, by a line added to their modules as they load.
// This reaches every copy of a package, in both module systems. Also used by the loader thread.

export const PROBE = 'globalThis[Symbol.for("supervisor-migrate")]';

const POINTS = {
  "core/dist/language_models/chat_models": ["BaseChatModel"],
  "core/dist/messages/ai": ["AIMessage", "AIMessageChunk"],
  "core/dist/messages/tool": ["ToolMessage"],
  "core/dist/messages/utils": ["coerceMessageLikeToMessage"],
  "core/dist/runnables/base": ["RunnableToolLike"],
  "core/dist/runnables/graph": ["Graph"],
  "core/dist/singletons/async_local_storage/index": ["AsyncLocalStorageProviderSingleton"],
  "core/dist/tools/index": ["StructuredTool", "DynamicStructuredTool", "tool"],
  "core/dist/tools/utils": ["ToolInputParsingException"],
  "core/dist/utils/json_schema": ["toJsonSchema"],
  "langgraph/dist/constants": ["Command"],
  "langgraph/dist/graph/state": ["StateGraph"],
  "langgraph/dist/interrupt": ["interrupt"],
  "langgraph/dist/pregel/index": ["Pregel"],
  "langgraph/dist/pregel/remote": ["RemoteGraph"],
  "langgraph-checkpoint/dist/memory": ["MemorySaver"],
  "langgraph-checkpoint/dist/store/memory": ["InMemoryStore"],
  "langgraph-checkpoint-postgres/dist/index": ["PostgresSaver"],
  "langgraph-supervisor/dist/supervisor": ["createSupervisor"],
};
/** Functions that are replaced. Classes are patched in place. */
const REPLACED = ["tool", "createSupervisor"];

export function pointsIn(path) {
  return POINTS[/\/@langchain\/([^@]+)\.c?js$/.exec(path.replaceAll("\\", "/"))?.[1]] ?? [];
}

export function instrumented(path, source) {
  const lines = pointsIn(path).map((name) => {
    const take = `${PROBE}.take("${name}", ${name})`;
    const exported = path.endsWith(".cjs") ? `exports.${name} = ` : "";
    return `if (typeof ${name} !== "undefined") ${REPLACED.includes(name) ? `${exported}${name} = ${take}` : take};`;
  });
  return [source.replace("const createSupervisor =", "let   createSupervisor ="), ...lines].join("\n");
}
