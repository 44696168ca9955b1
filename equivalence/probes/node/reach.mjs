// What a tool or a middleware holds on to, read from its code and closures without running it.
import { types } from "node:util";
import { hiddenFields, isOwn, scopesOf } from "./inspect.mjs";
import { tokensOf } from "./syntax.mjs";

const MAX_DEPTH = 8;
const MAX_ITEMS = 50;
const WRAPPED = ["func", "bound", "first", "steps", "last"];
const ENTRY_POINTS = ["_call", "invoke"];
const bodies = new WeakMap();

/** Wraps `tool()` so that it notes the function it is given, which it hides inside one of its own. */
export function rememberBodies(makeTool) {
  return (body, ...rest) => {
    const tool = makeTool(body, ...rest);
    bodies.set(tool, body);
    return tool;
  };
}

export const bodyOf = (tool) => bodies.get(tool) ?? tool.func ?? tool._call;
export const isReference = (value) => Object(value) === value && !types.isProxy(value) && value !== process.env;
export const isPlainObject = (value) => [Object.prototype, null].includes(Object.getPrototypeOf(value));
export const isModule = (value) => types.isModuleNamespaceObject(value) || Object.hasOwn(value, "__esModule");
export const isClass = (fn) => /^class\b/.test(Function.prototype.toString.call(fn));
export const wordsOfKind = (fn, wanted) => tokensOf(fn, { keepBraces: true }).flatMap(([kind, word]) => (kind === wanted ? [word] : []));

export function asGraph(value) {
  if (!isReference(value) || isModule(value)) return undefined;
  return [value.constructor?.name === "ReactAgent" ? value.graph : value].find((each) => each.lg_is_pregel);
}

/** Tells whether only those attributes of a value count that the app's code names. */
export function isHolder(value) {
  return typeof value === "function" ? isOwn(value) && isClass(value) : isModule(value) || isOwn(value.constructor);
}

/** Lists the outer variables that a function names. Of a package's function, only its maker's. */
export function capturedBy(fn) {
  const scopes = scopesOf(fn).slice(0, isOwn(fn) ? undefined : -1);
  return [...new Set(wordsOfKind(fn, "name"))].flatMap((name) => {
    const scope = scopes.find((each) => Object.hasOwn(each, name));
    return scope ? [[name, scope[name]]] : [];
  });
}

/** Looks up an attribute. A getter is given as its function and not run, except a module's. */
export function attributeOf(holder, name) {
  if (name.startsWith("#")) return hiddenFields(holder).get(name)?.();
  for (let owner = holder; owner && owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
    if (!(name in owner)) break;
    const field = Object.getOwnPropertyDescriptor(owner, name);
    if (field) return isModule(holder) ? holder[name] : (field.get ?? field.value);
  }
  return undefined;
}

/** Lists what a container, a bound function or one of LangChain's wrappers holds. */
export function wrappedBy(value) {
  if (typeof value === "function") {
    return ["[[TargetFunction]]", "[[BoundThis]]", "[[BoundArgs]]"].map((name) => hiddenFields(value).get(name)?.());
  }
  if (value instanceof Map || value instanceof Set) return [...value.values()].slice(0, MAX_ITEMS);
  if (isHolder(value)) return ENTRY_POINTS.map((name) => attributeOf(value, name)).filter(isOwn);
  if (bodies.has(value)) return [bodies.get(value)];
  const isContainer = Array.isArray(value) || isPlainObject(value);
  return (isContainer ? Object.keys(value).slice(0, MAX_ITEMS) : WRAPPED).map((name) => attributeOf(value, name));
}

/** Lists all that a value holds on to, nearest first. */
export function reachable(start, { intoTools = true } = {}) {
  const found = new Set([start]);
  const names = new Set();
  const holders = [];
  const isOpen = (value) => !asGraph(value) && (intoTools || value === start || !attributeOf(value, "_call"));
  let level = [start];
  for (let depth = 0; depth < MAX_DEPTH; depth += 1) {
    const held = [];
    for (const value of level.filter(isOpen)) {
      held.push(...wrappedBy(value));
      if (isHolder(value)) holders.push(value);
      else if (isOwn(value)) {
        held.push(...capturedBy(value).map(([, captured]) => captured));
        for (const name of wordsOfKind(value, "attribute")) names.add(name);
      }
    }
    for (const holder of holders) held.push(...[...names].map((name) => attributeOf(holder, name)));
    level = held.filter((value) => isReference(value) && !found.has(value) && found.add(value));
  }
  return [...found];
}

export const graphsBehind = (holder) => [...new Set(reachable(holder).map(asGraph).filter(Boolean))];
