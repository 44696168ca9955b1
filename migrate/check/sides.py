"""Which two things are compared."""

import os
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from codemods.model.files import PYTHON_ENDINGS
from codemods.model.findings import Finding
from migrate.check import git
from migrate.check.app import App, StrPath
from migrate.check.scratch import MEBIBYTE, Version
from migrate.errors import UserError
from migrate.files.tree import DiskTree
from migrate.writing.journal import files_before_last_apply

if TYPE_CHECKING:
    from codemods.plan import Plan

MAX_BASELINE_BYTES = 32 * MEBIBYTE
ON_DISK = "the files on disk"
PLANNED = "what `migrate apply` would write"


@dataclass(frozen=True)
class Baseline:
    path: Path
    text: str


@dataclass(frozen=True)
class Sides:
    """`findings` is None unless a migration was planned to make the new side."""

    old: Version | Baseline
    new: Version
    old_label: str
    new_label: str = ON_DISK
    findings: list[Finding] | None = None
    notes: tuple[str, ...] = ()
    plans_python: bool = False


def named_sides(app: App, against: StrPath) -> Sides:
    """A folder or a file wins over a git revision of the same name. A `Path` is never one."""
    name, new = os.fspath(against), Version(app.root)
    if os.path.isdir(name):
        folder = Path(name).resolve()
        if folder == app.root:
            raise UserError(f"--against {name}: that is the folder being checked")
        return Sides(Version(folder), new, f"the folder {name}")
    if os.path.isfile(name) or name.endswith(".json"):
        return Sides(read_baseline(Path(name)), new, f"the baseline {name}")
    if not isinstance(against, str):
        raise UserError(f"--against {name}: no such folder or file")
    return Sides(Version(app.root, git.files_at(app.root, name)), new, f"git revision {name}")


def natural_sides(app: App, flags: Namespace) -> Sides:
    """The migration that `apply` would make; after it, the baseline, or else what it replaced."""
    from migrate.planning import chosen_options, make_plan  # Slow, and --against needs none.

    on_disk = Version(app.root)
    plan = make_plan(DiskTree(app.project), chosen_options(app.project, flags))
    baseline = app.settings.baseline
    if any(site.target for site in plan.sites):
        planned = Version(app.root, _planned_files(app, plan))
        unused = (
            f"{baseline.name} was not used, as a supervisor is still to be migrated. "
            "To compare with it, give it to --against."
        )
        notes = (unused,) if baseline.exists() else ()
        in_python = any(s.target and s.location.path.endswith(PYTHON_ENDINGS) for s in plan.sites)
        return Sides(on_disk, planned, ON_DISK, PLANNED, plan.findings, notes, in_python)
    if app.settings.names_baseline or os.path.lexists(baseline):
        return Sides(read_baseline(baseline), on_disk, f"the baseline {baseline.name}")
    if before := files_before_last_apply(app.root):
        return Sides(Version(app.root, before), on_disk, "the files before the last apply")
    raise UserError(_nothing_to_compare(app, plan))


def read_baseline(path: Path) -> Baseline:
    remedy = "Restore it from version control, or write a new one with `migrate check --record`."
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BASELINE_BYTES + 1)
        if len(data) > MAX_BASELINE_BYTES:
            raise UserError(f"{path}: a baseline is {MAX_BASELINE_BYTES // MEBIBYTE} MiB at most")
        return Baseline(path, data.decode("utf-8-sig"))
    except OSError as error:
        raise UserError(f"{path}: cannot read the baseline: {error.strerror}. {remedy}") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path}: the baseline is damaged: it is not UTF-8. {remedy}") from error


def _planned_files(app: App, plan: "Plan") -> dict[str, bytes]:
    files = {Path(app.project.root, change.path): change.after for change in plan.changes}
    return {
        path.relative_to(app.root).as_posix(): data
        for path, data in files.items()
        if path.is_relative_to(app.root)
    }


def _nothing_to_compare(app: App, plan: "Plan") -> str:
    if plan.sites or plan.blockers:
        reasons = [f"  {f.location}: {f.code.id} {f.message}" for f in plan.blockers]
        return "\n".join(
            ["nothing to check: `migrate apply` would leave every supervisor as it is.", *reasons]
        )
    return (
        f"nothing to check in {app.root.joinpath(*app.paths)}: no supervisor to migrate, "
        f"no {app.settings.baseline.name}, and no apply to look back on.\n"
        "Name the old app with --against GIT_REF_OR_FOLDER."
    )
