"""The arguments of one call, as pieces for the call that replaces it."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from codemods.python.calls import SupervisorCall, mapping_entries
from codemods.python.documents import LINE_END
from codemods.python.editing.file_editor import FileEditor
from codemods.python.editing.layout import Copied, Group, Item, Part
from codemods.python.editing.style import comments_in, reindented
from codemods.python.project import PythonCodebase
from codemods.python.supervisor.library import OPTIONS
from codemods.python.supervisor.passed_on import PassedOn

NEVER_TOOK_EFFECT = "# This never took effect: the supervisor library ignored it."
_DISABLED_ARGUMENT = re.compile(r"#\s*\w+\s*=")


@dataclass
class Argument:
    """One argument of the old call, with its comments.

    `name` is the library's. What the owner gave an earlier `create_agent` starts with "+".
    """

    name: str
    value: Copied
    position: int
    above: list[str] = field(default_factory=list)
    beside: str = ""
    is_hoisted: bool = False

    @property
    def literal(self) -> ast.Constant | None:
        """The value, if it is a literal in the call. A constant elsewhere must keep its effect."""
        node = self.value.node
        return node if isinstance(node, ast.Constant) and not self.is_hoisted else None

    @property
    def is_ignored(self) -> bool:
        return self.name not in OPTIONS and not self.name.startswith("+")


def read_arguments(
    project: PythonCodebase,
    editor: FileEditor,
    call: SupervisorCall,
    written: Group,
    passed_on: PassedOn | None,
) -> list[Argument] | None:
    """Name each argument of the call. None if only a run would tell some of them."""
    if call.open_ended and not passed_on:
        return None
    arguments = list[Argument]()
    for item in written.items:
        values = {item.lead.removesuffix("=") or "agents": item.value}
        if item.lead == "**" and passed_on:
            values = _looked_up(passed_on, editor.style.quote)
            written.before_closing += passed_on.comment()
        elif item.lead == "**" and not (values := _unpacked(project, editor, item.value.node)):
            return None
        first = len(arguments)
        arguments += [Argument(n, v, first + i) for i, (n, v) in enumerate(values.items())]
        if values:
            arguments[first].above, arguments[-1].beside = item.above, item.beside
        else:
            written.before_closing += filter(None, [*item.above, item.beside.strip()])
    return arguments


def _looked_up(passed_on: PassedOn, quote: str) -> dict[str, Copied]:
    mapping = passed_on.mapping
    return {
        option: Copied(
            ast.copy_location(ast.Name(mapping.id), mapping), passed_on.lookup(option, quote)
        )
        for option in passed_on.values
    }


def _unpacked(project: PythonCodebase, editor: FileEditor, mapping: ast.AST) -> dict[str, Copied]:
    assert isinstance(mapping, ast.expr)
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

    def __init__(self, editor: FileEditor, arguments: Iterable[Argument]) -> None:
        self._editor = editor
        self._all = {argument.name: argument for argument in arguments}
        self._items: list[tuple[int, Item]] = []
        self._commented: set[str] = set()

    def get(self, name: str) -> Argument | None:
        """Return an argument, or None if the call omits it or spells out its default."""
        argument = self._all.get(name)
        literal = argument.literal if argument else None
        return None if literal and literal.value == OPTIONS[name].default else argument

    def __getitem__(self, name: str) -> Argument:
        return self._all[name]

    def additions(self, prefix: str) -> dict[str, Argument]:
        return {n.removeprefix(prefix): a for n, a in self._all.items() if n.startswith(prefix)}

    def keyword(self, keyword: str, name: str) -> list[list[Part]]:
        """Write `keyword=value` if the option is given, ready to unpack into a call."""
        argument = self.get(name)
        return [[f"{keyword}=", argument.value]] if argument else []

    def elements(self, name: str) -> Group | None:
        """A list that is written out in the call, with an item for each element."""
        argument = self._all[name]
        node = argument.value.node
        if not isinstance(node, ast.List) or argument.is_hoisted or argument.value.text[0] != "[":
            return None
        return replace(self._editor.brackets(node), item_indent=None, closing_indent=None)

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

    def leftovers(self) -> list[str]:
        """Write comments for the arguments that became nothing.

        A removed option takes its own along.
        """
        lines: list[str] = []
        for name, argument in self._all.items():
            value = argument.value
            if self._is_the_default_name(argument):
                lines += filter(None, [*argument.above, argument.beside.strip()])
            elif argument.is_ignored and not argument.is_hoisted:
                code = f"{name}={reindented(value.text, value.indent, '')},{argument.beside}"
                disabled = (f"# {line}".rstrip() for line in LINE_END.split(code))
                lines += [*filter(None, argument.above), NEVER_TOOK_EFFECT, *disabled]
            elif name not in self._commented:
                lines += filter(_DISABLED_ARGUMENT.match, argument.above)
        return lines

    def _is_the_default_name(self, argument: Argument) -> bool:
        """Tell whether this is an ignored `name="supervisor"`, which the new call says anyway."""
        is_default = argument.literal is not None and argument.literal.value == "supervisor"
        return argument.name == "name" and is_default and "supervisor_name" not in self._all
