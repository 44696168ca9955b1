"""Loads a migrated app as a check does, for a caller that needs its compiled graphs."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from equivalence.discovery.languages import sites_of
from equivalence.discovery.loading import App
from equivalence.discovery.python_sites import PYTHON
from equivalence.errors import CheckError
from equivalence.process import Probe, ProbeEnded
from equivalence.settings import Settings, Side


@dataclass(frozen=True)
class OpenApp:
    """An app in a child process."""

    _probe: Probe
    _graphs: list[int]

    def call(self, script: Path, function: str, argument: Any) -> Any:
        """Run `function(graphs, argument)` from the script in the child. Both ways take JSON.

        Containment is lifted meanwhile, but a call of a model or a tool raises.
        """
        request = {"script": str(script.resolve()), "function": function, "argument": argument}
        try:
            reply = self._probe.request(
                {"type": "call", "graphs": self._graphs, **request}, seconds=math.inf
            )
        except ProbeEnded as ended:
            raise CheckError(f"The app stopped: {ended}") from ended
        if "fault" in reply:
            raise CheckError(reply["fault"])
        return reply["value"]


@contextmanager
def open_app(side: Side, settings: Settings) -> Iterator[OpenApp]:
    """Load the app's top-level Python supervisors, or raise CheckError."""
    with Probe("new", side, PYTHON, settings, offline=False) as probe:
        probe.start()
        app = App(probe)
        failures = app.build(sites_of(PYTHON, side, settings))
        graphs = [graph["id"] for _, graph in app.subjects(None)]
        if not graphs:
            causes = (f" {f.where}: {f.why} {f.advice} {' '.join(f.settings)}" for f in failures)
            raise CheckError(f"No supervisor could be loaded.{next(causes, '')}".strip())
        yield OpenApp(probe, graphs)
