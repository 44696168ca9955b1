"""Tells a difference between the sides from a model's own variation."""

from collections.abc import Sequence

from equivalence.live.results import LOOP, Attempt, Finding

Play = tuple[Attempt, ...]
"""One side's run of a conversation. It ends at the first error."""


def sides_differ(old: Play, new: Play) -> bool:
    return any(before.route != after.route for before, after in zip(old, new, strict=False))


def attempts_at(turn: int, plays: Sequence[Play]) -> tuple[Attempt, ...]:
    return tuple(play[turn] for play in plays if turn < len(play))


def judge(turn: int, old_plays: Sequence[Play], new_plays: Sequence[Play]) -> tuple[Finding, str]:
    """Give the finding for one question of a conversation, and its reason."""
    if turn >= min(len(old_plays[0]), len(new_plays[0])):
        return "inconclusive", "an earlier question of its conversation ended in an error"
    old, new = attempts_at(turn, old_plays), attempts_at(turn, new_plays)
    if refusal := next((attempt.refusal for attempt in old if attempt.refusal), ""):
        return "inconclusive", f"the provider refused the old side's request: {refusal}"
    if old[0].route == new[0].route:
        return ("inconclusive", "both sides fail alike") if old[0].error else ("same", "")
    if len(old) < len(old_plays) or any(one.route != old[0].route for one in old):
        return "inconclusive", "the old side does not agree with itself"
    strayed = sum(one.route != old[0].route for one in new)
    runs = f"in {strayed} of {len(new_plays)} runs"
    if strayed * 2 <= len(new_plays):
        return "inconclusive", f"the new side differs only {runs}"
    return "different", f"{_change(old[0], new[0])}; it differs {runs}"


def _change(old: Attempt, new: Attempt) -> str:
    if new.error:
        return "the new side loops" if new.error == LOOP else "the new side fails"
    if old.error:
        return "the new side finishes where the old one does not"
    same_workers = sorted(old.workers) == sorted(new.workers)
    return "the new side calls other tools" if same_workers else "the new side routes differently"
