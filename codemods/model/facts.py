"""What an app does with a supervisor and with all that comes out of it. Rules judge these facts.

In the terms of taint analysis, each supervisor is a source, a `Value` is tainted by one, and a
`Fact` says that a value reached a sink.
"""

from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from codemods.model.findings import Location
from codemods.model.ir import Locator
from codemods.model.served import ServedGraph

# The name of a field, or the position of an item.
Key = str | int


class Kind(Enum):
    """What a tainted value is."""

    BUILDER = auto()
    GRAPH = auto()
    DRAWING = auto()  # what `get_graph()` gives
    INTERNALS = auto()  # nodes, edges, step numbers, debug streams
    STATE = auto()
    MESSAGES = auto()
    MESSAGE = auto()
    FIELD = auto()  # of a message, or anything made from one
    COUNT = auto()  # of messages
    INDEX = auto()  # of a message, in a loop over them
    NOTICE_TEST = auto()  # true for a handoff notice, or false if `Value.negated`
    STEPS = auto()  # a list of a stream's chunks or of checkpoints, or a number of them
    UPDATE = auto()  # a chunk of a stream of updates: states by node
    NODE = auto()  # a node's name, or a namespace
    METADATA = auto()
    EVENT = auto()
    EVENT_TYPE = auto()
    EVENT_DATA = auto()
    RUN_NAME = auto()  # of an event: a node's, a tool's or a model's
    SNAPSHOT = auto()
    NEXT = auto()  # the nodes that a snapshot waits for
    TASKS = auto()
    TASK = auto()
    CHECKPOINT = auto()  # as the checkpointer gives it
    RUN = auto()  # what the third version of the event stream gives


class View(Enum):
    """From where a value is seen."""

    CALLER = auto()
    OUTER = auto()  # a graph that has the supervisor inside it, and shares its messages
    ABOVE = auto()  # a graph that runs the supervisor, and takes none of its messages
    HOOK = auto()  # before the supervisor's model is called
    MEMBER = auto()  # a worker, a tool, or a hook after the model


class Extent(IntEnum):
    """How much of the history a list has. A message or a field has that of its list."""

    WHOLE = auto()
    RECENT = auto()  # all the messages from some turn on
    PICKED = auto()  # some of them, with the last
    SHORTENED = auto()  # some of them, perhaps without the last
    COLLECTED = auto()  # a list of the app's own, into which it put messages or fields


class Use(Enum):
    """What is done with a value."""

    READ = auto()  # of the field or the position in `Fact.key`, or of any
    PICK_USER = auto()  # only the user's own messages are taken from a history
    REMOVE = auto()  # an item is taken out of a list that other code may hold
    WRITE = auto()  # a field of a message is set
    NEIGHBOUR = auto()  # an item is read at some distance from another
    SLICE = auto()  # with one fact more for each known bound, which is in `Fact.key`
    ITERATE = auto()
    COMPARE = auto()  # with `Fact.texts` and `Fact.numbers`, by a `Comparison`
    TEST = auto()  # for truth
    ACT = auto()  # something is done for a handoff notice alone
    SHOW = auto()  # it is printed or logged
    ESCAPE = auto()  # it goes out of sight, by an `Escape`
    EXTEND = auto()  # the builder is given a node or an edge
    OPTION = auto()  # the graph is compiled, run or read with an `Option`
    HOOK = auto()  # an `Insider` is given the messages
    JUMP = auto()  # an `Actor` sends a command to the parent graph
    GOTO = auto()  # an `Actor` sends a command to the node in `Fact.key`, inside its own agent
    THREAD = auto()  # an `Actor` uses something that is bound to the caller's thread
    SAVE = auto()  # the graph is given a checkpointer that outlasts the process
    LOST = auto()  # the analysis gave up


class Comparison(Enum):
    """How two values are compared."""

    EQUAL = "=="
    CONTAINS = "in"
    ORDER = "<"


class Escape(Enum):
    """How a value goes where its readers cannot be seen."""

    LIBRARY = auto()  # it is an argument of unknown code
    STORED = auto()  # in an object that is not the app's own
    MODEL = auto()  # a model is shown it, or a worker's graph gets it back
    FILE = auto()
    OTHER_GRAPH = auto()  # as its input
    CHAIN = auto()  # the graph is joined to other runnables
    ATTRIBUTE = auto()  # the graph's attribute in `Fact.key` is set
    INSPECTED = auto()  # an attribute of the graph is read that only a run would tell
    ALL_FIELDS = auto()
    SQL = auto()  # a query reads the checkpointer's tables
    SERVER = auto()
    LOADER = auto()  # a file loads modules by name
    UNREADABLE_FILE = auto()
    UNCALLED = auto()  # it is the result of a function that the project never calls
    NEVER_RUN = auto()
    CROWDED = auto()  # a points-to set had no room for the object that holds it


