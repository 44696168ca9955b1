// Tells which of the app's functions have run, from the engine's own coverage counters.
import { Session } from "node:inspector";
import { findSourceMap } from "node:module";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { isOwnFile } from "./paths.mjs";
import { app } from "./state.mjs";

const session = new Session();
const executed = new Set();

function post(method, parameters) {
  let answer;
  session.post(method, parameters, (_error, result) => (answer = result));
  return answer;
}

/** Starts the counters. They miss what was compiled before, so call this ahead of the app. */
export function watchFunctions() {
  session.connect();
  post("Profiler.enable");
  post("Profiler.startPreciseCoverage", { callCount: false, detailed: false });
}

/** Lists each function that has run, as the `path:line` where it starts in the source. */
export function executedFunctions() {
  const scripts = post("Profiler.takePreciseCoverage").result.filter(({ url }) => isOwnFile(pathOf(url), app.folder));
  post("Debugger.enable");
  for (const { url, scriptId, functions } of scripts) {
    const file = relative(app.folder, pathOf(url)).replaceAll("\\", "/");
    const compiled = post("Debugger.getScriptSource", { scriptId })?.scriptSource ?? "";
    const map = findSourceMap(url);
    for (const { ranges: [whole] } of functions) {
      const isModule = whole.startOffset === 0 && whole.endOffset >= compiled.length;
      if (whole.count > 0) executed.add(`${file}:${isModule ? "" : sourceLine(compiled, whole.startOffset, map)}`);
    }
  }
  post("Debugger.disable");
  return [...executed];
}

const pathOf = (url) => (url.startsWith("file:") ? fileURLToPath(url) : url);

function sourceLine(compiled, offset, map) {
  const lines = compiled.slice(0, offset).split("\n");
  const original = map?.findEntry(lines.length - 1, lines.at(-1).length).originalLine;
  return (original ?? lines.length - 1) + 1;
}
