"""From a request to a report: choose the sides, copy them, and hand them to the engine."""

import os
import shlex
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import equivalence
from codemods.knowledge.codes.upgrade import PINS_LIFTED
from equivalence import CheckError, CheckResult, RunOptions, Side, Verdict, baseline
from migrate.check.app import App
from migrate.check.environments import Environments, NotInstalled
from migrate.check.interpreters import langchain_before_v1
from migrate.check.report import Report
from migrate.check.request import Request
from migrate.check.scratch import Version, scratch_folder
from migrate.check.sides import ON_DISK, Baseline, Sides, named_sides, natural_sides
from migrate.errors import UserError
from migrate.reports.check.report import Source
from migrate.writing.disk import current_bytes, replace_file
from migrate.writing.journal import files_before_last_apply

ONE_INTERPRETER = (
    "The migration raises this project's requirements, yet both sides ran on the same packages. "
    "With --install, each side gets its own."
)
RECORDED_AFTER_APPLY = (
    "This is the app after `migrate apply`. To hold it to what it did before, record with "
    "--against GIT_REF_OR_FOLDER."
)


def run_check(request: Request) -> Report:
    app = request.app()
    if request.against is None:
        sides = natural_sides(app, Namespace(**vars(request.plan_flags), context=request.context))
    else:
        sides = named_sides(app, request.against)
    live = None
    if request.live:
        from migrate.check.live.run import LiveCheck  # Slow to import.

        live = LiveCheck(app, sides, request.live, request.progress)
    if sides.plans_python and not request.install:
        _require_langchain_v1(app.interpreter(request.python))
    report = replace(
        _empty_report(app, Source(sides.old_label), Source(sides.new_label)),
        min_reduction=request.min_reduction,
        shard=request.shard,
        findings=sides.findings or (),
        notes=sides.notes,
        installed=request.install,
        growth_asked=request.growth,
    )
    options = RunOptions(
        growth=request.growth or request.for_review,
        shard=request.shard,
        progress=request.progress,
        paths=app.paths,
    )
    with _environments(app, request) as environments:
        try:
            if isinstance(sides.old, Baseline):
                with _as_user_error(f"{sides.old.path}: "):
                    baseline.loads(sides.old.text)  # Only its own faults are laid at its door.
                old, new = None, environments.side("new", sides.new)
                result = equivalence.compare_with_baseline(
                    sides.old.text, new, app.settings.engine, options
                )
            else:
                old, new = environments.side("old", sides.old), environments.side("new", sides.new)
                result = equivalence.compare_folders(old, new, app.settings.engine, options)
        except NotInstalled as error:
            return replace(report, result=environments.completed(CheckResult((), (error.failure,))))
        report = replace(
            report,
            result=environments.completed(result),
            old=Source(sides.old_label, old.python if old else None),
            new=Source(sides.new_label, new.python),
            live=live.run(old, new, result) if live and old else None,
        )
        return _explained(report, request, app, sides, old) if old else report


def record_baseline(request: Request) -> Report:
    """Record the files on disk, or the old app that `against` names. A failure writes nothing."""
    app = request.app()
    version, label = Version(app.root), ON_DISK
    applied = request.against is None and bool(files_before_last_apply(app.root))
    if app.paths:
        raise UserError(f"a baseline covers a whole project: run --record on {app.root}")
    if request.against is not None:
        sides = named_sides(app, request.against)
        if isinstance(sides.old, Baseline):
            raise UserError("--record takes a git revision or a folder, and not a baseline")
        version, label = sides.old, sides.old_label
    with _environments(app, request) as environments:
        try:
            side = environments.side(
                "new" if applied and not request.old_python else "old", version
            )
        except NotInstalled as error:
            failure = replace(error.failure, verdict=Verdict.UNCHECKED)
            text, result, source = None, CheckResult((), (failure,)), Source(label)
        else:
            options, source = RunOptions(progress=request.progress), Source(label, side.python)
            text, result = equivalence.record(side, app.settings.engine, options)
        result = environments.completed(result)
    notes = () if text is None else (_store(app, text), *[RECORDED_AFTER_APPLY] * applied)
    report = _empty_report(app, source, None)
    return replace(report, result=result, notes=notes, installed=request.install)


@contextmanager
def _environments(app: App, request: Request) -> Iterator[Environments]:
    kind = Environments
    if request.install:
        from migrate.check.install.installer import Installer  # Slow to import.

        kind = Installer
    with scratch_folder() as scratch, _as_user_error():
        yield kind(app, request, scratch)


def _require_langchain_v1(python: Path) -> None:
    """Planned code that cannot be imported says nothing about the migration."""
    if version := langchain_before_v1(python):
        raise UserError(
            f"{python} has langchain-core {version}, and the migrated code needs 1.x.\n"
            "Keep that environment for the old side, and have one made for the new:\n"
            f"  migrate check --old-python {shlex.quote(str(python))} --install"
        )


def _empty_report(app: App, old: Source, new: Source | None) -> Report:
    return Report(
        CheckResult(),
        app.root,
        old,
        new,
        settings_file=app.settings.file_name,
        settings_header=app.settings.header,
        settings_written=app.settings.written,
    )


def _explained(report: Report, request: Request, app: App, sides: Sides, old: Side) -> Report:
    """Add what only the source can tell."""
    assert isinstance(sides.old, Version) and report.new
    shared = report.old.python == report.new.python and not request.install
    may_need_two = shared and report.verdict is Verdict.DIFFERENT
    by_entry = bool(app.settings.engine.entry) and not report.result.failures
    if not (request.for_review or may_need_two or by_entry):
        return report
    # This imports the codemods, which a plain pass is quicker without.
    from migrate.check.review import changes_between, passed_over, plan_for

    plan = plan_for(app, old.folder) if by_entry or sides.findings is None else None
    findings = plan.findings if plan and sides.findings is None else report.findings
    result, notes = report.result, report.notes
    if plan and by_entry:
        result = replace(result, not_checked=(*result.not_checked, *passed_over(plan, result)))
    if may_need_two and any(finding.code is PINS_LIFTED for finding in findings):
        notes = (*notes, ONE_INTERPRETER)
    changes = changes_between(sides.old, sides.new) if request.for_review else ()
    return replace(report, result=result, notes=notes, changes=changes, findings=findings)


def _store(app: App, text: str) -> str:
    path, data = app.settings.baseline, text.encode()
    name = os.path.relpath(path, app.root)
    try:
        before = current_bytes(path)
        if before is not None and before.replace(b"\r\n", b"\n") == data:
            return f"{name} is up to date."
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, data)
    except OSError as error:
        raise UserError(f"{path}: cannot write the baseline: {error.strerror}") from error
    return f"Wrote {name}. Commit it." if before is None else f"Replaced {name}. Review its diff."


@contextmanager
def _as_user_error(prefix: str = "") -> Iterator[None]:
    try:
        yield
    except CheckError as error:
        raise UserError(f"{prefix}{error}") from error
