// Keeps a record of every graph that the app makes, and describes them to the parent.
import { definitionOf, targetOf } from "./definitions.mjs";
import { graphsBehind } from "./reach.mjs";
import { className } from "./source.mjs";
import { app, appFrame, wrapMethod } from "./state.mjs";
import { movesControl } from "./tools.mjs";
import { INTERNAL_KEYS, isObject, jsonSchema } from "./values.mjs";

/** The graphs' records, by id. `provisional` marks a compile that gives way to the app's own of the same builder. */
export const records = [];
const recordOfGraph = new WeakMap();
/** Every builder, with the place where it was begun and, if the library made it, the options. */
const builders = new Map();

const HANDOFF_PREFIX = "transfer_to_";
const slug = (name) => String(name).trim().replace(/\s+/g, "_").toLowerCase();
const toolNameFor = (name) => HANDOFF_PREFIX + slug(name);
const kindOf = (service) => (isObject(service) ? className(service.constructor) : null);

export function recordFor(graph) {
  if (!recordOfGraph.has(graph)) {
    const record = { id: records.length, graph, compiled: true, duringRun: Boolean(app.run), ...appFrame() };
    records.push(record);
    recordOfGraph.set(graph, record);
    app.events.emit("made");
  }
  return recordOfGraph.get(graph);
}

/** Lets a `withConfig` copy take the place of its original. */
export function noteCopy(original, copy) {
  const record = recordFor(original);
  recordOfGraph.set(copy, record);
  if (!app.run) record.graph = copy;
}

export function watchBuilders(StateGraph) {
  wrapMethod(StateGraph, "addNode", function (original, ...args) {
    if (!app.run && !builders.has(this)) builders.set(this, { frame: appFrame() });
    return original(...args);
  });
  wrapMethod(StateGraph, "compile", function (original, ...args) {
    const graph = original(...args);
    const earlier = records.filter((record) => record.graph.builder === this);
    for (const record of earlier) record.superseded ||= record.provisional && !app.run;
    const provisional = earlier.length === 0 && "model_request" in this.nodes;
    Object.assign(recordFor(graph), { provisional }, builders.get(this)?.frame);
    return graph;
  });
}

export function watchLibrary(createSupervisor) {
  return (options) => {
    const builder = createSupervisor(options);
    builders.set(builder, { frame: appFrame(), options: { ...options, agents: [...options.agents] } });
    return builder;
  };
}

export function toolsOf(graph) {
  const nodes = Object.values(graph.builder?.nodes ?? {}).map((node) => node.runnable);
  return nodes.flatMap((node) => (Array.isArray(node?.tools) ? node.tools : []));
}

const graphsIn = (node) => (node.subgraphs?.length ? node.subgraphs : [node.runnable]).filter((each) => each?.lg_is_pregel);
const idOf = (graph) => (graph?.lg_is_pregel && graph.channels ? recordFor(graph).id : null);

function libraryTeam({ agents, supervisorName = "supervisor", responseFormat }) {
  const workers = agents.map((agent) => ({ name: agent.name, tool: toolNameFor(agent.name), graph: idOf(agent) }));
  return { library: true, supervisor: supervisorName, structured: Boolean(responseFormat), workers };
}

function migratedTeam(agent, workers) {
  const nodes = agent.builder.nodes;
  const structured = Object.keys(nodes).some((name) => /structured/i.test(name));
  return { library: false, supervisor: nodes.model_request?.runnable.name ?? agent.name, structured, workers };
}

/** Recognises a node that hands off to other nodes, which all return to it. */
function teamOfNodes(builder) {
  for (const [supervisor, node] of Object.entries(builder.nodes)) {
    const [agent] = graphsIn(node);
    const handoffs = agent ? toolsOf(agent).map((tool) => tool.name) : [];
    const workers = [...builder.edges]
      .filter(([from, to]) => to === supervisor && handoffs.includes(toolNameFor(from)))
      .map(([name]) => ({ name, tool: toolNameFor(name), graph: idOf(graphsIn(builder.nodes[name])[0]) }));
    if (workers.length > 0) return { ...migratedTeam(agent, workers), supervisor };
  }
  return null;
}

