"""The rule `react-workers`: `create_react_agent` becomes `create_agent` where that is the same."""

import ast
from collections import defaultdict

from codemods.knowledge.codes import sites as site_codes
from codemods.knowledge.codes import upgrade as codes
from codemods.model.findings import Finding
from codemods.model.sites import Site
from codemods.python.calls import SupervisorCall
from codemods.python.editor import Editors
from codemods.python.project import Project, Ref
from codemods.python.upgrade import react_calls
from codemods.python.upgrade.call_edits import (
    CallRewrite,
    holds_library_name,
    import_of,
    is_call_of,
    is_open_ended,
    rename_keyword,
)
from codemods.python.upgrade.surroundings import Surroundings
from codemods.python.upgrade.worker_values import is_model_or_name, is_plain_prompt
from codemods.python.values import keyword

SAME_OPTIONS = (
    "model",
    "tools",
    "prompt",
    "name",
    "checkpointer",
    "store",
    "context_schema",
    "debug",
)
# What may be read of a worker without meeting the names of its nodes.
_SHAPELESS = ("name", "invoke", "ainvoke", "batch", "abatch")


def react_workers(
    project: Project, migrated: list[tuple[SupervisorCall, Site]]
) -> dict[Ref, list[Site]]:
    """Each call of `create_react_agent` that makes a worker, with the sites that it serves."""
    found = defaultdict(list)
    for call, site in migrated:
        for maker in (maker for worker in call.workers for maker in worker.made_by):
            if is_call_of(project, maker.module, maker.node, react_calls.REACT_AGENT):
                found[maker].append(site)
    return found


class ReactWorker:
    def __init__(self, project: Project, editors: Editors, maker: Ref) -> None:
        assert isinstance(maker.node, ast.Call)
        self._project, self._module, self._call = project, maker.module, maker.node
        self._editors = editors

    def objection(self, sites: list[Site], surroundings: Surroundings) -> Finding | None:
        reason = (
            self._differing_argument(surroundings)
            or _differing_site(sites)
            or self._direct_reader()
            or surroundings.why_workers_stay(self._module.path)
            or self._lack_of_helpers(sites)
        )
        message = f"This worker stays on the deprecated `create_react_agent`: {reason}."
        location = self._module.location(self._call)
        return codes.REACT_WORKER_LEFT.at(location, message) if reason else None

    def convert(self, *, keep_tool_errors: bool) -> None:
        module, call = self._module, self._call
        editor, near = self._editors.of(module), import_of(module, call.func)
        assert near
        for argument in call.keywords:
            if argument.arg == "prompt":
                rename_keyword(editor, module, argument, "system_prompt")
        rewrite = CallRewrite(editor, call)
        rewrite.set_function(editor.imported("langchain.agents", "create_agent", near=near))
        if not react_calls.has_no_tools(call):
            helpers = ["AnswerAtStepLimit", *(["ToolErrorsToModel"] if keep_tool_errors else [])]
            middleware = ", ".join(f"{editor.helper(name, near=near)}()" for name in helpers)
            rewrite.append(f"middleware=[{middleware}]")
        rewrite.write()

    def _lack_of_helpers(self, sites: list[Site]) -> str:
        """Pasting helpers into a worker's file would cost more than the deprecation does."""
        module = self._module
        has_them = any(site.target and site.location.path == module.path for site in sites)
        if has_them or react_calls.has_no_tools(self._call) or self._editors.placement.home(module):
            return ""
        return (
            "it needs a helper to stop at the step limit, which this file may not be able to import"
        )

    def _differing_argument(self, surroundings: Surroundings) -> str:
        project, module, call = self._project, self._module, self._call
        model, tools = react_calls.model_argument(call), react_calls.tools_argument(call)
        if is_open_ended(call) or not model or not tools or call.args[2:]:
            return "its arguments are not written out"
        if not import_of(module, call.func):
            return "the function is not called by the name that it was imported as"
        if holds_library_name(project, module, call):
            return "it has a tool from the supervisor library"
        if others := [k.arg for k in call.keywords if k.arg not in SAME_OPTIONS]:
            return f"`create_agent` has no `{others[0]}` that works the same way"
        if not is_model_or_name(project, Ref(module, model)):
            return "its model may have tools or settings bound, which `create_agent` would drop"
        prompt = keyword(call, "prompt")
        if prompt and not is_plain_prompt(project, Ref(module, prompt)):
            return "its prompt may be more than text, which `create_agent` does not take"
        if surroundings.has_tool_nodes and not react_calls.is_written_list(
            project, Ref(module, tools)
        ):
            return "its tools may be a `ToolNode`, which `create_agent` does not take"
        return ""

    def _direct_reader(self) -> str:
        module = self._module
        parent = module.parents[self._call]
        targets = parent.targets if isinstance(parent, ast.Assign) else []
        bindings = filter(None, map(module.scopes.binding_at, targets))
        for use in (use for b in bindings for use in self._project.references(module, b)):
            reader = use.module.parents[use.node]
            if isinstance(reader, ast.Attribute) and reader.attr not in _SHAPELESS:
                where = use.module.location(reader)
                return f"{where} may see that its node `agent` would be named `model`"
        return ""


def _differing_site(sites: list[Site]) -> str:
    for site in sites:
        if site.target == "graph":
            return "its supervisor keeps its shape, and the node `agent` would be named `model`"
        if any(note.code == site_codes.STORED_THREADS for note in (*site.notes, *site.tool_notes)):
            return "a stored thread may be paused at its node `agent`, which would be named `model`"
    return ""
