"""What each of the library's options becomes, as the arguments of the new call."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

from tree_sitter import Node

from codemods.typescript.calls import Call
from codemods.typescript.editing.lists import (
    Item,
    Layout,
    inner_comments,
    put_together,
    renamed,
    take_apart,
)
from codemods.typescript.kinds import ends_after_spread, is_list, is_text
from codemods.typescript.scopes import NAMES
from codemods.typescript.supervisor.files import File
from codemods.typescript.supervisor.state import has_private_keys, is_default_state
from codemods.typescript.syntax import parts, string_value, text, unwrap
from codemods.typescript.values import Values

# `react` is the graph, with its supervisor on createReactAgent.
Form = Literal["tools", "graph", "react"]

PRIMARY = NAMES | {
    "array",
    "call_expression",
    "member_expression",
    "non_null_expression",
    "parenthesized_expression",
    "subscript_expression",
}
RETURNS = {"last_message": "lastMessage", "full_history": "fullHistory"}
GRAPH_OPTIONS = ("outputMode", "addHandoffBackMessages", "stateSchema", "contextSchema")
# The key of createAgent that takes the place of each option, and its comments.
KEYS = {
    "agents": "tools",
    "tools": "tools",
    "outputMode": "tools",
    "addHandoffMessages": "tools",
    "llm": "model",
    "prompt": "systemPrompt",
    "preModelHook": "middleware",
    "postModelHook": "middleware",
    "responseFormat": "middleware",
    "stateSchema": "stateSchema",
    "contextSchema": "contextSchema",
    "includeAgentName": "includeAgentName",
    "supervisorName": "name",
}
# reactSupervisor takes these as the library did.
REACT_KEYS = ("llm", "prompt", "preModelHook", "postModelHook", "responseFormat", "stateSchema")
# These go where the option of another name is: they are evaluated there.
PLACELESS = {"outputMode", "addHandoffMessages"}


class Arguments:
    """`written` lists the options in the order, and as often as, the new code evaluates them."""

    def __init__(
        self, values: Values, file: File, call: Call, form: Form, task: bool, near: Node
    ) -> None:
        self.hoisted: dict[str, str] = {}
        self.written: list[str] = []
        self._values, self._file, self._call, self._near = values, file, call, near
        self._as_graph, self._as_react, self._task = form != "tools", form == "react", task
        # The comments of the options that become middleware.
        self._comments: dict[str, Item] = {}
        self._style = file.editor.style
        self._layout = Layout(self._style.indent)
        self._room = 0
        prompt, schema = call.value("prompt"), call.value("stateSchema")
        self._text_prompt = prompt is not None and is_text(values.project, prompt)
        self._text_prompt &= not prompt or string_value(prompt.node) != ""
        self._has_state = schema is not None and not is_default_state(values, schema)
        self._worker = ""

    def of_agent(self, layout: Layout, room: int) -> list[Item]:
        """The entries of the agent's argument, each where the option that gives it stood."""
        self._layout, self._room, self.written = layout, room, []
        makers: dict[str, Callable[[], str]] = {
            "model": self._model,
            "tools": self._tools,
            "systemPrompt": lambda: self._code("prompt"),
            "stateSchema": self._agent_state,
            "contextSchema": lambda: self._code("contextSchema"),
            "includeAgentName": lambda: self._code("includeAgentName"),
            "middleware": self._middleware,
            "name": lambda: self._code("supervisorName") or self._style.quoted("supervisor"),
        }
        if self._as_react:
            makers |= {name: partial(self._code, name) for name in REACT_KEYS}
        return [
            item.with_code(self._entry(key, makers[key]())) if isinstance(key, str) else item
            for key, item in self._slots(layout).items()
        ]

    def _slots(self, layout: Layout) -> dict[str | Node, Item]:
        """Each new key with its comments, and the comments of the entries that are dropped."""
        slots: dict[str | Node, Item] = {}
        early: dict[str, Item] = {}
        for entry in layout.items:
            item = self._commented(layout, entry)
            names = [name for name, option in self._call.options.items() if option.entry == entry]
            keys = [key for name in names if name not in PLACELESS and (key := self._key(name))]
            for key in keys:
                slots.setdefault(key, early.pop(key, Item()))
            if self._as_graph and names and not keys and names[0] in GRAPH_OPTIONS:
                continue
            home = keys[0] if keys else self._key(names[0]) if names else None
            if home is None:
                slots[entry] = item.with_code("")
            elif keys == ["middleware"] and len(names) == 1 and (any(item.above) or item.beside):
                self._comments[names[0]] = item
            elif home in slots:
                slots[home] = slots[home].with_comments_of(item)
            else:
                early[home] = early.get(home, Item()).with_comments_of(item)
        for key in ("name",) if self._as_react else ("middleware", "name"):
            slots.setdefault(key, Item())
        return slots

    def _commented(self, layout: Layout, entry: Node) -> Item:
        return layout.items[entry].with_comments_of(inner_comments(self._file.editor, entry))

    def _entry(self, key: str, code: str) -> str:
        """A value that stays as it is keeps its place too, if that is on the next line."""
        editor = self._file.editor
        for name, option in self._call.options.items():
            if self._key(name) == key and self._literal(name) and option.entry.type == "pair":
                is_same = code == editor.code(option.value.node)
                return renamed(editor, option.entry, key) if is_same else pair(key, code)
        return pair(key, code)

    def of_graph(self, layout: Layout) -> list[Item]:
        """The entries of supervisorGraph's options."""
        items = []
        for name, option in self._call.options.items():
            if name in GRAPH_OPTIONS:
                commented = not option.through and (name in PLACELESS or not self._key(name))
                item = self._commented(layout, option.entry) if commented else Item()
                items.append(item.with_code(pair(name, self._code(name))))
        if "addHandoffBackMessages" not in self._call.options and self._has("addHandoffMessages"):
            items.append(Item(pair("addHandoffBackMessages", self._code("addHandoffMessages"))))
        return items

    def state_type(self) -> str | None:
        """The type of a state schema of the app's own. Empty if the code cannot name it."""
        option = self._call.options.get("stateSchema")
        if option is None or not self._has_state:
            return None
        code = f"{text(option.through)}.stateSchema" if option.through else text(option.value.node)
        code = self.hoisted.get("stateSchema", code)
        return f"typeof {code}" if re.fullmatch(r"[\w$.]+", code) else ""

    def _key(self, name: str) -> str | None:
        if self._as_react and name in REACT_KEYS:
            return name
        if name == "prompt" and not self._text_prompt:
            return "middleware"
        if (name == "stateSchema" and not self._has_state) or (
            name == "contextSchema" and self._as_graph
        ):
            return None
        return KEYS.get(name)

    def _has(self, name: str) -> bool:
        return name in self._call.options

    def _code(self, name: str) -> str:
        option = self._call.options.get(name)
        if option is None:
            return ""
        self.written.append(name)
        if option.through:
            return f"{text(option.through)}.{name}"
        return self.hoisted.get(name) or self._file.editor.code(option.value.node)

    def _operand(self, name: str) -> str:
        option = self._call.options[name]
        is_primary = option.through or name in self.hoisted or option.value.node.type in PRIMARY
        return self._code(name) if is_primary else f"({self._code(name)})"

    def _literal(self, name: str) -> Node | None:
        """The option's value, if it is written in the call and stays there."""
        option = self._call.options.get(name)
        return (
            option.value.node
            if option and not option.through and name not in self.hoisted
            else None
        )

    def _helper(self, name: str, *given: str) -> str:
        return f"{self._file.helper(name, self._near)}({', '.join(filter(None, given))})"

    def _settings(self, **settings: str) -> str:
        items = [Item(pair(key, code)) for key, code in settings.items() if code]
        layout = Layout(self._layout.indent, trailing_comma=self._layout.trailing_comma)
        room = self._room - 2 * len(layout.indent.expandtabs(4))
        return put_together("{}", items, layout, room, self._style.padding) if items else ""

    def _model(self) -> str:
        found = self._values.candidates(self._call.options["llm"].value)
        is_bound = any(
            ".bind" in text(model.node) for model in found if model.node.type == "call_expression"
        )
        return self._helper("withoutTools", self._code("llm")) if is_bound else self._code("llm")

    def _agent_state(self) -> str:
        if not self._has_state:
            return ""
        private = self._as_graph and has_private_keys(
            self._values, self._call.options["stateSchema"].value
        )
        settings = self._settings(skipPrivate="true" if private else "")
        return self._helper("agentState", self._code("stateSchema"), settings)

    def _middleware(self) -> str:
        made = [Item(self._helper("supervisorMiddleware"))]

        def add(helper: str, given: list[str], *options: str) -> None:
            item = Item(self._helper(helper, *given))
            room = self._room - len(self._layout.indent.expandtabs(4)) - len(",")
            # One argument of several lines hugs the parentheses.
            if any(given[1:]) if "\n" in item.code else len(item.code) > room:
                tall = Layout(self._layout.indent, True, self._layout.trailing_comma)
                parted = put_together("()", [Item(code) for code in given], tall, room)
                item = Item(self._file.helper(helper, self._near) + parted)
            for option in options:
                item = item.with_comments_of(self._comments.get(option, Item()))
            made.append(item)

        has_input = self._has("prompt") and not self._text_prompt
        if self._has("preModelHook"):
            hook, prompt = self._code("preModelHook"), self._code("prompt") if has_input else ""
            settings = self._settings(prompt=prompt, stateSchema=self._agent_state())
            add("preModelHook", [hook, settings], "prompt", "preModelHook")
        elif has_input:
            add("modelInput", [self._code("prompt")], "prompt")
        if self._has("postModelHook"):
            hook = self._code("postModelHook")
            settings = self._settings(stateSchema=self._agent_state())
            add("postModelHook", [hook, settings], "postModelHook")
        if self._has("responseFormat"):
            given = [self._code("llm"), self._code("responseFormat")]
            add("structuredResponse", given, "responseFormat")
        return self._list("middleware", made, Layout(self._layout.indent))

    def _list(self, key: str, items: list[Item], layout: Layout) -> str:
        layout = replace(layout, trailing_comma=self._layout.trailing_comma)
        return put_together("[]", items, layout, self._room - len(f"{key}: ,"))

    def _tools(self) -> str:
        layout = Layout(self._layout.indent)
        own: list[Item] = []
        if (listed := self._literal("tools")) and listed.type == "array":
            self.written.append("tools")
            layout = take_apart(self._file.editor, listed)
            own = [*layout.items.values(), layout.closing]
            layout.closing = Item()
        elif tools := self._call.value("tools"):
            certain = is_list(self._values.project, tools)
            own = [
                Item(
                    f"...{self._operand('tools')}"
                    if certain
                    else f"...({self._operand('tools')} ?? [])"
                )
            ]
        workers = self._literal("agents")
        own_spread = any(item.code.startswith("...") for item in own)
        if self._as_graph:
            agents = self._code("agents")
            settings = self._settings(addHandoffMessages=self._code("addHandoffMessages"))
            whole = self._helper("handoffTools", agents, settings)
        elif workers and workers.type == "array" and not ends_after_spread(workers, own_spread):
            self.written.append("agents")
            theirs = take_apart(self._file.editor, workers)
            items = [
                item.with_code(self._as_tool(node, item.code))
                for node, item in theirs.items.items()
            ]
            is_bare = not any(i.above or i.beside for i in (*items, theirs.closing))
            if not own and is_bare and [n.type for n in theirs.items] == ["spread_element"]:
                return items[0].code.removeprefix("...")
            return self._list(
                "tools", own + items, replace(theirs, tall=theirs.tall or layout.tall)
            )
        else:
            whole = self._mapped(self._operand("agents"))
        return self._list("tools", [*own, Item(f"...{whole}")], layout) if own else whole

    def _as_tool(self, element: Node, code: str) -> str:
        if element.type != "spread_element":
            return self._subagent(code)
        workers = parts(element)[0]
        code = self._file.editor.code(workers)
        if not is_list(self._values.project, self._call.expr.at(workers)):
            # A spread takes any iterable, and only an array has `map`.
            return f"...{self._mapped(f'[...{code}]')}"
        return f"...{self._mapped(code if workers.type in PRIMARY else f'({code})')}"

    def _mapped(self, workers: str) -> str:
        self._worker = self._worker or self._file.imports.free_name(
            "agent", "subagent", reserve=False
        )
        before = len(self.written)
        function = f"({self._worker}) => {self._subagent(self._worker)}"
        self.written += self.written[before:]
        if len(f"tools: {workers.rsplit(chr(10), 1)[-1]}.map({function}),") > self._room:
            head, body = function.split(" => ", 1)
            comma = "," * self._layout.trailing_comma
            return f"{workers}.map({head} =>\n{self._layout.indent}{body}{comma}\n)"
        return f"{workers}.map({function})"

    def _subagent(self, worker: str) -> str:
        mode = self._literal("outputMode")
        fixed = RETURNS.get(string_value(mode) or "") if self._has("outputMode") else "lastMessage"
        if fixed:
            returns = self._file.helper(fixed, self._near)
        else:
            returns = self._helper("returnsFor", self._code("outputMode"))
        state = self._helper("sharedState", self._code("stateSchema")) if self._has_state else ""
        handoff = self._literal("addHandoffMessages")
        is_default = self._task or (handoff is not None and text(unwrap(handoff)) == "true")
        settings = self._settings(
            returns=returns,
            state=state,
            addHandoffMessages="" if is_default else self._code("addHandoffMessages"),
        )
        return self._helper("taskTool" if self._task else "subagentTool", worker, settings)


def pair(key: str, code: str) -> str:
    return key if code == key else f"{key}: {code}"
