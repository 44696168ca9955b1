// The syntax of one of the app's functions, without what a rename or a formatter changes.
const TOKEN =
  /\/\/.*|\/\*[^]*?\*\/|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'|`(?:\\[^]|[^`\\])*`|\d[\w.]*|#?[\p{L}_$][\p{L}\p{N}_$]*|\.\.\.|=>|\S/gu;
const KEYWORDS = new Set(
  (
    "async await break case catch class const continue default delete do else extends false finally for function if " +
    "import in instanceof let new null of return super switch this throw true try typeof var void while yield"
  ).split(" "),
);
const TAKES_A_STATEMENT = new Set(["if", "else", "for", "while"]);
const COMPOUND = new Set(["if", "for", "while", "do", "try", "switch", "function", "class"]);
/** A migration rewrites the code that builds graphs. What it builds is compared instead. */
const BUILDERS = ["createSupervisor", "createReactAgent", "createAgent", "StateGraph"];
export const buildsGraphs = (tokens) => tokens.some(([, word]) => BUILDERS.includes(word));
const isWord = (word = "") => /^#?[\p{L}_$]/u.test(word);

function wordsIn(source) {
  return (source.match(TOKEN) ?? []).flatMap((word) => {
    if (/^\/[/*]/.test(word)) return [];
    if (/^["']./s.test(word)) return [`"${word.slice(1, -1).replace(/\\(["'])/g, "$1")}"`];
    if (!/^`./s.test(word)) return [word];
    return word.split(/\$\{([^}]*)\}/).flatMap((part, at) => (at % 2 ? wordsIn(part) : [`\`${part}`]));
  });
}

/** Drops the braces round a single statement, and the `return` of an arrow function that has only that. */
function withoutNeedlessBraces(words) {
  const dropped = new Set();
  const open = [];
  let lastClosed;
  for (const [at, word] of words.entries()) {
    if (/^[([{]$/.test(word)) {
      const before = words[at - 1];
      const follows = before === ")" ? words[lastClosed.at - 1] : before;
      open.push({ at, follows: word === "{" ? follows : "", statements: 1 });
    } else if (/^[)\]}]$/.test(word)) {
      lastClosed = open.pop() ?? { at: 0 };
      const first = words[lastClosed.at + 1];
      if (lastClosed.statements !== 1 || lastClosed.at + 1 === at) continue;
      if (lastClosed.follows === "=>" && first === "return") dropped.add(lastClosed.at + 1);
      else if (!TAKES_A_STATEMENT.has(lastClosed.follows) || COMPOUND.has(first)) continue;
      dropped.add(lastClosed.at).add(at);
    } else if (word === ";" && words[at + 1] !== "}" && open.length > 0) {
      open.at(-1).statements += 1;
    }
  }
  return words.filter((_, at) => !dropped.has(at));
}

/** Splits a function into pairs of a kind and a word. A `name` or an `attribute` may be the app's function. */
export const tokensOf = (fn, options) => tokensIn(Function.prototype.toString.call(fn), options);

/** Splits source into tokens. With `keepBraces`, they are those that version 2 of baselines hashed. */
export function tokensIn(source, { keepBraces = false } = {}) {
  const written = wordsIn(source);
  const words = (keepBraces ? written : withoutNeedlessBraces(written)).filter((word) => word !== ";");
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

/** Gives a function's source on one line, for showing what changed. */
export const textOf = (fn) => Function.prototype.toString.call(fn).replace(/\s+/g, " ");
