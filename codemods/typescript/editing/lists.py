"""Lists between brackets: taken apart with their comments, put together, shortened, extended."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from codemods.typescript.editing.editor import FIXED_NEWLINE, Editor, indented
from codemods.typescript.syntax import entry_value, parts


@dataclass(frozen=True)
class Item:
    """`above` holds comments, and an empty string for a blank line. No code: comments alone."""

    code: str = ""
    above: tuple[str, ...] = ()
    beside: tuple[str, ...] = ()

    def with_code(self, code: str) -> "Item":
        return replace(self, code=code)

    def with_comments_of(self, other: "Item") -> "Item":
        return Item(self.code, self.above + other.above, self.beside + other.beside)


@dataclass
class Layout:
    """How a list is laid out. `closing` holds the comments after its last item."""

    indent: str
    tall: bool = False
    trailing_comma: bool = True
    items: dict[Node, Item] = field(default_factory=dict)
    closing: Item = field(default_factory=Item)


def take_apart(editor: Editor, brackets: Node) -> Layout:
    source, layout = editor.source, Layout(editor.style.indent)
    above: list[str] = []
    last: Node | None = None
    row = brackets.start_point[0]
    for child in brackets.named_children:
        if child.start_point[0] > row + 1 and (last or above):
            above.append("")
        if child.type != "comment":
            layout.items[child] = Item(editor.code(child), tuple(above))
            above, last = [], child
        elif last and not above and child.start_point[0] == row and _ends_line(child):
            layout.items[last] = layout.items[last].with_comments_of(
                Item(beside=(editor.code(child),))
            )
        else:
            above.append(editor.code(child))
        row = child.end_point[0]
    layout.closing = Item(above=tuple(above))
    if (first := next(iter(layout.items), None)) and source.starts_line(first):
        outer, inner = source.indent_at(brackets.start_byte), source.indent_at(first.start_byte)
        layout.tall = True
        layout.indent = inner.removeprefix(outer) if inner.startswith(outer) else layout.indent
        layout.trailing_comma = last is not None and _comma_after(last) is not None
    return layout


def inner_comments(editor: Editor, entry: Node) -> Item:
    """The comments between an entry's key and its value."""
    children = entry.named_children if entry.type == "pair" else []
    return Item(above=tuple(editor.code(child) for child in children if child.type == "comment"))


def renamed(editor: Editor, entry: Node, key: str) -> str:
    """An entry of an object under another key, without its `inner_comments`."""
    value = entry_value(entry)
    code = editor.code(value)
    if value.start_point[0] > entry.start_point[0]:
        return f"{key}:" + indented(f"\n{code}", editor.style.indent)
    return key if code == key else f"{key}: {code}"


def _ends_line(comment: Node) -> bool:
    following = comment.next_named_sibling
    return following is None or following.start_point[0] > comment.end_point[0]


def put_together(
    brackets: str, items: list[Item], layout: Layout, room: int, padding: str = ""
) -> str:
    """On one line if it was, has no comments, and fits in `room` columns."""
    items = [*items, layout.closing]
    codes = [item.code for item in items if item.code]
    flat = f"{brackets[0]}{padding}{', '.join(codes)}{padding}{brackets[1]}" if codes else brackets
    has_comments = any(any(item.above) or item.beside for item in items)
    breaks = "\n" in flat or FIXED_NEWLINE in flat
    if not (has_comments or breaks or (layout.tall and codes) or (len(flat) > room and codes)):
        return flat
    lines: list[str] = []
    for item in items:
        if item.code:
            codes.pop(0)
            comma = "," if codes or layout.trailing_comma else ""
            *earlier, last = item.beside or ("",)
            lines += [*item.above, *earlier, f"{item.code}{comma} {last}".rstrip(" ")]
        elif any(item.above) or item.beside:
            lines += [*item.above, *item.beside]
    body = indented("\n" + "\n".join(lines).strip("\n"), layout.indent)
    return f"{brackets[0]}{body}\n{brackets[1]}"


def _comma_after(item: Node) -> Node | None:
    following = item.next_sibling
    while following and following.type == "comment":
        following = following.next_sibling
    return following if following and following.type == "," else None


def cut(editor: Editor, start: int, end: int) -> None:
    """Remove the bytes and the blanks after them, and their line if nothing else is on it."""
    source = editor.source
    before = source.data[source.line_start(start) : start]
    after = source.data[end : source.line_end(end)]
    if before.strip():
        gap = len(after) - len(after.lstrip(b" \t")) if after.strip() else 0
        start -= 0 if after.strip() else len(before) - len(before.rstrip())
        editor.splice(start, end + gap, "")
    elif after.strip():
        editor.splice(start, end + len(after) - len(after.lstrip()), "")
    else:
        editor.splice(start - len(before), end + len(after), "")


def remove_items(editor: Editor, items: Iterable[Node]) -> None:
    """Remove items from their lists, with their commas. Each list keeps at least one item."""
    by_list = defaultdict(list)
    for item in items:
        by_list[item.parent].append(item)
    for brackets, removed in by_list.items():
        siblings = parts(brackets)
        kept = [item for item in siblings if item not in removed]
        tail = [item for item in removed if kept and item.start_byte > kept[-1].start_byte]
        if tail and _comma_after(siblings[-1]) is None and (comma := _comma_after(kept[-1])):
            if not re.search(
                rb"//|/\*", editor.source.data[comma.end_byte : siblings[-1].start_byte]
            ):
                editor.splice(comma.start_byte, siblings[-1].end_byte, "")
                removed = [item for item in removed if item not in tail]
            else:
                editor.splice(comma.start_byte, comma.end_byte, "")
        for item in removed:
            cut(editor, item.start_byte, (_comma_after(item) or item).end_byte)


def add_items(editor: Editor, brackets: Node, codes: list[str], before: Node | None = None) -> None:
    """Add items to a list that has some, before the given one or else at the end."""
    source, anchor = editor.source, before or parts(brackets)[-1]
    tall = source.starts_line(anchor) and anchor.start_point[0] > brackets.start_point[0]
    gap = f"\n{source.indent_at(anchor.start_byte)}" if tall else " "
    if before:
        editor.splice(anchor.start_byte, anchor.start_byte, "".join(f"{c},{gap}" for c in codes))
    else:
        editor.splice(anchor.end_byte, anchor.end_byte, "".join(f",{gap}{c}" for c in codes))
