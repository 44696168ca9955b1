"""The supervisors that are written in the app's files, and which of them a check has judged."""

import os
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from codemods.model.forms import Form
from equivalence import SupervisorResult
from equivalence.discovery.sources import is_test
from migrate.check.app import App
from migrate.files.tree import DiskTree
from migrate.project import relative

if TYPE_CHECKING:
    from codemods.plan import Plan


@dataclass(frozen=True)
class KnownSite:
    """A supervisor on disk. `path` starts from the app's folder."""

    path: str
    form: Form
    is_pending: bool
    """`apply` would rewrite it."""
    is_nested: bool


def plan_on_disk(app: App, flags: Namespace | None = None) -> "Plan":
    """Plan what `apply` would do now. The sites include those that are migrated already."""
    from migrate.planning import chosen_options, make_plan  # Slow to import.

    options = replace(chosen_options(app.project, flags), lists_migrated=True, lists_plain=True)
    return make_plan(DiskTree(app.project), options)


def known_sites(app: App, plan: "Plan") -> list[KnownSite]:
    nested = {worker.team for site in plan.sites for worker in site.workers}
    sites = []
    for site in plan.sites:
        path = relative(os.path.join(app.project.root, site.location.path), str(app.root))
        sites.append(KnownSite(path, site.current, site.changes, site.location in nested))
    return sites


def not_judged(
    files: Iterable[str], sites: Sequence[KnownSite], judged: Sequence[SupervisorResult]
) -> list[str]:
    """Keep the files that hold a supervisor which did not run, by itself or as a nested team."""
    places = {place for supervisor in judged for place in supervisor.made_at}
    # A helper may make the graph on a file's behalf, so the old side's files count too.
    old_places = {(supervisor.path, supervisor.line) for supervisor in judged}
    ran = Counter(path for path, _ in places) | Counter(path for path, _ in old_places)
    written = Counter(site.path for site in sites if not site.is_nested)
    only_nested = {site.path for site in sites} - set(written)
    candidates = (file for file in files if not is_test(file) and file not in only_nested)
    return sorted({file for file in candidates if ran[file] < max(written[file], 1)})
