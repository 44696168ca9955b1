"""What each of the library's options becomes, as an entry in the argument of the new agent."""

import re
from collections.abc import Callable
from functools import partial

from tree_sitter import Node

from codemods.typescript.editing.editor import FIXED_NEWLINE
from codemods.typescript.editing.lists import Item, Layout, inner_comments, put_together, renamed
from codemods.typescript.kinds import is_text
from codemods.typescript.library import OPTIONS, REACT_OPTIONS
from codemods.typescript.supervisor.option_code import OptionCode, pair
from codemods.typescript.supervisor.state import has_private_keys
from codemods.typescript.supervisor.worker_tools import Form, WorkerTools
from codemods.typescript.syntax import string_value, text

NEVER_TOOK_EFFECT = "// Never took effect: the supervisor library ignored this."
# The key of createAgent that takes the place of each option, and its comments.
KEYS = {
    **{n: re.sub(r"_(.)", lambda m: m[1].upper(), option.becomes) for n, option in OPTIONS.items()},
    "includeAgentName": "includeAgentName",
}
# These go into the workers' tools or nodes, and are evaluated there.
PLACELESS = {"outputMode", "addHandoffMessages", "addHandoffBackMessages"}


class Arguments:
    def __init__(self, options: OptionCode, form: Form, tools: WorkerTools) -> None:
        self._options, self._form, self._tools = options, form, tools
        self._call, self._editor = options.call, options.file.editor
        self._as_graph = form in ("graph", "react")
        # The comments of the options that become middleware.
        self._comments: dict[str, Item] = {}
        prompt = self._call.value("prompt")
        self._text_prompt = prompt is not None and is_text(options.values.project, prompt)
        self._text_prompt &= not prompt or string_value(prompt.node) != ""

    def entries(self) -> dict[str | Node, Item]:
        """Each where the option that gives it stood."""
        code = self._options.code
        makers: dict[str, Callable[[], str]] = {
            "model": self._model,
            "tools": self._tools.all_tools,
            "systemPrompt": partial(code, "prompt"),
            "stateSchema": self._agent_state,
            "middleware": self._middleware_list,
            "name": self._name,
        }
        if self._form == "react":
            makers |= {name: partial(code, name) for name in REACT_OPTIONS}
        entries = self._slots()
        for key, item in entries.items():
            if isinstance(key, str):
                value = makers.get(key, partial(code, key))()
                entries[key] = item.with_code(value and self._entry(key, value))
        return entries

    def _slots(self) -> dict[str | Node, Item]:
        """Each new key with its comments, and the entries that the library ignored."""
        slots: dict[str | Node, Item] = {}
        early: dict[str, Item] = {}
        ignored = {option.entry for option in self._call.ignored if not option.through}
        for entry, written in self._options.layout.items.items():
            item = written.with_comments_of(inner_comments(self._editor, entry))
            names = [name for name, option in self._call.options.items() if option.entry == entry]
            keys = [key for name in names if name not in PLACELESS and (key := self._key(name))]
            for key in keys:
                slots.setdefault(key, early.pop(key, Item()))
            home = keys[0] if keys else self._key(names[0]) if names else None
            if entry in ignored:
                slots[entry] = _commented_out(written)
            elif home is None:
                # The graph takes a schema over. Any other option is gone, with its comments.
                if self._as_graph and names:
                    slots[entry] = item.with_code("")
            elif keys == ["middleware"] and len(names) == 1 and (any(item.above) or item.beside):
                self._comments[names[0]] = item
            elif home in slots:
                slots[home] = slots[home].with_comments_of(item)
            else:
                early[home] = early.get(home, Item()).with_comments_of(item)
        for key in ("name",) if self._form == "react" else ("middleware", "name"):
            slots.setdefault(key, Item())
        return slots

    def _key(self, name: str) -> str | None:
        if self._form == "react" and name in REACT_OPTIONS:
            return name
        if name == "prompt" and not self._text_prompt:
            return "middleware"
        is_dropped = {
            "stateSchema": not self._options.has_state,
            "contextSchema": self._as_graph,
            "addHandoffBackMessages": not self._as_graph,
        }
        return None if is_dropped.get(name) else KEYS[name]

    def _entry(self, key: str, code: str) -> str:
        """A value that stays as it is keeps its place too, if that is on the next line."""
        for name, option in self._call.options.items():
            is_written = self._options.literal(name) and option.entry.type == "pair"
            if is_written and self._key(name) == key:
                is_same = code == self._editor.code(option.value.node)
                return renamed(self._editor, option.entry, key) if is_same else pair(key, code)
        return pair(key, code)

    def _name(self) -> str:
        options, default = self._options, self._options.style.quoted("supervisor")
        given = self._call.value("supervisorName")
        if given is None or is_text(options.values.project, given):
            return options.code("supervisorName") or default
        return f"{options.operand('supervisorName')} ?? {default}"

    def _model(self) -> str:
        found = self._options.values.candidates(self._call.options["llm"].value)
        is_bound = any(".bind" in text(m.node) for m in found if m.node.type == "call_expression")
        is_bound = is_bound or self._options.may_have("llm", "bindTools")
        code = self._options.code("llm")
        return self._options.helper_call("withoutTools", code) if is_bound else code

    def _agent_state(self) -> str:
        options, schema = self._options, self._call.value("stateSchema")
        if schema is None or not options.has_state:
            return ""
        private = self._as_graph and has_private_keys(options.values, schema)
        settings = options.settings(skipPrivate="true" * private)
        return options.helper_call("agentState", options.code("stateSchema"), settings)

    def _middleware_list(self) -> str:
        made = self._middleware()
        return self._options.array("middleware", made) if made else ""

    def _middleware(self) -> list[Item]:
        options = self._options
        made = [self._made(name, []) for name in outer_middleware(options)]
        has_input = options.has("prompt") and not self._text_prompt
        if options.has("preModelHook"):
            hook, prompt = options.code("preModelHook"), options.code("prompt") if has_input else ""
            settings = options.settings(prompt=prompt, stateSchema=self._agent_state())
            made.append(self._made("preModelHook", [hook, settings], "prompt", "preModelHook"))
        elif has_input:
            made.append(self._made("modelInput", [options.code("prompt")], "prompt"))
        if not self._tools.tasks:
            made += [self._made(name, []) for name in inner_middleware(options, self._form)]
        if options.has("postModelHook"):
            given = [options.code("postModelHook")]
            given.append(options.settings(stateSchema=self._agent_state()))
            made.append(self._made("postModelHook", given, "postModelHook"))
        if options.has("responseFormat"):
            given = [options.code("llm"), options.code("responseFormat")]
            made.append(self._made("structuredResponse", given, "responseFormat"))
        return made

    def _made(self, helper: str, given: list[str], *commented: str) -> Item:
        """A call of the helper, with the comments of the options that it stands for."""
        options, layout = self._options, self._options.layout
        item = Item(options.helper_call(helper, *given))
        room = options.room - len(layout.indent.expandtabs(4)) - len(",")
        # One argument of several lines hugs the parentheses.
        if any(given[1:]) if "\n" in item.code else len(item.code) > room:
            tall = Layout(layout.indent, True, layout.trailing_comma)
            parted = put_together("()", [Item(code) for code in given], tall, room)
            item = Item(options.helper(helper) + parted)
        for name in commented:
            item = item.with_comments_of(self._comments.get(name, Item()))
        return item


def outer_middleware(options: OptionCode) -> list[str]:
    """The helpers for settings of tools and models, where the app has such settings."""
    needs = {
        "alwaysReturnDirect": options.may_have("tools", "returnDirect"),
        "boundToolChoice": options.may_have("llm", "tool_choice"),
    }
    return [name for name, is_needed in needs.items() if is_needed]


def inner_middleware(options: OptionCode, form: Form) -> list[str]:
    """The helpers that come after a prompt function or a hook, which read what is stored."""
    kept = "withoutHandoffMessages" if options.hides_handoffs else "keptAsResults"
    return [kept, "supervisorMiddleware"] if form == "kept" else ["supervisorMiddleware"]


def _commented_out(entry: Item) -> Item:
    code = " ".join([f"{entry.code},", *entry.beside])
    lines = re.split(f"\r?[\n{FIXED_NEWLINE}]|[\r\u2028\u2029]", code)
    return Item(above=(*entry.above, NEVER_TOOK_EFFECT, *(f"// {line}".rstrip() for line in lines)))
