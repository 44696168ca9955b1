"""What the app's own code did on one side. A baseline holds the old side's."""

from dataclasses import dataclass, field
from typing import Any, Literal

DriverName = Literal["script", "command", "door"]
OPEN = "OPEN"
"""The method of the request that opens a page."""
# A request holds these in place of the values that depend on its user.
QUESTION, ANSWER, THREAD, USER, NUMBER = "{question}", "{reply}", "{thread}", "{user}", "{number}"


@dataclass(frozen=True)
class Request:
    """What one user sends to a route, or does on a page."""

    user: int
    conversation: int
    method: str
    """One of HTTP's, or on a page `OPEN` or a control's kind."""
    path: str
    """The route's path, with `{name}` for each value in it, or a control's label."""
    path_values: dict[str, Any] = field(default_factory=dict)
    query: dict[str, Any] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    media: str = ""
    """`json`, `form` or `multipart`, if there is a body."""
    body: Any = None
    scenario: str = ""
    """The user's scenario that gives the request. Its content stays there, secrets and all."""
    step: int = 0
    """Which of that scenario's requests it is."""

    @property
    def name(self) -> str:
        return f"{self.method} {self.path}".strip()


@dataclass(frozen=True)
class Control:
    """Something on a page that a user can fill in or press."""

    kind: Literal["CHAT", "TYPE", "CLICK"]
    label: str
    is_empty: bool


@dataclass(frozen=True)
class Visit:
    """One request, what it made the app pass to its graphs, and what the user got."""

    request: Request
    status: int
    """HTTP's status, or 0 if there was no answer."""
    error: str = ""
    ran_supervisor: bool = False
    called_model: bool = field(default=False, compare=False)
    paused: bool = False
    inputs: tuple[dict[str, str], ...] = ()
    """For each call on a graph, a text for each aspect of it, such as its thread."""
    fields: tuple[str, ...] = ()
    """The top-level keys of a JSON answer."""
    shown: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    shown_at_times: tuple[str, ...] = ()
    """These three are as in `Run`."""
    got: str = field(default="", compare=False)
    """The gist of the answer, for a report to show."""
    controls: tuple[Control, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Unreached:
    """A route that may reach a graph, and that no request got through."""

    name: str
    why: str
    advice: str
    code: tuple[Any, ...] = field(default=(), compare=False)
    """The definitions behind it, its handler first."""
    whole_file: str = ""
    """Set for a page, whose code is all of its file."""


@dataclass(frozen=True)
class UnrunReader:
    """Code that needs the workers' own messages, and that nothing ran."""

    place: str
    supervisor: str
    """The file that makes the supervisor."""
    supervisor_line: int = 0


@dataclass(frozen=True)
class Run:
    """One run of a script, a command or a door. A field that is not compared is never stored."""

    name: str
    """The path of the script or the door, or the command without its secrets."""
    driver: DriverName = "script"
    command: str = field(default="", compare=False)
    """The command as the user gave it."""
    status: int = 0
    failure: str = ""
    """Why it did not get to its end."""
    reached_supervisor: bool = False
    lines: tuple[str, ...] = field(default=(), compare=False)
    """The gist of the start of the output, for a report to show."""
    last_line: str = field(default="", compare=False)
    """The gist of the last line, if the status is not 0."""
    shown: tuple[str, ...] = ()
    """The labels of the marked texts in the output."""
    names: tuple[str, ...] = ()
    """The agents that the output names."""
    shown_at_times: tuple[str, ...] = ()
    """Marked texts that only one of two runs showed."""
    opens: dict[str, Any] = field(default_factory=dict)
    """How the probe opens a door."""
    visits: tuple[Visit, ...] = ()
    unreached: tuple[Unreached, ...] = ()
    graph_calls: frozenset[str] = field(default=frozenset(), compare=False)
    """The places, as `path:line`, at which the app ran or read a graph."""
    executed: frozenset[str] = field(default=frozenset(), compare=False)
    """The app's code that ran, as in `CheckResult.edge_ran`."""


@dataclass(frozen=True)
class EdgeRecord:
    """What the old side's own code did, for one language."""

    runs: tuple[Run, ...] = ()
    imported: tuple[str, ...] = ()
    not_imported: tuple[str, ...] = ()
    """Modules that failed to import, or that there was no time for."""
    readers_not_run: tuple[str, ...] = ()
    """The calls of a graph that no run made, as `path:line`."""
    readers_needing_keep: tuple[UnrunReader, ...] = ()
