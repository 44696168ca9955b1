// Tells which of the app's functions and branches have run, from the engine's own coverage counters.
import { Session } from "node:inspector";
import { findSourceMap } from "node:module";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { isOwnFile } from "./paths.mjs";
import { app } from "./state.mjs";

const session = new Session();
const executed = new Set();
// The engine also counts the right side of an operator, and the punctuation after a `return`.
const IS_NO_BRANCH = /^\s*(\|\||&&|\?\?|\?\.)|^[\s;}]*$/;

function post(method, parameters) {
  let answer;
  session.post(method, parameters, (_error, result) => (answer = result));
  return answer;
}

/** Starts the counters. They miss what was compiled before, so call this ahead of the app. */
export function watchCoverage({ ofBranches }) {
  session.connect();
  post("Profiler.enable");
  post("Profiler.startPreciseCoverage", { callCount: false, detailed: ofBranches });
}

/**
 * Lists where each function starts that has run, and the lines of the branches that no run took
 * since the last call. Both are given as `path:line` in the source.
 */
export function coverage() {
  const skipped = new Set();
  const scripts = post("Profiler.takePreciseCoverage").result.filter(({ url }) => isOwnFile(pathOf(url), app.folder));
  post("Debugger.enable");
  for (const { url, scriptId, functions } of scripts) {
    const file = relative(app.folder, pathOf(url)).replaceAll("\\", "/");
    const compiled = post("Debugger.getScriptSource", { scriptId })?.scriptSource ?? "";
    const map = findSourceMap(url);
    for (const { ranges: [whole, ...parts] } of functions) {
      const isModule = whole.startOffset === 0 && whole.endOffset >= compiled.length;
      if (whole.count > 0) executed.add(`${file}:${isModule ? "" : sourceLine(compiled, whole.startOffset, map)}`);
      for (const part of parts) {
        for (const line of linesIfSkipped(part, compiled, map)) skipped.add(`${file}:${line}`);
      }
    }
  }
  post("Debugger.disable");
  return { functions: [...executed], skipped_lines: [...skipped] };
}

function* linesIfSkipped({ count, startOffset, endOffset }, compiled, map) {
  if (count > 0 || IS_NO_BRANCH.test(compiled.slice(startOffset, endOffset))) return;
  const last = sourceLine(compiled, endOffset - 1, map);
  for (let line = sourceLine(compiled, startOffset, map); line <= last; line++) yield line;
}

const pathOf = (url) => (url.startsWith("file:") ? fileURLToPath(url) : url);

function sourceLine(compiled, offset, map) {
  const lines = compiled.slice(0, offset).split("\n");
  const original = map?.findEntry(lines.length - 1, lines.at(-1).length).originalLine;
  return (original ?? lines.length - 1) + 1;
}
