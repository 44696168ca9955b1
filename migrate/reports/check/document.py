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
    """Give the fields of the JSON document for a check."""
    result = report.result
    shard_index, shard_count = report.shard
    return {
        "verdict": report.verdict.value,
        "exit_status": report.exit_status,
        "summary": report.summary,
        "old": _source(report.old),
        "new": report.new and _source(report.new),
        "shard": {"index": shard_index, "count": shard_count},
        "min_reduction": report.min_reduction,
        "totals": _totals(*result.costs),
        "supervisors": [_supervisor(supervisor) for supervisor in result.supervisors],
        "growth": [_growth(row) for row in result.growth],
        "failures": [_failure(failure) for failure in result.failures],
        "stopped": [_attributes(stop, "side", "what", "where") for stop in result.stopped],
        "notes": [*result.notes, *report.notes],
        "causes": [_difference(difference) for difference in result.causes],
        "differences": [_difference(difference) for difference in result.differences],
        "expected_changes": [
            _attributes(change, "subject", "diff") for change in result.expected_changes
        ],
        "before_deploying": [finding.message for finding in report.before_deploying],
        "exchanges": [_exchange(exchange) for exchange in result.exchanges],
        "smaller_forms": [_smaller_form(form) for form in report.smaller_forms or ()],
        "identical": report.is_identical,
        "not_checked": [_gap(gap) for gap in report.not_checked],
        "savings": [_attributes(saving, "option", "tokens") for saving in result.savings],
        "no_longer_crosses": result.no_longer_crosses,
        "live": report.live and live_fields(report.live),
    }


def _attributes(record: object, *names: str) -> Fields:
    """Copy the named attributes of a record into fields of the same names."""
    return {name: getattr(record, name) for name in names}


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
    return _attributes(difference, "id", "text", "old", "new", "accepted", "cause")


def _exchange(exchange: Exchange) -> Fields:
    fields = _attributes(exchange, "door", "request", "user", "number", "old", "new")
    fields["verdict"] = exchange.verdict.value
    return fields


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
    fields = _attributes(row, "supervisor", "varies", "tool_calls", "workers", "turns", "depth")
    for side, cost in (("old", row.old), ("new", row.new)):
        for measure, value in _cost(cost).items():
            fields[f"{side}_{measure}"] = value
    return fields


def _failure(failure: LoadFailure) -> Fields:
    fields = _attributes(failure, "side", "entry", "where", "why", "advice", "settings")
    fields["verdict"] = failure.verdict.value
    return fields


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
