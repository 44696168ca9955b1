"""What a probe and its parent say to each other about graphs and their runs, as JSON lines.

The parent sends a request and reads events until the result. It replies to each event that asks.
The Python probe is checked against these types, and the Node probe follows them.
"""

from typing import Any, Literal, TypedDict

Json = dict[str, Any]


class ToolCall(TypedDict):
    id: str
    name: str
    args: Json


class Message(TypedDict):
    role: str
    name: str
    text: str
    media: list[str]
    citations: str
    calls: list[ToolCall]
    call_id: str


class State(TypedDict):
    messages: list[Message]
    values: Json


class _EarlierCode(TypedDict, total=False):
    shape_with_braces: str
    """From the Node probe: `shape` as version 2 of baselines has it."""


class Code(_EarlierCode):
    """One of the app's functions, or an attribute that its functions read."""

    name: str
    shape: str
    """A hash of the syntax, without comments, layout, or the names of functions and classes."""
    values: list[tuple[str, Any]]
    """The plain data that it reads from outside itself, by name."""
    text: str


class Part(TypedDict):
    """A tool, a middleware or a hook."""

    name: str
    own: bool
    """The app wrote it, and did not take it from a package."""
    arguments: Json
    code: list[Code]


class Definition(TypedDict):
    """What an agent is made of."""

    tools: list[Part]
    middleware: list[Part] | None
    """None for an agent that cannot have any."""
    hooks: list[Part]
    callables: list[Part]
    """The app's functions that the middleware can call. A hook may live on as one of them."""


class ToolInfo(TypedDict):
    name: str
    control: bool
    """It jumps to another node, and has to run for real to do so."""
    runs: list[int]
    """The graphs that it can call."""


class KeyInfo(TypedDict):
    schema: Json
    reducer: bool


class WorkerInfo(TypedDict):
    name: str
    tool: str
    graph: int | None


class TeamInfo(TypedDict):
    library: bool
    supervisor: str
    structured: bool
    workers: list[WorkerInfo]


class GraphInfo(TypedDict):
    """One graph, in the result of a `load` request."""

    id: int
    name: str
    file: str
    line: int
    names: list[str]
    """`file:name` of each module-level variable that holds it."""
    compiled: bool
    tools: list[ToolInfo]
    nodes: list[str]
    parts: list[int]
    """The graphs that are nodes of this one."""
    keys: dict[str, KeyInfo]
    checkpointer: str | None
    store: str | None
    targets: dict[str, Json]
    """Where the checkpointer and the store keep their data."""
    team: TeamInfo | None
    definition: Definition


class Frame(TypedDict):
    graph: int | None
    name: str


class Event(TypedDict):
    type: str
    stack: list[Frame]
    """The running graphs, outermost first."""


class Enter(Event):
    state: State | None
    tools: list[str]
    keys: list[str]


class Exit(Event):
    """Asks for `set`: values to write into the graph's result."""

    state: State | None


class ModelCall(Event):
    """Asks for a `Reply`. After an interrupt it comes again, with the answer as `resumed`."""

    model: str
    messages: list[Message]
    tools: list[Json]
    settings: Json
    """Those that shape the answer."""
    options: Json
    """All else that the model was made with."""
    schema: Json | None
    ambient: Json
    """What reaches the call from the run's caller."""


class ToolRun(Event):
    """Asks for a `Reply`."""

    name: str
    control: bool
    call_id: str | None


class ToolResult(Event):
    """Follows a reply with `report`."""

    name: str
    text: str


Reply = TypedDict(
    "Reply",
    {
        "content": str | list[Json],
        "tool_calls": list[ToolCall],
        "parsed": Any,
        "interrupt": str,
        "raise": str,
        "text": str,
        "real": bool,
        "report": bool,
        "set": Json,
    },
    total=False,
)


class Resume(TypedDict, total=False):
    value: Any
    user: str
    """A message to add to the paused conversation."""


class RunRequest(TypedDict):
    """One turn, or the rest of a paused one."""

    type: Literal["run"]
    graph: int
    mode: Literal["sync", "async"]
    fresh: bool
    """Forget earlier turns."""
    thread: str
    memory: bool
    """Lend the graph a checkpointer if it has none."""
    brief: bool
    """Nothing will be read back from the checkpointer, unless the app itself pauses."""
    history: list[Json]
    user: str | None
    state: Json
    carry: bool
    """Pass the last turn's messages in again."""
    resume: Resume | None
    config: Json
    context: Json
    limit: int | None


class Failure(TypedDict):
    type: str
    text: str
    where: str


class RunResult(TypedDict):
    state: State | None
    error: Failure | None
    interrupts: list[Any]
    paused: bool
