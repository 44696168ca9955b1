"""Tells a file that never worked, and that nothing uses, from an app that did not load."""

import re
from collections.abc import Sequence
from dataclasses import replace

from equivalence.language import Site
from equivalence.results import LoadFailure, NotChecked, Verdict

# No environment and no setting can mend these. A probe names the app's own files from `.`.
LACKS_OWN_NAME = re.compile(
    r"ImportError: cannot import name '\w+' from '[\w.]+' \(\./"
    r"|SyntaxError: The requested module '\.[^']*' does not provide an export named"
)
DEAD = "Files that nothing uses, and that could not run before: they import a name that is gone."


def marked_if_dead(site: Site, failure: LoadFailure) -> LoadFailure:
    """Mark the failure as skipped if its file could never run, and nothing leads to that file."""
    is_own_line = failure.where.rpartition(":")[0] == site.file or failure.where == site.file
    if site.stands_alone and is_own_line and LACKS_OWN_NAME.match(failure.why):
        return replace(failure, verdict=Verdict.SKIPPED)
    return failure


def without_dead_files(
    failures: Sequence[LoadFailure], *, is_app_alive: bool
) -> tuple[list[LoadFailure], tuple[NotChecked, ...]]:
    """Move the marked failures to what was not checked, unless no supervisor ran at all."""
    dead = [failure for failure in failures if failure.verdict is Verdict.SKIPPED]
    others = [failure for failure in failures if failure not in dead]
    if not is_app_alive:
        return [*others, *(replace(one, verdict=Verdict.UNCHECKED) for one in dead)], ()
    if not dead:
        return others, ()
    return others, (NotChecked("modules", DEAD, tuple(failure.where for failure in dead)),)
