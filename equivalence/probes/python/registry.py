"""Keeps every graph that the app builds while it loads."""

import functools
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel
from langgraph.store.memory import InMemoryStore

from .hooks import after_import
from .place import AppFolder
from .stubs import Anything


@dataclass
class LibraryCall:
    """What the app passed to `create_supervisor`."""

    workers: list[Any]
    supervisor: str
    structured: bool
    place: tuple[str, int]


@dataclass
class FirstCall:
    """The arguments with which the app began to run a graph, before the probe stopped it."""

    input: Any = None
    config: Any = None
    options: dict[str, Any] = field(default_factory=dict)


@dataclass
class Known:
    """A graph. A copy of it, as `with_config` makes, takes its place."""

    id: int
    graph: Any
    place: tuple[str, int]
    compiled_by: str
    """`app`, `probe`, or `framework` when `create_agent` or the like did it."""
    first_call: FirstCall = field(default_factory=FirstCall)

    @property
    def builder(self) -> Any:
        return getattr(self.graph, "builder", None)


class Registry:
    """Watches `create_supervisor`, `compile` and `copy`."""

    def __init__(self, app: AppFolder) -> None:
        self.watching = True
        self.graphs: list[Known] = []
        self.library_calls: dict[Any, LibraryCall] = {}
        self.middleware: dict[Any, list[Any]] = {}
        """Of each builder that `create_agent` made."""
        self._app = app
        self._by_object: dict[int, tuple[Any, Known]] = {}
        self._builders: dict[Any, tuple[str, int]] = {}

    def install(self) -> None:
        self._watch_builders()
        self._watch_copies()
        after_import("langgraph_supervisor.supervisor", self._watch_library)
        after_import("langchain.agents.factory", self._watch_agents)

    def find(self, graph: Any) -> Known | None:
        found = self._by_object.get(id(graph))
        return found[1] if found else None

    def add(self, graph: Any, compiled_by: str = "framework") -> Known:
        known = self.find(graph)
        if known is None:
            known = Known(len(self.graphs), graph, self._app.caller(), compiled_by)
            self.graphs.append(known)
            self._by_object[id(graph)] = graph, known
        return known

    def current(self) -> list[Known]:
        """List the graphs that the app would run, with its uncompiled builders compiled."""
        compiled = {known.builder for known in self.graphs}
        for builder, place in list(self._builders.items()):
            if builder not in compiled:
                with suppress(ValueError):  # The app has not finished building it.
                    known = self.add(builder.compile())
                    known.compiled_by, known.place = "probe", place
        by_app = {known.builder for known in self.graphs if known.compiled_by == "app"}
        return [k for k in self.graphs if k.compiled_by == "app" or k.builder not in by_app]

    def _watch_builders(self) -> None:
        create, compile_graph = StateGraph.__init__, StateGraph.compile

        @functools.wraps(create)
        def watched_create(builder: Any, *args: Any, **kwargs: Any) -> None:
            create(builder, *args, **kwargs)
            if self.watching:
                self._builders[builder] = self._app.caller()

        @functools.wraps(compile_graph)
        def watched_compile(builder: Any, checkpointer: Any = None, **options: Any) -> Any:
            if isinstance(checkpointer, Anything):
                checkpointer = InMemorySaver()
            if isinstance(options.get("store"), Anything):
                options["store"] = InMemoryStore()
            graph = compile_graph(builder, checkpointer, **options)
            if self.watching:
                by_app = self._app.holds(sys._getframe(1).f_code.co_filename)
                self.add(graph, "app" if by_app else "framework")
            return graph

        StateGraph.__init__ = watched_create  # type: ignore[assignment,method-assign]
        StateGraph.compile = watched_compile  # type: ignore[assignment,method-assign]

    def _watch_copies(self) -> None:
        copy = Pregel.copy

        def watched_copy(graph: Any, update: dict[str, Any] | None = None) -> Any:
            made = copy(graph, update)
            if known := self.find(graph):
                self._by_object[id(made)] = made, known
                if self.watching:
                    known.graph = made
            return made

        Pregel.copy = watched_copy  # type: ignore[assignment,method-assign]

    def _watch_agents(self, module: ModuleType) -> None:
        create_agent = module.create_agent

        @functools.wraps(create_agent)
        def watched(*args: Any, **options: Any) -> Any:
            agent = create_agent(*args, **options)
            self.middleware[agent.builder] = list(options.get("middleware") or ())
            return agent

        vars(module)["create_agent"] = watched

    def _watch_library(self, module: ModuleType) -> None:
        create_supervisor = module.create_supervisor

        @functools.wraps(create_supervisor)
        def watched(agents: Any, **options: Any) -> Any:
            builder = create_supervisor(agents, **options)
            self.library_calls[builder] = LibraryCall(
                list(agents),
                options.get("supervisor_name", "supervisor"),
                options.get("response_format") is not None,
                self._app.caller(),
            )
            return builder

        vars(module)["create_supervisor"] = watched
