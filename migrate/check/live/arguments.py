"""The flags of a live check."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass

from equivalence.live.meter import Limits
from migrate.errors import UserError
from migrate.reports.text import printable

LIMITS = {
    "conversations": "conversations to send",
    "calls": "model calls in all",
    "question_calls": "model calls for one question, after which a side is taken to loop",
    "repeats": "further runs of both sides where they differ",
}


@dataclass(frozen=True)
class LiveRequest:
    source: str
    """It may hold a password."""
    limits: Limits
    announce: Callable[[str], None]


def add_live_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("with real models, which costs money").add_argument
    add(
        "--live",
        metavar="SOURCE",
        help="also ask the app's own models your questions: a text file with one on each line, "
        "JSON Lines of conversations, or a SQLite or PostgreSQL checkpoint store",
    )
    for name, meaning in LIMITS.items():
        usual = getattr(Limits, name)
        add(_flag(name), type=_count, metavar="N", help=f"{meaning} (default: {usual})")


def live_request(args: argparse.Namespace) -> LiveRequest | None:
    given = {name: count for name in LIMITS if (count := getattr(args, f"live_{name}"))}
    if args.live is None:
        if given:
            raise UserError(f"{_flag(next(iter(given)))} needs --live SOURCE")
        return None
    if not args.live:
        raise UserError("--live is empty: name a file of questions, or a checkpoint store")
    if args.record:
        raise UserError("--live does not go with --record, which compares nothing")
    if args.shard:
        raise UserError("--live does not go with --shard: each part would ask every question")
    return LiveRequest(args.live, Limits(**given), _say)


def _say(text: str) -> None:
    over_progress = "\n" if sys.stderr.isatty() else ""
    print(over_progress + printable(text), file=sys.stderr, flush=True)


def _flag(name: str) -> str:
    return f"--live-{name.replace('_', '-')}"


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)
