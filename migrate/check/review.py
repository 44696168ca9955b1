"""What a reviewer needs beside the verdicts: the change itself, and what was found in the code."""

from pathlib import Path

from codemods.model.files import PYTHON_ENDINGS, SCRIPT_ENDINGS
from codemods.model.workspace import FileChange
from codemods.plan import Plan
from equivalence import CheckResult, NotChecked
from migrate.check.app import App
from migrate.check.scratch import Version
from migrate.files.tree import DiskTree
from migrate.planning import chosen_options, make_plan
from migrate.project import MANIFESTS, Project
from migrate.settings import Settings


def changes_between(old: Version, new: Version) -> list[FileChange]:
    """A file that was removed has nothing `after`."""
    paths = {*old.replaced, *new.replaced}
    if old.folder != new.folder:
        for side in (old, new):
            paths.update(DiskTree(Project(str(side.folder), (), Settings())).paths())
    pairs = ((p, old.read(p), new.read(p)) for p in sorted(paths) if _is_shown(p))
    return [
        FileChange(path, before, after or b"") for path, before, after in pairs if before != after
    ]


def plan_for(app: App, old_copy: Path) -> Plan:
    """What `migrate diff` says about the old code."""
    project = Project(str(old_copy), app.paths, app.project.settings)
    return make_plan(DiskTree(project), chosen_options(project))


def passed_over(plan: Plan, result: CheckResult) -> list[NotChecked]:
    """`entry` ends the search for supervisors, so a pass must say which it does not cover."""
    nested = {worker.team for site in plan.sites for worker in site.workers}
    files = {site.location.path for site in plan.sites if site.location not in nested}
    files -= {supervisor.path for supervisor in result.supervisors}
    text = "Supervisors that `entry` leaves out, unless they ran as nested teams."
    return [NotChecked("supervisors", text, tuple(sorted(files)))] if files else []


def _is_shown(path: str) -> bool:
    """The report gets shared, so it shows code and manifests, and never configuration or data."""
    is_requirements = "requirements" in path and path.endswith((".txt", ".in"))
    return is_requirements or path.endswith((*PYTHON_ENDINGS, *SCRIPT_ENDINGS, *MANIFESTS))
