"""What a check found. All text in here may come from the user's app: escape it for display."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Literal

SideName = Literal["old", "new"]
Mode = Literal["sync", "async"]
SavingOption = Literal["last_message", "--context task"]
SAVING_OPTIONS: tuple[SavingOption, ...] = ("last_message", "--context task")


class Verdict(str, Enum):
    """The outcome for a scenario, a supervisor or a whole check."""

    EQUIVALENT = "equivalent"
    DIFFERENT = "different"
    UNCHECKED = "unchecked"
    SKIPPED = "skipped"
    """Scenarios only: it does not apply, such as a sync run of an app that is async only."""


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """Pick the gravest verdict: a difference, then a gap, then a pass. Nothing at all is a gap."""
    found = set(verdicts)
    order = (Verdict.DIFFERENT, Verdict.UNCHECKED, Verdict.EQUIVALENT)
    return next((verdict for verdict in order if verdict in found), Verdict.UNCHECKED)


@dataclass(frozen=True)
class Difference:
    """One way in which the new app differs."""

    id: str
    """Stable across runs and scenarios. `Settings.accept` takes it."""
    text: str
    old: str = ""
    new: str = ""
    accepted: bool = False
    cause: str = ""
    """The id of the difference that explains this one, if any does."""


@dataclass(frozen=True)
class ExpectedChange:
    """Output that changed in a way that is no difference, such as a printed count."""

    subject: str
    """The script or the command."""
    diff: str
    """A short unified diff."""


@dataclass(frozen=True)
class Exchange:
    """One request to a route or a page, and the gist of what its user got on each side."""

    door: str
    """The file of the app or the page."""
    request: str
    user: str
    """Such as `user 1`, or the name of the scenario that gave the request."""
    number: int
    """Which of this user's requests it is, from 1."""
    old: str
    new: str
    verdict: Verdict


@dataclass(frozen=True)
class NotChecked:
    """Something that the verdict does not cover."""

    kind: Literal[
        "files",
        "models",
        "tools",
        "readers",
        "scripts",
        "routes",
        "modules",
        "baseline",
        "packages",
        "supervisors",
        "changes",
    ]
    text: str
    """One sentence, which makes sense without the names."""
    names: tuple[str, ...] = ()
    """The tools, files or `path:line` places that it is about."""
    id: str = ""
    """What `Settings.accept` takes, where the user may choose to go on without it."""
    blocks: bool = False
    """It makes the verdict "could not check"."""
    advice: str = ""
    """What would let it be checked."""


@dataclass(frozen=True)
class Saving:
    """An estimate of the new app's bill with one more change."""

    option: SavingOption
    tokens: int
    """To set beside the new side's `tokens` in `CheckResult.costs`."""


@dataclass(frozen=True)
class Cost:
    """The size of a conversation."""

    messages: int = 0
    """In the stored conversation at the end."""
    characters: int = 0
    """Of those messages."""
    tokens: int = 0
    """Approximate input tokens, summed over all model calls, with the tools' schemas."""
    model_calls: int = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(
            self.messages + other.messages,
            self.characters + other.characters,
            self.tokens + other.tokens,
            self.model_calls + other.model_calls,
        )


@dataclass(frozen=True)
class Message:
    """One message of a conversation, for display."""

    role: str
    """`system`, `user`, `assistant` or `tool`."""
    name: str
    text: str
    tool_calls: tuple[str, ...] = ()


@dataclass(frozen=True)
class Payload:
    """What was on one side of a handoff."""

    messages: int
    characters: int
    keys: tuple[str, ...]


@dataclass(frozen=True)
class Handoff:
    """One crossing between a supervisor and a worker, in either direction."""

    sender: str
    receiver: str
    sent: Payload
    arrived: Payload
    lost: tuple[str, ...]
    """In words: keys that were dropped and texts that were cut or left behind."""


@dataclass(frozen=True)
class Outcome:
    """How one side played one scenario."""

    answer: str
    error: str | None
    cost: Cost
    handoffs: tuple[Handoff, ...] = ()
    conversation: tuple[Message, ...] = ()
    """Empty for a baseline, as `handoffs` is."""
    savings: tuple[Saving, ...] = ()


@dataclass(frozen=True)
class ScenarioResult:
    """One scenario, run one way on both sides."""

    name: str
    mode: Mode
    verdict: Verdict
    old: Outcome | None
    new: Outcome | None
    differences: tuple[Difference, ...] = ()
    """In order of occurrence, accepted ones too."""
    reason: str = ""
    """Why it is unchecked or skipped."""
    typical: bool = True
    """False for a scenario that strains the app. It is left out of the totals."""
    skipped_workers: tuple[str, ...] = ()
    """Those that ran less often on the new side, which makes it look cheaper than it is."""

    @property
    def is_billed(self) -> bool:
        """Whether both sides did the same work, so that their costs can be compared."""
        if not (self.old and self.new and self.typical) or self.reason or self.skipped_workers:
            return False
        same_calls = self.old.cost.model_calls == self.new.cost.model_calls
        return same_calls and bool(self.old.error) == bool(self.new.error)

    @property
    def first_difference(self) -> Difference | None:
        """The earliest difference that the user has not accepted."""
        return next((found for found in self.differences if not found.accepted), None)