class Option(Enum):
    """A setting that depends on the graph's nodes."""

    INTERRUPT = auto()  # `interrupt_before` or `interrupt_after`
    AS_NODE = auto()
    GOTO = auto()
    NAMESPACE = auto()  # `checkpoint_ns`, passed or read
    SUBGRAPHS = auto()  # of `get_state`
    OWN_CHECKPOINTS = auto()  # the supervisor has `checkpointer=True`
    WORKER_CHECKPOINTS = auto()  # a worker has


class Insider(Enum):
    """Code that runs inside the team."""

    HOOK = auto()  # or a prompt function, a middleware, or a library's node
    UNKNOWN_WORKER = auto()
    CALLBACK = auto()
    TOOL_CALLBACK = auto()  # one that is told of failed tools
    TRACER = auto()  # a library's callback that only records the run


class Actor(Enum):
    """Whose code does something."""

    SUPERVISOR = auto()
    WORKER = auto()
    UNKNOWN = auto()  # the code may belong to a worker that could not be followed


How = Comparison | Escape | Option | Insider | Actor


@dataclass(frozen=True)
class Spot:
    """The `Locator` of a place with no code, such as a line of a server's settings."""

    location: Location

    def locate(self, at: Any) -> Location:
        return self.location

    def span(self, at: Any) -> tuple[int, int]:
        return 0, 0

    def quote(self, at: Any) -> str:
        return ""


class Frame(Protocol):
    """The body of a loop, a function or a module. Each has one frame, which is its identity."""

    # For the analysis: what the function does when it runs.
    effects: Any

    @property
    def is_in_dump(self) -> bool:
        """Whether this code, or code around it, prints every message and does nothing else."""


class Place(NamedTuple):
    """A piece of code: the syntax node `at` in `source`."""

    source: Locator
    at: Any
    # The strings that the enclosing conditions test for.
    guard: frozenset[str] = frozenset()
    # The innermost one around it.
    frame: Frame | None = None

    @property
    def location(self) -> Location:
        return self.source.locate(self.at)


def place_at(location: Location) -> Place:
    """The place of a line that has no code to quote."""
    return Place(Spot(location), None)


class Stream(NamedTuple):
    """One mode of one call that gives a run step by step."""

    mode: str
    # It shows what happens inside the nodes too.
    is_deep: bool
    call: Place
    # The expression before `.stream(`, if `by_agent` can go around it.
    graph: Place | None = None
    # Only its last chunk is meant.
    is_last: bool = False


class Value(NamedTuple):
    """Something that comes out of the supervisor at `site`."""

    site: Location
    kind: Kind
    view: View = View.CALLER
    stream: Stream | None = None
    # It is, or comes from, the last message of a step that may not be the last step.
    newest: bool = False
    # It was turned into a string.
    as_text: bool = False
    negated: bool = False
    # A library may have put an object of its own around the graph.
    is_covered: bool = False
    # It went out of sight, and this is something from there that may be it.
    is_guessed: bool = False
    # It is seen by a client of the server that runs the graph.
    is_remote: bool = False
    # The key under which a node's name was found. For a field, or a history that was mapped to
    # one, it is `content`, `name`, `type` or `other`.
    origin: str = ""
    extent: Extent = Extent.WHOLE
    is_backwards: bool = False

    def to(self, kind: Kind) -> "Value":
        """A part of this value, or something made from it."""
        return self._replace(kind=kind)

    @property
    def is_history(self) -> bool:
        """Whether it is the list of messages itself, and not its text."""
        return self.kind is Kind.MESSAGES and not self.as_text

    @property
    def is_mid_run(self) -> bool:
        """Whether it may be seen before the supervisor has answered."""
        if self.view in (View.HOOK, View.MEMBER):
            return True
        if self.stream is None or self.stream.is_last:
            return False
        return self.view is View.CALLER or self.stream.is_deep

    @property
    def is_in_an_update(self) -> bool:
        """Whether it comes from one node's update, which as tools has only what that node added."""
        if self.stream is None or self.stream.mode != "updates":
            return False
        return self.view is View.CALLER or self.stream.is_deep

    @property
    def ends_with_the_answer(self) -> bool:
        """Whether a history has the supervisor's answer as its latest message."""
        return not self.is_mid_run and self.extent <= Extent.PICKED

    @property
    def is_runnable(self) -> bool:
        """Whether it is the graph or its builder, and not data."""
        return self.kind in (Kind.GRAPH, Kind.BUILDER)


