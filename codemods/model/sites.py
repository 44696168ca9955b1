"""The description of a supervisor that both languages share."""

from dataclasses import dataclass, field
from typing import Literal

from codemods.model.calls import CallFacts
from codemods.model.findings import Code, Finding, Location
from codemods.model.forms import Form

Target = Literal["tools", "graph"]
LanguageName = Literal["python", "typescript"]


@dataclass(frozen=True)
class Worker:
    """One of a supervisor's workers.

    `name` is None where only a run would tell; `team` is set for a nested supervisor.
    """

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
class ReaderLine:
    """Code that reads a supervisor's output or structure, and the smallest form that serves it."""

    location: Location
    needs: Form
    evidence: str
    # The real reading happens where no run of this project can show it, as in a server's client.
    is_out_of_sight: bool = False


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


@dataclass(frozen=True)
class Rename:
    """Code in a reader that `text` replaces, such as the name of a node. Offsets as in `Wrap`."""

    location: Location
    start: int
    end: int
    text: str


@dataclass
class Site:
    """One place that makes a supervisor, on the library or as an earlier run left it."""

    location: Location
    language: LanguageName
    current: Form = Form.LIBRARY
    # None until it is chosen, and for a site that is blocked or left on request.
    wanted: Form | None = None
    reason: str = ""
    supervisor_name: str | None = None
    workers: list[Worker] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)
    call: CallFacts = field(default_factory=CallFacts)
    # All that the analysis found and a rule had something to say about, the best reason first.
    readers: list[ReaderLine] = field(default_factory=list)
    # Where each function that runs or reads its graph begins.
    users: list[Location] = field(default_factory=list)
    couplings: list[Coupling] = field(default_factory=list)
    # Why the call cannot be rewritten at all.
    blockers: list[Finding] = field(default_factory=list)
    # What only one language has to say if it is rewritten; those in `tool_notes` only as tools.
    notes: list[Finding] = field(default_factory=list)
    tool_notes: list[Finding] = field(default_factory=list)
    # Who needs `keep=`, in a few words, for a comment at the call. Empty if it was forced.
    keep_reason: str = ""
    # The edits to its readers that go with the wanted form.
    wraps: list[Wrap] = field(default_factory=list)
    renames: list[Rename] = field(default_factory=list)
    # The calls of `by_agent` that its graph reaches today, and those of them that are to go.
    wrapped_at: list[Location] = field(default_factory=list)
    unwraps: list[Location] = field(default_factory=list)
    # The code by which its threads may outlast the process.
    threads_stored_at: Location | None = None
    # A reader names a node inside an agent, such as `agent`.
    reads_inner_nodes: bool = False
    # It became a graph because its project had to stay below 1.x, and the project no longer must.
    was_held: bool = False

    @property
    def changes(self) -> bool:
        """Whether the site is to be rewritten."""
        return self.wanted not in (None, self.current) or bool(self.unwraps)

    @property
    def is_plain(self) -> bool:
        """Whether it has the plain pattern already, with no scaffolding left to take down."""
        return self.current is Form.PRIVATE and not self.wrapped_at

    @property
    def target(self) -> Target | None:
        """The wanted form, in the words of `--target`."""
        if self.wanted is None:
            return None
        return "tools" if self.wanted.is_tools else "graph"

    @property
    def keep(self) -> bool:
        """Whether the wanted form has `keep=`."""
        return self.wanted is not None and self.wanted.has_keep

    @property
    def paths(self) -> set[str]:
        """The files that must change together."""
        edits: list[Wrap | Rename] = [*self.wraps, *self.renames]
        places = [self.location, *self.unwraps, *(edit.location for edit in edits)]
        return {place.path for place in places}

    def leave(self, reason: str) -> None:
        """Give up on rewriting the site."""
        self.wanted, self.reason = None, reason
        self.wraps, self.renames, self.unwraps = [], [], []


@dataclass(frozen=True)
class Neighbour:
    """Another multi-agent pattern, which is recognised and left alone."""

    location: Location
    kind: Literal["swarm", "handoffs", "router", "hand-built supervisor"]
    reason: str
