"""The arguments of `migrate check`, and its output."""

import argparse
import os
import sys
from pathlib import Path

from migrate.check.live.arguments import add_live_arguments, live_request
from migrate.check.progress import showing_progress
from migrate.check.record import record_baseline
from migrate.check.report import Report
from migrate.check.request import Request
from migrate.check.run import run_check
from migrate.errors import UserError
from migrate.reports.check.document import check_fields
from migrate.reports.check.junit import junit
from migrate.reports.check.markdown import markdown
from migrate.reports.check.text import print_text
from migrate.reports.output import Output
from migrate.reports.text import counted, printable
from migrate.settings import CONTEXTS, KEEPS, TARGETS
from migrate.writing.disk import replace_file

FORMATS = ("text", "json", "junit", "markdown")
PLAN_FLAGS = ("target", "keep", "only", "skip")
COMPARING_FLAGS = ("context", "growth", "min_reduction", "shard", "report", "smallest")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit status: 0 equivalent, 1 different, 2 could not check."
    add = parser.add_argument
    add("path", nargs="?", default=".", metavar="PATH", help="default: the current folder")
    add(
        "--against",
        metavar="OLD",
        help="the old app: a git revision, a folder or a baseline file (default: before apply, "
        "check what it would write; after it, the baseline, or else the project before it)",
    )
    add(
        "--install",
        action="store_true",
        help="download each side's packages, as its manifests and lock files say, into your cache",
    )
    add("--clear-cache", action="store_true", help="remove what --install has made, and exit")
    add("--python", metavar="INTERPRETER", help="default: the project's virtual environment")
    add("--old-python", metavar="INTERPRETER", help="for the old side, if it needs other packages")
    add(
        "--run",
        action="append",
        metavar="COMMAND",
        help="also run this on both sides, such as 'python -m pytest', and compare its output "
        "and exit status; may be repeated",
    )
    add(
        "--context",
        choices=CONTEXTS,
        help="task: you chose that workers see only a written task, so accept what comes with that",
    )
    add("--record", action="store_true", help="write a baseline, for when the old code is gone")
    add("--growth", action="store_true", help="measure how the conversation grows with the work")
    add(
        "--min-reduction",
        type=_percentage,
        metavar="PERCENT",
        help="exit 1 unless the new app stores at least this many percent fewer messages",
    )
    add(
        "--smallest",
        action="store_true",
        help="also try each supervisor's next smaller form, and print the command if it passes",
    )
    add("--shard", type=_shard, metavar="I/N", help="run one of N parts, for a CI matrix")
    add("--format", choices=FORMATS, default="text", help="default: text")
    add("-v", "--verbose", action="store_true", help="also show each scenario, and whole lists")
    add("--report", type=Path, metavar="FILE.html", help="also write a page for a reviewer")
    add("--color", choices=("auto", "always", "never"), default="auto", help="default: auto")
    add_live_arguments(parser)
    planning = parser.add_argument_group("before apply, as for `migrate apply`")
    planning.add_argument("--target", choices=TARGETS)
    planning.add_argument("--keep", choices=KEEPS)
    for flag in ("--only", "--skip"):
        planning.add_argument(flag, action="append", metavar="RULE[,RULE]")


def run(args: argparse.Namespace) -> int:
    if args.clear_cache:
        from migrate.check.install import cache  # Slow to import.

        removed = counted(cache.clear(), "environment")
        print(printable(f"Removed {removed} from {cache.cache_folder()}."))
        return 0
    _refuse_conflicts(args)
    if args.report:
        _require_page_path(args.report)
    redraw = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    with showing_progress(sys.stderr, redraw) as progress:
        request = Request(
            path=args.path,
            against=args.against,
            python=args.python,
            old_python=args.old_python,
            growth=args.growth,
            min_reduction=args.min_reduction,
            shard=args.shard or (1, 1),
            run=tuple(args.run or ()),
            context=args.context,
            install=args.install,
            smallest=args.smallest,
            for_review=bool(args.report),
            plan_flags=argparse.Namespace(**{flag: getattr(args, flag) for flag in PLAN_FLAGS}),
            live=live_request(args),
            progress=progress,
        )
        report = record_baseline(request) if args.record else run_check(request)
    try:
        print_report(report, args.format, args.color, verbose=args.verbose)
    finally:  # A reader that closes the pipe, such as `head`, must not cost the page.
        if args.report:
            _write_page(report, args.report)
    return report.exit_status


def print_report(report: Report, form: str, color: str, *, verbose: bool = False) -> None:
    if form == "json":
        from migrate.reports.document import print_document  # It imports the codemods.

        print_document("check", str(report.root), check_fields(report))
    elif form == "junit":
        sys.stdout.write(junit(report, verbose=verbose))
    elif form == "markdown":
        sys.stdout.write(markdown(report, verbose=verbose))
    else:
        print_text(Output(sys.stdout, color), report, verbose=verbose)


def _refuse_conflicts(args: argparse.Namespace) -> None:
    if args.against == "":
        raise UserError("--against is empty: name a git revision, a folder or a baseline file")
    for flag in (*COMPARING_FLAGS, *PLAN_FLAGS):
        value, name = getattr(args, flag), f"--{flag.replace('_', '-')}"
        if value is None or value is False:
            continue
        if args.record:
            raise UserError(f"{name} does not go with --record, which compares nothing")
        if args.against and flag in PLAN_FLAGS:
            raise UserError(f"{name} does not go with --against, which plans no migration")


def _require_page_path(path: Path) -> None:
    """Refuse a path by which a slip would overwrite a source file, or waste a long run."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"--report {path}: the name must end in .html")
    if not path.parent.is_dir():
        raise UserError(f"--report {path}: there is no folder {path.parent}")


def _write_page(report: Report, path: Path) -> None:
    from migrate.reports.check.page import page  # Slow to import.

    try:
        replace_file(path, page(report).encode())
    except OSError as error:
        raise UserError(f"--report {path}: {error.strerror}") from error
    sys.stdout.flush()
    print(f"Wrote {path}", file=sys.stderr)


def _percentage(text: str) -> float:
    try:
        return float(text.removesuffix("%"))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage, such as 30") from None


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    try:
        return int(index), int(count)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form I/N, such as 1/4") from None
