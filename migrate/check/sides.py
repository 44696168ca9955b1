"""Chooses what is compared: the new app, and for each supervisor its own old version."""

import os
import re
from argparse import Namespace
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from codemods.model.files import PYTHON_ENDINGS
from codemods.model.findings import Finding
from codemods.model.forms import Form
from migrate.check.app import App, StrPath
from migrate.check.baselines import Baseline, read_baseline
from migrate.check.supervisors import KnownSite, known_sites, plan_on_disk
from migrate.check.versions import Version, differing_paths
from migrate.errors import UserError
from migrate.history import git
from migrate.history.past import nearest, path_in
from migrate.history.revision import Revision
from migrate.project import is_within, relative
from migrate.writing.disk import current_bytes
from migrate.writing.journal import Apply, applies_in, digest

if TYPE_CHECKING:
    from codemods.plan import Plan

ON_DISK = "the files on disk"
PLANNED = "what `migrate apply` would write"
LIBRARY_CALL = "create_?[sS]upervisor"
REPLACING_CALL = "create_?[aA]gent|StateGraph"


@dataclass(frozen=True)
class Sides:
    """One old version and the new app. With `only`, just the supervisors in those files count."""

    old: Version | Baseline
    new: Version
    old_label: str
    only: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    """The files whose supervisors have another old version, or none."""


@dataclass(frozen=True)
class Comparisons:
    """All that one check compares. A supervisor is judged by the first of `pairs` that has it."""

    pairs: Sequence[Sides]
    new_label: str = ON_DISK
    plan: "Plan | None" = None
    """The migration that made the new side, if it is not on disk."""
    applies: Sequence[Apply] = ()
    sites: Sequence[KnownSite] = ()
    """The supervisors on disk, where they had to be found to choose the sides."""

    @property
    def findings(self) -> Sequence[Finding]:
        return self.plan.findings if self.plan else ()

    @property
    def plans_python(self) -> bool:
        sites = self.plan.sites if self.plan else ()
        return any(site.changes and site.location.path.endswith(PYTHON_ENDINGS) for site in sites)


@dataclass
class _Step:
    """The app just before some supervisors were migrated, and their files."""

    before: Version
    label: str
    files: list[str] = field(default_factory=list)


def named_sides(app: App, against: StrPath) -> Comparisons:
    """Compare the files on disk with a folder, a baseline or a git revision, tried in that order.

    A `Path` is never a revision.
    """
    name, new = os.fspath(against), Version(app.root)
    if os.path.isdir(name):
        folder = Path(name).resolve()
        if folder == app.root:
            raise UserError(f"--against {name}: that is the folder being checked")
        return Comparisons([Sides(Version(folder), new, f"the folder {name}")])
    if os.path.isfile(name) or name.endswith(".json"):
        return Comparisons([Sides(read_baseline(Path(name)), new, f"the baseline {name}")])
    if not isinstance(against, str):
        raise UserError(f"--against {name}: no such folder or file")
    old = Version(app.root, past=_revision(app.root, name))
    applies: list[Apply] = []
    with suppress(UserError):  # Here the journal only saves some planning.
        applies = applies_in(app.root)
    return Comparisons([Sides(old, new, f"git revision {name}")], applies=applies)


def natural_sides(app: App, flags: Namespace, *, needs_old_code: bool = False) -> Comparisons:
    """Compare each supervisor with the baseline, or else with the app just before its migration.

    A supervisor that is still to be migrated is taken as `apply` would write it.
    """
    plan = plan_on_disk(app, flags)
    sites, applies = known_sites(app, plan), applies_in(app.root)
    steps = _steps(app, applies, sites)
    is_planned = any(site.is_pending for site in sites)
    new = planned_version(app, plan) if is_planned else Version(app.root)
    has_baseline = app.settings.names_baseline or os.path.lexists(app.settings.baseline)
    if has_baseline and not (needs_old_code and steps):
        pairs = _baseline_first(app, steps, new)
    elif steps:
        pairs = _oldest_first(steps, sites, new)
    else:
        raise UserError(_nothing_to_compare(app, plan, sites))
    if is_planned:
        return Comparisons(pairs, PLANNED, plan, applies, sites)
    return Comparisons(pairs, ON_DISK, None, applies, sites)


def old_version_advice(app: App, files: Collection[str]) -> str:
    """Say what to pass for supervisors that were migrated out of sight of the journal."""
    commit = git.last_commit_changing(app.root, LIBRARY_CALL, sorted(files)) if files else ""
    hint = f", such as --against {commit}~1" if commit else ""
    return f"Name the old app with --against GIT_REF_OR_FOLDER{hint}."


def _revision(folder: Path, name: str) -> Revision:
    problem = f"--against {name}: no such folder or file, and"
    try:
        top = git.work_tree(folder)
    except UserError as error:
        raise UserError(f"{problem} no git history to look in ({error})") from None
    try:
        commit = git.commit_id(top, name)
    except UserError:
        raise UserError(
            f"{problem} no such revision in git. In a shallow clone, fetch it first."
        ) from None
    revision = Revision(top, commit, git.commit_time(top, commit))
    if nearest(path_in(top, folder), revision.ignored) is not None:
        raise UserError(
            f"--against {name}: git ignores {folder}, so no revision holds the old app. "
            "Name a copy of it with --against FOLDER, or leave --against out after an apply."
        )
    return revision


