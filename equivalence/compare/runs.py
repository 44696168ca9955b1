"""Judges one run of one scenario, from its trace on each side."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from equivalence.compare import task_context
from equivalence.compare.differences import (
    between,
    difference,
    in_any_order,
    new_refusals,
    newly_invalid,
    out_of_steps,
    parts_of,
    shortfalls,
    slug,
)
from equivalence.discovery.matching import Subject
from equivalence.privacy import Privacy, without_digests
from equivalence.recording import MODES, Traces, trace_key
from equivalence.results import (
    SAVING_OPTIONS,
    Difference,
    Mode,
    Outcome,
    Saving,
    ScenarioResult,
    Verdict,
)
from equivalence.scenarios.actors import RUNAWAY_CALLS
from equivalence.scenarios.catalog import RUNAWAY_LIMIT, Scenario
from equivalence.scenarios.renames import shown
from equivalence.scenarios.trace import Trace
from equivalence.settings import Settings

NOT_RECORDED = Trace(not_run="the baseline does not have this scenario: record it again")
# In these scenarios the sides may rightly differ in some ways, so they are compared in others.
COMPARISONS = {
    "parallel": newly_invalid,
    "two pauses": newly_invalid,
    "added message": in_any_order,
    "busy": shortfalls,
    "own tools": out_of_steps,
}


@dataclass(frozen=True)
class RunJudge:
    """Holds one supervisor's traces. `new` is None while a baseline is recorded."""

    subject: Subject
    scenarios: Sequence[Scenario]
    settings: Settings
    old: Traces
    new: Traces | None

    def old_trace(self, scenario: Scenario, mode: Mode) -> Trace:
        return self.old.get(trace_key(self.subject, scenario, mode), NOT_RECORDED)

    def new_trace(self, scenario: Scenario, mode: Mode) -> Trace | None:
        return (self.new or {}).get(trace_key(self.subject, scenario, mode))

    def own_traces(self, traces: Traces | None) -> list[Trace]:
        """Pick this supervisor's traces from those of a whole side."""
        keys = (trace_key(self.subject, one, mode) for one in self.scenarios for mode in MODES)
        return [traces[key] for key in keys if traces and key in traces]

    def labelled(self, differences: Iterable[Difference]) -> tuple[Difference, ...]:
        """Put the supervisor's label before each id, and mark those that the user accepts."""
        label, found = self.subject.label, []
        for one in differences:
            identifier = f"{label}:{one.id}"
            cause = f"{label}:{one.cause}" if one.cause else ""
            is_accepted = one.accepted or self.settings.accepts(identifier)
            found.append(replace(one, id=identifier, cause=cause, accepted=is_accepted))
        return tuple(found)

    def judge(self, scenario: Scenario, mode: Mode) -> ScenarioResult:
        old, new = self.old_trace(scenario, mode), self.new_trace(scenario, mode)
        result = ScenarioResult(
            scenario.name,
            mode,
            Verdict.EQUIVALENT,
            _outcome(old),
            _outcome(new),
            typical=scenario.typical,
            skipped_workers=_skipped_workers(old, new) if new else (),
        )
        if self._old_app_lacks_support(scenario, mode):
            reason = f"The old app does not support it: {old.trouble}"
            return replace(result, verdict=Verdict.SKIPPED, reason=reason)
        result = replace(result, differences=self.labelled(self._differences(scenario, old, new)))
        if result.first_difference:
            return replace(result, verdict=Verdict.DIFFERENT)
        if trouble := _why_unchecked(scenario, old, new):
            return self._unchecked(result, trouble, can_be_mended=not old.not_run)
        return result

    def only_the_apology_is_gone(self, scenario: Scenario, old: Trace, new: Trace) -> bool:
        """Whether a runaway worker now raises where `create_react_agent` used to apologise.

        Both runs stop, and at a limit that only the check sets, so no user would see it.
        """
        if "runaway" not in scenario.events or self._app_sets_a_limit():
            return False
        errors = [ending.error for ending in (*old.endings, *new.endings)]
        return errors == ["", "GraphRecursionError"] and old.cost.model_calls < RUNAWAY_CALLS

    def _app_sets_a_limit(self) -> bool:
        if self.subject.may_have_limit:
            return True
        steps = (step for trace in self.own_traces(self.old) for step in trace.steps)
        limits = {step.setup.settings.get("the run's limit") for step in steps if step.setup}
        return not limits <= {None, str(RUNAWAY_LIMIT)}

    def _old_app_lacks_support(self, scenario: Scenario, mode: Mode) -> bool:
        """Whether the old app fails on input that it need not take, or in this mode alone."""
        old = self.old_trace(scenario, mode)
        if not old.trouble or old.not_run or old.endings[-1].error == "Stopped":
            return False
        is_async_only = mode == "sync" and old.endings[-1].error == "NotImplementedError"
        other_mode = self.old_trace(scenario, "async" if mode == "sync" else "sync")
        return scenario.optional or is_async_only or not other_mode.trouble

    def _differences(self, scenario: Scenario, old: Trace, new: Trace | None) -> list[Difference]:
        found = []
        if new and not (old.not_run or new.not_run):
            found += self._compare(scenario, old, new)
            found += new_refusals(old, new)
        latest = new or old
        if not latest.trouble:
            found += _unmet_expectations(scenario, latest)
        return found

    def _compare(self, scenario: Scenario, old: Trace, new: Trace) -> list[Difference]:
        compare = COMPARISONS.get(scenario.turns[0].event, between)
        if self.settings.task_context:
            return task_context.judged(compare, old, new, scenario, self.subject.team)
        found = compare(old, new)
        if self.only_the_apology_is_gone(scenario, old, new):
            return [one for one in found if parts_of(one)[1] not in ("count", "error")]
        return found

    def _unchecked(
        self, result: ScenarioResult, trouble: str, *, can_be_mended: bool
    ) -> ScenarioResult:
        gap = f"{self.subject.label}:unchecked:{slug(result.name)}"
        if self.settings.accepts(gap):
            return replace(result, verdict=Verdict.SKIPPED, reason=f"Accepted, although {trouble}")
        reason = f"{trouble[0].upper()}{trouble[1:].rstrip('.')}."
        if can_be_mended:
            reason += f" Mend it with state, config, context or stub, or accept {gap}."
        return replace(result, verdict=Verdict.UNCHECKED, reason=reason)


