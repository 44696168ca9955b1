"""Takes lists between brackets apart with their comments, and builds and edits them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from codemods.typescript.editing.editor import FIXED_NEWLINE, Editor, indented
from codemods.typescript.syntax import entry_value, parts


@dataclass(frozen=True)
class Item:
    """An item of a list, with the comments above and beside it.

    An empty string in `above` is a blank line. An item without code holds comments alone.
    """

    code: str = ""
    above: tuple[str, ...] = ()
    beside: tuple[str, ...] = ()

    @property
    def has_comments(self) -> bool:
        return any(self.above) or bool(self.beside)

    def with_code(self, code: str) -> "Item":
        return replace(self, code=code)

    def with_comments_of(self, other: "Item") -> "Item":
        return Item(self.code, self.above + other.above, self.beside + other.beside)


@dataclass
class Layout:
    """How a list is laid out. It is `tall` with an item on each line.

    `closing` holds the comments after its last item.
    """

    indent: str
    tall: bool = False
    trailing_comma: bool = True
    items: dict[Node, Item] = field(default_factory=dict)
    closing: Item = field(default_factory=Item)


def take_apart(editor: Editor, brackets: Node) -> Layout:
    """Read a list's layout, and its items with their comments and the edits made so far."""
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
            beside = Item(beside=(editor.code(child),))
            layout.items[last] = layout.items[last].with_comments_of(beside)
        else:
            above.append(editor.code(child))
        row = child.end_point[0]
    layout.closing = Item(above=tuple(above))
    if (first := next(iter(layout.items), None)) and source.starts_line(first):
        outer, inner = source.indent_at(brackets.start_byte), source.indent_at(first.start_byte)
        layout.tall = True
        if inner.startswith(outer):
            layout.indent = inner.removeprefix(outer)
        layout.trailing_comma = last is not None and _comma_after(last) is not None
    return layout


def inner_comments(editor: Editor, entry: Node) -> Item:
    """Collect the comments between an entry's key and its value."""
    children = entry.named_children if entry.type == "pair" else []
    return Item(above=tuple(editor.code(child) for child in children if child.type == "comment"))


def renamed(editor: Editor, entry: Node, key: str) -> str:
    """Write an entry of an object under another key, without its `inner_comments`."""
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
    """Write a list: on one line if it was so, has no comments, and fits in `room` columns."""
    opening, closing = brackets[0], brackets[1]
    items = [*items, layout.closing]
    codes = [item.code for item in items if item.code]
    if not any(item.has_comments for item in items):
        if not codes:
            return brackets
        flat = f"{opening}{padding}{', '.join(codes)}{padding}{closing}"
        is_one_line = "\n" not in flat and FIXED_NEWLINE not in flat
        if is_one_line and not layout.tall and len(flat) <= room:
            return flat
    body = "\n".join(_lines_of(items, layout.trailing_comma)).strip("\n")
    return opening + indented(f"\n{body}", layout.indent) + f"\n{closing}"


def _lines_of(items: list[Item], trailing_comma: bool) -> list[str]:
    lines: list[str] = []
    to_come = sum(1 for item in items if item.code)
    for item in items:
        if item.code:
            to_come -= 1
            comma = "," if to_come or trailing_comma else ""
            # Only one comment can end the line. Any others go above it.
            *earlier, last = item.beside or ("",)
            lines += [*item.above, *earlier, f"{item.code}{comma} {last}".rstrip(" ")]
        elif item.has_comments:
            lines += [*item.above, *item.beside]
    return lines


def _comma_after(item: Node) -> Node | None:
    following = item.next_sibling
    while following and following.type == "comment":
        following = following.next_sibling
    return following if following and following.type == "," else None


def cut(editor: Editor, start: int, end: int) -> None:
    """Remove the bytes and the blanks beside them, and their line if nothing else is on it."""
    source = editor.source
    before = source.data[source.line_start(start) : start]
    after = source.data[end : source.line_end(end)]
    if after.strip():
        editor.splice(start, end + len(after) - len(after.lstrip(b" \t")), "")
    elif before.strip():
        editor.splice(start - len(before) + len(before.rstrip()), end, "")
    else:
        editor.splice(start - len(before), end + len(after), "")


def remove_items(editor: Editor, items: Iterable[Node]) -> None:
    """Remove items from their lists, with their commas. Each list keeps at least one item."""
    by_list = defaultdict(list)
    for item in items:
        by_list[item.parent].append(item)
    for brackets, removed in by_list.items():
        for item in _after_removing_tail(editor, parts(brackets), removed):
            cut(editor, item.start_byte, (_comma_after(item) or item).end_byte)


def _after_removing_tail(editor: Editor, siblings: list[Node], removed: list[Node]) -> list[Node]:
    """Keep a list without a trailing comma that way when its last items go.

    Returns the items that are still to be removed.
    """
    kept = [item for item in siblings if item not in removed]
    comma = _comma_after(kept[-1]) if kept else None
    if comma is None or siblings[-1] not in removed or _comma_after(siblings[-1]):
        return removed
    if re.search(rb"//|/\*", editor.source.data[comma.end_byte : siblings[-1].start_byte]):
        editor.splice(comma.start_byte, comma.end_byte, "")
        return removed
    editor.splice(comma.start_byte, siblings[-1].end_byte, "")
    return [item for item in removed if item.start_byte < comma.start_byte]


def add_items(editor: Editor, brackets: Node, codes: list[str], before: Node | None = None) -> None:
    """Add items to a list that has some, before the given one or else at the end."""
    source, anchor = editor.source, before or parts(brackets)[-1]
    tall = source.starts_line(anchor) and anchor.start_point[0] > brackets.start_point[0]
    gap = f"\n{source.indent_at(anchor.start_byte)}" if tall else " "
    if before:
        editor.splice(anchor.start_byte, anchor.start_byte, "".join(f"{c},{gap}" for c in codes))
    else:
        editor.splice(anchor.end_byte, anchor.end_byte, "".join(f",{gap}{c}" for c in codes))
