"""What the caller tells the engine: where the apps are, how to load them, and what to run."""

import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from equivalence.analysis import Analysis
from equivalence.imports import Imports


@dataclass(frozen=True)
class Side:
    """One version of the app."""

    folder: Path
    """A scratch copy without .env files. The app runs in it and may write to it."""
    python: Path = Path(sys.executable)
    origin: Path | None = None
    """The user's real folder: it has node_modules, and editable installs point into it."""
    first_on_path: Path | None = None
    """A folder of Python packages that take the place of installed ones."""
    imports: Imports = field(kw_only=True)


@dataclass(frozen=True)
class ScriptTurn:
    """One user message, and what the scripted models do about it."""

    user: str
    route: tuple[str, ...] = ()
    """Workers (`team/worker` when nested) and the supervisor's own tools, in calling order."""
    answers: Mapping[str, str] = field(default_factory=dict)
    """What a worker or the supervisor answers, by name. Others answer with a digest."""
    tool_results: Mapping[str, str] = field(default_factory=dict)
    expect: str | None = None
    """Text that the final answer must contain."""
    tool_arguments: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """What a model passes to a tool, by the tool's name. Other arguments are made up."""


@dataclass(frozen=True)
class Script:
    """A scenario written by the user."""

    name: str
    turns: tuple[ScriptTurn, ...]
    supervisor: str | None = None
    """A `SupervisorResult.label`. By default, every supervisor that has the route's workers."""


@dataclass(frozen=True)
class ScriptRequest:
    """One request to a service. `{name}` in it stands for that field of an earlier answer."""

    method: str
    path: str
    headers: Mapping[str, str] = field(default_factory=dict)
    json: Any = None
    form: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class RequestScript:
    """A scenario written by the user, in which one user sends requests to the app's routes."""

    name: str
    requests: tuple[ScriptRequest, ...]


@dataclass(frozen=True)
class Settings:
    """The user's settings. Every value must be JSON data."""

    entry: tuple[str, ...] = ()
    """`path/file.py`, `path/file.py:name` or `package.module:expression`. Empty: find them."""
    setup: str = ""
    """Code to run before the app is imported."""
    env: Mapping[str, str] = field(default_factory=dict)
    stub: tuple[str, ...] = ()
    """Modules, or `module:attribute`, to replace with objects that accept anything."""
    mcp: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Tool names by MCP server. A server that is not listed gets one tool."""
    state: Mapping[str, Any] = field(default_factory=dict)
    context: Mapping[str, Any] = field(default_factory=dict)
    config: Mapping[str, Any] = field(default_factory=dict)
    """Values for `config["configurable"]`."""
    resume: tuple[Any, ...] = ()
    """Answers to the app's own interrupts, in order. The last one repeats."""
    scripts: tuple[Script, ...] = ()
    accept: tuple[str, ...] = ()
    """Values of `Difference.id` that the user chose. `*` matches any text."""
    timeout: float = 60.0
    """Seconds for loading one entry point, and for one run of a graph."""
    run: tuple[str, ...] = ()
    """Commands to run on both sides. `python` in one is that side's interpreter."""
    real_tools: tuple[str, ...] = ()
    """Names of the tools whose own code runs. All others are stubbed."""
    task_context: bool = False
    """The user chose that workers see only a written task, so what comes with that is accepted."""
    requests: tuple[RequestScript, ...] = ()

    def accepts(self, identifier: str) -> bool:
        patterns = (".*".join(map(re.escape, pattern.split("*"))) for pattern in self.accept)
        return any(re.fullmatch(pattern, identifier) for pattern in patterns)


@dataclass(frozen=True)
class Progress:
    """How far a check has come. `total` is 0 while the apps load."""

    done: int
    total: int
    doing: str


@dataclass(frozen=True)
class RunOptions:
    """Choices for one run."""

    growth: bool = False
    shard: tuple[int, int] = (1, 1)
    """`(i, n)`: run every n-th scenario, from the i-th. Counts from 1."""
    progress: Callable[[Progress], None] | None = None
    """May be called from another thread."""
    paths: tuple[str, ...] = ()
    """Check only the supervisors in these files and folders, given from `Side.folder`."""
    left_out: tuple[str, ...] = ()
    """Files whose supervisors are not to be checked."""
    analysis: Analysis | None = None
    """What the caller has read in the sides' source."""
