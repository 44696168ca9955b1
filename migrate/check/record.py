"""`check --record`: runs one version of the app, and writes the baseline."""

from dataclasses import replace

import equivalence
from equivalence import CheckResult, RunOptions, Verdict
from equivalence.discovery.node.bundled import prepare_bundled_packages
from migrate.check.analysis import SourceAnalysis
from migrate.check.app import App
from migrate.check.baselines import Baseline, store_baseline
from migrate.check.doubts import doubts
from migrate.check.environments import NotInstalled
from migrate.check.pairs import (
    empty_report,
    environments_for,
    sibling_packages,
    side_from,
    with_gaps,
)
from migrate.check.report import Report
from migrate.check.request import Request
from migrate.check.siblings import with_packages
from migrate.check.sides import ON_DISK, named_sides
from migrate.check.versions import Version
from migrate.errors import UserError
from migrate.reports.check.report import SideOrigin
from migrate.writing.journal import applies_in

RECORDED_AFTER_APPLY = (
    "This is the app after `migrate apply`. To hold it to what it did before, record with "
    "--against GIT_REF_OR_FOLDER."
)


def record_baseline(request: Request) -> Report:
    """Record the files on disk, or the old app that `against` names. A failure writes nothing."""
    app = request.app()
    if app.paths:
        raise UserError(f"a baseline covers a whole project: run --record on {app.root}")
    version, label = _version_to_record(request, app)
    is_migrated = request.against is None and bool(applies_in(app.root))
    analysis = SourceAnalysis(app, version, version, context=request.context)
    report, settings = empty_report(app, request), app.settings.engine
    with environments_for(app, request) as environments:
        try:
            is_new = is_migrated and not request.old_python
            side = side_from(environments, "new" if is_new else "old", version)
        except NotInstalled as error:
            failure = replace(error.failure, verdict=Verdict.UNCHECKED)
            result = environments.completed(CheckResult((), (failure,)))
            return replace(report, result=result, old=SideOrigin(label))
        prepare_bundled_packages([side], settings)
        options = RunOptions(progress=request.progress, analysis=analysis)
        text, result = equivalence.record(side, settings, options)
        report = replace(report, result=environments.completed(result))
    recorded = [supervisor.path for supervisor in result.supervisors]
    report = with_gaps(report, doubts(version, Version(app.root), analysis, recorded, settings))
    report = replace(report, old=SideOrigin(label, side.python))
    if text is None or not report.passed:
        return report
    notes = [store_baseline(app, text)]
    if is_migrated:
        notes.append(RECORDED_AFTER_APPLY)
    return replace(report, notes=tuple(notes))


def _version_to_record(request: Request, app: App) -> tuple[Version, str]:
    if request.against is None:
        return Version(app.root), ON_DISK
    (sides,) = named_sides(app, request.against).pairs
    if isinstance(sides.old, Baseline):
        raise UserError("--record takes a git revision or a folder, and not a baseline")
    old, _ = with_packages(sides.old, sides.new, sibling_packages(request, app, sides.new))
    return old, sides.old_label
