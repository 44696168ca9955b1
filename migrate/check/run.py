"""From a request to a report: choose the sides, copy them, and hand them to the engine."""

import os
import shlex
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import equivalence
from equivalence import CheckError, Progress, RunOptions, Side, Verdict, baseline
from migrate.check.app import App, StrPath, copy_app, find_app, scratch_folder, whole_folder
from migrate.check.interpreters import langchain_before_v1, own_interpreter
from migrate.check.report import Report
from migrate.check.scratch import Copy, Version
from migrate.check.sides import ON_DISK, Baseline, Sides, named_sides, natural_sides
from migrate.errors import UserError
from migrate.reports.check.report import Source
from migrate.reports.text import counted

ONE_INTERPRETER = (
    "The migration raises this project's requirements, yet both sides ran on the same packages. "
    "Give --old-python an environment with the old ones, and --python one with the new."
)
RECORDED_AFTER_APPLY = (
    "This is the app after `migrate apply`. To hold it to what it did before, record with "
    "--against GIT_REF_OR_FOLDER."
)


@dataclass(frozen=True)
class Request:
    """`plan_flags` shape the migration that a bare check plans, as they would shape `apply`."""

    path: StrPath = "."
    against: StrPath | None = None
    python: StrPath | None = None
    old_python: StrPath | None = None
    growth: bool = False
    min_reduction: float | None = None
    shard: tuple[int, int] = (1, 1)
    run: tuple[str, ...] = ()
    context: str | None = None
    for_review: bool = False
    plan_flags: Namespace = field(default_factory=Namespace)
    progress: Callable[[Progress], None] | None = None

    def __post_init__(self) -> None:
        if not all(command.strip() for command in self.run):
            raise UserError("--run is empty: give a command, such as 'python -m pytest'")
        index, count = self.shard
        if not 1 <= index <= count:
            raise UserError(f"--shard {index}/{count}: in I/N, I must be between 1 and N")
        if self.min_reduction is not None and not 0 <= self.min_reduction <= 100:
            raise UserError(f"--min-reduction {self.min_reduction:g}: give a percentage, 0 to 100")
        if self.min_reduction is not None and count > 1:
            raise UserError(
                "--min-reduction does not go with --shard: a part of the scenarios saves more "
                "or less than the whole. Gate on it in a job without --shard."
            )


def run_check(request: Request) -> Report:
    app = _app(request)
    python = app.interpreter(request.python)
    if request.against is None:
        sides = natural_sides(app, Namespace(**vars(request.plan_flags), context=request.context))
    else:
        sides = named_sides(app, request.against)
    if sides.plans_python:
        _require_langchain_v1(python)
    options = RunOptions(
        growth=request.growth, shard=request.shard, progress=request.progress, paths=app.paths
    )
    report = replace(
        _empty_report(app, Source(sides.old_label), Source(sides.new_label, python)),
        min_reduction=request.min_reduction,
        shard=request.shard,
        findings=sides.findings or (),
        notes=sides.notes,
    )
    with scratch_folder() as scratch:
        copy = copy_app(app, sides.new, scratch / "new")
        new = Side(copy.folder, python, app.root)
        if isinstance(sides.old, Baseline):
            with _as_user_error(f"{sides.old.path}: "):
                baseline.loads(sides.old.text)  # Only its own faults are laid at the file's door.
            with _as_user_error():
                result = equivalence.compare_with_baseline(
                    sides.old.text, new, app.settings.engine, options
                )
            return replace(report, result=result, notes=_left_out(copy, result.verdict))
        old_folder = copy_app(app, sides.old, scratch / "old").folder
        old = Side(old_folder, _old_python(app, request, sides.old, python), app.root)
        with _as_user_error():
            result = equivalence.compare_folders(old, new, app.settings.engine, options)
        report = replace(report, result=result, old=Source(sides.old_label, old.python))
        if request.for_review or result.verdict is Verdict.DIFFERENT:
            report = _explained(report, app, sides, old_folder)
        if app.settings.engine.entry and not result.failures:
            report = replace(report, notes=(*report.notes, *_beyond_entry(report, app, old_folder)))
    return replace(report, notes=(*report.notes, *_left_out(copy, result.verdict)))


