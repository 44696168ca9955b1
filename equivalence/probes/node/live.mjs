// Lets a chat model reach its provider, for each call that the parent permits.
import { ask, send } from "./channel.mjs";
import { inModelCall } from "./guard.mjs";
import { app, wrapMethod } from "./state.mjs";
import { describeMessage } from "./values.mjs";

const MAX_CAUSES = 10;

function hostOf(model) {
  const address = model.clientConfig?.baseURL ?? model.azureOpenAIEndpoint ?? model.apiUrl ?? model.baseUrl;
  return URL.canParse(address) ? new URL(address).host : "";
}

async function isPermitted(model) {
  if (!app.run) return false;
  const name = [model.model, model.modelName].find((each) => typeof each === "string") ?? "";
  const secrets = Object.keys(model.lc_secrets ?? {}).map((field) => model[field]);
  const reply = await ask({
    type: "permit",
    model: `${model.constructor.name} ${name}`,
    host: hostOf(model),
    secrets: secrets.filter((each) => typeof each === "string"),
  });
  if (reply.refused) throw new Error(reply.refused);
  return Boolean(reply.real);
}

/** Clients wrap errors, so the HTTP status may be on any of the causes. */
function describeFailure(error) {
  const causes = [];
  for (let cause = error; cause && causes.length < MAX_CAUSES; cause = cause.cause) causes.push(cause);
  const codes = causes.flatMap((each) => [each.status, each.statusCode, each.status_code, each.$metadata?.httpStatusCode]);
  const kinds = causes.flatMap((each) => [each.constructor?.name, each.name, each.code]);
  return {
    status: codes.find(Number.isInteger) ?? null,
    kinds: kinds.filter((each) => typeof each === "string"),
    text: String(error?.message ?? error),
  };
}

async function counted(call) {
  try {
    const result = await inModelCall.run(true, call);
    const [{ message }] = result.generations;
    const usage = message.usage_metadata;
    const tokens = usage?.input_tokens ? [usage.input_tokens, usage.output_tokens ?? 0] : null;
    send({ type: "answered", tokens, calls: describeMessage(message).calls });
    return result;
  } catch (error) {
    send({ type: "failed", ...describeFailure(error) });
    throw error;
  }
}

/** Call this before `scriptModels`, whose wrapper then runs first. */
export function allowRealModels(BaseChatModel) {
  // A streaming client downloads a tokenizer from another host, for an estimate that is not used here.
  wrapMethod(BaseChatModel, "getNumTokens", async (original, ...args) => (inModelCall.getStore() ? 0 : original(...args)));
  wrapMethod(BaseChatModel, "generate", function (original, ...args) {
    const scripted = this._generate;
    // Some providers answer every call from their own stream.
    delete this._streamResponseChunks;
    this._generate = async (messages, options) => {
      // The real call gets no callbacks: they would share its network.
      const call = () => Object.getPrototypeOf(this)._generate.call(this, messages, options);
      if (inModelCall.getStore()) return call(); // One model wraps another.
      return (await isPermitted(this)) ? counted(call) : scripted.call(this, messages, options);
    };
    return original(...args);
  });
}
