// ES module hooks. They run in Node's loader thread; modules.mjs does the same for CommonJS.
import { readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { moved, stubbedIn } from "./paths.mjs";
import { instrumented, pointsIn, PROBE } from "./points.mjs";
import { sourceOfMissing } from "./unbuilt.mjs";

let app;
const generated = new Map();
/** How each partly stubbed module was resolved. Only that tells the loader that it is TypeScript. */
const behindStubs = new Map();
const pathOf = (url) => (url?.startsWith("file:") ? fileURLToPath(url) : undefined);

export function initialize(settings) {
  app = settings;
}

function movedUrl(url, from, to) {
  const path = pathOf(url);
  return path && moved(path, from, to) !== path ? pathToFileURL(moved(path, from, to)).href + new URL(url).search : url;
}

/** Resolves an import. Packages come from the user's real folder, but the project's own code always from the copy. */
async function resolveInCopy(specifier, context, next) {
  const { parentURL } = context;
  let result;
  try {
    result = await next(specifier, context);
  } catch (error) {
    if (/^(\.|\/|file:)/.test(specifier)) throw error;
    result = await next(specifier, { ...context, parentURL: movedUrl(parentURL, app.folder, app.origin) }).catch((still) =>
      next(pathToFileURL(sourceOfMissing(still, app)).href, context),
    );
  }
  return { ...result, url: movedUrl(result.url, app.origin, app.folder) };
}

function generate(source) {
  const url = `probe-stub:${generated.size}`;
  generated.set(url, source);
  return { url, format: "module", shortCircuit: true };
}

function stubSource(specifier, names) {
  const lines = names.map((name, at) => `const v${at} = stub["${name}"]; export { v${at} as ${name} };`);
  return [`const stub = ${PROBE}.stubModule(${JSON.stringify(specifier)});`, ...lines].join("\n");
}

/** Writes a stub module. It must name its exports, so it exports every word of the file that imports it. */
function wholeStub(specifier, parent) {
  const words = new Set(["default", ...((parent && readFileSync(parent, "utf8").match(/[A-Za-z_$][\w$]*/g)) ?? [])]);
  return generate(stubSource(specifier, [...words]));
}

export async function resolve(specifier, context, next) {
  if (generated.has(context.parentURL)) return { ...behindStubs.get(specifier), shortCircuit: true };
  const parent = pathOf(context.parentURL);
  if (stubbedIn(app, specifier) === true) return wholeStub(specifier, parent);
  const result = await resolveInCopy(specifier, context, next);
  const stubbed = stubbedIn(app, specifier, pathOf(result.url));
  if (stubbed === true) return wholeStub(specifier, parent);
  if (stubbed.length === 0) return result;
  behindStubs.set(result.url, result);
  const real = JSON.stringify(result.url);
  const keepDefault = stubbed.includes("default") ? "" : `import * as real from ${real}; export default real.default;`;
  return generate(`export * from ${real}; ${keepDefault}\n${stubSource(specifier, stubbed)}`);
}

export async function load(url, context, next) {
  if (generated.has(url)) return { format: "module", source: generated.get(url), shortCircuit: true };
  const path = pathOf(url);
  const result = await next(url, context);
  // A script that runs again must still find its own address in `import.meta.url`.
  if (path && new URL(url).searchParams.has("as-script")) return { ...result, responseURL: pathToFileURL(path).href };
  if (!path || !result.source || pointsIn(path).length === 0) return result;
  return { ...result, source: instrumented(path, Buffer.from(result.source).toString()) };
}
