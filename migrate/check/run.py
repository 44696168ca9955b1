"""From a request to a report: choose the sides, have each pair compared, and join the results."""

import shlex
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import equivalence
from codemods.model.forms import Form
from equivalence import NotChecked, Verdict
from migrate.check.app import App
from migrate.check.baselines import Baseline
from migrate.check.interpreters import langchain_before_v1
from migrate.check.pairs import check_pair, empty_report, with_gaps
from migrate.check.report import Report
from migrate.check.request import Request
from migrate.check.sides import Comparisons, Sides, named_sides, natural_sides, old_version_advice
from migrate.check.smallest import smaller_forms
from migrate.check.supervisors import KnownSite, known_sites, not_judged, plan_on_disk
from migrate.errors import UserError

NO_OLD_VERSION = "A migrated supervisor whose old version is in no baseline, and no apply here."
WHOLE_SHARD = (
    "This shard's own scenarios could not settle the verdict, so it ran the others' as well."
)


def run_check(request: Request) -> Report:
    app = request.app()
    flags = Namespace(**vars(request.plan_flags), context=request.context)
    if request.against is None:
        comparisons = natural_sides(app, flags, needs_old_code=bool(request.live))
    else:
        comparisons = named_sides(app, request.against)
    if request.live and len(comparisons.pairs) > 1:
        raise UserError(
            "--live needs one old app, and the project was edited between its migrations. "
            "Name the old app with --against GIT_REF_OR_FOLDER."
        )
    if comparisons.plans_python and not request.install:
        _require_langchain_v1(app.interpreter(request.python))
    report = _check_pairs(request, app, comparisons)
    if request.shard[1] > 1 and not is_settled_by_share(report):
        whole = _check_pairs(replace(request, shard=(1, 1)), app, comparisons)
        return replace(whole, shard=request.shard, notes=(WHOLE_SHARD, *whole.notes))
    if request.smallest and report.verdict is Verdict.EQUIVALENT:
        scripted = replace(request, live=None, growth=False, for_review=False)
        forms = smaller_forms(app, comparisons, flags, report, partial(_check_pairs, scripted, app))
        return replace(report, smaller_forms=tuple(forms))
    return report


def is_settled_by_share(report: Report) -> bool:
    """Whether a shard's verdict holds, whatever the scenarios of the other shards would show.

    A failure to load and a difference in a run do. So does a pass in which something ran for each
    supervisor that had a share. All else, such as a worker that was not reached, depends on them.
    """
    result = report.result
    runs = [run for supervisor in result.supervisors for run in supervisor.scenarios]
    if result.failures or any(run.verdict is Verdict.DIFFERENT for run in runs):
        return True
    for supervisor in result.supervisors:
        verdicts = {run.verdict for run in supervisor.scenarios}
        if verdicts and Verdict.EQUIVALENT not in verdicts:
            return False
    return result.verdict is Verdict.EQUIVALENT


def _check_pairs(request: Request, app: App, comparisons: Comparisons) -> Report:
    first, *later = comparisons.pairs
    report = replace(
        empty_report(app, request),
        findings=comparisons.findings,
        min_reduction=request.min_reduction,
        shard=request.shard,
        growth_asked=request.growth,
    )
    report = check_pair(request, app, comparisons, first, report)
    dead = first.old.dead_files() if isinstance(first.old, Baseline) else set()
    tried = set(dead)
    for sides in later:
        files = not_judged(set(sides.only) - dead, comparisons.sites, report.result.supervisors)
        if files:
            other = check_pair(request, app, comparisons, replace(sides, only=tuple(files)), report)
            report = _joined(report, other, files, app)
        tried.update(files)
    if app.settings.engine.entry or report.result.failures:
        return report
    sites = known_sites(app, plan_on_disk(app)) if request.against else comparisons.sites
    unjudged = not_judged({site.path for site in sites} - tried, sites, report.result.supervisors)
    return with_gaps(report, _gaps_for(unjudged, sites, first, app))


def _joined(report: Report, other: Report, files: list[str], app: App) -> Report:
    """Add the check of the supervisors in `files`, which have another old version."""
    label = f"{report.old.label}; for {', '.join(files)}, {other.old.label}"
    changed = {change.path: change for change in (*other.changes, *report.changes)}
    return replace(
        report,
        result=equivalence.joined([report.result, other.result], app.settings.engine),
        old=replace(report.old, label=label),
        notes=tuple(dict.fromkeys([*report.notes, *other.notes])),
        changes=[changed[path] for path in sorted(changed)],
        before_deploying=report.before_deploying or other.before_deploying,
        is_identical=report.is_identical and other.is_identical,
    )


def _gaps_for(
    files: Sequence[str], sites: Sequence[KnownSite], first: Sides, app: App
) -> list[NotChecked]:
    """Name the supervisors that nothing was compared with.

    A migrated one stops the verdict, unless the old code is at hand and does not build it.
    """
    migrated = {site.path for site in sites if site.form is not Form.LIBRARY}
    if not isinstance(first.old, Baseline):
        migrated &= set(first.left_out)
    gaps = []
    for file in sorted(migrated.intersection(files)):
        gap = f"{file}:old-version"
        advice = f"{old_version_advice(app, [file])} If it is new, add it with --record."
        blocks = not app.settings.engine.accepts(gap)
        gaps.append(NotChecked("supervisors", NO_OLD_VERSION, (file,), gap, blocks, advice))
    if others := tuple(file for file in files if file not in migrated):
        gaps.append(NotChecked("supervisors", "Supervisors that the old side lacks.", others))
    return gaps


def _require_langchain_v1(python: Path) -> None:
    """Refuse an environment that cannot import the planned code, which would show nothing."""
    if version := langchain_before_v1(python):
        raise UserError(
            f"{python} has langchain-core {version}, and the migrated code needs 1.x.\n"
            "Keep that environment for the old side, and have one made for the new:\n"
            f"  migrate check --old-python {shlex.quote(str(python))} --install"
        )
