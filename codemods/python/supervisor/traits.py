"""What a supervisor's options may be at run time, which decides the helpers that it needs."""

import ast
from dataclasses import dataclass
from functools import cached_property

from codemods.model.files import PYTHON_ENDINGS
from codemods.python.calls import SupervisorCall, list_elements
from codemods.python.kinds import is_call_of, is_list, is_text
from codemods.python.project import Project, Ref
from codemods.python.values import keyword, possible_values

_HANDOFF_WORDS = (b"create_handoff_tool", b"handoff_destination", b"HANDOFF_DESTINATION")


@dataclass(frozen=True)
class Traits:
    prompt_is_text: bool
    has_tools: bool
    # A list, with no handoff tool in it.
    has_plain_tool_list: bool
    may_forward: bool
    may_be_tool_node: bool
    tool_errors_went_to_model: bool


class TraitReader:
    def __init__(self, project: Project) -> None:
        self._project = project

    def read(self, call: SupervisorCall, held_below_v1: bool) -> Traits:
        project = self._project
        prompt, tools = call.options.get("prompt"), call.options.get("tools")
        prompt_is_text = prompt is None or is_text(project, prompt.module, prompt.node)
        if tools is None or _is_written_empty(call, tools):
            return Traits(prompt_is_text, False, False, False, False, False)
        values = possible_values(project, tools.module, tools.node)
        nodes = [
            v.node for v in values if isinstance(v, Ref) and is_call_of(project, v, "ToolNode")
        ]
        listed = is_list(project, tools.module, tools.node)
        ordinary = self._has_only_functions(tools)
        # A ToolNode that says nothing about errors is told to by the `changed-defaults` rule.
        handles_errors = any(
            isinstance(n, ast.Call) and keyword(n, "handle_tool_errors") for n in nodes
        )
        return Traits(
            prompt_is_text,
            has_tools=True,
            has_plain_tool_list=listed and (ordinary or not self._project_has_handoffs),
            may_forward=not ordinary and self._mentions(b"create_forward_message_tool"),
            may_be_tool_node=not listed and self._mentions(b"ToolNode"),
            tool_errors_went_to_model=held_below_v1 and not handles_errors,
        )

    def _has_only_functions(self, tools: Ref) -> bool:
        elements, complete = list_elements(self._project, tools)
        return complete and not any(
            not isinstance(value, Ref)
            or not isinstance(value.node, ast.FunctionDef | ast.AsyncFunctionDef)
            or any(word.decode() in value.module.text for word in _HANDOFF_WORDS[1:])
            for element in elements
            for value in possible_values(self._project, element.module, element.node)
        )

    @cached_property
    def _project_has_handoffs(self) -> bool:
        return self._mentions(*_HANDOFF_WORDS)

    def _mentions(self, *words: bytes) -> bool:
        return bool(self._project.tree.containing(words, PYTHON_ENDINGS))


def _is_written_empty(call: SupervisorCall, tools: Ref) -> bool:
    in_call = (
        isinstance(argument := tools.module.parents[tools.node], ast.keyword)
        and argument in call.node.keywords
    )
    return in_call and ast.unparse(tools.node) in ("None", "[]")
