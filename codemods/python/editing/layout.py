"""Brackets and what stands between their commas, printed to fit the line."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from codemods.python.documents import LINE_END
from codemods.python.editing.style import Style, reindented


@dataclass(frozen=True)
class Copied:
    """An expression of the user's. Its later lines are relative to `indent`."""

    node: ast.AST
    text: str
    indent: str = ""


@dataclass
class Item:
    parts: "list[Part]"
    above: list[str] = field(default_factory=list)  # Comments; "" is an empty line.
    beside: str = ""  # A comment, with the spaces before it.

    @property
    def lead(self) -> str:
        """The `keyword=`, `*` or `**` before the value, in an item that was read from the file."""
        return self.parts[0] if isinstance(self.parts[0], str) else ""

    @property
    def value(self) -> Copied:
        assert isinstance(self.parts[-1], Copied)
        return self.parts[-1]


@dataclass
class Group:
    opening: str
    items: list[Item]
    closing: str
    exploded: bool = False
    is_comprehension: bool = False
    beside_opening: str = ""
    before_closing: list[str] = field(default_factory=list)
    # Where the user had the items and the closing bracket, so that their lines stay the same.
    item_indent: str | None = None
    closing_indent: str | None = None
    has_last_comma: bool = True


Part = str | Copied | Group


def call(function: str, *arguments: Part | list[Part]) -> Group:
    items = [Item(parts if isinstance(parts, list) else [parts]) for parts in arguments]
    return Group(f"{function}(", items, ")")


def printed(parts: Sequence[Part], style: Style, indent: str, column: int) -> str:
    """Print the parts on one line if they fit from `column` on, or else an item to a line."""
    flat = _flat(parts)
    if flat is not None and column + len(flat) < style.width:
        return flat
    last_group = next((part for part in reversed(parts) if isinstance(part, Group)), None)
    text = ""
    for part in parts:
        if isinstance(part, str):
            text += part
        elif isinstance(part, Copied):
            text += reindented(part.text, part.indent, indent)
        elif (short := _flat([part])) is not None and (part is not last_group or not part.items):
            text += short
        else:
            text += _exploded(part, style, indent)
    return text


def _exploded(group: Group, style: Style, indent: str) -> str:
    inner = indent + style.indent if group.item_indent is None else group.item_indent
    if inner == f"{indent}  ":  # A file with no blocks shows its indentation only here.
        style = replace(style, indent="  ")
    lines = [group.opening + group.beside_opening]
    for item in group.items:
        lines += [inner + comment if comment else "" for comment in item.above]
        code = printed(item.parts, style, inner, len(inner.expandtabs(4)))
        is_open_end = item is group.items[-1] and not group.has_last_comma
        comma = "" if group.is_comprehension or is_open_end else ","
        lines.append(inner + code + comma + item.beside)
    lines += [inner + comment for comment in group.before_closing]
    outer = indent if group.closing_indent is None else group.closing_indent
    return "\n".join([*lines, outer + group.closing])


def _flat(parts: Sequence[Part]) -> str | None:
    text = ""
    for part in parts:
        if isinstance(part, Group):
            items = [_flat(item.parts) for item in part.items if not (item.above or item.beside)]
            if (
                part.exploded
                or part.before_closing
                or None in items
                or len(items) < len(part.items)
            ):
                return None
            separator = " " if part.is_comprehension else ", "
            text += part.opening + separator.join(filter(None, items)) + part.closing
        else:
            text += part if isinstance(part, str) else part.text
    return None if LINE_END.search(text) else text


def evaluations(parts: Sequence[Part], repeated: bool = False) -> Iterator[tuple[ast.AST, bool]]:
    """Yield the user's expressions in the order that they run, each with whether it is looped."""
    for part in parts:
        if isinstance(part, Copied):
            yield part.node, repeated
        elif isinstance(part, Group) and part.is_comprehension:
            element, loop = part.items
            yield from evaluations(loop.parts, repeated)
            yield from evaluations(element.parts, True)
        elif isinstance(part, Group):
            for item in part.items:
                yield from evaluations(item.parts, repeated)
