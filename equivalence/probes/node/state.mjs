// What the parts of the probe share: the app's settings, the run in progress, and where the app is.
import { AsyncLocalStorage } from "node:async_hooks";
import { EventEmitter } from "node:events";
import { realpathSync } from "node:fs";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { isOwnFile } from "./paths.mjs";

export const app = {
  /** The request of the run in progress, or null while the app loads. */
  run: null,
  /** Emits "made" for each new graph, and "halted" when a script gets as far as running one. */
  events: new EventEmitter(),

  configure({ folder, origin, scratch, stub, mcp, live }) {
    this.folder = realpathSync(folder);
    this.origin = realpathSync(origin ?? folder);
    this.scratch = realpathSync(scratch);
    this.stubs = stub ?? [];
    this.mcp = mcp ?? {};
    this.live = Boolean(live);
  },
};

/** The running graphs, outermost first. */
export const running = new AsyncLocalStorage();
export const currentStack = () => running.getStore() ?? [];

/** Definitions taken from LangChain's modules as they load, by name. */
export const found = {};

Error.stackTraceLimit = 100;

/** Finds the innermost frame of a stack trace that is in the app's own code. */
export function appFrame(trace = new Error().stack) {
  for (const text of String(trace).split("\n")) {
    const match = /^\s*at (?:async )?(?:.*? \()?(.+?)(?:\?[^/]*)?:(\d+):\d+\)?$/.exec(text);
    const path = match?.[1].startsWith("file:") ? fileURLToPath(match[1]) : match?.[1];
    if (path && isOwnFile(path, app.folder)) {
      return { file: relative(app.folder, path).replaceAll("\\", "/"), line: Number(match[2]) };
    }
  }
  return { file: "", line: 0 };
}

export function where(trace) {
  const { file, line } = appFrame(trace);
  return file && `${file}:${line}`;
}

/** Replaces a method by `wrapper(original, ...arguments)`. A missing one would leave real calls unscripted. */
export function wrapMethod(owner, name, wrapper) {
  const original = owner.prototype[name];
  if (typeof original !== "function") {
    throw new Error(`the probe does not support this version of LangChain: ${owner.name} has no ${name}`);
  }
  owner.prototype[name] = function (...args) {
    return wrapper.call(this, original.bind(this), ...args);
  };
}
