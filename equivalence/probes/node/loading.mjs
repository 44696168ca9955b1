// Loads one entry point, and waits until the app has built what it is going to build.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import Module from "node:module";
import { dirname, join } from "node:path";
import { PassThrough } from "node:stream";
import { pathToFileURL } from "node:url";
import { input } from "./channel.mjs";
import { culprit, REFUSAL } from "./guard.mjs";
import { describeGraphs, hasTeam } from "./graphs.mjs";
import { standInModel } from "./models.mjs";
import { stubbedIn } from "./paths.mjs";
import { app, where } from "./state.mjs";
import { ALWAYS_STUBBED } from "./stubs.mjs";

/** How long an app that keeps timers running may go without a new graph, with and without a supervisor so far. */
const PATIENCE_MS = { withTeam: 1000, without: 5000 };
const AsyncFunction = (async () => {}).constructor;
const PACKAGE = /^(@[\w.-]+\/)?\w[\w.-]*/;
let madeUp = [];
let failures = [];
let scriptsRun = 0;

export function describeFailure(error, file = "") {
  const message = String(error?.message ?? error).replaceAll(`${app.folder}/`, "").split("\nRequire stack")[0];
  const why = `${error?.name ?? "Error"}: ${message}`;
  const failure = { where: where(error?.stack) || file, why };
  const specifier = /Cannot find (?:package|module) '([^']+)'/.exec(message)?.[1];
  if (specifier) {
    const isPackage = PACKAGE.test(specifier) && !String(error.message).includes(`'${app.folder}/`);
    return { ...failure, npm: true, own: !isPackage, module: isPackage ? PACKAGE.exec(specifier)[0] : specifier };
  }
  const named = message.match(/\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b/g) ?? [];
  return { ...failure, env: named.find((name) => !(name in process.env)), culprit: culprit(error?.stack) };
}

export function missing({ modules, files }) {
  const folders = files.flatMap((file) => Module._nodeModulePaths(dirname(join(app.folder, file))));
  const isThere = (name) =>
    Module.isBuiltin(name) ||
    stubbedIn({ stubs: [...app.stubs, ...ALWAYS_STUBBED] }, name) === true ||
    folders.some((folder) => existsSync(join(folder, name)));
  return { modules: modules.filter((name) => !isThere(name)) };
}

/** Gives the app an input that never arrives, and keeps it from ending the probe. */
export function takeOverProcess() {
  const stdin = Object.assign(new PassThrough(), { ref() {}, unref() {}, setRawMode() {} });
  Object.defineProperty(process, "stdin", { value: stdin });
  process.stdout.write = process.stderr.write.bind(process.stderr);
  process.exit = (status = 0) => {
    throw new Error(`the app called process.exit(${status})`);
  };
  for (const event of ["uncaughtException", "unhandledRejection"]) {
    process.on(event, (error) => {
      // A client that connects in the background holds nothing up.
      const passedOver = String(error?.message).includes(REFUSAL) || undefined;
      failures.push({ ...describeFailure(error), passed_over: passedOver });
    });
  }
}

/** Waits for `work` and for what it left running, until the app halts, idles or stops making graphs. */
function settle(work, file) {
  return new Promise((resolve) => {
    let timer;
    let ended = false;
    const wait = () => {
      clearTimeout(timer);
      if (!ended) timer = setTimeout(end, hasTeam() ? PATIENCE_MS.withTeam : PATIENCE_MS.without).unref();
    };
    const waitAgain = () => timer && setImmediate(wait);
    const end = () => {
      ended = true;
      clearTimeout(timer);
      app.events.off("halted", end).off("made", waitAgain);
      process.off("beforeExit", end);
      input.ref();
      resolve();
    };
    app.events.on("halted", end).on("made", waitAgain);
    // Without the parent's pipe, Node says when the app has nothing left to do.
    process.on("beforeExit", end);
    input.unref();
    work().catch((error) => failures.push(describeFailure(error, file))).then(wait);
  });
}

async function importEntry(file, main) {
  const path = join(app.folder, file);
  if (!existsSync(path)) throw new Error(`there is no file ${file}`);
  process.argv = [process.argv[0], main ? path : join(app.scratch, "probe")];
  if (!main) return import(pathToFileURL(path).href);
  delete Module._cache[path];
  if (/\brequire\.main\b|\bmodule\.parent\b/.test(readFileSync(path, "utf8"))) return Module._load(path, null, true);
  scriptsRun += 1;
  return import(`${pathToFileURL(path).href}?as-script=${scriptsRun}`);
}

/** Guesses arguments for a factory from the names of its required parameters. */
function argumentsFor(factory) {
  const names = /^[^(=]*\(([^)]*)|^(?:async )?(\w+)/.exec(factory)?.slice(1).join("").split(",") ?? [];
  const required = names.slice(0, factory.length);
  madeUp = required.map((name) => (/^\s*\w+\s*$/.test(name) ? name.trim() : "options"));
  return required.map((name) => {
    if (/^\s*(llm|\w*model)\s*$/i.test(name)) return standInModel();
    if (/^\s*\w*tools\s*$/i.test(name)) return [];
    return /config|options|\{/i.test(name) ? { configurable: {} } : undefined;
  });
}

/** Evaluates an expression with the module's exports in scope, and calls the result if it is a factory. */
async function evaluate(expression, exports) {
  const main = exports.default?.__esModule ? exports.default.default : exports.default;
  const scope = { [main?.name]: main, ...exports.default, ...exports };
  const value = expression === "default" ? main : await new AsyncFunction("scope", `with (scope) return ${expression}`)(scope);
  if (typeof value === "function") await value(...argumentsFor(value));
}

export async function importModule({ file, name, main }) {
  failures = [];
  madeUp = [];
  await settle(async () => {
    const exports = await importEntry(file, main);
    if (name) await evaluate(name, exports);
  }, file);
  return { failures, made_up: madeUp };
}

export const load = async (entry) => ({ ...(await importModule(entry)), graphs: describeGraphs() });

export async function runSetup(code) {
  if (!code) return {};
  const path = join(app.folder, ".migrate-setup.mjs");
  writeFileSync(path, code);
  try {
    await import(pathToFileURL(path).href);
    return {};
  } catch (error) {
    return { error: `the setup code failed: ${describeFailure(error).why}` };
  }
}
