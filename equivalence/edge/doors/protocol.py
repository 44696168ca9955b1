"""What the process of a door and its parent say to each other, besides the models' calls.

The process asks `Opened`, and then `Answered` after each request. The reply to either holds the
next `SentRequest` under `request`, or nothing when the tour is over. Meanwhile it reports each
`GraphInput`, and the tools that would pause a run.
"""

from typing import Any, Literal, TypedDict

from equivalence.protocol import Json, State

ANY_PATH = "*"


class Place(TypedDict):
    file: str
    line: int


class _RouteInfo(TypedDict):
    method: str
    """Empty if the handler takes any."""
    path: str
    """With `{name}` for each value in it, or `ANY_PATH`."""
    handlers: list[Place]
    """Where the app's functions that serve it begin."""


class RouteInfo(_RouteInfo, total=False):
    schemas: dict[str, Json]
    """The JSON schemas that the framework knows, as in `Route.schemas`."""


class Opened(TypedDict):
    type: Literal["door_opened"]
    routes: list[RouteInfo]


class SentRequest(TypedDict):
    user: int
    method: str
    """One of HTTP's, or on a page `OPEN` or a control's kind."""
    target: str
    """The path and the query, or the number of a page's control."""
    headers: dict[str, str]
    body: str


class Control(TypedDict):
    """Something on a page that a user can fill in or press."""

    kind: Literal["CHAT", "TYPE", "CLICK"]
    label: str
    is_empty: bool


class Answered(TypedDict):
    type: Literal["door_answered"]
    status: int
    headers: list[tuple[str, str]]
    body: str
    """All of it, or all the text on a page."""
    error: str
    """What the handler raised."""
    controls: list[Control]
    paused: bool
    pauses: list[Any]
    """The values with which the last run was interrupted."""


class GraphInput(TypedDict):
    """One call that the app's own code makes on an outermost graph."""

    type: Literal["graph_input"]
    kind: Literal["a message", "a resume", "no input", "a read", "an update"]
    resume: Any
    state: State | None
    configurable: Json
    context: Json
    interrupt_at: list[str]
    """The nodes before or after which this call asks to pause."""