def _steps(app: App, applies: Sequence[Apply], sites: Sequence[KnownSite]) -> list[_Step]:
    """Group the supervisors by the state of the app before their migration, oldest first.

    Migrations with no other edit between them share one state, which saves a run of the app.
    """
    steps: list[_Step] = []
    claimed: set[str] = set()
    since_last_step: list[Apply] = []

    def add(before: Version, label: str, files: Collection[str]) -> None:
        unclaimed = sorted(set(files) - claimed)
        if not unclaimed:
            return
        claimed.update(unclaimed)
        if not steps or _edited_between(steps[-1].before, since_last_step, before):
            steps.append(_Step(before, label))
            since_last_step.clear()
        steps[-1].files += unclaimed

    for number, apply in enumerate(applies, start=1):
        which = f"apply {number} of {len(applies)}" if len(applies) > 1 else "the last apply"
        before = Version(app.root, past=apply.before)
        add(
            before, f"the project before {which}", _migrated_by(apply, applies[number:], app, sites)
        )
        since_last_step.append(apply)
    add(Version(app.root), ON_DISK, [site.path for site in sites if site.is_pending])
    if not steps and applies and not sites:
        # It changed only what lies around a supervisor that was written by hand.
        return [_Step(Version(app.root, past=applies[0].before), "the project before apply")]
    return steps


def _migrated_by(
    apply: Apply, later: Sequence[Apply], app: App, sites: Sequence[KnownSite]
) -> list[str]:
    """List the chosen files with a supervisor that this apply changed, and that stayed changed.

    The journal does not learn of an apply that is taken back with git.
    """
    with_sites = {site.path for site in sites}
    files = []
    for file, entry in apply.entries.items():
        path = relative(str(file), str(app.root))
        is_chosen = not app.paths or any(is_within(path, chosen) for chosen in app.paths)
        if entry.before is None or path.startswith("../") or not is_chosen:
            continue
        states = [one.entries[file].before for one in later if file in one.entries]
        states.append(current_bytes(file))
        if any(_is_unmigrated(state, entry.before) for state in states):
            continue
        if path in with_sites or _calls_library(entry.before):
            files.append(path)
    return files


def _is_unmigrated(source: bytes | None, original: bytes) -> bool:
    """Whether a file names the library as often as it first did, and builds no more agents."""

    def growth(pattern: str) -> int:
        now, then = (len(re.findall(pattern.encode(), one or b"")) for one in (source, original))
        return now - then

    return _calls_library(source) and growth(LIBRARY_CALL) >= 0 and growth(REPLACING_CALL) <= 0


def _calls_library(source: bytes | None) -> bool:
    return bool(source and re.search(LIBRARY_CALL.encode(), source))


def _edited_between(earlier: Version, applies: Sequence[Apply], later: Version) -> bool:
    paths = differing_paths(earlier, later)
    return not all(written_by(applies, path, earlier, later) for path in paths)


def written_by(applies: Sequence[Apply], path: str, old: Version, new: Version) -> bool:
    """Whether these applies alone took a file from its old content to its new."""
    file = Path(os.path.normpath(new.folder / path))
    content = digest(old.read(path))
    for apply in applies:
        entry = apply.entries.get(file)
        if entry and digest(entry.before) == content:
            content = entry.after_digest
    return content == digest(new.read(path))


def _baseline_first(app: App, steps: Sequence[_Step], new: Version) -> list[Sides]:
    baseline = read_baseline(app.settings.baseline)
    pairs = [Sides(baseline, new, f"the baseline {baseline.path.name}")]
    if not app.settings.engine.entry:  # That ends the search for supervisors.
        pairs += [Sides(step.before, new, step.label, tuple(step.files)) for step in steps]
    return pairs


def _oldest_first(steps: Sequence[_Step], sites: Sequence[KnownSite], new: Version) -> list[Sides]:
    """Give the first step every supervisor that has no other, such as one migrated by hand."""
    first, *later = steps
    left_out = {file for step in later for file in step.files}
    for site in sites:
        is_migrated = site.form is not Form.LIBRARY and site.path not in first.files
        if is_migrated and not _calls_library(first.before.read(site.path)):
            left_out.add(site.path)  # It would be compared with itself.
    pairs = [Sides(first.before, new, first.label, left_out=tuple(sorted(left_out)))]
    return pairs + [Sides(step.before, new, step.label, tuple(step.files)) for step in later]


def planned_version(app: App, plan: "Plan") -> Version:
    """Give the app as it would be with the plan's changes written."""
    files: dict[str, bytes | None] = {}
    for change in plan.changes:
        path = relative(os.path.join(app.project.root, change.path), str(app.root))
        files[path] = None if change.is_removed else change.after
    return Version(app.root, files)


def _nothing_to_compare(app: App, plan: "Plan", sites: Sequence[KnownSite]) -> str:
    migrated = [site.path for site in sites if site.form is not Form.LIBRARY]
    if plan.blockers or len(migrated) < len(sites):
        reasons = [f"  {f.location}: {f.code.id} {f.message}" for f in plan.blockers]
        return "\n".join(
            ["nothing to check: `migrate apply` would leave every supervisor as it is.", *reasons]
        )
    return (
        f"nothing to check in {app.root.joinpath(*app.paths)}: no supervisor to migrate, "
        f"no {app.settings.baseline.name}, and no apply to look back on.\n"
        f"{old_version_advice(app, migrated)}"
    )
