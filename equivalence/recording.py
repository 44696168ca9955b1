"""The old side of a check: what it built and how it played each scenario."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from equivalence.discovery.loading import Load
from equivalence.discovery.matching import Subject
from equivalence.edge_record import EdgeRecord
from equivalence.errors import CheckError
from equivalence.outline_record import Outline
from equivalence.results import Mode
from equivalence.scenarios.catalog import Scenario, derive, from_script, growth
from equivalence.scenarios.trace import Trace
from equivalence.settings import RunOptions, Script, Settings

BASELINE_VERSION = 3
MODES: tuple[Mode, ...] = ("sync", "async")
Traces = dict[str, Trace]
"""By `trace_key`."""


@dataclass(frozen=True)
class Recording:
    """All that a comparison needs from the old side, for one language."""

    language: str
    loads: tuple[Load, ...]
    subjects: tuple[Subject, ...]
    traces: Traces
    edge: EdgeRecord | None = None
    """What its own code did, in a baseline of version 2 or later."""
    outline: Outline | None = None
    """What its files held, in a baseline of version 3 or later."""
    version: int = field(default=BASELINE_VERSION, compare=False)
    """Of the baseline that it was read from."""


def trace_key(subject: Subject, scenario: Scenario, mode: Mode) -> str:
    return f"{subject.label} | {scenario.name} | {mode}"


def scenarios_for(subject: Subject, settings: Settings, options: RunOptions) -> list[Scenario]:
    """List this shard's scenarios. The first shard has the growth measurements."""
    index, count = options.shard
    if not 1 <= index <= count:
        raise CheckError(f"There is no shard {index} of {count}.")
    scenarios = [*derive(subject.team), *_scripted(subject, settings)][index - 1 :: count]
    return [*scenarios, *(growth(subject.team) if options.growth and index == 1 else ())]


def unused_scripts(subjects: list[Subject], settings: Settings) -> list[Script]:
    return [s for s in settings.scripts if not any(_scenario(s, subject) for subject in subjects)]


def _scripted(subject: Subject, settings: Settings) -> Iterator[Scenario]:
    return filter(None, (_scenario(script, subject) for script in settings.scripts))


def _scenario(script: Script, subject: Subject) -> Scenario | None:
    applies = script.supervisor in (None, subject.label)
    return from_script(script, subject.team) if applies else None
