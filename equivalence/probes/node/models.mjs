// Hands every chat model's call to the parent, whatever its provider.
import { ask } from "./channel.mjs";
import { records, toolsOf } from "./graphs.mjs";
import { className, CodeReader } from "./source.mjs";
import { app, currentStack, found, wrapMethod } from "./state.mjs";
import { describeMessage, isObject, jsonSchema, plain } from "./values.mjs";

const MODEL_FIELDS = [
  ...["temperature", "topP", "topK", "frequencyPenalty", "presencePenalty", "stopSequences", "modelKwargs"],
  ...["maxTokens", "maxOutputTokens", "reasoning", "thinking", "baseUrl", "apiUrl"],
];
/** Arguments of a model's constructor that are seen elsewhere in a call. */
const NOT_OPTIONS = [...MODEL_FIELDS, "model", "modelName", "callbacks", "tags", "metadata", "tools"];
/** Call options that are reported apart, or that never reach the provider. */
const NOT_SETTINGS = new RegExp(
  "^(ls_|__|(tools|signal|promptIndex|outputVersion|response_format|responseSchema|outputConfig|options|timeout" +
    "|writer|interrupt|store|context|control|durability|executionInfo|serverInfo|heartbeat|previous|config|state" +
    "|toolCall|toolCallId|streamMode|subgraphs|outputKeys|encoding|interruptBefore|interruptAfter|debug|cache)$)",
);

function describeTools(tools) {
  return tools
    .flatMap((tool) => tool.functionDeclarations ?? tool)
    .map((tool) => tool.function ?? tool.toolSpec ?? tool)
    .map((tool) => ({
      name: tool.name ?? tool.type ?? Object.keys(tool)[0],
      description: tool.description ?? "",
      parameters: jsonSchema(tool.parameters ?? tool.input_schema ?? tool.inputSchema?.json ?? tool.schema ?? {}),
      strict: tool.strict ?? undefined,
    }));
}

function responseSchema(options) {
  const format = options.response_format;
  const schema =
    format?.json_schema?.schema ??
    options.outputConfig?.format?.schema ??
    options.responseSchema ??
    (isObject(options.format) ? options.format : undefined) ??
    (options.tools?.length ? undefined : options.ls_structured_output_format?.schema);
  return schema ? jsonSchema(schema) : null;
}

function ambient(config = found.AsyncLocalStorageProviderSingleton.getRunnableConfig()) {
  const values = Object.keys(app.run.config).map((key) => [key, config?.configurable?.[key]]);
  return {
    thread: config?.configurable?.thread_id ?? null,
    config: plain(Object.fromEntries(values)),
    context: plain(config?.context ?? {}),
  };
}

/** Gets the parent's answer to one call, after any interrupts that it asks for. */
export async function answerFor(call, config) {
  if (!app.run) return new found.AIMessage("A scripted answer.");
  const event = { type: "model", tools: [], settings: {}, options: {}, schema: null, ...call, ambient: ambient(config) };
  event.messages = call.messages.map(describeMessage);
  let reply = await ask(event);
  while ("interrupt" in reply) reply = await ask({ ...event, resumed: plain(found.interrupt(reply.interrupt)) });
  if (reply.raise) throw new (reply.raise === "validation" ? found.ToolInputParsingException : Error)(reply.text);
  const calls = (reply.tool_calls ?? []).map((each) => ({ ...each, type: "tool_call" }));
  // The default parser of structured output accepts only chunks.
  const Message = reply.parsed ? found.AIMessageChunk : found.AIMessage;
  return new Message({ content: reply.content, tool_calls: calls });
}

/** Lists the graph's tools for an app's own fake model, which usually ignores `bindTools`. */
function unboundTools(model) {
  const graph = records[currentStack().at(-1)?.graph]?.graph;
  return graph && /return this\s*;?\s*}/.test(model.bindTools) ? toolsOf(graph) : [];
}

function optionsOf(model) {
  const given = Object.entries(model.lc_kwargs ?? {}).filter(([key, value]) => value !== undefined && !NOT_OPTIONS.includes(key));
  return new CodeReader().value(Object.fromEntries(given));
}

async function generate(messages, callOptions) {
  const options = { ...this.defaultOptions, ...callOptions };
  const settings = [
    ...MODEL_FIELDS.map((field) => [field, this[field]]),
    ["baseURL", this.clientConfig?.baseURL],
    ...Object.entries(options).filter(([key]) => !NOT_SETTINGS.test(key)),
  ];
  const name = [this.model, this.modelName].find((each) => typeof each === "string");
  const message = await answerFor({
    model: [className(this.constructor), name].filter(Boolean).join(" "),
    messages,
    tools: describeTools(options.tools ?? this.tools ?? unboundTools(this)),
    settings: plain(Object.fromEntries(settings.filter(([, value]) => value !== undefined && value !== null))),
    options: optionsOf(this),
    schema: responseSchema(options),
  });
  return { generations: [{ text: message.text ?? "", message }], llmOutput: {} };
}

export function scriptModels(BaseChatModel) {
  const { _streamResponseChunks } = BaseChatModel.prototype;
  for (const method of ["generate", "_streamIterator"]) {
    wrapMethod(BaseChatModel, method, function (original, ...args) {
      // Set on the instance, because every provider's class has its own.
      Object.assign(this, { _generate: generate, _streamResponseChunks, disableStreaming: true, cache: undefined });
      return original(...args);
    });
  }
}

/** Makes a model for a factory that expects to be given one. */
export function standInModel() {
  class StandInModel extends found.BaseChatModel {
    _llmType() {
      return "stand-in";
    }

    bindTools(tools, options) {
      return this.withConfig({ tools, ...options });
    }
  }
  return new StandInModel({});
}
