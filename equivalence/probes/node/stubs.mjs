// Stand-ins for modules that the settings name, and for MCP servers.
import { app, found } from "./state.mjs";

const MCP_ADAPTERS = "@langchain/mcp-adapters";
export const ALWAYS_STUBBED = [MCP_ADAPTERS];

/** Makes a stand-in that can be called, constructed, extended, awaited, iterated and printed. */
export const anything = new Proxy(function stub() {}, {
  get(target, key) {
    if (key === "prototype") return target.prototype;
    if (key === Symbol.toPrimitive || key === "toJSON") return () => "stub";
    if (key === Symbol.iterator) return function* () {};
    if (key === Symbol.asyncIterator) return async function* () {};
    return key === "then" || typeof key === "symbol" ? undefined : anything;
  },
  set: () => true,
  apply: () => anything,
  construct: (_target, _args, subclass) => (subclass === anything ? anything : Object.create(subclass.prototype)),
});

function mcpTools(server) {
  const schema = { type: "object", properties: {} };
  return (app.mcp[server] ?? [`${server.replace(/\W/g, "_")}_tool`]).map(
    (name) => new found.DynamicStructuredTool({ name, description: `A tool of ${server}.`, schema, func: async () => "" }),
  );
}

class MultiServerMCPClient {
  constructor(config = {}) {
    this.config = config;
    const servers = Object.entries(config.mcpServers ?? config);
    this.servers = servers.filter(([, value]) => typeof value === "object").map(([name]) => name);
  }

  async initializeConnections() {
    return Object.fromEntries(this.servers.map((server) => [server, mcpTools(server)]));
  }

  async getTools(...wanted) {
    const names = wanted.flat().filter((name) => typeof name === "string");
    return (names.length > 0 ? names : this.servers).flatMap(mcpTools);
  }

  async getClient() {
    return anything;
  }

  async close() {}
}

export function stubModule(specifier) {
  const own = specifier === MCP_ADAPTERS ? { MultiServerMCPClient, loadMcpTools: async (name) => mcpTools(name) } : {};
  // Compiled `import *` copies a module's own keys and keeps its prototype, so both must answer.
  return new Proxy(anything, {
    get: (_target, key) => (Object.hasOwn(own, key) ? own[key] : anything[key]),
    getPrototypeOf: () => Object.setPrototypeOf({ ...own }, anything),
  });
}