/** Lists the graphs that a tool can call. If its code does not show one, the latest that its name names. */
function graphsRunBy(tool, { id, graph }) {
  const behind = graphsBehind(tool).filter((each) => each !== graph);
  const named = records.slice(0, id).findLast((each) => !each.superseded && toolNameFor(each.graph.name) === tool.name);
  return behind.length > 0 || !named || movesControl(tool) ? behind : [named.graph];
}

/** Recognises an agent with tools that call other graphs. */
function teamOfTools(record) {
  const workers = toolsOf(record.graph).flatMap((tool) => {
    const behind = graphsRunBy(tool, record);
    const worker = behind.find((each) => tool.name.endsWith(slug(each.name))) ?? behind[0];
    const name = [undefined, "LangGraph"].includes(worker?.name) ? tool.name : worker.name;
    return worker ? [{ name, tool: tool.name, graph: idOf(worker) }] : [];
  });
  return workers.length > 0 ? migratedTeam(record.graph, workers) : null;
}

function teamOf(record) {
  const { builder } = record.graph;
  if (!builder) return null;
  const options = builders.get(builder)?.options;
  return options ? libraryTeam(options) : (teamOfNodes(builder) ?? teamOfTools(record));
}

export const hasTeam = () => records.some(teamOf);

export function channelsOf(graph) {
  const internal = [...INTERNAL_KEYS, "structuredResponse"];
  return Object.entries(graph.builder?.channels ?? {}).filter(([key]) => !internal.includes(key));
}

/** Gives a state key's schema. An Annotation has no type at run time, so its default value stands in for one. */
function keySchema(graph, key, channel) {
  const definition = graph.builder._schemaRuntimeDefinition;
  const field = (definition?.shape ?? definition?.fields)?.[key];
  const declared = field ? jsonSchema(field.inputSchema ?? field) : {};
  const initial = channel.initialValueFactory?.();
  if (Object.keys(declared).length > 0 || initial === undefined || initial === null) return declared;
  return { type: Array.isArray(initial) ? "array" : typeof initial };
}

function describe(record) {
  const { id, graph, file, line, compiled } = record;
  const nodes = graph.builder?.nodes ?? {};
  const keys = channelsOf(graph).map(([key, channel]) => [
    key,
    { schema: keySchema(graph, key, channel), reducer: "operator" in channel },
  ]);
  const [checkpointer, store] = [record.checkpointer ?? graph.checkpointer, record.store ?? graph.store];
  const runs = (tool) => graphsRunBy(tool, record).map(idOf).filter((each) => each !== null);
  record.definition ??= definitionOf(toolsOf(graph), nodes);
  return {
    id,
    name: graph.name ?? "LangGraph",
    file,
    line,
    names: [],
    compiled,
    tools: toolsOf(graph).map((tool) => ({ name: tool.name, control: movesControl(tool), runs: runs(tool) })),
    nodes: Object.keys(nodes),
    parts: Object.values(nodes).flatMap(graphsIn).map(idOf).filter((part) => part !== null),
    keys: Object.fromEntries(keys),
    checkpointer: kindOf(checkpointer),
    store: kindOf(store),
    targets: { checkpointer: targetOf(checkpointer), store: targetOf(store) },
    definition: record.definition,
    team: teamOf(record),
  };
}

function compileForgottenTeams() {
  for (const [builder, { options }] of builders) {
    if (records.some((record) => record.graph.builder === builder) || !(options || teamOfNodes(builder))) continue;
    Object.assign(recordFor(builder.compile()), { compiled: false, provisional: true });
  }
}

export function describeGraphs() {
  compileForgottenTeams();
  const described = [];
  // Describing a team can add records, for workers that no StateGraph compiled.
  for (const record of records) if (!record.superseded && !record.duringRun) described.push(describe(record));
  return described;
}
