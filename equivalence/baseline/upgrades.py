"""Brings the content of a baseline of any released version to the plain form of today's records.

A field that has a default needs nothing here. `Recording.version` tells what an older file lacks.
"""

from collections.abc import Callable

from equivalence.baseline import version1, version2
from equivalence.edge.gist import error_gist
from equivalence.protocol import Json

# Version 3 has the layout of version 2, with more fields.
READERS: dict[int, Callable[[Json], list[Json]]] = {
    1: version1.expanded,
    2: version2.expanded,
    3: version2.expanded,
}


def recordings_in(content: Json, version: int) -> list[Json]:
    """Read the recordings of a baseline, and mark each with the version that stored it."""
    recordings = READERS[version](content)
    if version == 2:
        recordings = [_with_drivers(recording) for recording in recordings]
    return [{**recording, "version": version} for recording in recordings]


def _with_drivers(recording: Json) -> Json:
    """Name each run's driver, and drop the output that version 2 stored, which may hold secrets."""
    runs = []
    for stored in recording.get("edge", {}).get("runs", ()):
        run = {key: stored[key] for key in stored.keys() - {"is_command", "lines", "last_line"}}
        run["driver"] = "command" if stored.get("is_command") else "script"
        run["failure"] = error_gist(stored.get("failure", ""))
        runs.append(run)
    return {**recording, "edge": {**recording["edge"], "runs": runs}} if runs else recording
