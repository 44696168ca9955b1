"""The entry point. Only the chosen subcommand is imported: start-up is most of a scan's time."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from migrate.errors import UserError
from migrate.reports.text import printable

# Each module has `add_arguments(parser)` and `run(args) -> int`.
COMMANDS = {
    "scan": ("migrate.commands.scan", "list the uses of the library, and how each would migrate"),
    "diff": ("migrate.commands.diff", "show the change; piped, it is a patch for `git apply`"),
    "apply": ("migrate.commands.apply", "write the change"),
    "check": ("migrate.check.command", "run the old and the new app, and compare them"),
    "undo": ("migrate.commands.undo", "restore the files that the last apply changed"),
    "explain": ("migrate.commands.explain", "say what a finding means, and what to do about it"),
    "threads": ("migrate.commands.threads", "list or convert threads paused under the old graph"),
}
EXIT_ERROR = 2
EXIT_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    # Syntax trees are many small objects that stay alive, so frequent collections only cost time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # The collection at exit would take a tenth of a run.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = _run(words)
        sys.stdout.flush()
    except UserError as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        _fail("interrupted")
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_ERROR
    except Exception as error:
        if os.environ.get("MIGRATE_DEBUG"):
            raise
        return _fail(
            f"unexpected {type(error).__name__}: {error}\n"
            "Run the command again with MIGRATE_DEBUG=1 to see where, and report it."
        )
    return status


def _run(words: list[str]) -> int:
    if not words or words[0] not in COMMANDS:
        return _usage(words)
    module_name, summary = COMMANDS[words[0]]
    command = import_module(module_name)
    parser = argparse.ArgumentParser(
        prog=f"migrate {words[0]}",
        description=f"{summary[0].upper()}{summary[1:]}.",
        allow_abbrev=False,
    )
    command.add_arguments(parser)
    status: int = command.run(parser.parse_args(words[1:]))
    return status


def _usage(words: list[str]) -> int:
    """Answer `--help`, `--version`, and a missing or unknown command."""
    from migrate.version import installed_version

    parser = argparse.ArgumentParser(
        prog="migrate",
        description="Move an app from langgraph-supervisor to the subagents pattern, "
        "and check that it behaves the same.",
        epilog="Start with `migrate scan`. `migrate COMMAND --help` lists a command's options.",
    )
    parser.add_argument(
        "--version", action="version", version=f"supervisor-migrate {installed_version()}"
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (_, summary) in COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(words)
    parser.print_help(sys.stderr)
    return EXIT_ERROR


def _fail(message: str) -> int:
    lines = map(printable, message.split("\n"))
    print("migrate:", "\n".join(lines), file=sys.stderr)
    return EXIT_ERROR
