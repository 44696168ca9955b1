// What an agent is made of, for the parent to compare where no scenario can run it.
import { hiddenFields, isOwn } from "./inspect.mjs";
import { capturedBy, isClass, isHolder, reachable } from "./reach.mjs";
import { CodeReader } from "./source.mjs";
import { isObject, plain } from "./values.mjs";

const HOOK_NODES = ["pre_model_hook", "post_model_hook"];
const STEPS = ["beforeAgent", "beforeModel", "wrapModelCall", "afterModel", "wrapToolCall", "afterAgent"];
const TOOL_OPTIONS = ["returnDirect", "responseFormat"];
/** Compared elsewhere, or LangChain's own. */
const NOT_ARGUMENTS = /^(_|lc_|(name|description|schema|func|callbacks|tags|metadata|verbose|defaultConfig)$)/;

const isCallable = (value) => typeof value === "function" && (isOwn(value) ? !isClass(value) : /^bound /.test(value.name));
const stepsOf = (middleware) => STEPS.filter((step) => middleware[step]).map((step) => [step, middleware[step].hook ?? middleware[step]]);

function part(name, read, isOwnPart) {
  const reader = new CodeReader();
  const fields = read(reader).map(([key, value]) => [key, reader.value(value)]);
  const code = reader.code();
  return { name, own: isOwnPart ?? code.length > 0, arguments: Object.fromEntries(fields), code };
}

function toolPart(tool) {
  return part(tool.name, (reader) => {
    reader.value(tool);
    return Object.entries(tool).filter(([key]) => (isHolder(tool) ? TOOL_OPTIONS.includes(key) : !NOT_ARGUMENTS.test(key)));
  });
}

/** Describes a middleware. A package's keeps its arguments in the closures of its steps. */
function middlewarePart(middleware) {
  const steps = stepsOf(middleware);
  const own = steps.some(([, step]) => isOwn(step));
  const read = () => (own ? [["steps", Object.fromEntries(steps)]] : steps.flatMap(([, step]) => capturedBy(step)));
  return part(middleware.name, read, own);
}

function callablePart(callable) {
  return part(callable.name, (reader) => {
    reader.value(callable);
    return [];
  });
}

/** Finds an agent's middleware, which `createAgent` keeps in a private field of its model's node. */
function middlewareOf(nodes) {
  const node = nodes.model_request?.runnable;
  const fields = node ? [...hiddenFields(node)].filter(([name]) => name.startsWith("#")) : [];
  return node ? (fields.map(([, fetch]) => fetch()?.middleware).find(Array.isArray) ?? []) : null;
}

export function definitionOf(tools, nodes) {
  const middleware = middlewareOf(nodes)?.filter((each) => stepsOf(each).length > 0);
  const hooks = HOOK_NODES.flatMap((name) => (nodes[name] ? reachable(nodes[name].runnable).filter(isCallable).slice(0, 1) : []));
  const callables = reachable((middleware ?? []).flatMap(stepsOf).map(([, step]) => step)).filter(isCallable);
  return {
    tools: tools.map(toolPart),
    middleware: middleware?.map(middlewarePart) ?? null,
    hooks: hooks.map(callablePart),
    callables: callables.map(callablePart),
  };
}

/** Describes where a checkpointer or a store keeps its data, as far as it shows. */
export function targetOf(service) {
  if (!isObject(service)) return {};
  const { connectionString, host, port, database } = (service.pool ?? service.core?.pool)?.options ?? {};
  return plain({
    connectionString,
    host,
    port,
    database: database ?? service.db?.databaseName ?? service.db?.name,
    schema: service.options?.schema,
    url: service.client?.options?.url ?? service.client?.s?.url,
    collection: service.checkpointCollectionName,
  });
}
