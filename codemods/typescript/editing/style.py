"""How a file is written, so that new code can be written alike."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from codemods.typescript.links import links
from codemods.typescript.syntax import Source, parts, text, walk

STATEMENTS = {"expression_statement", "import_statement", "lexical_declaration"}
BRACED = {"class_body", "object", "statement_block"}


@dataclass(frozen=True)
class Style:
    newline: str
    indent: str
    quote: str
    semicolon: str
    width: int
    # Between a brace and what it holds on the same line.
    padding: str

    def quoted(self, value: str) -> str:
        return f"{self.quote}{value}{self.quote}"


def style_of(source: Source) -> Style:
    data = source.data
    quotes = Counter(text(link.specifier)[0] for link in source.derived(links))
    ends = Counter(
        text(node).endswith(";") for node in parts(source.root) if node.type in STATEMENTS
    )
    padded = Counter(re.findall(rb"(?:import|const) \{( ?)\w", data))
    code_lines = [len(line) for line in data.splitlines() if not re.search(rb"[\"'`]|//|\* ", line)]
    return Style(
        newline="\r\n" if data.count(b"\r\n") * 2 > data.count(b"\n") else "\n",
        indent=_indent_of(source),
        quote="'" if quotes["'"] > quotes['"'] else '"',
        semicolon="" if ends[False] > ends[True] else ";",
        width=80 if len(code_lines) > 20 and max(code_lines) <= 80 else 100,
        padding="" if padded[b""] > padded[b" "] else " ",
    )


def _indent_of(source: Source) -> str:
    steps: Counter[str] = Counter()
    for node in walk(source.root):
        if node.type in BRACED:
            for brace, first in pairwise(node.children[:2]):
                outer, inner = (
                    source.indent_at(brace.start_byte),
                    source.indent_at(first.start_byte),
                )
                if inner.startswith(outer) and inner != outer:
                    steps[inner[len(outer) :]] += 1
    return steps.most_common(1)[0][0] if steps else "  "