def record_baseline(request: Request) -> Report:
    """Record the files on disk, or the old app that `against` names. A failure writes nothing."""
    from migrate.writing.journal import files_before_last_apply

    app = _app(request)
    python = app.interpreter(request.python)
    version, label = Version(app.root), ON_DISK
    applied = bool(files_before_last_apply(app.root))
    if app.paths:
        raise UserError(f"a baseline covers a whole project: run --record on {app.root}")
    if request.against is not None:
        sides = named_sides(app, request.against)
        if isinstance(sides.old, Baseline):
            raise UserError("--record takes a git revision or a folder, and not a baseline")
        version, label = sides.old, sides.old_label
    if request.against is not None or request.old_python or not applied:
        python = _old_python(app, request, version, python)
    with scratch_folder() as scratch, _as_user_error():
        copy = copy_app(app, version, scratch)
        text, result = equivalence.record(
            Side(copy.folder, python, app.root),
            app.settings.engine,
            RunOptions(progress=request.progress),
        )
    if text is None:
        notes = _left_out(copy, result.verdict)
    elif request.against is None and applied:
        notes = (_store(app, text), RECORDED_AFTER_APPLY)
    else:
        notes = (_store(app, text),)
    return replace(_empty_report(app, Source(label, python), None), result=result, notes=notes)


def _require_langchain_v1(python: Path) -> None:
    """Planned code that cannot be imported says nothing about the migration."""
    if version := langchain_before_v1(python):
        raise UserError(
            f"{python} has langchain-core {version}, and the migrated code needs 1.x.\n"
            "Keep that environment. Run `migrate apply`, install the new requirements in a "
            "second one, and then run:\n"
            f"  migrate check --old-python {shlex.quote(str(python))} --python NEW_ENVIRONMENT"
        )


def _app(request: Request) -> App:
    against_folder = request.against is not None and os.path.isdir(request.against)
    app = whole_folder(request.path) if against_folder else find_app(request.path)
    engine = replace(
        app.settings.engine,
        run=request.run or app.settings.engine.run,
        task_context=(request.context or app.project.settings.context) == "task",
    )
    return replace(app, settings=replace(app.settings, engine=engine))


def _empty_report(app: App, old: Source, new: Source | None) -> Report:
    return Report(
        equivalence.CheckResult(),
        app.root,
        old,
        new,
        settings_file=app.settings.file_name,
        settings_header=app.settings.header,
        settings_written=app.settings.written,
    )


def _old_python(app: App, request: Request, old: Version, python: Path) -> Path:
    """Another checkout runs in its own environment, unless an interpreter was asked for."""
    if chosen := app.old_interpreter(request.old_python):
        return chosen
    asked = request.python or app.settings.python
    return python if asked or old.folder == app.root else own_interpreter(old.folder) or python


def _explained(report: Report, app: App, sides: Sides, old_copy: Path) -> Report:
    """Add what only the source can tell. A plain pass goes without, and is quicker for it."""
    from codemods.knowledge.codes.upgrade import PINS_LIFTED
    from migrate.check.review import changes_between, plan_for

    assert isinstance(sides.old, Version) and report.new
    findings = plan_for(app, old_copy).findings if sides.findings is None else sides.findings
    lifted = any(finding.code is PINS_LIFTED for finding in findings)
    if lifted and report.old.python == report.new.python and report.verdict is Verdict.DIFFERENT:
        report = replace(report, notes=(*report.notes, ONE_INTERPRETER))
    return replace(report, changes=changes_between(sides.old, sides.new), findings=findings)


def _beyond_entry(report: Report, app: App, old_copy: Path) -> tuple[str, ...]:
    """`entry` ends the search for supervisors, so a pass must say what it does not cover."""
    from migrate.check.review import files_passed_over, plan_for

    checked = {supervisor.path for supervisor in report.result.supervisors}
    files = ", ".join(files_passed_over(plan_for(app, old_copy), checked))
    note = f"Not checked, unless as a nested team: the supervisors in {files}. Add them to `entry`."
    return (note,) if files else ()


def _store(app: App, text: str) -> str:
    from migrate.writing.disk import current_bytes, replace_file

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


def _left_out(copy: Copy, verdict: Verdict) -> tuple[str, ...]:
    if not copy.left_out or verdict is Verdict.EQUIVALENT:
        return ()
    return (
        f"The app ran without {counted(len(copy.left_out), 'data file')} that could not be read "
        f"or passed the size limits, such as {copy.left_out[0]}.",
    )


@contextmanager
def _as_user_error(prefix: str = "") -> Iterator[None]:
    try:
        yield
    except CheckError as error:
        raise UserError(f"{prefix}{error}") from error
