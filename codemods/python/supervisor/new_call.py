"""The call that replaces `create_supervisor(...)`, for each target."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from codemods.python.editing.layout import Copied, Group, Item, Part, call
from codemods.python.editing.style import Style
from codemods.python.supervisor.arguments import Arguments
from codemods.python.supervisor.traits import Traits

_FEED_THE_TOOLS = (
    "agents",
    "tools",
    "output_mode",
    "add_handoff_messages",
    "add_handoff_back_messages",
    "handoff_tool_prefix",
)
_ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.List, ast.ListComp, ast.Tuple)


class Library(NamedTuple):
    """Turns a name into the one that the file knows it by."""

    helper: Callable[[str], str]
    create_agent: Callable[[], str]


@dataclass
class NewCall:
    arguments: Arguments
    traits: Traits
    names: Library
    style: Style
    as_tasks: bool
    loop_variable: str

    def as_tools(self) -> Group:
        self.arguments.item(["tools=", self._subagent_tools()], *_FEED_THE_TOOLS)
        forwards = [Item([self._helper("EndOnForward")])] if self.traits.may_forward else []
        self._add_agent_arguments(forwards, [])
        self._add_context_schema()
        return Group(f"{self.names.create_agent()}(", self.arguments.take_items(), ")")

    def as_graph(self, keeps_react_agent: bool) -> Group:
        arguments = self.arguments
        handoffs = self._helper(
            "handoff_tools",
            arguments["agents"].value,
            *([arguments["tools"].value] if self.traits.has_tools else []),
            *arguments.keyword("prefix", "handoff_tool_prefix"),
            *arguments.keyword("handoff_messages", "add_handoff_messages"),
        )
        arguments.item(
            ["tools=", handoffs], "agents", "tools", "handoff_tool_prefix", "add_handoff_messages"
        )
        if keeps_react_agent:
            function = self.names.helper("react_supervisor")
            self._add_react_arguments()
        else:
            function = self.names.create_agent()
            at_limit = [Item([self._helper("AnswerAtStepLimit")])] if self.traits.has_tools else []
            self._add_agent_arguments([], at_limit)
        supervisor = Group(f"{function}(", arguments.take_items(), ")")
        self._pass_on("output_mode", "output_mode")
        back = "add_handoff_back_messages"
        self._pass_on(
            "handoff_back_messages", back if arguments.get(back) else "add_handoff_messages"
        )
        self._pass_on("state_schema", "state_schema")
        self._add_context_schema()
        items = [Item([supervisor]), Item([arguments["agents"].value]), *arguments.take_items()]
        return Group(f"{self.names.helper('supervisor_graph')}(", items, ")")

    def _helper(self, name: str, *arguments: Part | list[Part]) -> Group:
        return call(self.names.helper(name), *arguments)

    def _pass_on(self, keyword: str, option: str) -> None:
        for parts in self.arguments.keyword(keyword, option):
            self.arguments.item(parts, option)

    def _add_name(self) -> None:
        if self.arguments.get("supervisor_name"):
            self._pass_on("name", "supervisor_name")
        else:
            self.arguments.item([f"name={self.style.quoted('supervisor')}"])

    def _add_context_schema(self) -> None:
        deprecated = self.arguments.get("config_schema")
        self._pass_on("context_schema", "config_schema" if deprecated else "context_schema")

    def _add_react_arguments(self) -> None:
        for option in (
            *("model", "prompt", "pre_model_hook", "post_model_hook", "response_format"),
            *("state_schema", "parallel_tool_calls", "include_agent_name"),
        ):
            self._pass_on(option, option)
        self._pass_on("name", "supervisor_name")
        if self.traits.may_be_tool_node:
            self._pass_on("tool_node", "tools")
        if self.traits.tool_errors_went_to_model:
            self.arguments.item(["tool_errors_to_model=True"])

    def _add_agent_arguments(self, first: list[Item], last: list[Item]) -> None:
        arguments, traits = self.arguments, self.traits
        self._pass_on("model", "model")
        if traits.prompt_is_text:
            self._pass_on("system_prompt", "prompt")
        sources: list[str] = []

        def layer(helper: str, option: str, *more: Part) -> list[Item]:
            argument = arguments.get(option)
            sources.append(option)
            return [Item([self._helper(helper, _bare(argument.value), *more)])] if argument else []

        # After a hook's interrupt, the run may resume in a process that has not seen the model.
        model = [arguments["model"].value] if arguments.get("post_model_hook") else []
        parallel = arguments.keyword("parallel_tool_calls", "parallel_tool_calls")
        layers = [
            *first,
            *layer("PreModelHook", "pre_model_hook"),
            Item([self._helper("SupervisorMiddleware", *parallel)]),
            *([] if traits.prompt_is_text else layer("ModelInput", "prompt")),
            *layer("InlineAgentNames", "include_agent_name"),
            *layer("PostModelHook", "post_model_hook"),
            *layer("StructuredResponse", "response_format", *model),
            *(
                [Item([self._helper("ToolErrorsToModel")])]
                if traits.tool_errors_went_to_model
                else []
            ),
            *last,
            *(
                [Item([self._helper("ToolNodeErrors", arguments["tools"].value)])]
                if traits.may_be_tool_node
                else []
            ),
        ]
        arguments.item(["middleware=", Group("[", layers, "]")], *sources, "parallel_tool_calls")
        if schema := arguments.get("state_schema"):
            arguments.item(
                ["state_schema=", self._helper("agent_state", schema.value)], "state_schema"
            )
        self._add_name()

    def _subagent_tools(self) -> Group:
        arguments = self.arguments
        if self.traits.has_tools and not self.traits.has_plain_tool_list:
            wrap: list[list[Part]] = (
                [[f"wrap={self.names.helper('task_tool')}"]] if self.as_tasks else []
            )
            both = arguments["tools"].value, arguments["agents"].value
            return self._helper("with_subagents", *both, *self._tool_options(), *wrap)
        subagents = arguments.elements("agents")
        if subagents is None:
            subagents = self._for_each(arguments["agents"].value)
        else:
            for item in subagents.items:
                item.parts = self._wrapped_element(item.parts[0])
        if not self.traits.has_tools:
            return subagents
        tools = arguments.elements("tools") or Group(
            "[", [Item(["*", _atom(arguments["tools"].value)])], "]"
        )
        if subagents.is_comprehension:
            tools.items.append(Item(["*", subagents]))
        else:
            tools.items += subagents.items
            tools.before_closing += filter(
                None, [subagents.beside_opening.strip(), *subagents.before_closing]
            )
        return tools

    def _wrapped_element(self, element: Part) -> list[Part]:
        if isinstance(element, Copied) and isinstance(element.node, ast.Starred):
            several = Copied(element.node.value, element.text[1:].lstrip(), element.indent)
            return ["*", self._for_each(several)]
        return [self._subagent_tool(element)]

    def _for_each(self, agents: Copied) -> Group:
        loop = Item([f"for {self.loop_variable} in ", _atom(agents)])
        return Group(
            "[", [Item([self._subagent_tool(self.loop_variable)]), loop], "]", is_comprehension=True
        )

    def _subagent_tool(self, agent: Part) -> Group:
        return self._helper(
            "task_tool" if self.as_tasks else "subagent_tool", agent, *self._tool_options()
        )

    def _tool_options(self) -> list[list[Part]]:
        arguments, mode = self.arguments, self.arguments.get("output_mode")
        returns: Part
        if mode is None or mode.literal:
            returns = self.names.helper("full_history" if mode else "last_message")
        else:
            returns = self._helper("returns_for", mode.value)
        options: list[list[Part]] = [["returns=", returns]]
        options += arguments.keyword("prefix", "handoff_tool_prefix")
        if not self.as_tasks:
            options += arguments.keyword("handoff_messages", "add_handoff_messages")
        if schema := arguments.get("state_schema"):
            options.append(["state=", self._helper("shared_state", schema.value)])
        return options


def _atom(value: Copied) -> Copied:
    """In parentheses where `*` or `in` would otherwise bind to a part of it."""
    if isinstance(value.node, (*_ATOMS, ast.BinOp, ast.Await, ast.GeneratorExp)):
        return value
    return Copied(value.node, f"({value.text})", value.indent)


def _bare(value: Copied) -> Copied:
    """Without parentheses that only served to put a name on a line of its own."""
    name = re.fullmatch(r"\(\s*([\w.]+)\s*\)", value.text)
    return replace(value, text=name[1]) if name else value
