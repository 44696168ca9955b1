"""Splices that add and remove whole statements."""

import ast
import re
from collections.abc import Collection, Sequence

from codemods.python.documents import LINE_END, Splice
from codemods.python.editing.style import comments_in
from codemods.python.source import Module, Positioned

_EMPTY_LINES = re.compile(r"(?:\r?\n)+")
_COMMENT_LINE = re.compile(r"[ \t]*#")
_PRAGMA = re.compile(r"#\s*(noqa|type:|pylint:|pyright:|ty:)")


def has_own_lines(module: Module, statement: ast.stmt) -> bool:
    return (
        module.starts_line(statement)
        and not _rest_of_line(module, statement).partition("#")[0].strip()
    )


def comments_of(module: Module, statement: ast.stmt) -> list[str]:
    """Return the comments inside the statement and beside it."""
    return comments_in(module.source(statement) + _rest_of_line(module, statement))


def inserted_after(module: Module, statement: ast.stmt, lines: Sequence[str]) -> Splice:
    end = module.end(statement)
    if not has_own_lines(module, statement):
        return Splice(end, end, "".join(f"; {line}" for line in lines))
    end, indent = module.line_end(end), module.indent_at(module.start(statement))
    return Splice(end, end, "".join(f"\n{indent}{line}" for line in lines))


def inserted_before(module: Module, statement: ast.stmt, lines: Sequence[str]) -> Splice:
    start = module.start(statement)
    gap = f"\n{module.indent_at(start)}" if module.starts_line(statement) else "; "
    return Splice(start, start, "".join(line + gap for line in lines))


def top_of(module: Module, statement: ast.stmt) -> int:
    """Return where a statement starts, with its decorators and the comments right above it."""
    line = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])]) - 1
    block = module.block(statement)
    if (index := block.index(statement)) and not module.is_notebook:
        floor = block[index - 1].end_lineno or 0
        while line > floor and _COMMENT_LINE.match(module.text, module.line_starts[line - 1]):
            line -= 1
    return module.line_starts[line]


def inserted_above(module: Module, statement: ast.stmt, text: str) -> Splice:
    return Splice(top := top_of(module, statement), top, text)


def replaced(module: Module, statement: ast.stmt, lines: Sequence[str]) -> Splice:
    """Replace a statement. Comments inside it move above, and the one beside it stays."""
    start, end = module.start(statement), module.end(statement)
    if not module.starts_line(statement):
        return Splice(start, end, "; ".join(lines))
    lines = [*comments_in(module.source(statement)), *lines]
    return Splice(start, end, f"\n{module.indent_at(start)}".join(lines))


def removed(module: Module, statement: ast.stmt, also_going: Collection[ast.stmt] = ()) -> Splice:
    """Remove a statement, but not its comments, pragmas apart. An emptied block gets `pass`."""
    block = module.block(statement)
    emptied = statement is block[-1] and all(s is statement or s in also_going for s in block)
    if (emptied and block is not module.tree.body) or not has_own_lines(module, statement):
        return replaced(module, statement, ["pass"])
    start, end = module.start(statement), module.line_end(module.end(statement))
    if comments := [c for c in comments_of(module, statement) if not _PRAGMA.match(c)]:
        return Splice(start, end, f"\n{module.indent_at(start)}".join(comments))
    line_end = LINE_END.match(module.text, end)
    start, end = module.line_start(start), line_end.end() if line_end else end
    # A statement that was a paragraph of its own takes one of the two gaps with it.
    below = _EMPTY_LINES.match(module.text, end)
    if (
        below
        and not module.is_notebook
        and not any(s in also_going for s in block[1:2] if not start)
    ):
        if not start:
            end = below.end()
        elif not module.text[module.line_start(start - 1) : start].strip():
            start = module.line_start(start - 1)
    return Splice(start, end, "")


def deleted(module: Module, statement: ast.stmt) -> Splice:
    """Delete a statement's lines, comments and all. Its block must have another statement."""
    start, end = module.start(statement), module.end(statement)
    if not has_own_lines(module, statement):
        return Splice(start, end, "pass")
    line_end = LINE_END.search(module.text, end)
    return Splice(module.line_start(start), line_end.end() if line_end else len(module.text), "")


def without_element(module: Module, node: Positioned, is_last: bool) -> Splice:
    """Take one alias or list element, and a comma, out of a list that keeps others."""
    start, end = module.start(node), module.end(node)
    text, line_end = module.text, module.line_end(end)
    after = re.compile(r"[ \t]*,[ \t]*").match(text, end)
    if module.starts_line(node) and not text[after.end() if after else end : line_end].strip():
        following = LINE_END.match(text, line_end)
        if following and (after or text[: module.line_start(start)].rstrip()[-1] != "\\"):
            return Splice(module.line_start(start), following.end(), "")
    if after and not is_last:
        return Splice(start, after.end(), "")
    before = re.compile(r",[ \t]*(\\\s*)?$").search(text, max(start - 200, 0), start)
    return (
        Splice(before.start(), end, "")
        if before
        else Splice(start, after.end() if after else end, "")
    )


def _rest_of_line(module: Module, statement: ast.stmt) -> str:
    end = module.end(statement)
    return module.text[end : module.line_end(end)]