class Fact(NamedTuple):
    """One use of a tainted value. `Use` says which of the other fields it has."""

    value: Value
    use: Use
    place: Place
    how: How | None = None
    key: Key | None = None
    texts: frozenset[str] = frozenset()
    numbers: frozenset[int] = frozenset()
    # The other side of a comparison may be something besides `texts` and `numbers`. For a key of
    # the last update, the same code may be given other values too.
    is_open: bool = False

    def is_about(self, *kinds: Kind) -> bool:
        return self.value.kind in kinds

    @property
    def is_about_emptiness(self) -> bool:
        """Whether a number is compared with 0 or 1 alone."""
        return self.use is Use.COMPARE and not self.is_open and self.numbers <= {0, 1}

    @property
    def looks_inside_nodes(self) -> bool:
        """Whether it sees the steps of a graph that is a node of the one that was called."""
        stream = self.value.stream
        if stream and stream.is_deep:
            return True
        return self.how in (Option.SUBGRAPHS, Option.NAMESPACE) or self.key == "checkpoint_ns"


@dataclass
class Team:
    """All that is known of one supervisor. The defaults are the assumptions that are safe."""

    # A worker's turn ends with the library's "Transferring back" notices.
    hands_back: bool = True
    full_history: bool = True
    # Its steps may not be one call and one worker in turn, or its options are not known.
    unusual_handoffs: bool = True
    # A hook or a structured response adds steps inside the supervisor.
    has_inner_steps: bool = True
    # The supervisor may have a tool that is no handoff.
    has_own_tools: bool = True
    # Some worker is no prebuilt agent, and so may answer with a message of any type.
    has_custom_workers: bool = True
    # The supervisors among its workers.
    nested: list[Location] = field(default_factory=list)
    # The names of the supervisor and its workers, and whether these are all.
    names: frozenset[str] = frozenset()
    knows_all_names: bool = False
    supervisor_name: str | None = None
    graph_has_name: bool = False
    # The calls that run its graph, or a supervisor that has it as a worker.
    runs: list[Place] = field(default_factory=list)
    # Some run may be synchronous, and so has its nodes on the caller's thread.
    may_run_sync: bool = True
    # The entries of a server's settings that lead to it.
    served: list[ServedGraph] = field(default_factory=list)
    # Where its call starts in its file.
    offset: int = -1
    # Each place that gives it a checkpointer, and whether that may outlast the process.
    savers: dict[Location, bool] = field(default_factory=dict)
    # The streams of messages that do not ask for those of subgraphs.
    token_streams: list[Location] = field(default_factory=list)
    # The calls of `by_agent` that an earlier run put around it.
    wraps: set[Location] = field(default_factory=set)
    # The functions that run or read the graph, themselves or through the functions they call.
    users: list[Place] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)

    @property
    def is_run(self) -> bool:
        return bool(self.runs)

    @property
    def has_plain_steps(self) -> bool:
        """Whether, as tools, its only nodes are the model's and the tools'."""
        return not self.unusual_handoffs and not self.has_inner_steps

    @property
    def is_served(self) -> bool:
        return bool(self.served)

    @cached_property
    def counted_streams(self) -> set[Stream | None]:
        """The streams in which the number of messages decides something."""
        counts = [fact for fact in self.facts if fact.is_about(Kind.COUNT)]
        return {
            fact.value.stream
            for fact in counts
            if fact.use is not Use.SHOW and not fact.is_about_emptiness
        }

    @cached_property
    def shown_texts(self) -> set[Stream | None]:
        """The streams whose messages are printed with their text. None stands for a result."""
        shown = set()
        for fact in self.facts:
            has_text = fact.is_about(
                Kind.UPDATE, Kind.STATE, Kind.MESSAGES, Kind.MESSAGE, Kind.FIELD
            )
            if fact.use is Use.SHOW and has_text and fact.value.origin in ("", "content"):
                shown.add(fact.value.stream)
        return shown
