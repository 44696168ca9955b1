"""A live check from start to end: load, say what will be sent, ask, repeat and judge."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from hashlib import sha256
from itertools import product
from typing import Protocol

from equivalence.errors import CheckError
from equivalence.live.apps import Contender, Pair, load_pairs
from equivalence.live.asking import ask
from equivalence.live.comparison import Play, attempts_at, judge, sides_differ
from equivalence.live.conversations import Conversation
from equivalence.live.keys import Keys, app_environment
from equivalence.live.meter import Limits, Meter, Unfinished
from equivalence.live.results import LiveResult, QuestionResult
from equivalence.settings import Progress, RunOptions, Settings, Side
from equivalence.sides import Job

MAX_REASON = 400


class KeptPlays(Protocol):
    """Holds what was paid for, so that a run that stops early can be taken up again."""

    def get(self, key: str) -> Play | None: ...

    def put(self, key: str, play: Play) -> None: ...


@dataclass(frozen=True)
class LiveJob:
    """What to ask, of whom, and who hears of it."""

    supervisors: list[str]
    """Values of `SupervisorResult.label`."""
    conversations: Sequence[Conversation]
    environment: Mapping[str, str]
    """The user's variables, keys included."""
    limits: Limits
    kept: KeptPlays
    announce: Callable[[str], None]
    progress: Callable[[Progress], None]
    paths: tuple[str, ...] = ()
    """As in `RunOptions`: no other app is loaded with the user's keys."""


def compare_live(old: Side, new: Side, settings: Settings, job: LiveJob) -> LiveResult:
    environment = app_environment(job.environment, settings.env)
    keys, meter = Keys(environment), Meter(job.limits, job.announce)
    questions: list[QuestionResult] = []
    pairs, unfinished = [], ""
    with ExitStack() as stack:
        try:
            job.progress(Progress(0, 0, "loading the app with its own models"))
            loading = Job(settings, RunOptions(paths=job.paths))
            pairs = load_pairs((old, new), job.supervisors, loading, environment, keys, stack)
            meter.models += sorted({m for pair in pairs for m in _models(pair)})
            job.announce(_announcement(job, meter.models))
            work = list(product(job.conversations, pairs))
            for done, (conversation, pair) in enumerate(work):
                job.progress(Progress(done, len(work), f"asking {pair.label}"))
                questions += _compare(pair, conversation, settings, job.kept, meter)
        except (Unfinished, CheckError) as error:
            unfinished = " ".join(keys.hide(str(error)).split())[:MAX_REASON].rstrip(".")
    planned = len(job.supervisors) * sum(len(one.questions) for one in job.conversations)
    return LiveResult(
        questions=tuple(questions),
        models=tuple(meter.models),
        repeats=job.limits.repeats,
        unfinished=unfinished,
        unasked=planned - len(questions),
        spent=meter.spent,
        notes=tuple(dict.fromkeys(map(keys.hide, _refusals(pairs)))),
    )


def _models(pair: Pair) -> set[str]:
    return pair.old.probe.models | pair.new.probe.models


def _announcement(job: LiveJob, models: list[str]) -> str:
    count, limits = len(job.conversations), job.limits
    turns = sum(len(one.questions) for one in job.conversations)
    return (
        f"Sending {count} conversation{'s' * (count != 1)}"
        f"{f' ({turns} questions)' * (turns != count)} through the old and the new "
        f"{' and '.join(job.supervisors)}, to {', '.join(models) or 'the models that they call'}. "
        f"Repeats where they differ: {limits.repeats}. Model calls: at most {limits.calls}."
    )


def _compare(
    pair: Pair, conversation: Conversation, settings: Settings, kept: KeptPlays, meter: Meter
) -> Iterator[QuestionResult]:
    def play(side: Contender, run: int) -> Play:
        place = pair.label, side.probe.name, side.fingerprint, meter.limits.question_calls
        key = sha256(ascii([place, conversation, run]).encode()).hexdigest()
        played = kept.get(key)
        if played is None:
            played = ask(side, conversation, settings, meter)
            if not any(attempt.refusal for attempt in played):
                kept.put(key, played)
        return played

    old, new = [play(pair.old, 0)], [play(pair.new, 0)]
    if sides_differ(old[0], new[0]):
        for run in range(1, meter.limits.repeats + 1):
            old.append(play(pair.old, run))
            new.append(play(pair.new, run))
    hide = pair.old.probe.keys.hide
    for turn, question in enumerate(conversation.questions):
        place = pair.label, hide(conversation.label), turn + 1, hide(question.text)
        attempts = attempts_at(turn, old), attempts_at(turn, new)
        yield QuestionResult(*place, *judge(turn, old, new), *attempts)


def _refusals(pairs: list[Pair]) -> Iterator[str]:
    for side in (side for pair in pairs for side in (pair.old, pair.new)):
        for one in side.probe.stopped:
            place = f" ({one.where})" if one.where else ""
            yield f"Stopped on the {one.side} side: {one.what}{place}."
