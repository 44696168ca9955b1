"""Every module that imported before must import after."""

import re
import time
from collections.abc import Collection, Mapping, Sequence

from equivalence.discovery.advice import explain
from equivalence.edge.runner import Runner
from equivalence.language import Entry, SourceFiles
from equivalence.protocol import Json
from equivalence.results import LoadFailure, Verdict

NOT_A_MODULE = re.compile(r"\.ipynb$|(^|/)(setup|__main__)\.py$")
# What needs a service is passed over, and the rest of the module still runs.
PASSED_OVER = "passed_over"
Imports = Mapping[str, Sequence[Json]]
"""The failures of each module that there was time for."""


def modules_to_import(old: SourceFiles, new: SourceFiles | None, same_packages: bool) -> list[str]:
    """List the modules that a change can reach, and then the rest if the packages differ."""
    changed = [file for file in old.sources if new and new.sources.get(file) != old.sources[file]]
    reached = [user for file in changed for user in (file, *old.importers(file))]
    files = dict.fromkeys([*reached, *(() if same_packages else old.sources)])
    return [file for file in files if not NOT_A_MODULE.search(file)]


def import_all(runner: Runner, files: Sequence[str], seconds: float) -> Imports:
    """Import each file for as long as there is time. Entry points have been judged already."""
    deadline = time.monotonic() + 2 * seconds
    entries = {entry.file for entry in runner.app.failures if not entry.main}
    imports: dict[str, Sequence[Json]] = {}
    for file in files:
        if file in entries or not (runner.side.folder / file).is_file():
            imports[file] = ()
        elif time.monotonic() < deadline:
            failures = runner.import_failures(file, seconds)
            if not any(one.get("importing") for one in failures):  # Slow, and not broken.
                imports[file] = [one for one in failures if not one.get(PASSED_OVER)]
    return imports


def broken(imported_before: Collection[str], new: Imports) -> list[LoadFailure]:
    """List why modules no longer import: each cause once, however many modules it breaks."""
    found: dict[tuple[str, str], LoadFailure] = {}
    for file, failures in new.items():
        if failures and file in imported_before:
            failure = explain("new", Entry(file), failures[0], Verdict.DIFFERENT)
            found.setdefault((failure.where, failure.why), failure)
    return list(found.values())
