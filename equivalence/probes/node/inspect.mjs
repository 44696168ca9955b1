// What only the engine's inspector can see: closures, private fields, and where a function was written.
import { Session } from "node:inspector";
import { fileURLToPath } from "node:url";
import { types } from "node:util";
import { isOwnFile } from "./paths.mjs";
import { app } from "./state.mjs";

const SLOT = Symbol.for("supervisor-migrate.inspected");
const HERE = 'globalThis[Symbol.for("supervisor-migrate.inspected")]';
const urls = new Map();
const hiddenOf = new WeakMap();
let session;

/** Sends a command to the inspector. A session with the same thread answers at once, and opens no port. */
function post(method, parameters) {
  if (!session) {
    session = new Session();
    session.connect();
    session.on("Debugger.scriptParsed", ({ params }) => urls.set(params.scriptId, params.url));
  }
  let answer;
  session.post(method, parameters, (_error, result) => (answer = result));
  return answer;
}

function localValue({ objectId, value }) {
  if (!objectId) return value;
  post("Runtime.callFunctionOn", { objectId, functionDeclaration: `function () { ${HERE} = this; }` });
  return globalThis[SLOT];
}

/** Maps the names of a value's hidden fields, such as `#field` or `[[Scopes]]`, to functions that fetch them. */
export function hiddenFields(value) {
  if (!hiddenOf.has(value)) {
    globalThis[SLOT] = value;
    const { objectId } = post("Runtime.evaluate", { expression: HERE }).result;
    const found = post("Runtime.getProperties", { objectId, ownProperties: true });
    const fields = [...(found.internalProperties ?? []), ...(found.privateProperties ?? [])];
    hiddenOf.set(value, new Map(fields.map((field) => [field.name, () => localValue(field.value ?? {})])));
  }
  return hiddenOf.get(value);
}

/** Lists the scopes that a function can see, innermost first. The last is its module's. */
export function scopesOf(fn) {
  const scopes = Array.from(hiddenFields(fn).get("[[Scopes]]")?.() ?? []);
  return scopes.filter((scope) => !/^(Global|Script)/.test(scope.description)).map((scope) => scope.object);
}

/** Whether the app wrote this function or class. */
export const isOwn = (fn) => typeof fn === "function" && !types.isProxy(fn) && isOwnFile(fileOf(fn), app.folder);

export function fileOf(fn) {
  const script = hiddenFields(fn).get("[[FunctionLocation]]")?.().scriptId;
  if (script && !urls.has(script)) {
    // Enabling lists every script. Left on, it would slow the app and stop at `debugger`.
    post("Debugger.enable");
    post("Debugger.disable");
    if (!urls.has(script)) urls.set(script, "");
  }
  const url = urls.get(script) ?? "";
  return url.startsWith("file:") ? fileURLToPath(url) : url;
}
