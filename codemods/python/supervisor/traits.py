"""What a supervisor's options may be at run time, which decides the helpers that it needs."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal

from codemods.model.files import PYTHON_ENDINGS
from codemods.python.calls import SupervisorCall, list_elements
from codemods.python.emit.requests import WRITTEN_EARLIER
from codemods.python.kinds import is_call_of, is_list, is_text
from codemods.python.project import Project, Ref
from codemods.python.upgrade.app_files import contents
from codemods.python.values import keyword, possible_values

_HANDOFF_WORDS = (b"create_handoff_tool", b"handoff_destination", b"HANDOFF_DESTINATION")
_WAYS_TO_EDIT = (b"Graph", b"middleware", b"_hook", b"Command", b"entrypoint", b"deepagents")
_OUR_LIMIT = "recursion_limit=RECURSION_LIMIT"
_LIMIT_VARIABLE = b"LANGGRAPH_DEFAULT_RECURSION_LIMIT"
_SERVER_FILES = ("langgraph.json",)
_SETTINGS_FILES = (".env", ".example", ".yml", ".yaml", ".toml", ".json", ".sh", "Dockerfile")


@dataclass(frozen=True)
class Traits:
    prompt_is_text: bool
    # What the helpers must be able to do in this project, whatever the options.
    features: frozenset[str]
    runs: Callable[[], Literal["sync", "async", "both"]]
    # A worker may rewrite earlier messages.
    may_edit: bool
    held_below_v1: bool
    step_limit: int | None
    limit_from_environment: bool
    may_reach_limit: bool
    has_tools: bool = False
    # A list, with no handoff tool in it.
    has_plain_tool_list: bool = False
    may_forward: bool = False
    may_be_tool_node: bool = False
    tool_errors_went_to_model: bool = False


class TraitReader:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._mentions, self._runs = cache(self._search), cache(self._find_how_it_runs)

    def read(self, call: SupervisorCall, held_below_v1: bool, step_limit: int | None) -> Traits:
        project = self._project
        prompt, tools = call.options.get("prompt"), call.options.get("tools")
        features = self._features(call, step_limit)
        traits = Traits(
            prompt_is_text=prompt is None or is_text(project, prompt.module, prompt.node),
            features=features,
            runs=self._runs,
            may_edit=not _are_in_sight(call) or self._mentions(*_WAYS_TO_EDIT),
            held_below_v1=held_below_v1,
            step_limit=step_limit,
            may_reach_limit="limits" in features
            or bool(project.tree.containing([b"graphs"], _SERVER_FILES)),
            limit_from_environment=self._sets_default_limit(),
        )
        if tools is None or _is_written_empty(call, tools):
            return traits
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
        return replace(
            traits,
            has_tools=True,
            has_plain_tool_list=listed and (ordinary or not self._mentions(*_HANDOFF_WORDS)),
            may_forward=not ordinary and self._mentions(b"create_forward_message_tool"),
            may_be_tool_node=not listed and self._mentions(b"ToolNode"),
            tool_errors_went_to_model=call.reports_tool_errors
            or (held_below_v1 and not handles_errors),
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

    def assumes_local_workers(self, call: SupervisorCall) -> bool:
        """Whether a worker comes from out of sight, in a project with no remote graph."""
        makers = [maker for worker in call.workers for maker in worker.made_by]
        if _are_in_sight(call) and all(map(self._makes_local_graph, makers)):
            return False
        return not self._mentions(b"RemoteGraph")

    def _makes_local_graph(self, maker: Ref) -> bool:
        if not isinstance(maker.node, ast.Call):
            return True  # A functional workflow.
        function = maker.node.func
        if isinstance(function, ast.Attribute) and function.attr in ("compile", "with_config"):
            return True
        names = self._project.qualified_names(maker.module, function)
        return any(name.startswith(("langchain", "langgraph")) for name in names)

    def _features(self, call: SupervisorCall, step_limit: int | None) -> frozenset[str]:
        mentions = self._mentions
        makers = [maker for worker in call.workers for maker in worker.made_by]
        is_local = call.all_workers_known and not any(
            is_call_of(self._project, maker, "RemoteGraph") for maker in makers
        )
        model = call.options.get("model")
        is_bare = model is not None and all(
            isinstance(value, Ref) and self._is_made_by_a_package(value)
            for value in possible_values(self._project, model.module, model.node)
        )
        hands_off = mentions(*_HANDOFF_WORDS)
        needed = {
            "remote": not is_local and mentions(b"RemoteGraph"),
            "limits": step_limit or mentions(b"recursion_limit") or self._sets_default_limit(),
            "limit_25": step_limit,
            # The library took a bound model only if it had been given the handoff tools.
            "bound": not is_bare
            and mentions(b"bind_tools", b".bind(")
            and (hands_off or mentions(b"transfer_to_")),
            "unhandled_arguments": mentions(b"handle_tool_errors"),
            "hidden": hands_off and mentions(b"add_handoff_messages"),
        }
        return frozenset(feature for feature, is_needed in needed.items() if is_needed)

    def _is_made_by_a_package(self, value: Ref) -> bool:
        function = getattr(value.node, "func", None)
        names = self._project.qualified_names(value.module, function) if function else ()
        return any(name.startswith("langchain") for name in names)

    def _find_how_it_runs(self) -> Literal["sync", "async", "both"]:
        """A worker can be async-only only where the project has async code, or MCP tools."""
        tree = self._project.tree
        in_app = self._mentions(b"await ", b"asyncio", b"mcp", b"coroutine")
        if not (in_app or tree.containing([b"async def"], PYTHON_ENDINGS)):
            return "sync"
        return (
            "both"
            if tree.containing([b".invoke(", b".stream(", b".batch("], PYTHON_ENDINGS)
            else "async"
        )

    def _sets_default_limit(self) -> bool:
        in_settings = self._project.tree.containing([_LIMIT_VARIABLE], _SETTINGS_FILES)
        return bool(in_settings) or self._mentions(_LIMIT_VARIABLE)

    def _search(self, *words: bytes) -> bool:
        return any(word.decode() in text for text in self._app_texts for word in words)

    @cached_property
    def _app_texts(self) -> list[str]:
        """The owner's code: what an earlier run wrote says nothing about the app."""
        files = (contents(self._project, path) for path in self._project.app_paths())
        texts = (WRITTEN_EARLIER.sub("", data.decode("latin-1")) for data in files)
        return [text.replace(_OUR_LIMIT, "") for text in texts]


def _are_in_sight(call: SupervisorCall) -> bool:
    return bool(call.workers) and all(worker.made_by for worker in call.workers)


def _is_written_empty(call: SupervisorCall, tools: Ref) -> bool:
    in_call = (
        isinstance(argument := tools.module.parents[tools.node], ast.keyword)
        and argument in call.node.keywords
    )
    return in_call and ast.unparse(tools.node) in ("None", "[]")
