"""One call of `create_react_agent`: whether `create_agent` takes its arguments, and the edit."""

import ast
import re
from dataclasses import dataclass

from codemods.python.editor import Editors
from codemods.python.project import Origin, PythonCodebase, Ref
from codemods.python.upgrade import react_calls, surroundings
from codemods.python.upgrade.call_edits import (
    CallRewrite,
    holds_library_name,
    import_of,
    is_open_ended,
    rename_keyword,
)
from codemods.python.upgrade.step_limit import bind_limit
from codemods.python.upgrade.surroundings import Surroundings
from codemods.python.upgrade.worker_values import described, other_than_model, other_than_text
from codemods.python.values import keyword

_SAME_OPTIONS = ("model", "tools", "name", "checkpointer", "store", "context_schema", "debug")
_RENAMED_OPTIONS = {"prompt": "system_prompt", "config_schema": "context_schema"}


@dataclass(frozen=True)
class Kept:
    """What a converted agent must be told, since `create_agent` would not do it by itself."""

    tool_errors: bool
    # The default recursion limit, which `create_agent` replaces with its own.
    step_limit: int | None
    limit_from_environment: bool
    # Whether a run can come to a limit at all, and so to the apology that goes before it.
    apology: bool
    # On Python 3.10, an async `create_agent` does not hand its callbacks to the model.
    async_callbacks: bool


class ReactAgent:
    """The call at `maker`."""

    def __init__(self, project: PythonCodebase, maker: Ref) -> None:
        assert isinstance(maker.node, ast.Call)
        self._project, self.module, self.call = project, maker.module, maker.node
        self.location = self.module.location(self.call)
        self.has_tools = not react_calls.has_no_tools(self.call)

    def differing_argument(self, sources: Surroundings) -> str:
        """Say which argument `create_agent` would treat differently, if any.

        `sources` are the files in which its arguments may be made.
        """
        project, module, call = self._project, self.module, self.call
        model, tools = react_calls.model_argument(call), react_calls.tools_argument(call)
        if is_open_ended(call) or not model or not tools or call.args[2:]:
            return "its arguments are not written out"
        if not import_of(module, call.func):
            return "the function is not called by the name that it was imported as"
        if holds_library_name(project, module, call):
            return "it has a tool from the supervisor library"
        for argument in call.keywords:
            if not self._has_equal(argument):
                return f"`create_agent` has no `{argument.arg}` that works the same way"
        models = other_than_model(project, Ref(module, model))
        if source := self._source(models, sources, surroundings.BOUND_MODEL):
            return f"its model {source}, and `create_agent` drops what is bound to a model"
        prompt = keyword(call, "prompt")
        prompts = other_than_text(project, Ref(module, prompt)) if prompt else []
        if source := self._source(prompts, sources, surroundings.CALLABLE_PROMPT):
            return f"its prompt {source}, and `create_agent` takes only text"
        is_list = react_calls.is_written_list(project, Ref(module, tools))
        if not is_list and (where := sources.find(surroundings.TOOL_NODE)):
            return f"its tools can be the `ToolNode` at {where}, which `create_agent` does not take"
        return ""

    def middleware(self, kept: Kept) -> list[str]:
        """Return the helpers that make `create_agent` keep this behaviour."""
        helpers = ["CallbacksOnPython310"] if kept.async_callbacks else []
        if self.has_tools and kept.apology:
            helpers.append("AnswerAtStepLimit")
        if self.has_tools and kept.tool_errors:
            helpers.append("ToolErrorsToModel")
        return helpers

    def convert(self, editors: Editors, kept: Kept) -> None:
        """Write the call as one of `create_agent`."""
        module, call = self.module, self.call
        editor, near = editors.of(module), import_of(module, call.func)
        assert near
        for argument in call.keywords:
            if argument.arg in _RENAMED_OPTIONS:
                rename_keyword(editor, module, argument, _RENAMED_OPTIONS[argument.arg])
        rewrite = CallRewrite(editor, call)
        for argument in filter(_says_nothing, call.keywords):
            rewrite.remove(argument)
        rewrite.set_function(editor.imported("langchain.agents", "create_agent", near=near))
        if helpers := self.middleware(kept):
            middleware = ", ".join(f"{editor.helper(name, near=near)}()" for name in helpers)
            rewrite.append(f"middleware=[{middleware}]")
        rewrite.write()
        if kept.limit_from_environment:
            bind_limit(editor, call, editor.helper("RECURSION_LIMIT", near=near))
        elif kept.step_limit:
            bind_limit(editor, call, kept.step_limit)

    def _has_equal(self, argument: ast.keyword) -> bool:
        if argument.arg in _RENAMED_OPTIONS:
            return not keyword(self.call, _RENAMED_OPTIONS[argument.arg])
        return argument.arg in _SAME_OPTIONS or _says_nothing(argument)

    def _source(self, values: list[Origin], sources: Surroundings, maker: re.Pattern[bytes]) -> str:
        """Say where a value of the wrong kind comes from, if one of these may be one.

        A value that cannot be followed counts if `maker` shows that the files make one at all.
        """
        for value in values:
            if seen := described(self._project, value):
                return seen
        where = sources.find(maker) if values else None
        return f"can be the one at {where}" if where else ""


def _says_nothing(argument: ast.keyword) -> bool:
    """Tell whether this only spells out the default of an option that `create_agent` lacks."""
    if not isinstance(argument.value, ast.Constant):
        return False
    if argument.arg == "version":
        return argument.value.value == "v2"
    return argument.value.value is None and argument.arg not in (*_SAME_OPTIONS, *_RENAMED_OPTIONS)
