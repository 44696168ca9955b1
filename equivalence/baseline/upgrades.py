"""Brings the content of a baseline of any released version to the plain form of today's records.

A field that has a default needs nothing here. `Recording.version` tells what an older file lacks.
"""

from collections.abc import Callable

from equivalence.baseline import version1, version2
from equivalence.protocol import Json

# Version 3 has the layout of version 2, with more fields.
READERS: dict[int, Callable[[Json], list[Json]]] = {
    1: version1.expanded,
    2: version2.expanded,
    3: version2.expanded,
}


def recordings_in(content: Json, version: int) -> list[Json]:
    """Read the recordings of a baseline, and mark each with the version that stored it."""
    return [{**recording, "version": version} for recording in READERS[version](content)]
