"""Reads a call or a list, with its comments and layout, through LibCST.

LibCST takes a quarter of a second to import, so only a function that edits imports this module.
"""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field

import libcst as cst

from codemods.python.editing.layout import Copied, Group, Item
from codemods.python.source import CannotEdit, Module, Positioned

_Entry = cst.Arg | cst.BaseElement
_code = cst.Module([]).code_for_node


@dataclass
class _Gap:
    """What stands between two items, or between an item and a bracket."""

    beside: str = ""
    lines: list[str] = field(default_factory=list)
    # Where the next thing starts, if it starts a line.
    indent: str | None = None


def read_brackets(module: Module, node: ast.Call | ast.List, text: str) -> Group:
    """Split a call or a list into its items. `text` is its code, with any edits inside them."""
    try:
        tree = cst.parse_expression(f"({text})")
    except (cst.ParserSyntaxError, RecursionError) as error:
        raise CannotEdit(module.path, f"line {node.lineno} cannot be taken apart") from error
    entries: Sequence[_Entry]
    nodes: list[Positioned]
    if isinstance(tree, cst.Call) and isinstance(node, ast.Call):
        group = Group(f"{_code(tree.func)}(", [], ")")
        entries, nodes = tree.args, sorted([*node.args, *node.keywords], key=module.start)
        gaps, last = [_gap(tree.whitespace_before_args)], []
    else:
        assert isinstance(tree, cst.List) and isinstance(node, ast.List)
        group = Group("[", [], "]")
        entries, nodes = tree.elements, list(node.elts)
        gaps, last = [_gap(tree.lbracket.whitespace_after)], [tree.rbracket.whitespace_before]
    for index, own in enumerate(nodes):
        entry, before = entries[index], gaps[-1]
        gaps.append(_gap(*_spaces_after(entry), *(last if entry is entries[-1] else [])))
        indent = module.indent_at(module.start(own)) if before.indent is None else before.indent
        item = _item(entry, own, indent)
        item.above[:0], item.beside = before.lines, gaps[-1].beside
        group.items.append(item)
    group.exploded = any(gap.indent is not None for gap in gaps)
    group.beside_opening = gaps[0].beside
    group.before_closing = [line for line in gaps[-1].lines if line]
    if entries and gaps[0].indent is not None:
        group.item_indent, group.closing_indent = gaps[0].indent, gaps[-1].indent
        # A formatter leaves the comma out only while all the items share a line.
        if len(entries) > 1 and gaps[-2].indent is not None:
            group.has_last_comma = isinstance(entries[-1].comma, cst.Comma)
    return group


def _item(entry: _Entry, node: Positioned, indent: str) -> Item:
    value = node.value if isinstance(node, ast.keyword | ast.Starred) else node
    copied = Copied(value, _code(entry.value), indent)
    if isinstance(entry, cst.Arg) and entry.keyword and isinstance(entry.equal, cst.AssignEqual):
        inside = _gap(entry.equal.whitespace_before, entry.equal.whitespace_after)
        comments = [line for line in (inside.beside.strip(), *inside.lines) if line]
        return Item([f"{entry.keyword.value}=", copied], comments)
    star = "*" if isinstance(entry, cst.StarredElement) else getattr(entry, "star", "")
    return Item([star, copied] if star else [copied])


def _spaces_after(entry: _Entry) -> list[cst.BaseParenthesizableWhitespace]:
    comma = entry.comma
    spaces = (
        [comma.whitespace_before, comma.whitespace_after] if isinstance(comma, cst.Comma) else []
    )
    return [*spaces, entry.whitespace_after_arg] if isinstance(entry, cst.Arg) else spaces


def _gap(*spaces: cst.BaseParenthesizableWhitespace) -> _Gap:
    gap = _Gap()
    for space in spaces:
        if not isinstance(space, cst.ParenthesizedWhitespace):
            continue
        if comment := space.first_line.comment:
            if gap.indent is None:
                gap.beside = space.first_line.whitespace.value + comment.value
            else:
                gap.lines.append(comment.value)
        gap.lines += [line.comment.value if line.comment else "" for line in space.empty_lines]
        gap.indent = space.last_line.value
    return gap
