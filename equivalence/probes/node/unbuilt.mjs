// A workspace's package points at its build, which a fresh clone lacks. Its source stands in.
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { isOwnFile, moved, SOURCE_SUFFIXES, withoutSuffix } from "./paths.mjs";

const MISSING_BUILD = /Cannot find \w+ '([^']+)[\\/](?:dist|build|lib|out)(?:[\\/](?:esm|cjs|src))?[\\/]([^']+)'/;

/** Finds the file in the copy that the missing one would be built from. Throws `error` again if there is none. */
export function sourceOfMissing(error, { origin, folder }) {
  const [, link, built] = MISSING_BUILD.exec(error.message) ?? [];
  const home = link && existsSync(link) ? moved(realpathSync(link), origin, folder) : "";
  if (!isOwnFile(home, folder)) throw error;
  const stems = ["src", "."].map((sources) => withoutSuffix(join(home, sources, built)));
  const files = stems.flatMap((stem) => SOURCE_SUFFIXES.flatMap((suffix) => [stem + suffix, join(stem, `index${suffix}`)]));
  const source = files.find(existsSync);
  if (!source) throw error;
  return source;
}
