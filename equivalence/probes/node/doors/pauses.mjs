// Makes a stubbed tool pause where its own code would, with a value of the same shape.
// The tool's body still never runs. Its call of `interrupt` is read from its source.
import { send } from "../channel.mjs";
import { toolsOf } from "../graphs.mjs";
import { isOwn } from "../inspect.mjs";
import { bodyOf, graphsBehind, isClass, reachable } from "../reach.mjs";
import { app, currentStack, found, wrapMethod } from "../state.mjs";
import { movesControl } from "../tools.mjs";

// The compiler writes an imported function as `(0, module.interrupt)`.
const CALL = /(?:(?<![\w.])interrupt|\.interrupt\))\(/;
const MAX_EXPRESSION = 4000;
const sources = new WeakMap();

/** Has such tools pause, and tells the parent which they are, so that its models call them. */
export function pauseInStubbedTools(text, realTools) {
  app.events.on("found StructuredTool", (Tool) => {
    wrapMethod(Tool, "call", async function (original, input, ...rest) {
      const source = currentStack().length > 0 && !realTools.includes(this.name) && pausingSource(this);
      if (source) found.interrupt(pauseValue(source, input?.args ?? input, text));
      return original(input, ...rest);
    });
  });
  app.events.on("found Pregel", (Pregel) => {
    wrapMethod(Pregel, "_streamIterator", function (original, ...args) {
      const tools = toolsOf(this).filter(pausingSource).map((tool) => tool.name);
      if (tools.length > 0) send({ type: "pausing_tools", tools });
      return original(...args);
    });
  });
}

/** Returns the source of the function in which a tool pauses. A handoff has none, since it really runs. */
function pausingSource(tool) {
  if (!sources.has(tool)) {
    const functions = [bodyOf(tool), ...reachable(tool, { intoTools: false })].filter((fn) => isOwn(fn) && !isClass(fn));
    const source = functions.map(String).find((each) => CALL.test(each));
    sources.set(tool, source && !movesControl(tool) && graphsBehind(tool).length === 0 ? source : undefined);
  }
  return sources.get(tool);
}

/** Keeps the value's literals and the tool's numbers, and puts `text` for every other name. */
function pauseValue(source, given, text) {
  const scope = new Proxy({}, {
    has: () => true,
    get(_target, name) {
      if (typeof name !== "string") return undefined;
      if (typeof given?.[name] === "number") return given[name];
      const literal = new RegExp(`\\b(?:const|let|var)\\s+${name.replaceAll("$", "\\$")}\\s*=\\s*(?=[[{"'\`])`).exec(source);
      return literal ? evaluated(source.slice(literal.index + literal[0].length), /[;,\n]/g, scope, text) : text;
    },
  });
  const call = CALL.exec(source);
  return evaluated(source.slice(call.index + call[0].length), /\)/g, scope, text);
}

/** Evaluates the shortest expression that `source` starts with. It can name nothing outside `scope`. */
function evaluated(source, ends, scope, fallback) {
  for (const { index } of source.slice(0, MAX_EXPRESSION).matchAll(ends)) {
    try {
      return new Function("scope", `with (scope) return [${source.slice(0, index)}][0]`)(scope);
    } catch (error) {
      if (!(error instanceof SyntaxError)) break;
    }
  }
  return fallback;
}
