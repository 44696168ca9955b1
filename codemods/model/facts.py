"""What an app does with a supervisor and with all that comes out of it. Rules judge these."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

from codemods.model.findings import Location
from codemods.model.ir import Source


class Kind(Enum):
    """What a value is."""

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


class View(Enum):
    """From where a value is seen."""

    CALLER = auto()
    OUTER = auto()  # a graph that has the supervisor inside it, and shares its messages
    ABOVE = auto()  # a graph that runs the supervisor, and takes none of its messages
    HOOK = auto()  # before the supervisor's model is called
    MEMBER = auto()  # a worker, a tool, or a hook after the model


class Use(Enum):
    """What is done with a value. `Fact.detail` says more."""

    READ = auto()  # a field or an index, named in `detail` if it is known
    NEIGHBOUR = auto()  # an item at some distance from another
    SLICE = auto()  # `numbers` has the bounds that are known
    ITERATE = auto()
    COMPARE = auto()  # with `texts` and `numbers`, by the operator in `detail`
    TEST = auto()  # for truth
    ACT = auto()  # something is done for a handoff notice alone
    SHOW = auto()  # printed or logged
    ESCAPE = auto()  # it goes out of sight; `detail` says how
    CALL = auto()  # a method of the graph or the builder
    OPTION = auto()  # an option of such a call
    HOOK = auto()  # code of the app's own, or of a library, runs inside the team
    JUMP = auto()  # a command to the parent graph
    LOST = auto()  # the analysis gave up


@dataclass(frozen=True)
class Spot:
    """The `Source` of a place with no code, such as a line of a server's settings."""

    location: Location

    def locate(self, at: Any) -> Location:
        return self.location

    def span(self, at: Any) -> tuple[int, int]:
        return 0, 0

    def quote(self, at: Any) -> str:
        return ""


class Place(NamedTuple):
    source: Source
    at: Any
    # The strings that the enclosing conditions test for.
    guard: frozenset[str] = frozenset()

    @property
    def location(self) -> Location:
        return self.source.locate(self.at)


class Stream(NamedTuple):
    """`graph` is the expression before `.stream(`, where that can be wrapped."""

    mode: str
    # It shows what happens inside the nodes too.
    is_deep: bool
    call: Place
    graph: Place | None = None


class Value(NamedTuple):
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

    def to(self, kind: Kind) -> "Value":
        return self._replace(kind=kind)


class Fact(NamedTuple):
    value: Value
    use: Use
    place: Place
    detail: str | int | None = None
    texts: frozenset[str] = frozenset()
    numbers: frozenset[int] = frozenset()
    # The other side may be something besides `texts` and `numbers`.
    is_open: bool = False

    @property
    def is_about_emptiness(self) -> bool:
        return self.use is Use.COMPARE and not self.is_open and self.numbers <= {0, 1}

    def is_about(self, *kinds: Kind) -> bool:
        return self.value.kind in kinds


@dataclass
class Team:
    """One supervisor. Each flag is true unless it is known to be false."""

    hands_back: bool = True
    full_history: bool = True
    # Its steps may not be one call and one worker in turn, or its options are not known.
    unusual_handoffs: bool = True
    # A hook or a structured response adds steps inside the supervisor.
    has_inner_steps: bool = True
    # The supervisors among its workers.
    nested: list[Location] = field(default_factory=list)
    # Those of the supervisor and its workers, and whether these are all.
    names: frozenset[str] = frozenset()
    knows_all_names: bool = False
    graph_has_name: bool = False
    is_run: bool = False
    is_served: bool = False
    # Where its call starts in its file.
    offset: int = -1
    # Each call that gives it a checkpointer, and whether that may outlast the process.
    savers: dict[Location, bool] = field(default_factory=dict)
    # The streams of messages that do not ask for those of subgraphs.
    token_streams: list[Location] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)

    @cached_property
    def counted_streams(self) -> set[Stream | None]:
        return {
            fact.value.stream
            for fact in self.facts
            if fact.is_about(Kind.COUNT)
            and fact.use is not Use.SHOW
            and not fact.is_about_emptiness
        }
