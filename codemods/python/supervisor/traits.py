"""What a supervisor's options may be at run time, which decides the helpers that it needs."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from codemods.model.files import PYTHON_ENDINGS
from codemods.model.served import served_graphs
from codemods.python.calls import SupervisorCall, list_elements
from codemods.python.emit.features import Feature
from codemods.python.kinds import is_call_of, is_list, is_text
from codemods.python.project import PythonCodebase, Ref
from codemods.python.supervisor.old_python import loses_async_callbacks
from codemods.python.supervisor.passed_on import PassedOn, passed_on_options
from codemods.python.supervisor.typed import is_type_checked, is_typed_as_runnable
from codemods.python.values import keyword, possible_values
from codemods.python.vocabulary import Vocabulary

_HAND_WRITTEN_HANDOFF = ("handoff_destination", "HANDOFF_DESTINATION")
_HANDOFF_TOOLS = ("create_handoff_tool", *_HAND_WRITTEN_HANDOFF)
_PREBUILT_AGENTS = ("create_agent", "create_react_agent")
_OTHER_PROVIDERS = tuple(
    f"langchain_{name}." for name in ("openai", "google_genai", "groq", "mistralai", "ollama")
)
_WAYS_TO_CLAUDE = ("anthropic", "Bedrock", "init_chat_model", "LiteLLM")
# A prebuilt agent with only these arguments adds messages, and rewrites none.
_PLAIN_AGENT_ARGUMENTS = {"model", "tools", "name", "prompt", "system_prompt", "checkpointer"}
_WAYS_TO_REWRITE = ("StateGraph", "MessageGraph", "middleware", "_hook", "entrypoint", "deepagents")
_SYNC_RUNS = ("invoke", "stream", "batch")
_LIMIT_VARIABLE = "LANGGRAPH_DEFAULT_RECURSION_LIMIT"
_SETTINGS_FILES = (".env", ".example", ".yml", ".yaml", ".toml", ".json", ".sh", "Dockerfile")


@dataclass(frozen=True)
class Traits:
    prompt_is_text: bool
    # What the helpers must be able to do in this project, whatever the options.
    features: frozenset[Feature]
    # These two are asked only where the answer matters, since they may read many files.
    runs: Callable[[], Literal["sync", "async", "both"]]
    workers_may_rewrite: Callable[[], bool]
    held_below_v1: bool
    step_limit: int | None
    limit_from_environment: bool
    may_reach_limit: bool
    loses_async_callbacks: bool
    passed_on: PassedOn | None
    is_type_checked: bool
    model_needs_cast: bool
    has_tools: bool = False
    # A list, with no handoff tool in it.
    has_plain_tool_list: bool = False
    may_forward: bool = False
    may_be_tool_node: bool = False
    tool_errors_went_to_model: bool = False


class TraitReader:
    def __init__(self, project: PythonCodebase) -> None:
        self._project, self._app = project, Vocabulary(project)
        self._runs = cache(self._find_how_it_runs)
        self.sets_default_limit = cache(self._find_default_limit)

    def read(self, call: SupervisorCall, held_below_v1: bool, step_limit: int | None) -> Traits:
        project = self._project
        passed_on = passed_on_options(project, call) if call.open_ended else None
        prompts = _values_of("prompt", call, passed_on)
        is_checked, model = is_type_checked(project, call.module), call.options.get("model")
        traits = Traits(
            prompt_is_text=all(is_text(project, each.module, each.node) for each in prompts),
            features=self._features(call, step_limit),
            runs=self._runs,
            workers_may_rewrite=lambda: self._workers_may_rewrite(call),
            held_below_v1=held_below_v1,
            step_limit=step_limit,
            may_reach_limit=bool(step_limit or self._sets_a_limit() or served_graphs(project.tree)),
            limit_from_environment=self.sets_default_limit(),
            loses_async_callbacks=loses_async_callbacks(project, call.module.path),
            passed_on=passed_on,
            is_type_checked=is_checked,
            model_needs_cast=is_checked and bool(model and is_typed_as_runnable(project, model)),
        )
        tools = call.options.get("tools")
        if passed_on and "tools" in passed_on.values:
            tools = Ref(call.module, passed_on.mapping)  # It may be anything, None included.
        if tools is None or _is_written_empty(call, tools):
            return traits
        return self._with_tools(traits, call, tools)

    def assumes_local_workers(self, call: SupervisorCall) -> bool:
        """Tell whether a worker comes from out of sight, in a project with no remote graph."""
        return not self._are_seen_to_be_local(call) and not self._app.has("RemoteGraph")

    def _with_tools(self, traits: Traits, call: SupervisorCall, tools: Ref) -> Traits:
        project, app = self._project, self._app
        is_listed = is_list(project, tools.module, tools.node)
        are_functions = self._has_only_functions(tools)
        # A ToolNode that says nothing about errors is told to by the `changed-defaults` rule.
        handles_errors = any(
            isinstance(value, Ref)
            and isinstance(value.node, ast.Call)
            and is_call_of(project, value, "ToolNode")
            and keyword(value.node, "handle_tool_errors")
            for value in possible_values(project, tools.module, tools.node)
        )
        had_old_default = traits.held_below_v1 and not handles_errors
        return replace(
            traits,
            has_tools=True,
            has_plain_tool_list=is_listed and (are_functions or not app.has(*_HANDOFF_TOOLS)),
            may_forward=not are_functions and app.has("create_forward_message_tool"),
            may_be_tool_node=not is_listed and app.has("ToolNode"),
            tool_errors_went_to_model=call.reports_tool_errors or had_old_default,
        )

    def _has_only_functions(self, tools: Ref) -> bool:
        elements, is_complete = list_elements(self._project, tools)
        return is_complete and all(
            isinstance(value, Ref)
            and isinstance(value.node, ast.FunctionDef | ast.AsyncFunctionDef)
            and not self._app.has_in(value.module, *_HAND_WRITTEN_HANDOFF)
            for element in elements
            for value in possible_values(self._project, element.module, element.node)
        )

    def _features(self, call: SupervisorCall, step_limit: int | None) -> frozenset[Feature]:
        app, features = self._app, set()
        may_hand_off = ("tools" in call.options or call.open_ended) and app.has(*_HANDOFF_TOOLS)
        if step_limit:
            features.add(Feature.LIMIT_OF_25)
        if step_limit or self._sets_a_limit() or not self._are_seen_to_be_local(call):
            features.add(Feature.OWN_LIMITS)
        if not self._are_all_prebuilt(call):
            features.add(Feature.CUSTOM_AGENTS)
        if self._may_use_claude(call):
            features.add(Feature.CLAUDE)
        are_all_local = call.all_workers_known and self._are_seen_to_be_local(call)
        if not are_all_local and app.has("RemoteGraph"):
            features.add(Feature.REMOTE_AGENTS)
        if may_hand_off and app.has("add_handoff_messages"):
            features.add(Feature.HIDDEN_CALLS)
        if app.has("handle_tool_errors"):
            features.add(Feature.UNHANDLED_ARGUMENTS)
        # The library took a bound model only if it had been given the handoff tools.
        may_bind_handoffs = app.has(*_HANDOFF_TOOLS, "transfer_to_") and app.has("bind")
        if may_bind_handoffs and not self._has_model_from(call, "langchain"):
            features.add(Feature.BOUND_MODEL)
        return frozenset(features)

    def _are_seen_to_be_local(self, call: SupervisorCall) -> bool:
        makers = [maker for worker in call.workers for maker in worker.made_by]
        return _are_in_sight(call) and all(map(self._makes_local_graph, makers))

    def _makes_local_graph(self, maker: Ref) -> bool:
        if not isinstance(maker.node, ast.Call):
            return True  # A functional workflow.
        function = maker.node.func
        if isinstance(function, ast.Attribute) and function.attr in ("compile", "with_config"):
            return True
        is_remote = is_call_of(self._project, maker, "RemoteGraph")
        return not is_remote and self._is_made_by(maker, "langchain", "langgraph")

    def _workers_may_rewrite(self, call: SupervisorCall) -> bool:
        """Tell whether a worker may rewrite earlier messages, as one that redacts them does."""
        if not _are_in_sight(call) or self._app.has("Command"):
            return True
        makers = [maker for worker in call.workers for maker in worker.made_by]
        if call.all_workers_known and all(map(self._makes_plain_agent, makers)):
            return False
        return self._app.has(*_WAYS_TO_REWRITE)

    def _makes_plain_agent(self, maker: Ref) -> bool:
        return (
            isinstance(maker.node, ast.Call)
            and is_call_of(self._project, maker, *_PREBUILT_AGENTS)
            and {argument.arg for argument in maker.node.keywords} <= _PLAIN_AGENT_ARGUMENTS
        )

    def _are_all_prebuilt(self, call: SupervisorCall) -> bool:
        """Tell whether each worker is a prebuilt agent, whose messages are objects with ids."""
        makers = [maker for worker in call.workers for maker in worker.made_by]
        prebuilt = (is_call_of(self._project, maker, *_PREBUILT_AGENTS) for maker in makers)
        is_whole = call.all_workers_known and _are_in_sight(call)
        return is_whole and all(prebuilt) and not self._app.has("state_schema")

    def _may_use_claude(self, call: SupervisorCall) -> bool:
        """Tell whether the supervisor or a worker may run on Claude. A model's name may say so."""
        if not self._has_model_from(call, *_OTHER_PROVIDERS):
            return True
        if not self._are_seen_to_be_local(call) or self._app.has(*_WAYS_TO_CLAUDE):
            return True
        makers = [maker for worker in call.workers for maker in worker.made_by]
        return any(map(self._may_name_its_model, makers))

    def _may_name_its_model(self, maker: Ref) -> bool:
        """Tell whether a prebuilt agent may be given a string, which can name any provider."""
        if not isinstance(maker.node, ast.Call):
            return False
        model = maker.node.args[0] if maker.node.args else keyword(maker.node, "model")
        values = possible_values(self._project, maker.module, model) if model else []
        is_prebuilt = is_call_of(self._project, maker, *_PREBUILT_AGENTS)
        return is_prebuilt and not all(
            isinstance(value, Ref) and self._is_made_by(value, *_OTHER_PROVIDERS)
            for value in values
        )

    def _sets_a_limit(self) -> bool:
        return self._app.has("recursion_limit") or self.sets_default_limit()

    def _has_model_from(self, call: SupervisorCall, *packages: str) -> bool:
        model = call.options.get("model")
        return model is not None and all(
            isinstance(value, Ref) and self._is_made_by(value, *packages)
            for value in possible_values(self._project, model.module, model.node)
        )

    def _is_made_by(self, value: Ref, *packages: str) -> bool:
        function = getattr(value.node, "func", None)
        names = self._project.qualified_names(value.module, function) if function else ()
        return any(name.startswith(packages) for name in names)

    def _find_how_it_runs(self) -> Literal["sync", "async", "both"]:
        """Tell how the app runs its graphs. Async code or MCP tools may make a worker async."""
        uses_async = self._app.has("ainvoke", "astream", "asyncio", "mcp", "coroutine")
        if not (uses_async or self._defines_async_function()):
            return "sync"
        return "both" if self._has_sync_run() else "async"

    def _defines_async_function(self) -> bool:
        for path in self._project.tree.containing([b"async def"], PYTHON_ENDINGS):
            module = self._project.module(path)
            if module is None or module.nodes(ast.AsyncFunctionDef):
                return True
        return False

    def _has_sync_run(self) -> bool:
        calls = [f".{method}(".encode() for method in _SYNC_RUNS]
        for path in self._project.tree.containing(calls, PYTHON_ENDINGS):
            module = self._project.module(path)
            if module is None or any(a.attr in _SYNC_RUNS for a in module.nodes(ast.Attribute)):
                return True
        return False

    def _find_default_limit(self) -> bool:
        in_settings = self._project.tree.containing([_LIMIT_VARIABLE.encode()], _SETTINGS_FILES)
        return bool(in_settings) or self._app.has(_LIMIT_VARIABLE)


def _values_of(option: str, call: SupervisorCall, passed_on: PassedOn | None) -> list[Ref]:
    if option in call.options:
        return [call.options[option]]
    return passed_on.values.get(option, []) if passed_on else []


def _are_in_sight(call: SupervisorCall) -> bool:
    return bool(call.workers) and all(worker.made_by for worker in call.workers)


def _is_written_empty(call: SupervisorCall, tools: Ref) -> bool:
    argument = tools.module.parents[tools.node]
    is_in_call = isinstance(argument, ast.keyword) and argument in call.node.keywords
    return is_in_call and ast.unparse(tools.node) in ("None", "[]")
