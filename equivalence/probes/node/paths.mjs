// Paths in the scratch copy and in the user's real folder. Also used by the loader thread.
import { isAbsolute, join, relative, sep } from "node:path";

export function isInside(path, folder) {
  const rest = relative(folder, path);
  return isAbsolute(path) && rest.split(sep)[0] !== ".." && !isAbsolute(rest);
}

export function isOwnFile(path, folder) {
  return isInside(path, folder) && !relative(folder, path).split(sep).includes("node_modules");
}

/** Finds the same file in the other tree. Packages and files elsewhere stay where they are. */
export function moved(path, from, to) {
  return isOwnFile(path, from) && !(isInside(to, from) && isInside(path, to)) ? join(to, relative(from, path)) : path;
}

export const SOURCE_SUFFIXES = [".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", ".jsx"];
export const withoutSuffix = (path) => path.replace(/\.[cm]?[jt]sx?$/, "").replace(/[\\/]index$/, "");

/** Tells what the settings stub of a module: true for all of it, else a list of its exports. */
export function stubbedIn({ stubs, folder }, specifier, path) {
  const attributes = [];
  for (const stub of stubs) {
    const [, module, attribute] = /^((?:node:|bun:)?[^:]*)(?::(.*))?$/.exec(stub);
    const isPackage = specifier === module || specifier.startsWith(`${module}/`);
    const isFile = path !== undefined && withoutSuffix(path) === withoutSuffix(join(folder, module));
    if (!isPackage && !isFile) continue;
    if (!attribute) return true;
    attributes.push(attribute);
  }
  return attributes;
}
