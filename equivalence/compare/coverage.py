"""What a check as a whole has to say beside its verdict: what it left out, and what would save."""

from collections import Counter
from collections.abc import Iterator, Sequence

from equivalence.recording import Recording
from equivalence.results import SAVING_OPTIONS, CheckResult, NotChecked, Saving
from equivalence.settings import Settings

SCRIPTED = "The models were scripted, so a real model's own choices were not compared."
NOT_RUN = "The bodies of tools were not run. Their code was compared."
NOT_RUN_OR_READ = "The bodies of tools were neither run nor compared."
OLD_BASELINE = (
    "A baseline of version 1 holds no code of tools, hooks or middleware, only some settings of "
    "models, and no scenarios for citations or for messages and handoffs during a pause."
)


def not_checked(recordings: Sequence[Recording], settings: Settings) -> Iterator[NotChecked]:
    teams = [subject.team for recording in recordings for subject in recording.subjects]
    if not teams:
        return
    yield NotChecked("models", SCRIPTED)
    tools = {tool for team in teams for _, one in team.teams() for tool in one.tools}
    tools |= {tool for team in teams for _, worker in team.leaves() for tool in worker.tools}
    is_old = any(recording.version == 1 for recording in recordings)
    if stubbed := tuple(sorted(tools - set(settings.real_tools))):
        yield NotChecked("tools", NOT_RUN_OR_READ if is_old else NOT_RUN, stubbed)
    if unknown := tuple(sorted(set(settings.real_tools) - tools)):
        yield NotChecked("tools", "`real_tools` names tools that no agent has.", unknown)
    if is_old:
        yield NotChecked("baseline", OLD_BASELINE)


def savings(result: CheckResult, settings: Settings) -> tuple[Saving, ...]:
    """Estimate the bill with each further option, over the runs that `CheckResult.costs` counts."""
    runs = (run for one in result.supervisors for run in one.scenarios if run.is_billed)
    spared: Counter[str] = Counter()
    for outcome in (run.new for run in runs if run.new):
        spared.update({one.option: outcome.cost.tokens - one.tokens for one in outcome.savings})
    if settings.task_context:
        del spared["--context task"]
    tokens = result.costs[1].tokens
    return tuple(Saving(name, tokens - spared[name]) for name in SAVING_OPTIONS if spared[name] > 0)
