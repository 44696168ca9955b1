// What the frameworks share: describing a route, and sending a request to a Node request listener.
import { once } from "node:events";
import http from "node:http";
import { findSourceMap } from "node:module";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { fileOf, hiddenFields, isOwn, scopesOf } from "../inspect.mjs";
import { wordsOfKind, wrappedBy } from "../reach.mjs";
import { app } from "../state.mjs";
import { isRunning } from "./graph_calls.mjs";

const MAX_WRAPPERS = 3;
/** A stream that stays open has ended, for us, when no graph runs and it has been this quiet. */
const QUIET_MS = 1000;

/** Describes a route by the app's functions behind its handlers, the innermost of the last one first. */
export function routeInfo(method, path, handlers) {
  const functions = [];
  let level = handlers;
  for (let depth = 0; depth < MAX_WRAPPERS; depth += 1) {
    functions.push(...level.filter(isOwn));
    level = level.flatMap(wrappedFunctions);
  }
  return { method, path: path.replace(/:(\w+)(\([^)]*\))?\??/g, "{$1}"), handlers: functions.reverse().map(placeOf) };
}

function wrappedFunctions(fn) {
  const closures = scopesOf(fn).slice(0, -1);
  const captured = wordsOfKind(fn, "name").map((name) => closures.find((scope) => Object.hasOwn(scope, name))?.[name]);
  return [...new Set([...captured, wrappedBy(fn)[0]])].filter((value) => typeof value === "function");
}

function placeOf(fn) {
  const path = fileOf(fn);
  const { lineNumber, columnNumber } = hiddenFields(fn).get("[[FunctionLocation]]")();
  const map = findSourceMap(pathToFileURL(path).href) ?? findSourceMap(path);
  const line = map?.findEntry(lineNumber, columnNumber).originalLine ?? lineNumber;
  return { file: relative(app.folder, path).replaceAll("\\", "/"), line: line + 1 };
}

/** Serves a request listener on a socket file of our own, and returns a function that sends it a request. */
export async function senderFor(listener) {
  const socketPath = join(app.scratch, `door-${process.pid}`);
  const server = http.createServer(listener);
  server.on("connection", (socket) => Object.defineProperty(socket, "remoteAddress", { value: "127.0.0.1" }));
  await once(server.listen(socketPath), "listening");
  return async ({ method, target, headers, body }) => {
    const request = http.request({ socketPath, method, path: target, headers, agent: false }).end(body);
    const [response] = await once(request, "response");
    const pairs = Object.entries(response.headersDistinct).flatMap(([name, values]) => values.map((value) => [name, value]));
    return { status: response.statusCode, headers: pairs, body: await readToEnd(response) };
  };
}

function readToEnd(response) {
  return new Promise((resolve) => {
    let body = "";
    const quiet = setInterval(() => isRunning() || response.destroy(), QUIET_MS);
    response.setEncoding("utf8");
    response.on("data", (text) => {
      body += text;
      if (!/^(:.*\s*)+$/.test(text)) quiet.refresh(); // A comment only keeps an event stream alive.
    });
    response.on("error", () => {});
    response.on("close", () => {
      clearInterval(quiet);
      resolve(body);
    });
  });
}
