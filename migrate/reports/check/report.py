"""The outcome of a check, and the one place that decides its exit status."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from codemods.model.findings import Finding
from codemods.model.workspace import FileChange
from equivalence import CheckResult, Cost, NotChecked, Verdict
from equivalence.live.results import LiveResult
from equivalence.results import worst
from migrate.reports.check.live import live_summary
from migrate.reports.text import counted

EXIT_STATUS = {Verdict.EQUIVALENT: 0, Verdict.DIFFERENT: 1, Verdict.UNCHECKED: 2}
MEASURES = {
    "tokens": "tokens sent to models",
    "messages": "stored messages",
    "characters": "stored characters",
    "model_calls": "model calls",
}


def reduction(old: int, new: int) -> float:
    """Work out by how many percent a figure fell. Growth is negative."""
    return 100 * (old - new) / old if old else 0.0


def change(old: int, new: int) -> str:
    percent = round(-reduction(old, new))
    return f"{percent:+d}%" if percent else "0%"


@dataclass(frozen=True)
class SideOrigin:
    """Where a side came from, in words. A baseline has no interpreter."""

    label: str
    python: Path | None = None


@dataclass(frozen=True)
class SmallerForm:
    """What came of trying one file's supervisors in their next smaller form."""

    path: str
    # What writes that form. Empty where it is not advised.
    command: str = ""
    cost_now: Cost = field(default_factory=Cost)
    cost_then: Cost = field(default_factory=Cost)
    why_not: str = ""


@dataclass(frozen=True)
class CheckReport:
    """All that the formats are made from."""

    result: CheckResult
    root: Path
    old: SideOrigin
    # None when a baseline is being recorded.
    new: SideOrigin | None
    min_reduction: float | None = None
    shard: tuple[int, int] = (1, 1)
    growth_asked: bool = True
    installed: bool = False
    notes: tuple[str, ...] = ()
    settings_file: str = "migrate.toml"
    settings_header: str = "[check]"
    settings_written: Mapping[str, object] = field(default_factory=dict)
    changes: Sequence[FileChange] = ()
    findings: Sequence[Finding] = ()
    live: LiveResult | None = None
    # No file differs between the sides.
    is_identical: bool = False
    # What to do about differences from a baseline that were meant.
    how_to_record: str = ""
    # What the new packages need done to a database, whatever the verdict.
    before_deploying: Sequence[Finding] = ()
    # None unless --smallest was given, and the check passed.
    smaller_forms: Sequence[SmallerForm] | None = None

    @property
    def verdict(self) -> Verdict:
        return worst([self._scripted, self.live.verdict]) if self.live else self._scripted

    @property
    def _scripted(self) -> Verdict:
        """The verdict on scripted models. It is no pass if nothing was migrated."""
        verdict = self.result.verdict
        nothing_migrated = self.new and not any(one.migrated for one in self.result.supervisors)
        return Verdict.UNCHECKED if verdict is Verdict.EQUIVALENT and nothing_migrated else verdict

    @property
    def tone(self) -> Verdict:
        """The verdict that the exit status stands for."""
        return Verdict.DIFFERENT if self.saves_too_little else self.verdict

    @property
    def not_checked(self) -> tuple[NotChecked, ...]:
        supervisors = self.result.supervisors
        gaps = {
            "Supervisors that the new side still makes with the library.": [
                one.label for one in supervisors if self.new and not one.migrated
            ],
            "Workers and tools that no scenario reached.": [
                name for one in supervisors for name in one.unreached
            ],
        }
        own = (
            NotChecked("supervisors", text, tuple(names)) for text, names in gaps.items() if names
        )
        asked = self.live and self.live.verdict is not Verdict.UNCHECKED
        left = (gap for gap in self.result.not_checked if not (asked and gap.kind == "models"))
        return (*left, *own)

    @property
    def place(self) -> str:
        """Where a setting of `check` belongs."""
        return f"under {self.settings_header} in {self.settings_file}"

    @property
    def reduction(self) -> float:
        """The share of messages that the new app saves, in percent."""
        old, new = self.result.costs
        return reduction(old.messages, new.messages)

    @property
    def saves_too_little(self) -> bool:
        if self.min_reduction is None or self.verdict is not Verdict.EQUIVALENT:
            return False
        return self.reduction < self.min_reduction

    @property
    def exit_status(self) -> int:
        return 1 if self.saves_too_little else EXIT_STATUS[self.verdict]

    @property
    def passed(self) -> bool:
        return self.exit_status == 0

    @property
    def summary(self) -> str:
        """The outcome in a sentence, with one more for real models and for a step that is left."""
        if self.before_deploying:
            return f"{self._outcome()} Before you deploy, run setup() on the existing database."
        return self._outcome()

    def _outcome(self) -> str:
        if not self.live:
            return self._scripted_summary()
        live = live_summary(self.live)
        if self.verdict is self._scripted:
            return f"{self._scripted_summary()} With real models: {live}."
        word = "Different" if self.verdict is Verdict.DIFFERENT else "Could not check"
        return f"{word} with real models: {live}. With scripted ones: {self._scripted.value}."

    def _scripted_summary(self) -> str:
        runs = [run.verdict for one in self.result.supervisors for run in one.scenarios]
        played = counted(len(runs) - runs.count(Verdict.SKIPPED), "run")
        if self._scripted is Verdict.DIFFERENT:
            return f"Different: {self._why_different(runs.count(Verdict.DIFFERENT), played)}."
        if self._scripted is Verdict.UNCHECKED:
            return f"Could not {'check' if self.new else 'record'}: {self._why_unchecked()}."
        if self.new is None:
            return f"Recorded {played} of {counted(len(self.result.supervisors), 'supervisor')}."
        if self.saves_too_little:
            return (
                f"Too little saved: equivalent, but messages fell by {self.reduction:.1f}%, "
                f"and {self.min_reduction:g}% is required."
            )
        if not runs and self.shard[1] > 1:
            return f"Nothing to do: shard {self.shard[0]} of {self.shard[1]} has no scenario."
        if self.is_identical:
            return f"Identical: the sides have the same files, so {played} showed nothing new."
        return f"Equivalent: {played} of {self._scope()}."

    def _scope(self) -> str:
        supervisors = self.result.supervisors
        parts = [counted(len(supervisors), "supervisor")]
        if left := sum(not one.migrated for one in supervisors):
            parts.append(f"{left} still on the library")
        if accepted := self.result.accepted:
            parts.append(f"with {counted(len(accepted), 'accepted difference')}")
        return ", ".join(parts)

    def _why_different(self, different: int, played: str) -> str:
        if any(failure.verdict is Verdict.DIFFERENT for failure in self.result.failures):
            return "the old app loads, and the new one does not"
        causes = counted(len(self.result.causes), "cause")
        return f"{causes}, seen in {different} of {played}" if different else causes

    def _why_unchecked(self) -> str:
        if self.result.verdict is Verdict.EQUIVALENT:
            same = ", and the sides are identical" if self.is_identical else ""
            return f"the new side still uses the library for every supervisor{same}"
        if not self.result.supervisors:
            return "the app did not load" if self.result.failures else "no supervisor was found"
        if self.result.failures:
            return "part of the app did not load"
        if all(one.verdict is not Verdict.UNCHECKED for one in self.result.supervisors):
            blocking = sum(gap.blocks for gap in self.result.not_checked)
            return f"{counted(blocking, 'part')} could not be compared"
        gaps = sum(one.verdict is Verdict.UNCHECKED for one in self.result.supervisors)
        return (
            f"{gaps} of {counted(len(self.result.supervisors), 'supervisor')} did not run in full"
        )
