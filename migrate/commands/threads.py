"""`migrate threads`: its arguments and its three modes."""

import argparse
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import NoReturn

import equivalence
from migrate.check.app import find_app, running_copy
from migrate.errors import UserError
from migrate.reports.threads import Results, print_json, print_text
from migrate.threads.app import APP_SCRIPT, App
from migrate.threads.backups import Backups
from migrate.threads.changes import as_listed, convert, revert
from migrate.threads.listing import Paused, Scan
from migrate.threads.marks import read_mark
from migrate.threads.opening import open_store
from migrate.threads.passwords import MAY_HOLD_PASSWORD, without_passwords
from migrate.threads.runs import newest_root, read_runs
from migrate.threads.store import Store


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("store", metavar="STORE", help="a SQLite file or a postgresql:// URL")
    parser.add_argument(
        "path", metavar="PATH", nargs="?", default=".", help="the migrated app (default: here)"
    )
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "--convert", action="store_true", help="make the migrated app able to resume each thread"
    )
    action.add_argument(
        "--revert", action="store_true", help="give converted threads back to the old app"
    )
    parser.add_argument(
        "--thread", metavar="ID", action="append", default=[], help="only this one (repeatable)"
    )
    parser.add_argument("--python", metavar="INTERPRETER", help="the one that the app runs on")
    parser.add_argument("--format", choices=["text", "json"], default="text")
    vars(parser)["error"] = partial(_complain, parser.error)


def _complain(error: Callable[[str], NoReturn], message: str) -> NoReturn:
    """Report a wrong argument without any password, since argparse quotes what it does not
    understand.
    """
    if MAY_HOLD_PASSWORD.search(message):
        message = (
            f"{message.partition(': ')[0]}: not understood, and not shown in case of a password"
        )
    error(message)


def run(args: argparse.Namespace) -> int:
    for path in (args.path, args.python or ""):
        if MAY_HOLD_PASSWORD.search(path) and not os.path.exists(path):
            raise UserError("STORE comes first. PATH and --python take a place on disk, not a URL")
    with open_store(args.store, writable=args.convert or args.revert) as store:
        for thread in args.thread:
            if newest_root(store, thread) is None:
                raise UserError(f"{store.name} has no thread {without_passwords(thread)}")
        scan = Scan(store, list(dict.fromkeys(args.thread)))
        if args.convert:
            results = _converted(store, scan, args.path, args.python)
        elif args.revert:
            results = _reverted(store, scan, args.path)
        else:
            results = _listed(scan)
        counts = (print_json if args.format == "json" else print_text)(store.name, scan, results)
    return 1 if counts.keys() & {"paused", "unreadable", "left"} else 0


def _listed(scan: Scan) -> Results:
    for paused in scan.paused():
        yield paused, as_listed(paused, "paused")


def _converted(store: Store, scan: Scan, path: str, python: str | None) -> Results:
    backups, threads = Backups(find_app(path).root), scan.paused()
    if first := next(threads, None):  # loading the app takes seconds
        with _migrated_app(path, python) as app:
            for paused in chain([first], threads):
                yield paused, convert(store, app, backups, paused)


def _reverted(store: Store, scan: Scan, path: str) -> Results:
    backups = Backups(find_app(path).root)
    for page in scan.roots():
        marks = {root.key: mark for root in page if (mark := read_mark(root))}
        for key, converted in read_runs(store, list(marks)).items():
            yield Paused(converted, []), revert(store, backups, key, marks[key])


@contextmanager
def _migrated_app(path: str, python: str | None) -> Iterator[App]:
    try:
        with (
            running_copy(path, python) as (side, settings),
            equivalence.open_app(side, settings) as loaded,
        ):
            yield App(lambda function, argument: loaded.call(APP_SCRIPT, function, argument))
    except equivalence.CheckError as error:
        raise UserError(without_passwords(str(error))) from error
