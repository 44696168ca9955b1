"""The rule `react-workers`: `create_react_agent` becomes `create_agent` where that is the same."""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass

from codemods.knowledge.codes import upgrade as codes
from codemods.model.findings import Finding
from codemods.model.sites import Site
from codemods.python.calls import SupervisorCall
from codemods.python.editor import Editors
from codemods.python.project import Origin, Project, Ref
from codemods.python.upgrade import react_calls, surroundings
from codemods.python.upgrade.app_files import server_settings
from codemods.python.upgrade.call_edits import (
    CallRewrite,
    holds_library_name,
    import_of,
    is_call_of,
    is_open_ended,
    rename_keyword,
)
from codemods.python.upgrade.step_limit import bind_limit
from codemods.python.upgrade.surroundings import Surroundings
from codemods.python.upgrade.worker_values import described, other_than_model, other_than_text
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
_RENAMED = "the node `agent` would be named `model`"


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


@dataclass(frozen=True)
class Kept:
    """What a converted worker must be told, since `create_agent` would not do it by itself."""

    tool_errors: bool
    # The default recursion limit, which `create_agent` replaces with its own.
    step_limit: int | None
    limit_from_environment: bool
    # Whether a run can come to a limit at all, and so to the apology that goes before it.
    apology: bool

    def middleware(self, call: ast.Call) -> list[str]:
        wanted = {"AnswerAtStepLimit": self.apology, "ToolErrorsToModel": self.tool_errors}
        return [] if react_calls.has_no_tools(call) else [name for name in wanted if wanted[name]]


class ReactWorker:
    def __init__(
        self, project: Project, editors: Editors, maker: Ref, kept: Kept, *, as_tasks: bool
    ) -> None:
        assert isinstance(maker.node, ast.Call)
        self._project, self._module, self._call = project, maker.module, maker.node
        self._editors, self._kept, self._as_tasks = editors, kept, as_tasks

    def objection(
        self, sites: list[Site], around: Surroundings, app: Surroundings
    ) -> Finding | None:
        """`around` is the worker's project, and `app` the files that its team is built from."""
        reason = (
            self._differing_argument(app)
            or self._direct_reader()
            or _differing_code(around, app)
            or self._differing_site(sites, around)
            or self._lack_of_helpers(sites)
        )
        message = f"This worker stays on the deprecated `create_react_agent`: {reason}."
        location = self._module.location(self._call)
        return codes.REACT_WORKER_LEFT.at(location, message) if reason else None

    @property
    def loses_apology(self) -> bool:
        return not (self._kept.apology or react_calls.has_no_tools(self._call))

    def convert(self) -> None:
        module, call = self._module, self._call
        editor, near = self._editors.of(module), import_of(module, call.func)
        assert near
        for argument in call.keywords:
            if argument.arg == "prompt":
                rename_keyword(editor, module, argument, "system_prompt")
        rewrite = CallRewrite(editor, call)
        for argument in filter(_is_default_version, call.keywords):
            rewrite.remove(argument)
        rewrite.set_function(editor.imported("langchain.agents", "create_agent", near=near))
        if helpers := self._kept.middleware(call):
            middleware = ", ".join(f"{editor.helper(name, near=near)}()" for name in helpers)
            rewrite.append(f"middleware=[{middleware}]")
        rewrite.write()
        limit = self._kept.step_limit
        if limit or self._kept.limit_from_environment:
            from_helper = self._kept.limit_from_environment
            bind_limit(
                editor,
                call,
                editor.helper("RECURSION_LIMIT", near=near) if from_helper else str(limit),
            )

    def _lack_of_helpers(self, sites: list[Site]) -> str:
        """Pasting helpers into a worker's file would cost more than the deprecation does."""
        module, helpers = self._module, self._kept.middleware(self._call)
        if helpers and self._as_tasks:
            return f"it needs `{helpers[0]}`, and `--context task` writes no helpers for it"
        has_them = any(site.target and site.location.path == module.path for site in sites)
        if has_them or not helpers or self._editors.placement.home(module):
            return ""
        return f"it needs `{helpers[0]}`, and no import of the helpers works from this file"

    def _differing_argument(self, app: Surroundings) -> str:
        project, module, call = self._project, self._module, self._call
        model, tools = react_calls.model_argument(call), react_calls.tools_argument(call)
        if is_open_ended(call) or not model or not tools or call.args[2:]:
            return "its arguments are not written out"
        if not import_of(module, call.func):
            return "the function is not called by the name that it was imported as"
        if holds_library_name(project, module, call):
            return "it has a tool from the supervisor library"
        if others := [
            k.arg for k in call.keywords if k.arg not in SAME_OPTIONS and not _is_default_version(k)
        ]:
            return f"`create_agent` has no `{others[0]}` that works the same way"
        models = other_than_model(project, Ref(module, model))
        if source := self._source(models, app, surroundings.BOUND_MODEL):
            return f"its model {source}, and `create_agent` drops what is bound to a model"
        prompt = keyword(call, "prompt")
        prompts = other_than_text(project, Ref(module, prompt)) if prompt else []
        if source := self._source(prompts, app, surroundings.CALLABLE_PROMPT):
            return f"its prompt {source}, and `create_agent` takes only text"
        is_list = react_calls.is_written_list(project, Ref(module, tools))
        if not is_list and (where := app.find(surroundings.TOOL_NODE)):
            return f"its tools can be the `ToolNode` at {where}, which `create_agent` does not take"
        return ""

    def _source(self, values: list[Origin], app: Surroundings, maker: re.Pattern[bytes]) -> str:
        """A value that cannot be followed counts if the app makes one of the wrong kind at all."""
        if seen := next(filter(None, (described(self._project, value) for value in values)), ""):
            return seen
        where = app.find(maker) if values else None
        return f"can be the one at {where}" if where else ""

    def _differing_site(self, sites: list[Site], around: Surroundings) -> str:
        """A supervisor that keeps its shape keeps its streams and threads, down to this node."""
        if any(site.reads_inner_nodes for site in sites):
            return "a reader of its supervisor names the node `agent`, which would be named `model`"
        for site in (site for site in sites if site.target != "tools"):
            if where := around.find(surroundings.INNER_NODES):
                return f"{where} sees inside workers, where {_RENAMED}"
            if site.threads_stored_at:
                return f"{site.threads_stored_at} stores threads, in which {_RENAMED}"
            if settings := server_settings(self._project, site.location.path):
                return f"{settings} serves its supervisor's graph, in which {_RENAMED}"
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
                return f"{where} reads its `{reader.attr}`, where {_RENAMED}"
        return ""


def _is_default_version(argument: ast.keyword) -> bool:
    return argument.arg == "version" and getattr(argument.value, "value", None) == "v2"


def _differing_code(around: Surroundings, app: Surroundings) -> str:
    if where := around.reader_of_agent_node:
        return f"{where} names the node `agent`, which would be named `model`"
    if where := around.find(surroundings.PATCHED):
        return f"{where} patches that function"
    if where := app.find(surroundings.RETURN_DIRECT):
        return f"{where} sets `return_direct`, and `create_agent` goes on if two tools are called"
    return ""
