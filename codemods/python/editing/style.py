"""How a file is written, so that new code looks like the rest of it."""

import ast
import re
from collections import Counter
from dataclasses import dataclass

from codemods.python.documents import LINE_END
from codemods.python.source import Module

STRING_OR_COMMENT = re.compile(
    r"""#[^\r\n]*|("{3}|'{3})(?:\\.|[^\\])*?\1|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*'""", re.DOTALL
)
_BLOCKS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.If, ast.For, ast.With, ast.Try)


@dataclass(frozen=True)
class Style:
    newline: str = "\n"
    indent: str = "    "
    quote: str = '"'
    width: int = 88

    @classmethod
    def of(cls, module: Module) -> "Style":
        ends = Counter(LINE_END.findall(module.text))
        quotes = Counter(m[0][0] for m in STRING_OR_COMMENT.finditer(module.text) if not m[1])
        steps = (
            module.indent_at(module.start(block.body[0]))
            for block in module.tree.body
            if isinstance(block, _BLOCKS) and module.starts_line(block.body[0])
        )
        wide_lines = sum(cls.width < len(line) <= 100 for line in module.text.splitlines())
        return cls(
            newline=ends.most_common(1)[0][0] if ends else cls.newline,
            indent=next(steps, "") or ("\t" if "\n\t" in module.text else cls.indent),
            quote="'" if quotes["'"] > quotes['"'] else '"',
            width=100 if wide_lines > 2 else cls.width,
        )

    def quoted(self, word: str) -> str:
        return f"{self.quote}{word}{self.quote}"

    def with_line_ends(self, text: str) -> str:
        return re.sub(r"(?<!\r)\n", self.newline, text)

    def with_indent(self, text: str) -> str:
        """Give our own code, which is indented by four spaces, this style's indentation."""
        return re.sub(r"(?m)^(?: {4})+", lambda lead: self.indent * (len(lead[0]) // 4), text)


def comments_in(code: str) -> list[str]:
    return [match[0].rstrip() for match in STRING_OR_COMMENT.finditer(code) if match[0][0] == "#"]


def reindented(code: str, old: str, new: str) -> str:
    """Move the later lines of an expression from one indentation to another, strings apart."""
    if old == new:
        return code
    line_or_token = re.compile(
        rf"{STRING_OR_COMMENT.pattern}|(\n){re.escape(old)}(?![\r\n])", re.DOTALL
    )
    return line_or_token.sub(lambda match: f"\n{new}" if match[2] else match[0], code)
