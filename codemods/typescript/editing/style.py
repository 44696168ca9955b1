"""Works out how a file is written, so that new code can be written alike."""

import re
from collections import Counter
from dataclasses import dataclass

from codemods.typescript.links import links
from codemods.typescript.syntax import Script, parts, text, walk

STATEMENTS = {"expression_statement", "import_statement", "lexical_declaration"}
BRACED = {"class_body", "object", "statement_block"}
STRING_OR_COMMENT = re.compile(rb"[\"'`]|//|\* ")


@dataclass(frozen=True)
class Style:
    """The habits of a file that new code follows."""

    newline: str
    indent: str
    quote: str
    semicolon: str
    width: int
    # Between a brace and what it holds on the same line.
    padding: str

    def quoted(self, value: str) -> str:
        return f"{self.quote}{value}{self.quote}"


def style_of(source: Script) -> Style:
    """Take each habit from what the file does most. A file that shows none gets Prettier's."""
    data = source.data
    quotes = Counter(text(link.specifier)[0] for link in source.derived(links))
    statements = [text(node) for node in parts(source.root) if node.type in STATEMENTS]
    has_semicolon = Counter(statement.endswith(";") for statement in statements)
    paddings = Counter(re.findall(rb"(?:import|const) \{( ?)\w", data))
    return Style(
        newline="\r\n" if data.count(b"\r\n") * 2 > data.count(b"\n") else "\n",
        indent=_indent_of(source),
        quote="'" if quotes["'"] > quotes['"'] else '"',
        semicolon="" if has_semicolon[False] > has_semicolon[True] else ";",
        width=_width_of(data),
        padding="" if paddings[b""] > paddings[b" "] else " ",
    )


def _width_of(data: bytes) -> int:
    """Choose 80 columns for a file that has enough code to show that it keeps to them."""
    # A formatter cannot break a string or a comment, so their lines tell nothing.
    widths = [len(line) for line in data.splitlines() if not STRING_OR_COMMENT.search(line)]
    return 80 if len(widths) > 20 and max(widths) <= 80 else 100


def _indent_of(source: Script) -> str:
    """Find the most common step of indentation after an opening brace."""
    steps: Counter[str] = Counter()
    for node in walk(source.root):
        if node.type not in BRACED or node.child_count < 2:
            continue
        outer = source.indent_at(node.children[0].start_byte)
        inner = source.indent_at(node.children[1].start_byte)
        if inner.startswith(outer) and inner != outer:
            steps[inner.removeprefix(outer)] += 1
    return steps.most_common(1)[0][0] if steps else "  "
