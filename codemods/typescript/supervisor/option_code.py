"""Writes the code by which the new call reads each of the old call's options."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from tree_sitter import Node

from codemods.typescript.calls import Call
from codemods.typescript.editing.lists import Item, Layout, put_together
from codemods.typescript.scopes import NAMES
from codemods.typescript.supervisor.features import may_reach
from codemods.typescript.supervisor.files import File
from codemods.typescript.supervisor.state import is_default_state
from codemods.typescript.syntax import Script, callee, text, unwrap
from codemods.typescript.values import Values

# The type of createAgent's own graph does not fit an annotation with one of these.
GRAPH_TYPES = re.compile(rb"\b(Compiled(State)?Graph|StateGraph\s*<)")
# Expressions that need no parentheses before a dot.
PRIMARY = NAMES | {
    "array",
    "call_expression",
    "member_expression",
    "non_null_expression",
    "parenthesized_expression",
    "subscript_expression",
}


class OptionCode:
    """Gives the code of one call's options, and of the names and lists that go around them.

    `written` lists the options in the order, and as often as, the new code evaluates them.
    """

    def __init__(self, values: Values, file: File, call: Call, layout: Layout, room: int) -> None:
        self.values, self.file, self.call = values, file, call
        self.layout, self.room = layout, room
        self.style = file.editor.style
        self.near = callee(call.expr.node) or call.expr.node
        self.written: list[str] = []
        # The constants that hold the options which are evaluated ahead of the call.
        self.hoisted: dict[str, str] = {}
        schema = call.value("stateSchema")
        self.has_state = schema is not None and not is_default_state(values, schema)

    def has(self, name: str) -> bool:
        return name in self.call.options

    def may_have(self, name: str, feature: str) -> bool:
        """Tell whether a property or class named `feature` may have a part in the option."""
        return may_reach(self.values, feature, self.call.value(name))

    def code(self, name: str) -> str:
        """Give an option's code, and note that it is evaluated. It is empty if not given."""
        option = self.call.options.get(name)
        if option is None:
            return ""
        self.written.append(name)
        if name in self.hoisted:
            return self.hoisted[name]
        if option.through:
            return f"{text(option.through)}.{name}"
        return self.file.editor.code(option.value.node)

    def operand(self, name: str) -> str:
        """Give an option's code in a form that a dot or an operator can follow."""
        node, code = self.literal(name), self.code(name)
        return code if node is None or node.type in PRIMARY else f"({code})"

    def literal(self, name: str) -> Node | None:
        """Find the option's value, if it is written in the call and stays there."""
        option = self.call.options.get(name)
        if option is None or option.through or name in self.hoisted:
            return None
        return option.value.node

    @property
    def hides_handoffs(self) -> bool:
        given = self.call.value("addHandoffMessages")
        return given is not None and text(unwrap(given.node)) == "false"

    @property
    def names_graph_types(self) -> bool:
        """Whether an annotation may need the graph to have the type that the library gave it."""
        source = self.call.expr.source
        if not source.typed:
            return False
        return source.derived(_names_graph_types) or self.file.library_type_is_used

    def state_type(self) -> str:
        """Write the type of the state schema. It is empty if the code cannot name it."""
        if not self.has_state:
            default = self.imported("@langchain/langgraph", "MessagesAnnotation", is_type=True)
            return f"typeof {default}"
        code = self.code("stateSchema")
        return f"typeof {code}" if re.fullmatch(r"[\w$.]+", code) else ""

    def imported(self, specifier: str, name: str, *, is_type: bool = False) -> str:
        return self.file.imports.name(specifier, name, self.near, is_type=is_type)

    def helper(self, name: str) -> str:
        return self.file.helper(name, self.near)

    def helper_call(self, name: str, *given: str) -> str:
        """Write a call of a helper. Empty arguments are left out."""
        return f"{self.helper(name)}({', '.join(filter(None, given))})"

    def settings(self, **settings: str) -> str:
        """Write an object of the settings that have code. It is empty if none has."""
        items = [Item(pair(key, code)) for key, code in settings.items() if code]
        if not items:
            return ""
        layout = Layout(self.layout.indent, trailing_comma=self.layout.trailing_comma)
        room = self.room - 2 * len(layout.indent.expandtabs(4))
        return put_together("{}", items, layout, room, self.style.padding)

    def indented(self, code: str) -> str:
        """Move every line of the code but the first in by one step."""
        return code.replace("\n", f"\n{self.layout.indent}")

    @contextmanager
    def in_a_loop(self) -> Iterator[None]:
        """Count twice each option that is read inside, since it is evaluated for every worker."""
        before = len(self.written)
        yield
        self.written += self.written[before:]

    def array(self, key: str, items: list[Item], layout: Layout | None = None) -> str:
        """Write the list that is the value of the entry `key`."""
        layout = layout or Layout(self.layout.indent)
        layout = replace(layout, trailing_comma=self.layout.trailing_comma)
        return put_together("[]", items, layout, self.room - len(f"{key}: ,"))


def _names_graph_types(source: Script) -> bool:
    return bool(GRAPH_TYPES.search(source.data))


def pair(key: str, code: str) -> str:
    """Write an entry of an object, in shorthand where that is possible."""
    return key if code == key else f"{key}: {code}"
