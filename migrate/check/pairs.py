"""Runs one old version beside the new app, and says what the report should know of the two."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import equivalence
from codemods.knowledge.codes.upgrade import PINS_LIFTED, TABLES_CHANGE
from equivalence import CheckError, CheckResult, NotChecked, RunOptions, Side, Verdict
from equivalence.analysis import OUTSIDE
from equivalence.discovery.node.bundled import prepare_bundled_packages
from equivalence.results import SideName
from migrate.check.analysis import SourceAnalysis
from migrate.check.app import App
from migrate.check.baselines import Baseline, how_to_record
from migrate.check.doubts import doubts, missing_part
from migrate.check.environments import Environments, NotInstalled
from migrate.check.report import Report
from migrate.check.request import Request
from migrate.check.scratch import scratch_folder
from migrate.check.siblings import imported_packages, linked_packages, with_packages
from migrate.check.sides import Comparisons, Sides
from migrate.check.versions import Version
from migrate.errors import UserError
from migrate.reports.check.report import SideOrigin

ONE_INTERPRETER = (
    "The migration raises this project's requirements, yet both sides ran on the same packages. "
    "With --install, each side gets its own."
)


def check_pair(
    request: Request, app: App, comparisons: Comparisons, sides: Sides, report: Report
) -> Report:
    """Compare one pair of sides, and give `report` with what was found in place of its result."""
    live = None
    if request.live:
        from migrate.check.live.run import LiveCheck  # Slow to import.

        live = LiveCheck(app, sides, request.live, request.progress)
    sides, missing = _with_siblings(request, app, sides)
    analysis = analysis_of(request, app, comparisons, sides)
    options = RunOptions(
        growth=request.growth or request.for_review,
        shard=request.shard,
        progress=request.progress,
        paths=sides.only or app.paths,
        left_out=sides.left_out,
        analysis=analysis,
    )
    settings = app.settings.engine
    report = replace(
        report, old=SideOrigin(sides.old_label), new=SideOrigin(comparisons.new_label), notes=()
    )
    with environments_for(app, request) as environments:
        try:
            old = None
            if isinstance(sides.old, Version):
                old = side_from(environments, "old", sides.old)
            new = side_from(environments, "new", sides.new)
        except NotInstalled as error:
            return replace(report, result=environments.completed(CheckResult((), (error.failure,))))
        if isinstance(sides.old, Baseline):
            prepare_bundled_packages([new], settings)
            recordings = sides.old.recordings
            result = equivalence.compare_with_recordings(recordings, new, settings, options)
        else:
            assert old
            prepare_bundled_packages([old, new], settings)
            result = equivalence.compare_folders(old, new, settings, options)
        report = replace(
            report,
            result=environments.completed(result),
            old=SideOrigin(sides.old_label, old.python if old else None),
            new=SideOrigin(comparisons.new_label, new.python),
            live=live.run(old, new, result) if live and old else None,
        )
    if isinstance(sides.old, Baseline):
        planned = tuple(one for one in comparisons.findings if one.code is TABLES_CHANGE)
        report = replace(report, before_deploying=planned)
        return _with_how_to_record(report, request, app, sides.old)
    judged = [supervisor.path for supervisor in result.supervisors]
    report = with_gaps(
        report, [*missing, *doubts(sides.old, sides.new, analysis, judged, settings)]
    )
    steps = tuple(analysis.steps_before_deploying())
    has_same_packages = request.install or (old and old.python == new.python)
    is_identical = bool(has_same_packages) and not analysis.differing()
    report = replace(report, is_identical=is_identical, before_deploying=steps)
    return _explained(report, request, app, comparisons, analysis)


def analysis_of(
    request: Request, app: App, comparisons: Comparisons, sides: Sides
) -> SourceAnalysis:
    old = sides.old if isinstance(sides.old, Version) else None
    return SourceAnalysis(app, old, sides.new, comparisons.applies, request.context)


def empty_report(app: App, request: Request) -> Report:
    return Report(
        CheckResult(),
        app.root,
        SideOrigin(""),
        None,
        installed=request.install,
        settings_file=app.settings.file_name,
        settings_header=app.settings.header,
        settings_written=app.settings.written,
    )


def with_gaps(report: Report, gaps: list[NotChecked]) -> Report:
    result = replace(report.result, not_checked=(*report.result.not_checked, *gaps))
    return replace(report, result=result)


@contextmanager
def environments_for(app: App, request: Request) -> Iterator[Environments]:
    """Give the sides a place to be copied to, and turn the engine's errors into the user's."""
    kind = Environments
    if request.install:
        from migrate.check.install.installer import Installer  # Slow to import.

        kind = Installer
    try:
        with scratch_folder() as scratch:
            yield kind(app, request, scratch)
    except CheckError as error:
        raise UserError(str(error)) from error


def side_from(environments: Environments, name: SideName, version: Version) -> Side:
    """Copy a version, and give it its packages. Raises `NotInstalled`."""
    side = environments.side(name, version)
    return replace(side, first_on_path=side.folder / OUTSIDE) if version.outside else side


def sibling_packages(request: Request, app: App, new: Version) -> dict[str, str]:
    """Find the packages beside the app that it uses through its environment, as `outside`."""
    if request.install and not request.python:
        return {}  # The environments are made afresh, and link to nothing.
    return imported_packages(new, linked_packages(app.root, app.interpreter(request.python)))


def _with_siblings(request: Request, app: App, sides: Sides) -> tuple[Sides, list[NotChecked]]:
    """Give each side its own copy of those packages, and name any that an old folder lacks."""
    old = sides.old
    outside = sibling_packages(request, app, sides.new)
    if isinstance(old, Baseline):
        _, new = with_packages(Version(app.root), sides.new, outside)
        return replace(sides, new=new), []
    missing = []
    if old.folder != app.root:
        for place, path in list(outside.items()):
            then, now = (os.path.realpath(folder / path) for folder in (old.folder, app.root))
            if then == now or not os.path.exists(then):
                missing.append(missing_part(path, [path], app.settings.engine))
                del outside[place]
    old, new = with_packages(old, sides.new, outside)
    return replace(sides, old=old, new=new), missing


def _with_how_to_record(report: Report, request: Request, app: App, used: Baseline) -> Report:
    has_edits = any(gap.blocks and gap.kind == "changes" for gap in report.result.not_checked)
    if not (report.result.causes or has_edits):
        return report
    flags = ["--install"] if request.install else []
    if request.python:
        flags += ["--python", os.fspath(request.python)]
    for command in request.run:
        flags += ["--run", command]
    return replace(report, how_to_record=how_to_record(app, used, flags))


def _explained(
    report: Report, request: Request, app: App, comparisons: Comparisons, analysis: SourceAnalysis
) -> Report:
    """Add what only the source can tell."""
    assert report.new
    shared = report.old.python == report.new.python and not request.install
    may_need_two = shared and report.verdict is Verdict.DIFFERENT
    by_entry = bool(app.settings.engine.entry) and not report.result.failures
    if not (request.for_review or may_need_two or by_entry):
        return report
    from migrate.check.review import changes_between, passed_over  # Slow to import.

    if not comparisons.plan:
        report = replace(report, findings=analysis.plan().findings)
    if by_entry:
        report = with_gaps(report, passed_over(analysis.plan(), report.result))
    if may_need_two and any(finding.code is PINS_LIFTED for finding in report.findings):
        report = replace(report, notes=(*report.notes, ONE_INTERPRETER))
    if request.for_review:
        old, new = analysis.version("old"), analysis.version("new")
        report = replace(report, changes=changes_between(old, new, analysis.is_ignored))
    return report
