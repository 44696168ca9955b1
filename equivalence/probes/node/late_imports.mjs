// The app's files that a function imports only when it is called. They are read, and never run.
import { readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileOf } from "./inspect.mjs";
import { isOwnFile, SOURCE_SUFFIXES, withoutSuffix } from "./paths.mjs";
import { app } from "./state.mjs";
import { buildsGraphs, textOf, tokensIn } from "./syntax.mjs";

const RELATIVE_IMPORT = /\b(?:import|require|from)\s*\(?\s*["'](\.[^"'\n]*)["']/g;
const IMPORT_STATEMENT = /^import\b[^"'(]*["'].*/gm;

/** Reads each file that a function imports, and those behind it, without the import statements that an upgrade moves. */
export function importedLate(fn) {
  const files = new Set(filesImported(fileOf(fn), textOf(fn)));
  const texts = [];
  for (const file of files) {
    const text = readFileSync(file, "utf8");
    if (buildsGraphs(tokensIn(text))) continue;
    texts.push(text.replace(IMPORT_STATEMENT, ""));
    for (const other of filesImported(file, text)) files.add(other);
  }
  return texts;
}

function filesImported(importer, text) {
  return [...text.matchAll(RELATIVE_IMPORT)].flatMap(([, specifier]) => {
    const named = resolve(dirname(importer), specifier);
    const stems = [withoutSuffix(named), `${withoutSuffix(named)}/index`];
    const paths = [named, ...stems.flatMap((stem) => SOURCE_SUFFIXES.map((suffix) => stem + suffix))];
    return paths.find((path) => isOwnFile(path, app.folder) && statSync(path, { throwIfNoEntry: false })?.isFile()) ?? [];
  });
}
