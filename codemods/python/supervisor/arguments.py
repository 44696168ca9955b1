"""The arguments of one call, as pieces for the call that replaces it."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from codemods.python.calls import SupervisorCall, mapping_entries
from codemods.python.editing.layout import Copied, Group, Item, Part, Written, read_brackets
from codemods.python.editing.style import comments_in
from codemods.python.editor import ModuleEditor
from codemods.python.project import Project, Ref

_DEFAULTS = {
    "parallel_tool_calls": False,
    "output_mode": "last_message",
    "add_handoff_messages": True,
}


@dataclass
class Argument:
    name: str
    value: Copied
    # Where the value is written: in the call, or in the mapping that the call unpacks.
    origin: Ref
    position: int
    above: list[str] = field(default_factory=list)
    beside: str = ""
    is_hoisted: bool = False

    @property
    def literal(self) -> ast.Constant | None:
        """Only one written in the call: a constant elsewhere must go on having its effect."""
        node = self.value.node
        return node if isinstance(node, ast.Constant) and not self.is_hoisted else None


def read_call(editor: ModuleEditor, call: ast.Call) -> tuple[Group, list[Written]]:
    module = editor.module
    opening = module.end(call.func)
    while module.text[opening] != "(":
        opening = module.line_end(opening) if module.text[opening] == "#" else opening + 1
    return read_brackets(module, opening, [*call.args, *call.keywords], module.end(call) - 1)


def copied(
    editor: ModuleEditor, written: Written, node: ast.AST, start: int | None = None
) -> Copied:
    text = editor.text_between(written.start if start is None else start, written.end)
    return Copied(node, text, editor.module.indent_at(written.start))


def read_arguments(
    project: Project, editor: ModuleEditor, call: SupervisorCall, written: list[Written]
) -> list[Argument] | None:
    """None if they cannot all be named before the program runs."""
    if call.open_ended:
        return None
    module, arguments = editor.module, list[Argument]()
    for entry in written:
        node = entry.node
        if isinstance(node, ast.keyword) and node.arg is None:
            values = _unpacked(project, editor, node.value)
            if not values:
                return None
        elif isinstance(node, ast.keyword) and node.arg:
            equals = module.text.index("=", entry.start) + 1
            value = copied(editor, entry, node.value, equals)
            if value.text.lstrip().startswith("#"):
                return None
            values = {node.arg: replace(value, text=value.text.lstrip(" \t\r\n\\"))}
        else:
            values = {"agents": copied(editor, entry, node)}
        first = len(arguments)
        for name, value in values.items():
            arguments.append(Argument(name, value, call.options[name], len(arguments)))
        arguments[first].above, arguments[-1].beside = entry.above, entry.beside
    return arguments


def _unpacked(project: Project, editor: ModuleEditor, mapping: ast.expr) -> dict[str, Copied]:
    module = editor.module
    entries, _ = mapping_entries(project, module, mapping)
    if isinstance(mapping, ast.Name):
        return {
            key: Copied(
                ast.copy_location(ast.Name(mapping.id), mapping),
                f"{mapping.id}[{editor.style.quoted(key)}]",
            )
            for key in entries
        }
    if not isinstance(mapping, ast.Dict | ast.Call) or comments_in(module.source(mapping)):
        return {}
    values = {key: ref.node for key, ref in entries.items() if isinstance(ref.node, ast.expr)}
    return {key: Copied(node, _enclosed(editor.text(node))) for key, node in values.items()}


def _enclosed(text: str) -> str:
    return f"({text})" if "\n" in text or ":=" in text else text


class Arguments:
    """Hands out the arguments, and keeps each comment with the piece that its argument becomes."""

    def __init__(self, editor: ModuleEditor, arguments: Iterable[Argument]) -> None:
        self._editor = editor
        self._all = {argument.name: argument for argument in arguments}
        self._items: list[tuple[int, Item]] = []
        self._commented: set[str] = set()

    def get(self, name: str) -> Argument | None:
        """None too where the call spells out the default."""
        argument = self._all.get(name)
        literal = argument.literal if argument else None
        return None if literal and literal.value == _DEFAULTS.get(name) else argument

    def __getitem__(self, name: str) -> Argument:
        return self._all[name]

    def keyword(self, keyword: str, name: str) -> list[list[Part]]:
        """`keyword=value` if the option is given, ready to unpack into a call."""
        argument = self.get(name)
        return [[f"{keyword}=", argument.value]] if argument else []

    def elements(self, name: str) -> Group | None:
        """A list that is written out in the call, with an item for each element."""
        argument, module = self._all[name], self._editor.module
        node = argument.value.node
        if not isinstance(node, ast.List) or argument.is_hoisted or argument.value.text[0] != "[":
            return None
        group, written = read_brackets(module, module.start(node), node.elts, module.end(node) - 1)
        group.items = [Item([copied(self._editor, w, w.node)], w.above, w.beside) for w in written]
        group.item_indent = group.closing_indent = None
        return group

    def item(self, parts: list[Part], *made_from: str) -> Item:
        """An argument of the new call, in the place of the first old one that it is made of."""
        sources = [self._all[name] for name in made_from if name in self._all]
        item = Item(parts)
        for source in sources:
            if source.name not in self._commented:
                self._commented.add(source.name)
                item.above += source.above
                if source.beside and item.beside:
                    item.above.append(source.beside.strip())
                item.beside = item.beside or source.beside
        self._items.append((sources[0].position if sources else len(self._all), item))
        return item

    def take_items(self) -> list[Item]:
        """The items made since the last call, in the order of the old arguments."""
        items, self._items = sorted(self._items, key=lambda pair: pair[0]), []
        return [item for _, item in items]

    def orphaned_comments(self) -> list[str]:
        """Those of arguments that became nothing."""
        return [
            comment.strip()
            for name, argument in self._all.items()
            if name not in self._commented
            for comment in (*argument.above, *comments_in(argument.value.text), argument.beside)
            if comment
        ]
