"""What the search knows about a value, and what each kind of value holds."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from codemods.python.project import Ref

MAX_PATH = 7
# The label of the names in a drawing.
DRAWN = "drawn"


class Kind(Enum):
    BUILDER = auto()
    GRAPH = auto()
    METHOD = auto()  # of a graph; `Value.label` says which
    DRAWING = auto()  # what `get_graph()` gives
    RAN = auto()  # the result of a call that runs the team somewhere inside
    STATE = auto()
    MESSAGES = auto()
    MESSAGE = auto()
    AUTHOR = auto()
    CONTENT = auto()
    ROLE = auto()
    TOOL_CALLS = auto()
    UPDATE = auto()  # a chunk of `stream_mode="updates"`: states by node
    NODE = auto()
    NAMESPACE = auto()
    METADATA = auto()
    EVENT = auto()
    PARENTS = auto()  # the runs above that of an event
    RUN_NAME = auto()  # of an event or in a drawing, and not always a node's
    SNAPSHOTS = auto()
    SNAPSHOT = auto()
    TASK = auto()
    JUMP = auto()  # a command to the parent graph
    BOUND_WORKER = auto()  # a graph that relies on being a node; `Value.label` says how
    WORDING = auto()  # a text that only handoff messages have


class View(Enum):
    """From where the team is seen."""

    TEAM = auto()
    OUTER = auto()  # through a graph that holds the team and shares its messages
    ABOVE = auto()  # through a graph that holds the team and keeps only its answer
    HOOK = auto()  # from a hook, a prompt or a tool of the supervisor
    WORKER = auto()  # from inside a worker
    STRAY = auto()  # through a graph of unknown origin


INSIDE = (View.HOOK, View.WORKER)


class Step(Enum):
    ANY = auto()  # an element, or a mapping's value, whatever its key
    KEY = auto()
    CALL = auto()


Key = Step | str | int


@dataclass(frozen=True)
class Value:
    """An expression from which the steps of `path` lead to something of this kind.

    Attributes and keys are not told apart: with the path `("graph", Step.CALL)`, both `x.graph()`
    and `x["graph"]()` are of this kind.
    """

    kind: Kind
    path: tuple[Key, ...] = ()
    view: View = View.TEAM
    label: str = ""
    # From a stream that also shows what happens inside the nodes.
    deep: bool = False
    # From a stream, so that the last message is not yet the answer.
    running: bool = False
    # From an update, which used to hold the whole history.
    partial: bool = False
    # The last message of a step of a stream.
    newest: bool = False
    # From a history that was reversed, or from one whose last message was cut off.
    backwards: bool = False
    without_answer: bool = False
    # The calls that it was passed into, to return it to the right one.
    calls: tuple[Ref, ...] = ()

    def to(self, kind: Kind, *path: Key) -> "Value":
        return replace(self, kind=kind, path=path, label="")

    def inside(self, *steps: Key) -> "Value":
        path = (*steps, *self.path)
        if self.kind is Kind.MESSAGE and path[-1:] == (Step.ANY,):
            return replace(self, kind=Kind.MESSAGES, path=path[:-1])
        return replace(self, path=path)

    def opened(self) -> list[tuple[Key, "Value"]]:
        """What one step into this value may give, and by which step."""
        if self.path:
            return [(self.path[0], replace(self, path=self.path[1:]))]
        whole = replace(self, partial=True) if self.kind is Kind.UPDATE else self
        return [(path[0], whole.to(kind, *path[1:])) for path, kind in _PARTS.get(self.kind, ())]

    def is_a(self, *kinds: Kind) -> bool:
        return not self.path and self.kind in kinds


_PARTS: dict[Kind, list[tuple[tuple[Key, ...], Kind]]] = {
    Kind.STATE: [(("messages",), Kind.MESSAGES), (("value",), Kind.STATE)],
    Kind.MESSAGES: [((Step.ANY,), Kind.MESSAGE)],
    Kind.MESSAGE: [
        (("name",), Kind.AUTHOR),
        (("content",), Kind.CONTENT),
        (("text",), Kind.CONTENT),
        (("type",), Kind.ROLE),
        (("role",), Kind.ROLE),
        (("__class__",), Kind.ROLE),
        (("tool_calls",), Kind.TOOL_CALLS),
        # Where the serialised forms keep the fields.
        *(((key,), Kind.MESSAGE) for key in ("__dict__", "data", "kwargs")),
    ],
    Kind.ROLE: [(("__name__",), Kind.ROLE)],
    Kind.UPDATE: [((Step.KEY,), Kind.NODE), ((Step.ANY,), Kind.STATE)],
    Kind.NAMESPACE: [((Step.ANY,), Kind.NODE)],
    Kind.METADATA: [
        (("langgraph_node",), Kind.NODE),
        (("langgraph_checkpoint_ns",), Kind.NODE),
        (("checkpoint_ns",), Kind.NODE),
        (("langgraph_path", Step.ANY), Kind.NODE),
        (("langgraph_triggers", Step.ANY), Kind.NODE),
        (("lc_agent_name",), Kind.AUTHOR),
        (("writes",), Kind.UPDATE),
    ],
    Kind.EVENT: [
        (("name",), Kind.RUN_NAME),
        (("metadata",), Kind.METADATA),
        (("parent_ids",), Kind.PARENTS),
        (("data", "chunk"), Kind.MESSAGE),
        (("data", "chunk"), Kind.UPDATE),
        (("data", "output"), Kind.STATE),
    ],
    Kind.SNAPSHOTS: [((Step.ANY,), Kind.SNAPSHOT)],
    Kind.SNAPSHOT: [
        (("values",), Kind.STATE),
        (("next", Step.ANY), Kind.NODE),
        (("tasks", Step.ANY), Kind.TASK),
        (("metadata",), Kind.METADATA),
    ],
    Kind.TASK: [(("name",), Kind.NODE), (("path", Step.ANY), Kind.NODE)],
}
