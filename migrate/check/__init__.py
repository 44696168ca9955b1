"""The `check` command, and the same check as a function for a test suite."""

from collections.abc import Sequence
from typing import Literal

from migrate.check.app import StrPath
from migrate.check.report import Report
from migrate.check.request import Request
from migrate.check.run import run_check
from migrate.errors import UserError

__all__ = ["Report", "UserError", "check"]


def check(
    path: StrPath = ".",
    *,
    against: StrPath | None = None,
    python: StrPath | None = None,
    old_python: StrPath | None = None,
    growth: bool = False,
    min_reduction: float | None = None,
    shard: tuple[int, int] = (1, 1),
    run: str | Sequence[str] = (),
    context: Literal["conversation", "task"] | None = None,
    install: bool = False,
) -> Report:
    """Do what `migrate check` does with the flags of the same names, and print nothing.

    Raises `UserError` where the check cannot start: bad settings, or nothing to compare with.
    """
    commands = (run,) if isinstance(run, str) else tuple(run)
    sides = path, against, python, old_python
    return run_check(Request(*sides, growth, min_reduction, shard, commands, context, install))
