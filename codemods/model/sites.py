"""The description of a supervisor that both languages share."""

from dataclasses import dataclass, field
from typing import Literal

from codemods.model.findings import Code, Finding, Location

Target = Literal["tools", "graph"]
LanguageName = Literal["python", "typescript"]


@dataclass(frozen=True)
class Worker:
    """`name` is None where only a run would tell; `team` is set for a nested supervisor."""

    expression: str
    name: str | None = None
    team: Location | None = None


@dataclass(frozen=True)
class Coupling:
    """Code at `location` that depends on workers being nodes of the graph."""

    code: Code
    location: Location
    evidence: str


@dataclass(frozen=True)
class Wrap:
    """A graph whose stream is read by node, and that `by_agent(...)` goes around.

    The offsets are those of the language's editor. `flags` are the helper's options that are on.
    """

    location: Location
    start: int
    end: int
    supervisor_name: str
    flags: tuple[str, ...]


@dataclass
class Site:
    """One call that makes a supervisor. `target` is None while the call stays as it is."""

    location: Location
    language: LanguageName
    supervisor_name: str | None = None
    workers: list[Worker] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)
    couplings: list[Coupling] = field(default_factory=list)
    # Why the call cannot be rewritten at all.
    blockers: list[Finding] = field(default_factory=list)
    # What the owner should know if it is rewritten; those in `tool_notes` only as tools.
    notes: list[Finding] = field(default_factory=list)
    tool_notes: list[Finding] = field(default_factory=list)
    target: Target | None = None
    reason: str = ""
    # As tools, the workers' own messages stay in the conversation.
    keep: bool = False
    # Who needs them, in a few words, for a comment at the call. Empty if `keep` was forced.
    keep_reason: str = ""
    wraps: list[Wrap] = field(default_factory=list)
    # A reader names a node inside an agent, such as `agent`.
    reads_inner_nodes: bool = False
    # An earlier run took this supervisor off the library, and made it a graph.
    on_graph: bool = False

    @property
    def made_wraps(self) -> list[Wrap]:
        return self.wraps if self.target == "tools" else []


@dataclass(frozen=True)
class Neighbour:
    """Another multi-agent pattern, which is recognised and left alone."""

    location: Location
    kind: Literal["swarm", "handoffs", "router", "hand-built supervisor"]
    reason: str
