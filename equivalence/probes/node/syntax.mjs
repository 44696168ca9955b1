// The syntax of one of the app's functions, without what a rename or a formatter changes.
const TOKEN =
  /\/\/.*|\/\*[^]*?\*\/|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'|`(?:\\[^]|[^`\\])*`|\d[\w.]*|#?[\p{L}_$][\p{L}\p{N}_$]*|\.\.\.|=>|\S/gu;
const KEYWORDS = new Set(
  (
    "async await break case catch class const continue default delete do else extends false finally for function if " +
    "import in instanceof let new null of return super switch this throw true try typeof var void while yield"
  ).split(" "),
);
/** A migration rewrites the code that builds graphs. What it builds is compared instead. */
const BUILDERS = ["createSupervisor", "createReactAgent", "createAgent", "StateGraph"];
export const buildsGraphs = (tokens) => tokens.some(([, word]) => BUILDERS.includes(word));
const isWord = (word = "") => /^#?[\p{L}_$]/u.test(word);

function wordsIn(source) {
  return (source.match(TOKEN) ?? []).flatMap((word) => {
    if (/^\/[/*]/.test(word) || word === ";") return [];
    if (/^["']./s.test(word)) return [`"${word.slice(1, -1).replace(/\\(["'])/g, "$1")}"`];
    if (!/^`./s.test(word)) return [word];
    return word.split(/\$\{([^}]*)\}/).flatMap((part, at) => (at % 2 ? wordsIn(part) : [`\`${part}`]));
  });
}

/** Pairs of a kind and a word. The kinds `name` and `attribute` may stand for the app's functions. */
export const tokensOf = (fn) => tokensIn(Function.prototype.toString.call(fn));

export function tokensIn(source) {
  const words = wordsIn(source);
  const tokens = [];
  const open = [];
  for (const [at, word] of words.entries()) {
    const [before, after] = [words[at - 1], words[at + 1]];
    // The compiler keeps an inner function's name with `__name(fn, "name")`.
    if ("([{".includes(word)) open.push(before === "__name" ? before : word);
    else if (")]}".includes(word)) open.pop();
    if ((open.at(-1) === "__name" && after === ")") || (before === "function" && isWord(word))) continue;
    if (word === "," && ")]}".includes(after)) continue;
    const startsEntry = open.at(-1) === "{" && "{,".includes(before);
    if (!isWord(word)) tokens.push(["syntax", word]);
    else if (before === ".") tokens.push(["attribute", word]);
    else if (KEYWORDS.has(word) || word.startsWith("__") || (startsEntry && after === ":")) tokens.push(["syntax", word]);
    else if (startsEntry && ",}".includes(after)) tokens.push(["syntax", word], ["syntax", ":"], ["name", word]);
    else tokens.push(["name", word]);
  }
  return tokens;
}

/** On one line, for showing what changed. */
export const textOf = (fn) => Function.prototype.toString.call(fn).replace(/\s+/g, " ");