@dataclass(frozen=True)
class GrowthRow:
    """The cost of one conversation, as one of its four dimensions grows."""

    supervisor: str
    varies: Literal["tool_calls", "workers", "turns", "depth"]
    tool_calls: int
    workers: int
    turns: int
    depth: int
    old: Cost
    new: Cost


@dataclass(frozen=True)
class SupervisorResult:
    """All scenarios of one top-level supervisor."""

    label: str
    """Its file, with `#2` and so on for later ones in the same file."""
    name: str
    path: str
    line: int
    workers: tuple[str, ...]
    """Nested ones as `team/worker`."""
    verdict: Verdict
    scenarios: tuple[ScenarioResult, ...] = ()
    differences: tuple[Difference, ...] = ()
    """Those that belong to no scenario, such as a dropped checkpointer."""
    unreached: tuple[str, ...] = ()
    reason: str = ""
    """Why it is unchecked."""
    migrated: bool = True
    """False when the new side still makes it with the library."""
    made_at: tuple[tuple[str, int], ...] = ()
    """The file and line at which the new side makes it, and each team nested in it."""


@dataclass(frozen=True)
class LoadFailure:
    """Part of an app that did not load."""

    side: SideName
    entry: str
    where: str
    """`path:line` in the app."""
    why: str
    advice: str = ""
    settings: tuple[str, ...] = ()
    """TOML lines, with the field names of `Settings`, that would mend it."""
    verdict: Verdict = Verdict.UNCHECKED
    """DIFFERENT when only the new side fails."""


@dataclass(frozen=True)
class Stopped:
    """Something that the app tried and containment refused."""

    side: SideName
    what: str
    where: str


@dataclass(frozen=True)
class CheckResult:
    """Everything that one check found."""

    supervisors: tuple[SupervisorResult, ...] = ()
    failures: tuple[LoadFailure, ...] = ()
    growth: tuple[GrowthRow, ...] = ()
    stopped: tuple[Stopped, ...] = ()
    notes: tuple[str, ...] = ()
    differences: tuple[Difference, ...] = ()
    """Those that belong to no supervisor, such as a script's output or a module's import."""
    expected_changes: tuple[ExpectedChange, ...] = ()
    not_checked: tuple[NotChecked, ...] = ()
    savings: tuple[Saving, ...] = ()
    """Only options that the app does not use yet, and that would save something."""
    no_longer_crosses: tuple[str, ...] = ()
    """With `Settings.task_context`: what a worker was shown and no longer is, in words."""
    exchanges: tuple[Exchange, ...] = ()
    readers_not_run: tuple[str, ...] = ()
    """As `path:line`, the code that needs more than the final answer, and that nothing ran."""
    edge_ran: frozenset[str] = frozenset()
    """The new side's functions (`path:name`) and files that ran in scripts, commands and routes."""

    @property
    def verdict(self) -> Verdict:
        """The worst verdict of any part. UNCHECKED when no supervisor was found."""
        parts: list[SupervisorResult | LoadFailure] = [*self.supervisors, *self.failures]
        verdicts = [part.verdict for part in parts]
        if any(not one.accepted for one in self.differences):
            verdicts.append(Verdict.DIFFERENT)
        if any(gap.blocks for gap in self.not_checked):
            verdicts.append(Verdict.UNCHECKED)
        return worst(verdicts)

    @property
    def costs(self) -> tuple[Cost, Cost]:
        """Old and new totals over the typical scenarios in which both sides did the same work."""
        old, new = Cost(), Cost()
        for supervisor in self.supervisors:
            for run in supervisor.scenarios:
                if run.old and run.new and run.is_billed:
                    old, new = old + run.old.cost, new + run.new.cost
        return old, new

    @property
    def causes(self) -> tuple[Difference, ...]:
        """What fails the check: each cause once, root causes first, without what follows."""
        return self._roots(accepted=False)

    @property
    def accepted(self) -> tuple[Difference, ...]:
        """Each accepted difference once, without what follows from another."""
        return self._roots(accepted=True)

    def _roots(self, *, accepted: bool) -> tuple[Difference, ...]:
        found: list[Difference] = []
        for supervisor in self.supervisors:
            found += supervisor.differences
            found += (one for run in supervisor.scenarios for one in run.differences)
        by_id: dict[str, Difference] = {}
        for one in (*found, *self.differences):
            if one.accepted is accepted:
                by_id.setdefault(one.id, one)
        return tuple(one for one in by_id.values() if one.cause not in by_id)
