// Gets a file to make its Express, Fastify or plain `http` server, and opens that.
import { subscribe } from "node:diagnostics_channel";
import http from "node:http";
import Module from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { app } from "../state.mjs";
import { routeInfo, senderFor } from "./client.mjs";

const EXPRESS_APPLICATION = /node_modules\/express\/lib\/application\.js$/;
const EXPRESS_ROUTER = /node_modules\/(express\/lib\/)?router\/index\.js$/;
const MAKES_APP = /express\w*(\.default)?\)?\(|fastify\w*(\.default)?\)?\(|createServer/i;
const ANY_PATH = "*";
/** How long an app that keeps timers running may take to start listening. */
const PATIENCE_MS = 5000;

const expressApps = [];
const mountPaths = new WeakMap();
const fastifyApps = [];
const servers = [];
let onListening = () => {};

/** Notes each app and server as it is made. Call it before the app is imported. */
export function watchFrameworks() {
  const { _compile: compile } = Module.prototype;
  Module.prototype._compile = function (source, path, ...rest) {
    const result = compile.call(this, source, path, ...rest);
    if (EXPRESS_APPLICATION.test(path)) noteExpressApps(this.exports);
    if (EXPRESS_ROUTER.test(path)) noteMountPaths(this.exports.use ? this.exports : this.exports.prototype);
    return result;
  };
  subscribe("fastify.initialization", ({ fastify }) => {
    const routes = [];
    fastifyApps.push({ fastify, routes });
    fastify.addHook("onRoute", (route) => void routes.push(route));
  });
  const { listen } = http.Server.prototype;
  http.Server.prototype.listen = function (...args) {
    servers.push(this);
    onListening();
    return listen.apply(this, args);
  };
}

function noteExpressApps(application) {
  const { init } = application;
  application.init = function () {
    expressApps.push(this);
    return init.call(this);
  };
}

/** Notes where each router is mounted, which Express turns into a matcher and forgets. */
function noteMountPaths(router) {
  const { use } = router;
  router.use = function (...args) {
    const before = this.stack.length;
    const result = use.apply(this, args);
    const [path] = [args[0]].flat();
    for (const layer of this.stack.slice(before)) mountPaths.set(layer, typeof path === "string" ? path : "");
    return result;
  };
}

/** Imports the files, and calls the first one's factory if that makes no app. */
export async function openApp(files, errors) {
  let failure = new Error("it made no app");
  errors.addEventListener("error", ({ error }) => (failure = error));
  const paths = files.map((file) => join(app.folder, file));
  process.argv = [process.argv[0], paths.at(-1)];
  const modules = [];
  for (const path of paths) modules.push(await import(pathToFileURL(path).href));
  await startOfService();
  const exported = { ...modules[0].default, ...modules[0] };
  for (const factory of Object.values(exported).filter((value) => typeof value === "function" && MAKES_APP.test(value))) {
    if (expressApps.length + fastifyApps.length + servers.length > 0) break;
    const made = await factory();
    if (made instanceof http.Server) servers.push(made);
  }
  if (fastifyApps.length > 0) return openFastify(fastifyApps.at(-1));
  if (expressApps.length > 0) return openExpress();
  const server = servers.at(-1) ?? Object.values(exported).find((value) => value instanceof http.Server);
  if (!server) throw failure;
  const send = await senderFor((request, response) => server.emit("request", request, response));
  return { routes: [routeInfo("", ANY_PATH, server.listeners("request"))], send };
}

/** Waits until the app listens, or has nothing left to do. */
function startOfService() {
  return new Promise((resolve) => {
    onListening = () => setImmediate(resolve);
    if (servers.length > 0) onListening();
    process.once("beforeExit", () => setImmediate(resolve));
    setTimeout(resolve, PATIENCE_MS).unref();
  });
}

async function openExpress() {
  const rootOf = (each) => (each.parent ? rootOf(each.parent) : each);
  const routesOf = (root) =>
    expressApps.filter((each) => rootOf(each) === root).flatMap((each) => expressRoutes(routerOf(each), each.path()));
  const roots = expressApps.filter((each) => !each.parent).map((root) => ({ root, routes: routesOf(root) }));
  const { root, routes } = roots.sort((one, other) => other.routes.length - one.routes.length)[0];
  return { routes, send: await senderFor(root) };
}

// Express 4 has `_router`, and throws for `router`.
const routerOf = (express) => (express.lazyrouter ? express._router : express.router);

function expressRoutes(router, prefix) {
  const joined = (path) => `${prefix}/${path}`.replace(/\/+/g, "/").replace(/(.)\/$/, "$1");
  return (router?.stack ?? []).flatMap((layer) => {
    if (!layer.route) return expressRoutes(layer.handle, joined(mountPaths.get(layer) ?? ""));
    const [path] = [layer.route.path].flat();
    if (typeof path !== "string") return [];
    const methods = Object.keys(layer.route.methods);
    // `app.all` registers the handler for every method that there is.
    return (methods.includes("trace") ? ["post"] : methods).map((method) => {
      const own = layer.route.stack.filter((step) => (step.method ?? method) === method);
      return routeInfo(method === "_all" ? "" : method.toUpperCase(), joined(path), own.map((step) => step.handle));
    });
  });
}

async function openFastify({ fastify, routes }) {
  await fastify.ready();
  const described = routes.flatMap(({ method, url, handler, schema = {} }) => {
    const given = { json: schema.body, query: schema.querystring ?? schema.query, path: schema.params };
    const parts = Object.entries(given).map(([part, each]) => [part, each?.toJSONSchema?.({ io: "input" }) ?? each]);
    const schemas = Object.fromEntries(parts.filter(([, each]) => each?.properties));
    const methods = [method].flat().filter((name) => name !== "HEAD");
    return methods.map((name) => ({ ...routeInfo(name, url, [handler]), schemas }));
  });
  const send = async ({ method, target, headers, body }) => {
    const response = await fastify.inject({ method, url: target, headers, payload: body || undefined });
    const pairs = Object.entries(response.headers).flatMap(([name, values]) => [values].flat().map((value) => [name, String(value)]));
    return { status: response.statusCode, headers: pairs, body: response.body };
  };
  return { routes: described, send };
}
