"""The `create_agent(...)` that replaces `create_supervisor(...)`, for each target."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from codemods.knowledge.react_supervisors import keeps_versions
from codemods.model.sites import Site
from codemods.python.editing.layout import Copied, Group, Item, Part, call
from codemods.python.editing.style import Style
from codemods.python.emit.features import Feature
from codemods.python.supervisor.arguments import Arguments
from codemods.python.supervisor.library import OPTIONS
from codemods.python.supervisor.traits import Traits

_ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.List, ast.ListComp, ast.Tuple)
# The feature of the helpers that each option needs.
_FEATURES = {
    "handoff_tool_prefix": Feature.TOOL_OPTIONS,
    "add_handoff_messages": Feature.HIDDEN_CALLS,
    "state_schema": Feature.TOOL_OPTIONS,
}


class Library(NamedTuple):
    """Imports a helper, `create_agent` or any other name, and gives its local name."""

    helper: Callable[[str], str]
    create_agent: Callable[[], str]
    imported: Callable[[str, str], str]


class GraphParts(NamedTuple):
    supervisor: Group
    # The keyword arguments of each worker's node, and those that give the graph its schemas.
    node_options: list[Item]
    schemas: list[Item]
    is_for_old_langgraph: bool


@dataclass
class NewCall:
    """Builds the new call from the old arguments, and collects the features that it needs."""

    arguments: Arguments
    site: Site
    traits: Traits
    names: Library
    style: Style
    loop_variable: str
    # With `--context task`: the helper's name, or what makes each worker's plain tool.
    tool_helper: str = "subagent_tool"
    plain_tool: Callable[[Part], Part] | None = None
    features: set[Feature] = field(default_factory=set)

    def as_tools(self) -> Group:
        arguments = self.arguments
        given = [
            n for n in ("tools", "add_handoff_messages", "handoff_tool_prefix") if arguments.get(n)
        ]
        item = arguments.item(["tools=", self._subagent_tools()], "agents", "output_mode", *given)
        if self.site.keep and self.site.keep_reason:
            item.above.append(f"# keep=: {' '.join(self.site.keep_reason.split())}")
        self.features |= {feature for name, feature in _FEATURES.items() if arguments.get(name)}
        # Only a transcript passes on more of a worker's messages than its own last one.
        if arguments.get("output_mode") and self.traits.workers_may_rewrite():
            self.features.add(Feature.REWRITES)
        forwards = [Item([self._helper("EndOnForward")])] if self.traits.may_forward else []
        self._add_agent_arguments(forwards, [])
        self._add_context_schema()
        return Group(f"{self.names.create_agent()}(", arguments.take_items(), ")")

    def as_graph(self, keeps_react_agent: bool) -> GraphParts:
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
            at_limit = self.traits.has_tools and self.traits.may_reach_limit
            last = [Item([self._helper("AnswerAtStepLimit")])] if at_limit else []
            self._add_agent_arguments([], last)
        supervisor = Group(f"{function}(", arguments.take_items(), ")")
        self._pass_on("output_mode", "output_mode")
        back = "add_handoff_back_messages"
        self._pass_on(
            "handoff_back_messages", back if arguments.get(back) else "add_handoff_messages"
        )
        node_options = arguments.take_items()
        self._pass_on("state_schema", "state_schema")
        self._add_context_schema()
        return GraphParts(supervisor, node_options, arguments.take_items(), self.keeps_versions)

    @property
    def keeps_versions(self) -> bool:
        """Whether the project stays on LangGraph 0.x."""
        return keeps_versions(self.site)

    def _helper(self, name: str, *arguments: Part | list[Part]) -> Group:
        return call(self.names.helper(name), *arguments)

    def _pass_on(self, keyword: str, option: str) -> None:
        for parts in self.arguments.keyword(keyword, option):
            self.arguments.item(parts, option)

    def _add_context_schema(self) -> None:
        option = "config_schema" if self.arguments.get("config_schema") else "context_schema"
        self._pass_on("context_schema", option)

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
        has_error_handling = self.traits.may_be_tool_node or self.traits.tool_errors_went_to_model
        if has_error_handling or self.arguments.get("include_agent_name"):
            self.features.add(Feature.REACT_OPTIONS)

    def _add_agent_arguments(self, first: list[Item], last: list[Item]) -> None:
        arguments = self.arguments
        if self.traits.model_needs_cast:
            chat_model = self.names.imported("langchain_core.language_models", "BaseChatModel")
            cast = call(self.names.imported("typing", "cast"), chat_model, arguments["model"].value)
            arguments.item(["model=", cast], "model")
        else:
            self._pass_on("model", "model")
        if self.traits.prompt_is_text:
            self._pass_on("system_prompt", "prompt")
        self._add_middleware(first, last)
        if schema := arguments.get("state_schema"):
            arguments.item(
                ["state_schema=", self._helper("agent_state", schema.value)], "state_schema"
            )
        if arguments.get("supervisor_name"):
            self._pass_on("name", "supervisor_name")
        else:
            arguments.item([f"name={self.style.quoted('supervisor')}"])
        for keyword, argument in arguments.additions("+keyword ").items():
            arguments.item([f"{keyword}=", argument.value], argument.name)

    def _add_middleware(self, first: list[Item], last: list[Item]) -> None:
        """Add `middleware=`. Hooks and prompts come early, to see the conversation as stored."""
        arguments, traits = self.arguments, self.traits
        sources: list[str] = []

        def layer(option: str, *more: Part) -> list[Item]:
            if not (argument := arguments.get(option)):
                return []
            sources.append(option)
            helper = OPTIONS[option].middleware or "ModelInput"
            return [Item([self._helper(helper, _bare(argument.value), *more)])]

        # After a hook's interrupt, the run may resume in a process that has not seen the model.
        model = [arguments["model"].value] if arguments.get("post_model_hook") else []
        layers: list[Item] = []
        if traits.loses_async_callbacks:
            layers.append(Item([self._helper("CallbacksOnPython310")]))
        layers += [*first, *layer("pre_model_hook")]
        layers += [] if traits.prompt_is_text else layer("prompt")
        if not self.plain_tool or Feature.BOUND_MODEL in traits.features:
            parallel = arguments.keyword("parallel_tool_calls", "parallel_tool_calls")
            if parallel:
                self.features.add(Feature.PARALLEL_CALLS)
            layers.append(Item([self._helper("SupervisorMiddleware", *parallel)]))
        layers += [*layer("include_agent_name"), *layer("post_model_hook")]
        layers += layer("response_format", *model)
        if traits.tool_errors_went_to_model:
            layers.append(Item([self._helper("ToolErrorsToModel")]))
        layers += last
        if traits.may_be_tool_node:
            layers.append(Item([self._helper("ToolNodeErrors", arguments["tools"].value)]))
        for own in arguments.additions("+middleware ").values():
            layers.append(Item([own.value]))
            sources.append(own.name)
        if layers:
            arguments.item(
                ["middleware=", Group("[", layers, "]")], *sources, "parallel_tool_calls"
            )

    def _subagent_tools(self) -> Group:
        arguments = self.arguments
        if self.traits.has_tools and not self.traits.has_plain_tool_list:
            both = arguments["tools"].value, arguments["agents"].value
            options = self._tool_options()
            if self.tool_helper != "subagent_tool":
                options.append([f"wrap={self.names.helper(self.tool_helper)}"])
            return self._helper("with_subagents", *both, *options)
        subagents = arguments.elements("agents")
        if subagents is None:
            subagents = self._for_each(arguments["agents"].value)
        else:
            for item in subagents.items:
                wrap = self._for_each if item.lead else self._subagent_tool
                item.parts[-1] = wrap(item.value)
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

    def _for_each(self, agents: Copied) -> Group:
        loop = Item([f"for {self.loop_variable} in ", _atom(agents)])
        return Group(
            "[", [Item([self._subagent_tool(self.loop_variable)]), loop], "]", is_comprehension=True
        )

    def _subagent_tool(self, agent: Part) -> Part:
        if self.plain_tool:
            return self.plain_tool(agent)
        return self._helper(self.tool_helper, agent, *self._tool_options())

    def _tool_options(self) -> list[list[Part]]:
        arguments, mode = self.arguments, self.arguments.get("output_mode")
        steps, answer = self.style.quoted("steps"), self.style.quoted("answer")
        options: list[list[Part]]
        if mode is None or mode.literal:
            options = [[f"returns={self.names.helper('full_history' if mode else 'last_message')}"]]
            keep: list[Part] = [f"keep={steps if mode else answer}"]
        else:
            options = [["returns=", self._helper("returns_for", mode.value)]]
            whole = self.style.quoted("full_history")
            keep = [f"keep={steps} if ", _atom(mode.value), f" == {whole} else {answer}"]
        if self.site.keep:
            options.append(keep)
            self.features.add(Feature.KEEP)
        options += arguments.keyword("prefix", "handoff_tool_prefix")
        options += arguments.keyword("handoff_messages", "add_handoff_messages")
        if schema := arguments.get("state_schema"):
            options.append(["state=", self._helper("shared_state", schema.value)])
        return options


def _atom(value: Copied) -> Copied:
    """Put an expression in parentheses where `*` or `in` would bind to a part of it."""
    if isinstance(value.node, (*_ATOMS, ast.BinOp, ast.Await, ast.GeneratorExp)):
        return value
    return Copied(value.node, f"({value.text})", value.indent)


def _bare(value: Copied) -> Copied:
    """Drop parentheses that only served to put a name on a line of its own."""
    name = re.fullmatch(r"\(\s*([\w.]+)\s*\)", value.text)
    return replace(value, text=name[1]) if name else value
