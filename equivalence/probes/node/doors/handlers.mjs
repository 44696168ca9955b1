// Opens the handlers that files export, where a file's path is its route, as in Next.js.
import { createRequire } from "node:module";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { app } from "../state.mjs";
import { routeInfo, senderFor } from "./client.mjs";

const METHODS = ["GET", "POST", "PUT", "PATCH"];
const ORIGIN = "http://localhost";

export async function openHandlers({ name: folder, files }) {
  const handlers = [];
  for (const file of files) handlers.push(...(await handlersIn(file, folder)));
  let raised;
  const send = await senderFor(async (request, response) => {
    try {
      await dispatch(handlers, request, response);
    } catch (error) {
      raised = error;
      response.statusCode = 500;
      response.end();
    }
  });
  return {
    routes: handlers.map(({ method, path, handle }) => routeInfo(method, path, [handle])),
    async send(request) {
      raised = undefined;
      const answer = await send(request);
      if (raised) throw raised;
      return answer;
    },
  };
}

async function handlersIn(file, folder) {
  const module = await import(pathToFileURL(join(app.folder, file)).href);
  const exported = typeof module.default === "object" ? { ...module, ...module.default } : module;
  const path = pathOf(file.slice(folder.length));
  if (folder.endsWith("pages")) return typeof exported.default === "function" ? [{ file, path, method: "", handle: exported.default }] : [];
  return METHODS.filter((method) => exported[method]).map((method) => ({ file, path, method, handle: exported[method] }));
}

/** Turns `/(shop)/api/[id]/route.ts` into `/api/{id}`. */
function pathOf(file) {
  const plain = file.replace(/(\/route|\/index)?\.\w+$/, "").replace(/\/\([^/]*\)/g, "");
  return plain.replace(/\[+(?:\.\.\.)?(\w+)\]+/g, "{$1}") || "/";
}

async function dispatch(handlers, request, response) {
  const url = new URL(request.url, ORIGIN);
  const body = await text(request);
  // A fixed path wins over one with values in it.
  for (const handler of handlers.toSorted((one, other) => one.path.includes("{") - other.path.includes("{"))) {
    const match = new RegExp(`^${handler.path.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`).exec(url.pathname);
    if (!match || (handler.method && handler.method !== request.method)) continue;
    const call = handler.method ? callRouteHandler : callApiPage;
    return call(handler, { url, body, params: { ...match.groups } }, request, response);
  }
  response.statusCode = 404;
  response.end();
}

async function callRouteHandler({ file, handle }, { url, body, params }, { method, headers }, response) {
  const request = new (requestClass(file))(url, { method, headers, body: body || undefined });
  // Next.js 15 made `params` a promise. This serves as both.
  const answer = await handle(request, { params: Object.assign(Promise.resolve(params), params) });
  response.writeHead(answer.status, [...answer.headers].flat());
  for await (const chunk of answer.body ?? []) response.write(chunk);
  response.end();
}

function requestClass(file) {
  try {
    return createRequire(join(app.folder, file))("next/server").NextRequest;
  } catch {
    return Request;
  }
}

/** Calls a file under pages/api, with the helpers that Next.js adds to Node's request and response. */
function callApiPage({ handle }, { url, body, params }, request, response) {
  const isJson = request.headers["content-type"] === "application/json";
  const query = { ...Object.fromEntries(url.searchParams), ...params };
  Object.assign(request, { query, cookies: {}, body: isJson ? JSON.parse(body) : body });
  const json = (value) => void response.end(JSON.stringify(value));
  const send = (value) => (typeof value === "string" ? void response.end(value) : json(value));
  Object.assign(response, { json, send, status: (statusCode) => Object.assign(response, { statusCode }) });
  return handle(request, response);
}
