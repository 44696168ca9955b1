"""Runs an installer, and tells its refusal from an outage."""

import os
import re
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from migrate.errors import UserError

Tell = Callable[[str], None]
"""Takes what is going on now, for the line of progress."""

MAX_SAID = 900
# These would send an installer to the user's own environment, or keep it from resolving.
NOT_INHERITED = (
    *("VIRTUAL_ENV", "CONDA_PREFIX", "NODE_ENV", "FORCE_COLOR"),
    *("UV_PYTHON", "UV_SYSTEM_PYTHON", "UV_FROZEN", "UV_LOCKED", "UV_PROJECT", "UV_WORKING_DIR"),
)
OUTAGE = re.compile(
    r"error sending request|Request failed after|dns error|network timeout|No space left"
    r"|Could not resolve host"
    r"|HTTP status (server error|client error \(429)|lack of valid authentication|Hash mismatch"
    r"|\b(ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ECONNRE\w+|ENOSPC|ConnectionRefused|E429|E50\d)\b"
)
_COMPLAINT = re.compile(r"error|\bERR|\N{MULTIPLICATION SIGN}", re.IGNORECASE)
_DECORATION = re.compile(r"^npm (error|ERR!)|[\N{MULTIPLICATION SIGN}\u2500-\u25b6]")


class InstallFailed(Exception):
    """An installer refused what it was given. An outage is a `UserError`, and never this."""


def run_program(
    command: Sequence[str | Path],
    folder: Path,
    tell: Tell = lambda line: None,
    env: Mapping[str, str] | None = None,
) -> tuple[int, list[str]]:
    """Run a program, and return its exit status and its lines. An interruption ends it."""
    inherited = {name: value for name, value in os.environ.items() if name not in NOT_INHERITED}
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**inherited, "NO_COLOR": "1", **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        raise UserError(f"cannot run {command[0]}: {error.strerror}") from error
    lines = []
    with process:
        try:
            for line in process.stdout or ():
                lines.append(line.rstrip())
                tell(line.strip())
        except BaseException:
            if hasattr(os, "killpg"):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            raise
    return process.returncode, lines


def run_installer(
    name: str,
    command: Sequence[str | Path],
    folder: Path,
    tell: Tell,
    env: Mapping[str, str] | None = None,
) -> None:
    """Run an installer, and raise if it fails. `name` is what a user calls it, as `uv sync`."""
    tell(name)
    status, lines = run_program(command, folder, lambda line: tell(f"{name}: {line}"), env)
    if status == 0:
        return
    complaint = _complaint(lines)
    if status < 0 or OUTAGE.search(complaint):
        raise UserError(f"--install: `{name}` could not finish: {complaint[:MAX_SAID]}")
    if len(complaint) > MAX_SAID:  # A resolver names the packages at the end of its proof.
        complaint = f"{complaint[: MAX_SAID // 3]} ... {complaint[-2 * MAX_SAID // 3 :]}"
    raise InstallFailed(f"`{name}` failed: {complaint}")


def _complaint(lines: list[str]) -> str:
    """Quote the output from the first error on, without the installer's own drawing."""
    is_error = (_COMPLAINT.search(line[:20]) for line in lines)
    first = next((index for index, found in enumerate(is_error) if found), max(len(lines) - 5, 0))
    return " ".join(" ".join(_DECORATION.sub("", line) for line in lines[first:]).split())
