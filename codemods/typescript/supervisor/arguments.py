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
from codemods.typescript.supervisor.worker_tools import Shape, WorkerTools
from codemods.typescript.syntax import string_value, text

NEVER_TOOK_EFFECT = "// Never took effect: the supervisor library ignored this."
# These go into the workers' tools or nodes, and are evaluated there.
_FOR_WORKERS = {"outputMode", "addHandoffMessages", "addHandoffBackMessages"}

# The new argument's entries, in order: by key, or by the old entry where only a comment is left.
Entries = dict[str | Node, Item]


class Arguments:
    """Writes the entries of the new agent's argument."""

    def __init__(self, options: OptionCode, form: Shape, tools: WorkerTools) -> None:
        self._options, self._form, self._tools = options, form, tools
        self._call, self._editor = options.call, options.file.editor
        self._as_graph = form in ("graph", "react")
        # The comments of the options that become middleware.
        self._comments: dict[str, Item] = {}
        prompt = self._call.value("prompt")
        # Only a text that is not empty can be `systemPrompt`. Any other prompt is a middleware.
        self._has_text_prompt = (
            prompt is not None
            and is_text(options.values.project, prompt)
            and string_value(prompt.node) != ""
        )

    def entries(self) -> Entries:
        """Write each entry, in the place of the option that gives it and with its comments."""
        entries = self._places()
        for key, item in entries.items():
            if isinstance(key, str):
                value = self._value(key)
                entries[key] = item.with_code(self._entry(key, value) if value else "")
        return entries

    def _value(self, key: str) -> str:
        """Write the value for a key. It is empty where the entry is not needed."""
        if self._form == "react" and key in REACT_OPTIONS:
            return self._options.code(key)
        writers: dict[str, Callable[[], str]] = {
            "model": self._model,
            "tools": self._tools.all_tools,
            "systemPrompt": partial(self._options.code, "prompt"),
            "stateSchema": self._agent_state,
            "middleware": self._middleware_list,
            "name": self._name,
        }
        return writers[key]() if key in writers else self._options.code(key)

    def _places(self) -> Entries:
        """Give each new key its place and its comments, but no code yet."""
        places: Entries = {}
        # The comments of options that stand above the first one to give their key a place.
        waiting: dict[str, Item] = {}
        ignored = {option.entry for option in self._call.ignored if not option.through}
        for entry, written in self._options.layout.items.items():
            if entry in ignored:
                places[entry] = _commented_out(written)
            else:
                comments = written.with_comments_of(inner_comments(self._editor, entry))
                self._place(entry, comments, places, waiting)
        if self._form != "react":
            places.setdefault("middleware", Item())
        places.setdefault("name", Item())
        return places

    def _place(self, entry: Node, item: Item, places: Entries, waiting: dict[str, Item]) -> None:
        """Make places for what one old entry becomes, and hand its comments on."""
        # A spread gives several options.
        names = [name for name, option in self._call.options.items() if option.entry == entry]
        if not names:
            return
        keys = [key for name in names if name not in _FOR_WORKERS and (key := self._key(name))]
        for key in keys:
            places.setdefault(key, waiting.pop(key, Item()))
        heir = keys[0] if keys else self._key(names[0])
        is_one_middleware = keys == ["middleware"] and len(names) == 1
        if heir is None:
            # The graph takes a schema over. Any other option is gone, with its comments.
            if self._as_graph:
                places[entry] = item.with_code("")
        elif is_one_middleware and (any(item.above) or item.beside):
            self._comments[names[0]] = item
        elif heir in places:
            places[heir] = places[heir].with_comments_of(item)
        else:
            waiting[heir] = waiting.get(heir, Item()).with_comments_of(item)

    def _key(self, name: str) -> str | None:
        """Return the key that takes an option's place, or None if the agent has no use for it."""
        if name == "includeAgentName" or (self._form == "react" and name in REACT_OPTIONS):
            return name
        if name == "prompt" and not self._has_text_prompt:
            return "middleware"
        if name == "stateSchema" and not self._options.has_state:
            return None
        if name == ("contextSchema" if self._as_graph else "addHandoffBackMessages"):
            return None
        return re.sub(r"_(.)", lambda letter: letter[1].upper(), OPTIONS[name].becomes)

    def _entry(self, key: str, code: str) -> str:
        """Write `key: code`. A value that is unchanged, and began on the next line, stays there."""
        for name, option in self._call.options.items():
            is_written_out = self._options.literal(name) and option.entry.type == "pair"
            if not is_written_out or self._key(name) != key:
                continue
            if code == self._editor.code(option.value.node):
                return renamed(self._editor, option.entry, key)
            break
        return pair(key, code)

    def _name(self) -> str:
        options, default = self._options, self._options.style.quoted("supervisor")
        given = self._call.value("supervisorName")
        if given is None or is_text(options.values.project, given):
            return options.code("supervisorName") or default
        return f"{options.operand('supervisorName')} ?? {default}"

    def _model(self) -> str:
        """Write the model. createAgent throws on one that has tools bound to it."""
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
        has_input = options.has("prompt") and not self._has_text_prompt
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
        """Write a call of the helper, with the comments of the options that it stands for."""
        options, layout = self._options, self._options.layout
        item = Item(options.helper_call(helper, *given))
        room = options.room - len(layout.indent.expandtabs(4)) - len(",")
        if _needs_a_line_each(item.code, given, room):
            tall = Layout(layout.indent, True, layout.trailing_comma)
            parted = put_together("()", [Item(code) for code in given], tall, room)
            item = Item(options.helper(helper) + parted)
        for name in commented:
            item = item.with_comments_of(self._comments.get(name, Item()))
        return item


def outer_middleware(options: OptionCode) -> list[str]:
    """Name the helpers that keep settings of tools and models, where the app has such settings."""
    needs = {
        "alwaysReturnDirect": options.may_have("tools", "returnDirect"),
        "boundToolChoice": options.may_have("llm", "tool_choice"),
    }
    return [name for name, is_needed in needs.items() if is_needed]


def inner_middleware(options: OptionCode, form: Shape) -> list[str]:
    """Name the helpers that follow a prompt function or a hook, as those read what is stored."""
    kept = "withoutHandoffMessages" if options.hides_handoffs else "keptAsResults"
    return [kept, "supervisorMiddleware"] if form == "kept" else ["supervisorMiddleware"]


def _needs_a_line_each(call: str, given: list[str], room: int) -> bool:
    """Whether a call's arguments go on lines of their own."""
    if "\n" in call:
        return any(given[1:])  # One argument of several lines hugs the parentheses.
    return len(call) > room


def _commented_out(entry: Item) -> Item:
    code = " ".join([f"{entry.code},", *entry.beside])
    lines = re.split(f"\r?[\n{FIXED_NEWLINE}]|[\r\u2028\u2029]", code)
    return Item(above=(*entry.above, NEVER_TOOK_EFFECT, *(f"// {line}".rstrip() for line in lines)))
