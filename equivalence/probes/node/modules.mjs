// Gets between the app and the modules that it loads: TypeScript, patches, stubs, and the real node_modules.
import Module, { createRequire, register } from "node:module";
import { isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";
import { watchBuilders, watchLibrary } from "./graphs.mjs";
import { allowRealModels } from "./live.mjs";
import { scriptModels } from "./models.mjs";
import { moved, stubbedIn } from "./paths.mjs";
import { instrumented, pointsIn } from "./points.mjs";
import { rememberBodies } from "./reach.mjs";
import { scriptRemoteGraphs, watchRuns } from "./running.mjs";
import { app, found } from "./state.mjs";
import { ALWAYS_STUBBED, stubModule } from "./stubs.mjs";
import { scriptTools } from "./tools.mjs";
import { sourceOfMissing } from "./unbuilt.mjs";

const PATCHES = {
  BaseChatModel(owner) {
    if (app.live) allowRealModels(owner);
    scriptModels(owner);
  },
  StructuredTool: (owner) => scriptTools(owner, "call"),
  RunnableToolLike: (owner) => scriptTools(owner, "invoke"),
  tool: rememberBodies,
  StateGraph: watchBuilders,
  Pregel: watchRuns,
  RemoteGraph: scriptRemoteGraphs,
  createSupervisor: watchLibrary,
  // Many scripts draw their graph through a web service, or prepare the database that the probe replaces.
  Graph: (owner) => Object.assign(owner.prototype, { drawMermaidPng: async () => new Blob() }),
  PostgresSaver: (owner) => Object.assign(owner.prototype, { setup: async () => {} }),
};

function take(name, value) {
  found[name] = value;
  const replacement = PATCHES[name]?.(value);
  app.events.emit(`found ${name}`, value);
  return replacement;
}

/** Compiles TypeScript with the project's tsx, given as the path of its package.json. */
export async function registerTypeScript() {
  const tsx = process.env.MIGRATE_CHECK_TSX;
  if (!tsx) return;
  const require = createRequire(tsx);
  await import(pathToFileURL(require.resolve("tsx")).href);
  // The compiler's thread and process must start before the guard forbids them.
  require("esbuild").transformSync("");
}

function interceptCommonJs(settings) {
  const { _load: load, _nodeModulePaths: lookupPaths, _resolveFilename: resolveFilename } = Module;
  const { _compile: compile } = Module.prototype;
  Module._nodeModulePaths = (from) => [
    ...new Set([...lookupPaths(moved(from, app.folder, app.origin)), ...lookupPaths(from)]),
  ];
  Module._resolveFilename = (...args) => {
    try {
      const path = resolveFilename.apply(Module, args);
      return isAbsolute(path) ? moved(path, app.origin, app.folder) : path;
    } catch (error) {
      return sourceOfMissing(error, app);
    }
  };
  Module._load = (specifier, ...rest) => {
    const isPackage = stubbedIn(settings, specifier) === true || app.stubs.length === 0;
    const path = isPackage ? undefined : Module._resolveFilename(specifier, ...rest);
    const stubbed = stubbedIn(settings, specifier, path);
    if (stubbed === true) return stubModule(specifier);
    const real = load.call(Module, specifier, ...rest);
    if (stubbed.length === 0) return real;
    const stubs = Object.fromEntries(stubbed.map((name) => [name, stubModule(specifier)[name]]));
    return { __esModule: real.__esModule, ...real, ...stubs };
  };
  Module.prototype._compile = function (source, path, ...rest) {
    return compile.call(this, pointsIn(path).length > 0 ? instrumented(path, source) : source, path, ...rest);
  };
}

export function interceptModules() {
  const settings = { folder: app.folder, origin: app.origin, stubs: [...app.stubs, ...ALWAYS_STUBBED] };
  globalThis[Symbol.for("supervisor-migrate")] = { take, stubModule };
  register("./hooks.mjs", import.meta.url, { data: settings });
  interceptCommonJs(settings);
}
