"""What the reports say of a check with real models."""

from collections.abc import Iterator
from dataclasses import asdict

from equivalence import Verdict
from equivalence.live.results import LOOP, Attempt, Finding, LiveResult, QuestionResult, Usage
from migrate.reports.check.excerpts import clipped
from migrate.reports.check.outline import Block, Grid, Item, Section
from migrate.reports.text import counted

MAX_QUOTED = 240
TONES: dict[Finding, Verdict] = {
    "different": Verdict.DIFFERENT,
    "inconclusive": Verdict.SKIPPED,
    "same": Verdict.EQUIVALENT,
}
METHOD = (
    "Compared: which workers and tools were called, and errors, but not the answers' wording. "
    "Where the sides differed, both ran {more}. A difference counts only if the old side agreed "
    "with itself every time, and the new side differed in most runs."
)
ADVICE = (
    "Where a model loops or routes differently, try a stronger model, or migrate with "
    "`--target graph`, which keeps the old messages."
)


def live_summary(result: LiveResult) -> str:
    """Write a clause for the report's last line."""
    if not result.questions:
        return result.unfinished
    counts = f"{result.count('same')} same, {result.count('different')} different"
    asked = counted(len(result.questions), "question")
    text = f"of {asked}, {counts} and {result.count('inconclusive')} inconclusive"
    if result.unchecked:
        text += f"; {result.unchecked} not checked, as the old side failed"
    return f"{text}; {result.unasked} left, as {result.unfinished}" if result.unfinished else text


def live_section(result: LiveResult, brief: bool) -> Section:
    return Section("With real models", list(_blocks(result, brief)))


def live_fields(result: LiveResult) -> dict[str, object]:
    old, new = result.totals
    return {
        "verdict": result.verdict.value,
        "unfinished": result.unfinished or None,
        "models": result.models,
        "repeats": result.repeats,
        "counts": {**{str(name): result.count(name) for name in TONES}, "unasked": result.unasked},
        "unchecked": result.unchecked,
        "totals": {"old": _usage(old), "new": _usage(new)},
        "spent": _usage(result.spent),
        "questions": [_question_fields(question) for question in result.questions],
        "advice": ADVICE if _needs_advice(result) else None,
        "notes": result.notes,
    }


def _blocks(result: LiveResult, brief: bool) -> Iterator[Block]:
    if result.questions:
        more = counted(result.repeats, "more time")
        yield f"Models: {', '.join(result.models) or 'none was called'}."
        yield METHOD.format(more=more)
    several = len({question.supervisor for question in result.questions}) > 1
    for finding in TONES:
        found = (question for question in result.questions if question.finding == finding)
        yield from (_item(question, several, brief) for question in found)
    if result.unfinished:
        yield Item(f"Not finished: {result.unfinished}", tone=Verdict.UNCHECKED)
    if result.questions:
        yield _totals(*result.totals)
    if result.spent.model_calls:
        yield _spending(result.spent)
    yield from result.notes
    if _needs_advice(result):
        yield ADVICE


def _item(question: QuestionResult, name_supervisor: bool, brief: bool) -> Item:
    place = [question.supervisor] * name_supervisor + [question.conversation]
    place += [f"turn {question.turn}"] * (question.turn > 1)
    facts = [("question", question.text)]
    sides = [("old", question.old), ("new", question.new)]
    for side, attempts in sides:
        routes = [_route(attempt) for attempt in attempts]
        shown = routes if len(set(routes)) > 1 else routes[:1]
        facts += [(f"{side} called", " | ".join(shown))] * bool(shown)
    for side, attempts in sides:
        facts += [_ending(side, attempt) for attempt in attempts[:1]]
    if brief:
        facts = [(label, clipped(value, MAX_QUOTED)) for label, value in facts]
    text = f"{', '.join(place)}: {question.reason or 'the same workers and tools'}"
    tone = Verdict.UNCHECKED if question.is_unchecked else TONES[question.finding]
    return Item(text, tuple(facts), tone)


def _route(attempt: Attempt) -> str:
    parts = [", ".join(attempt.workers) or "no worker"]
    parts += [f"tools: {', '.join(dict.fromkeys(attempt.tools))}"] * bool(attempt.tools)
    return "; ".join([*parts, attempt.error] if attempt.error else parts)


def _ending(side: str, attempt: Attempt) -> tuple[str, str]:
    if attempt.error:
        return f"{side} error", f"{attempt.error}: {attempt.error_text}"
    return f"{side} answer", attempt.answer or "(nothing)"


def _totals(old: Usage, new: Usage) -> Grid:
    measures = ["model_calls", "input_tokens", "output_tokens", "seconds"]
    if old.uncounted_calls or new.uncounted_calls:
        measures.append("uncounted_calls")
    rows = []
    for measure in measures:
        digits = int(measure == "seconds")
        figures = (f"{getattr(side, measure):,.{digits}f}" for side in (old, new))
        rows.append((measure.replace("_", " "), *figures))
    return Grid(("each question once", "old", "new"), rows)


def _spending(spent: Usage) -> str:
    text = (
        f"This check made {counted(spent.model_calls, 'model call')} in all, of "
        f"{spent.input_tokens:,} input and {spent.output_tokens:,} output tokens."
    )
    uncounted = f" The provider gave no token counts for {spent.uncounted_calls} of them."
    return text + uncounted * bool(spent.uncounted_calls)


def _needs_advice(result: LiveResult) -> bool:
    looped = any(one.error == LOOP for question in result.questions for one in question.new)
    return looped or result.verdict is Verdict.DIFFERENT


def _question_fields(question: QuestionResult) -> dict[str, object]:
    names = ("supervisor", "conversation", "turn", "text", "finding", "reason")
    return {
        **{name: getattr(question, name) for name in names},
        "old": [_attempt_fields(attempt) for attempt in question.old],
        "new": [_attempt_fields(attempt) for attempt in question.new],
    }


def _attempt_fields(attempt: Attempt) -> dict[str, object]:
    error = {"type": attempt.error, "text": attempt.error_text} if attempt.error else None
    called = {"workers": attempt.workers, "tools": attempt.tools}
    return {**called, "answer": attempt.answer, "error": error, **_usage(attempt.usage)}


def _usage(usage: Usage) -> dict[str, object]:
    return {**asdict(usage), "seconds": round(usage.seconds, 3)}
