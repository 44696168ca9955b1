"""What a reviewer needs beside the verdicts: the change itself, and what was found in the code."""

from collections.abc import Callable

from codemods.model.files import PYTHON_ENDINGS, SCRIPT_ENDINGS
from codemods.model.workspace import FileChange
from codemods.plan import Plan
from equivalence import CheckResult, NotChecked
from equivalence.privacy import Privacy, without_digests
from migrate.check.versions import Version, differing_paths
from migrate.project import MANIFESTS


def changes_between(
    old: Version, new: Version, is_ignored: Callable[[str], bool]
) -> list[FileChange]:
    """List the changes to show. A file that was removed has nothing `after`."""
    paths = [path for path in differing_paths(old, new) if _is_shown(path) and not is_ignored(path)]
    return [
        FileChange(path, _masked(old.read(path)), _masked(new.read(path)) or b"") for path in paths
    ]


def passed_over(plan: Plan, result: CheckResult) -> list[NotChecked]:
    """Name the supervisors that a pass does not cover, since `entry` ends the search for them."""
    nested = {worker.team for site in plan.sites for worker in site.workers}
    files = {site.location.path for site in plan.sites if site.location not in nested}
    files -= {supervisor.path for supervisor in result.supervisors}
    text = "Supervisors that `entry` leaves out, unless they ran as nested teams."
    return [NotChecked("supervisors", text, tuple(sorted(files)))] if files else []


def _masked(data: bytes | None) -> bytes | None:
    """Hide the keys that are written into code, or into the address of a package index."""
    if data is None:
        return None
    masked = without_digests(Privacy().mask(data.decode(errors="surrogateescape")))
    return masked.encode(errors="surrogateescape")


def _is_shown(path: str) -> bool:
    """Whether a file is code or a manifest. The report gets shared, so it shows nothing else."""
    is_requirements = "requirements" in path and path.endswith((".txt", ".in"))
    return is_requirements or path.endswith((*PYTHON_ENDINGS, *SCRIPT_ENDINGS, *MANIFESTS))