def _why_unchecked(scenario: Scenario, old: Trace, new: Trace | None) -> str:
    """Say why a run in which nothing differs is still no evidence. Empty if it is."""
    if old.not_run:
        return old.not_run
    if old.trouble:
        return f"the old app fails with {old.trouble}"
    if new and new.not_run:
        return new.not_run
    if not scenario.hosted and not old.cost.model_calls:
        return "no chat model of LangChain's was called"
    return ""


def _skipped_workers(old: Trace, new: Trace) -> tuple[str, ...]:
    """Name the workers that ran less often on the new side, or not at all."""
    started_less = _starts(old) - _starts(new)
    not_reached = set(old.reached).difference(new.reached)
    return tuple(sorted({*started_less, *not_reached}))


def _starts(trace: Trace) -> Counter[str]:
    return Counter(step.agent for step in trace.steps if step.kind == "input")


def _unmet_expectations(scenario: Scenario, trace: Trace) -> Iterator[Difference]:
    for turn, ending in zip(scenario.turns, trace.endings, strict=False):
        if turn.expect is None:
            continue
        expected = without_digests(Privacy().mask(turn.expect))  # As the answer has been.
        if expected not in without_digests(ending.answer):
            text = f"The final answer does not contain the expected {expected!r}."
            yield difference("run", "expected", scenario.name, text, expected, ending.answer)


def _outcome(trace: Trace | None) -> Outcome | None:
    if trace is None or not trace.endings:
        return None
    last, cost = trace.endings[-1], trace.full_cost
    error = shown(f"{last.error}: {last.error_text}") if last.error else None
    savings = tuple(
        Saving(option, cost.tokens - trace.avoidable_tokens.get(option, 0))
        for option in SAVING_OPTIONS
    )
    answer = without_digests(last.answer)
    return Outcome(answer, error, cost, trace.handoffs, trace.conversation, savings)
