"""The JSON document. Every field is written out, so that a change in the engine cannot alter it."""

from equivalence import (
    Cost,
    Difference,
    Exchange,
    GrowthRow,
    LoadFailure,
    NotChecked,
    Outcome,
    Payload,
    ScenarioResult,
    SupervisorResult,
)
from migrate.reports.check.live import live_fields
from migrate.reports.check.report import MEASURES, CheckReport, SideOrigin, SmallerForm, reduction

Fields = dict[str, object]


def check_fields(report: CheckReport) -> Fields:
    result = report.result
    return {
        "verdict": report.verdict.value,
        "exit_status": report.exit_status,
        "summary": report.summary,
        "old": _source(report.old),
        "new": report.new and _source(report.new),
        "shard": dict(zip(("index", "count"), report.shard, strict=True)),
        "min_reduction": report.min_reduction,
        "totals": _totals(*result.costs),
        "supervisors": [_supervisor(supervisor) for supervisor in result.supervisors],
        "growth": [_growth(row) for row in result.growth],
        "failures": [_failure(failure) for failure in result.failures],
        "stopped": [{"side": s.side, "what": s.what, "where": s.where} for s in result.stopped],
        "notes": [*result.notes, *report.notes],
        "causes": [_difference(difference) for difference in result.causes],
        "differences": [_difference(difference) for difference in result.differences],
        "expected_changes": [
            {"subject": change.subject, "diff": change.diff} for change in result.expected_changes
        ],
        "before_deploying": [finding.message for finding in report.before_deploying],
        "exchanges": [_exchange(exchange) for exchange in result.exchanges],
        "smaller_forms": [_smaller_form(form) for form in report.smaller_forms or ()],
        "identical": report.is_identical,
        "not_checked": [_gap(gap) for gap in report.not_checked],
        "savings": [{"option": one.option, "tokens": one.tokens} for one in result.savings],
        "no_longer_crosses": result.no_longer_crosses,
        "live": report.live and live_fields(report.live),
    }


def _source(source: SideOrigin) -> Fields:
    return {"source": source.label, "python": source.python and str(source.python)}


def _cost(cost: Cost) -> dict[str, int]:
    return {measure: getattr(cost, measure) for measure in MEASURES}


def _totals(old_cost: Cost, new_cost: Cost) -> Fields:
    old, new = _cost(old_cost), _cost(new_cost)
    saved = {measure: round(reduction(old[measure], new[measure]), 1) for measure in MEASURES}
    return {"old": old, "new": new, "reduction_percent": saved}


def _supervisor(supervisor: SupervisorResult) -> Fields:
    return {
        "label": supervisor.label,
        "name": supervisor.name,
        "path": supervisor.path,
        "line": supervisor.line,
        "verdict": supervisor.verdict.value,
        "reason": supervisor.reason,
        "migrated": supervisor.migrated,
        "workers": supervisor.workers,
        "unreached": supervisor.unreached,
        "differences": [_difference(difference) for difference in supervisor.differences],
        "scenarios": [_scenario(run) for run in supervisor.scenarios],
    }


def _scenario(run: ScenarioResult) -> Fields:
    return {
        "name": run.name,
        "mode": run.mode,
        "verdict": run.verdict.value,
        "reason": run.reason,
        "differences": [_difference(difference) for difference in run.differences],
        "old": run.old and _outcome(run.old),
        "new": run.new and _outcome(run.new),
    }


def _difference(difference: Difference) -> Fields:
    names = ("id", "text", "old", "new", "accepted", "cause")
    return {name: getattr(difference, name) for name in names}


def _exchange(exchange: Exchange) -> Fields:
    names = ("door", "request", "user", "number", "old", "new")
    return {**{name: getattr(exchange, name) for name in names}, "verdict": exchange.verdict.value}


def _outcome(outcome: Outcome) -> Fields:
    handoffs = [
        {
            "sender": handoff.sender,
            "receiver": handoff.receiver,
            "sent": _payload(handoff.sent),
            "arrived": _payload(handoff.arrived),
            "lost": handoff.lost,
        }
        for handoff in outcome.handoffs
    ]
    ending = {"answer": outcome.answer, "error": outcome.error}
    return {**ending, **_cost(outcome.cost), "handoffs": handoffs}


def _payload(payload: Payload) -> Fields:
    return {"messages": payload.messages, "characters": payload.characters, "keys": payload.keys}


def _growth(row: GrowthRow) -> Fields:
    shape = ("supervisor", "varies", "tool_calls", "workers", "turns", "depth")
    return {
        **{name: getattr(row, name) for name in shape},
        **{f"old_{measure}": value for measure, value in _cost(row.old).items()},
        **{f"new_{measure}": value for measure, value in _cost(row.new).items()},
    }


def _failure(failure: LoadFailure) -> Fields:
    names = ("side", "entry", "where", "why", "advice", "settings")
    return {**{name: getattr(failure, name) for name in names}, "verdict": failure.verdict.value}


def _gap(gap: NotChecked) -> Fields:
    return {
        "kind": gap.kind,
        "text": gap.text,
        "names": gap.names,
        "id": gap.id,
        "blocks": gap.blocks,
        "advice": gap.advice,
    }


def _smaller_form(form: SmallerForm) -> Fields:
    return {
        "path": form.path,
        "command": form.command,
        "why_not": form.why_not,
        "messages_saved": form.cost_now.messages - form.cost_then.messages,
        "tokens_saved": form.cost_now.tokens - form.cost_then.tokens,
    }
