"""One app under observation: installs the interceptors, and serves the parent's requests."""

import asyncio
import runpy
import sys
from typing import Any

from .channel import Channel, Json
from .describe import Describer
from .diagnosis import is_missing
from .functions import Functions
from .graphs import follow_graphs
from .guard import Guard
from .hooks import Overlay
from .lifetime import name_place_when_ended
from .live import allow_real_models
from .loader import Loader
from .models import script_models, self_test
from .own_code import OwnCode
from .paths import ImportPaths
from .place import AppFolder
from .registry import Registry
from .runner import Runner
from .services import replace_services
from .stage import Stage
from .stubs import install_stubs
from .tools import script_tools


class Session:
    """One app's probe. Each public method is a request of the protocol."""

    def __init__(self, channel: Channel, start: Json) -> None:
        app, loop = AppFolder(start["folder"]), asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        registry = Registry(app)
        self._stage = Stage(app, registry, channel)
        self._guard = Guard(app, start["scratch"], channel)
        self._describer = Describer(registry, app)
        self._runner = Runner(self._stage, loop)
        self._functions = Functions(app, start["stub"])
        paths = ImportPaths(app, start["origin"])
        self._loader = Loader(app, paths, self._functions, self._guard, loop)
        self._scripts: dict[str, dict[str, Any]] = {}
        registry.install()
        self._functions.install()
        follow_graphs(self._stage)
        script_models(self._stage)
        if start.get("live"):
            allow_real_models(self._stage)
        script_tools(self._stage)
        self_test(loop)
        replace_services(start["mcp"])
        install_stubs(start["stub"], app)
        if start.get("library"):
            sys.meta_path.append(Overlay("langgraph_supervisor", start["library"]))
        name_place_when_ended(app, channel)
        self.own_code = OwnCode(self._stage, self._guard, self._loader)
        self._guard.allows_processes = bool(start.get("command"))
        self._guard.allows_loopback = bool(start.get("own_loopback"))
        self._guard.install(live=bool(start.get("live")))

    def set_up(self, code: str) -> None:
        self._loader.set_up(code)

    def load(self, request: Json) -> Json:
        entry = (request[key] for key in ("file", "name", "main", "dummies"))
        self._loader.be_lenient(request.get("lenient", False))
        failures = self._loader.load(*entry)
        graphs = self._describer.graphs()
        return {"failures": failures, "graphs": graphs, "made_up": self._loader.made_up}

    def import_module(self, request: Json) -> Json:
        return {"failures": self._loader.load(request["file"], "", False, ())}

    def missing(self, request: Json) -> Json:
        return {"modules": list(filter(is_missing, request["modules"]))}

    def script(self, request: Json) -> Json:
        return {"status": self.own_code.run_script(request)}

    def run(self, request: Any) -> Json:
        self._functions.ran.clear()
        self._loader.passes_over = False
        return {**self._runner.run(request), "ran": sorted(self._functions.ran)}

    def executed(self, request: Json) -> Json:
        return {
            "functions": sorted(self._functions.executed),
            "skipped_lines": sorted(self._functions.branches.skipped_lines()),
        }

    def call(self, request: Json) -> Json:
        """Hand the graphs to a script of the tool's own, which may open the user's store."""
        stage, script = self._stage, request["script"]
        stage.registry.watching = False
        graphs = [stage.registry.graphs[number].graph for number in request["graphs"]]
        if not self._scripts:
            for known in stage.registry.graphs:
                stage.isolate(known.graph)
        stage.inspecting, self._guard.active = True, False
        try:
            if script not in self._scripts:
                self._scripts[script] = runpy.run_path(script)
            function = self._scripts[script][request["function"]]
            return {"value": function(graphs, request["argument"])}
        finally:
            stage.inspecting, self._guard.active = False, True
