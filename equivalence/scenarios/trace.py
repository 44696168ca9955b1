"""What one side did in one scenario, reduced to what must be the same on both."""

from dataclasses import dataclass, field, replace

from equivalence.results import Cost, Handoff, Message
from equivalence.scenarios.definitions import Definition
from equivalence.scenarios.refusals import Refusal
from equivalence.scenarios.renames import shown

CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class Seen:
    """One piece of information in a conversation."""

    label: str
    """Says what it is, in words that are the same on both sides."""
    topic: str
    """The label without its number, for the id of a difference."""
    whole: bool
    role: str
    """The role of the message that holds it; `handoff` for the result of a handoff tool."""
    wording: str = ""
    """The app's own text around it."""
    speaker: str = ""
    """The name on the assistant message that holds it."""
    copies: int = 1
    """How many messages hold it. Counted for the user's messages only."""


@dataclass(frozen=True)
class Setup:
    """Everything about a model call except the conversation."""

    model: str
    prompt: str
    tools: dict[str, str]
    settings: dict[str, str]
    options: dict[str, str] | None = None
    """All else that the model was made with. None in a baseline of version 1."""

    @property
    def characters(self) -> int:
        """The size that it adds to each call. Several workers may be behind one tool."""
        schemas = {*self.tools.values(), self.settings.get("response format", "")}
        return len(self.prompt) + sum(map(len, schemas))


@dataclass(frozen=True)
class Step:
    """A model call, the start of a worker, or a run of a tool."""

    agent: str
    kind: str
    """`model call`, `input`, `tool call`, or `tool result` for a tool that really ran."""
    setup: Setup | None = None
    seen: tuple[Seen, ...] = ()
    last: str = ""
    """The label of what the last message holds, if it holds anything."""
    unpaired: tuple[str, ...] = ()
    keys: dict[str, str] = field(default_factory=dict)
    tool: str = ""
    bound: str = ""
    """A hash of the plain values that the tool's function was made with."""
    text: str = ""
    """The tool's result, or the answer with which a pause in this model call was resumed."""
    unmarked: tuple[str, ...] = ()
    """The results of handoffs that hold no marked text."""


@dataclass(frozen=True)
class Ending:
    """How a turn ended."""

    answer: str = ""
    wording: str = ""
    """The answer, with labels in place of scripted texts."""
    speaker: str = ""
    error: str = ""
    """The exception's class."""
    error_text: str = ""
    planned: bool = True
    """False for an error that the scenario did not cause."""
    pauses: tuple[str, ...] = ()
    stored: tuple[Seen, ...] = ()
    unmarked: tuple[str, ...] = ()
    keys: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Trace:
    """One run of a scenario."""

    steps: tuple[Step, ...] = ()
    endings: tuple[Ending, ...] = ()
    cost: Cost = field(default_factory=Cost)
    """Its tokens leave out the prompts and the tools' schemas, which `steps` has."""
    reached: tuple[str, ...] = ()
    ran: tuple[str, ...] = ()
    """The app's own functions that ran, as `file:name`."""
    not_run: str = ""
    """Why the scenario could not be started."""
    definitions: dict[str, Definition] = field(default_factory=dict)
    """The definition of each agent that ran."""
    refusals: tuple[Refusal, ...] | None = None
    """What the models' providers would have refused. None in a baseline before version 3."""
    # A baseline has none of the following.
    handoffs: tuple[Handoff, ...] = field(default=(), compare=False)
    conversation: tuple[Message, ...] = field(default=(), compare=False)
    workings: dict[str, tuple[str, ...]] = field(default_factory=dict, compare=False)
    """For each worker, the labels of what it produced before its last message."""
    avoidable_tokens: dict[str, int] = field(default_factory=dict, compare=False)
    """The tokens that each `Saving.option` would spare."""

    @property
    def full_cost(self) -> Cost:
        characters = sum(step.setup.characters for step in self.steps if step.setup)
        return replace(self.cost, tokens=self.cost.tokens + characters // CHARACTERS_PER_TOKEN)

    @property
    def trouble(self) -> str:
        """What kept the scenario from running as scripted."""
        failed = (f"{shown(e.error)}: {e.error_text}" for e in self.endings if not e.planned)
        return self.not_run or next(failed, "")
