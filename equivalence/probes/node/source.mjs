// Reads the app's code behind a tool or a hook: its functions, and the data that they use.
import { createHash } from "node:crypto";
import { isOwn } from "./inspect.mjs";
import { importedLate } from "./late_imports.mjs";
import { asGraph, attributeOf, capturedBy, isClass, isHolder, isModule, isPlainObject, isReference, wrappedBy } from "./reach.mjs";
import { found } from "./state.mjs";
import { buildsGraphs, textOf, tokensIn, tokensOf } from "./syntax.mjs";

const MAX_FUNCTIONS = 300;
const MAX_ITEMS = 200;
const MAX_VALUES = 20_000;
const MAX_DEPTH = 6;
const OWN = "<the app's own>";

const hashOf = (value, length) => createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, length);

/** Names a class. One of the app's also gets a hash of its members, which outlasts a rename. */
export function className(kind) {
  if (!isOwn(kind)) return kind?.name ?? "Object";
  const base = className(Object.getPrototypeOf(kind)).split("#").at(-1);
  return `${kind.name}#${hashOf([Object.getOwnPropertyNames(kind.prototype ?? {}).sort(), base], 8)}`;
}

/** Collects all that the values which it is given lead to, in an order that names don't sway. */
export class CodeReader {
  #count = 0;
  #seen = new Set();
  #functions = [];
  #holders = [];

  /** Turns a value into plain data. The app's functions and objects in it are kept for `code`. */
  value(value, depth = 0) {
    this.#count += 1;
    const inner = (item) => this.value(item, depth + 1);
    if (typeof value === "bigint" || typeof value === "symbol") return String(value);
    if (Object(value) !== value) return value ?? null;
    if (!isReference(value) || depth > MAX_DEPTH || this.#count > MAX_VALUES || asGraph(value)) return "<not read>";
    if (value instanceof RegExp || value instanceof URL) return String(value);
    if (Array.isArray(value) || value instanceof Set || value instanceof Map) return [...value].slice(0, MAX_ITEMS).map(inner);
    if (found.BaseChatModel && value instanceof found.BaseChatModel) return inner({ ...value.lc_kwargs });
    if (!isPlainObject(value) || isModule(value)) return this.#object(value, depth);
    const keys = Object.keys(value).slice(0, MAX_ITEMS);
    return Object.fromEntries(keys.map((key) => [key, inner(attributeOf(value, key))]));
  }

  code() {
    const read = [];
    const named = new Set();
    const fields = new Map();
    while (read.length < Math.min(this.#functions.length, MAX_FUNCTIONS)) {
      read.push(this.#read(this.#functions[read.length]));
      for (const [kind, word] of read.at(-1).tokens) if (kind === "attribute") named.add(word);
      for (const [number, holder] of this.#holders.entries()) {
        for (const name of [...named].filter((each) => !fields.has(`${number} ${each}`))) {
          fields.set(`${number} ${name}`, [name, this.value(attributeOf(holder, name))]);
        }
      }
    }
    const members = [...fields.values()].filter(([, value]) => value !== null).map(([name]) => name);
    const data = [...fields.values()].filter(([, value]) => value !== null && value !== OWN);
    const code = read.map(({ fn, tokens, values }) => {
      const outer = values.map(([name]) => name);
      const tokenize = (options) => (tokens.length > 0 ? tokensOf(fn, options) : []);
      return { name: fn.name, ...shapesOf(tokenize, outer, members), values, text: textOf(fn) };
    });
    for (const text of read.flatMap(({ fn, tokens }) => (tokens.length > 0 ? importedLate(fn) : []))) {
      code.push({ name: "", ...shapesOf((options) => tokensIn(text, options), [], []), values: [], text });
    }
    return data.length > 0 ? [...code, { name: "", shape: "", values: data, text: "" }] : code;
  }

  #object(value, depth) {
    if (!this.#seen.has(value)) {
      this.#seen.add(value);
      if (isOwn(value)) this.#functions.push(value);
      else if (isHolder(value)) this.#holders.push(value);
      for (const held of isOwn(value) ? [] : wrappedBy(value)) this.value(held, depth + 1);
    }
    if (isOwn(value) || isHolder(value)) return OWN;
    return `<${typeof value === "function" ? value.name.replace(/^bound .*/, "bound") : value.constructor?.name}>`;
  }

  #read(fn) {
    const tokens = tokensOf(fn, { keepBraces: true });
    if (buildsGraphs(tokens)) return { fn, tokens: [], values: [] };
    // A class in use is read whole, and its own name in it is no variable from outside.
    const captured = capturedBy(fn).filter(([, value]) => !(isClass(fn) && value === fn));
    return { fn, tokens, values: captured.map(([name, value]) => [name, this.value(value)]) };
  }
}

function shapesOf(tokenize, outer, members) {
  const shapeOf = (options) => hashOf(numbered(tokenize(options), outer, members), 12);
  return { shape: shapeOf(), shape_with_braces: shapeOf({ keepBraces: true }) };
}

/** Replaces variables and the app's members by numbers. The compiler, too, renames variables as it likes. */
function numbered(tokens, outer, members) {
  const locals = [...new Set(tokens.filter(([kind, word]) => kind === "name" && !(word in globalThis)).map(([, word]) => word))];
  return tokens.map(([kind, word]) => {
    if (kind === "attribute" && members.includes(word)) return ["member", members.indexOf(word)];
    if (kind === "name" && outer.includes(word)) return ["outer", outer.indexOf(word)];
    return kind === "name" && locals.includes(word) ? ["local", locals.indexOf(word)] : [kind, word];
  });
}
