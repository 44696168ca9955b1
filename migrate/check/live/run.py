"""Gathers what a live check needs of the user's, and runs it after the scripted one."""

import io
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from dotenv import dotenv_values

from equivalence import CheckResult, Progress, Side
from equivalence.live.results import LiveResult
from equivalence.live.run import LiveJob, compare_live
from migrate.check.app import App
from migrate.check.baselines import Baseline
from migrate.check.live.arguments import LiveRequest
from migrate.check.live.kept import KeptFile
from migrate.check.live.sources import decoded, read_source
from migrate.check.sides import Sides
from migrate.errors import UserError
from migrate.reports.text import counted

ENV_FILES = (".env", ".env.local")


class LiveCheck:
    """Reads its source at once, so that a bad one costs no waiting."""

    def __init__(
        self,
        app: App,
        sides: Sides,
        request: LiveRequest,
        progress: Callable[[Progress], None] | None,
    ) -> None:
        if isinstance(sides.old, Baseline):
            raise UserError(
                f"--live runs the old code, which the baseline {sides.old.path} does not hold. "
                "Name a git revision or a folder with --against."
            )
        self._app, self._request = app, request
        self._progress = progress or (lambda progress: None)
        self._source = read_source(request.source, request.limits.conversations)

    def run(self, old: Side, new: Side, scripted: CheckResult) -> LiveResult:
        ready = [
            one
            for one in scripted.supervisors
            if one.migrated and any(run.old and run.new for run in one.scenarios)
        ]
        if not ready:
            return LiveResult(unfinished="no migrated supervisor ran, so nothing was sent")
        kept = KeptFile(self._app.root)
        job = LiveJob(
            supervisors=[one.label for one in ready],
            conversations=self._source.conversations,
            environment={**self._from_env_files([one.path for one in ready]), **os.environ},
            limits=self._request.limits,
            kept=kept,
            announce=self._request.announce,
            progress=self._progress,
            paths=self._app.paths,
        )
        result = compare_live(old, new, self._app.settings.engine, job)
        notes = [*self._source.notes, *result.notes]
        if kept.reused:
            notes.append(f"Reused {counted(kept.reused, 'run')} from an unfinished check.")
        if not result.unfinished:
            kept.forget_this_run()
        elif kept.holds_this_run:
            notes.append("What was finished is kept: run the check again to go on from there.")
        elif kept.trouble:
            notes.append(f"What was finished could not be kept. {kept.trouble}")
        return replace(result, notes=tuple(notes))

    def _from_env_files(self, paths: list[str]) -> dict[str, str]:
        """From the project's root down to the supervisors' files. The nearest wins."""
        above = {folder for path in paths for folder in (self._app.root / path).parents}
        folders = sorted(one for one in above if one.is_relative_to(self._app.project.root))
        files = (folder / name for folder in folders for name in ENV_FILES)
        return {name: value for file in files for name, value in _variables(file).items()}


def _variables(file: Path) -> dict[str, str]:
    if not file.is_file():
        return {}
    try:
        text = decoded(str(file), file.read_bytes())
    except OSError as error:
        raise UserError(f"{file}: {error.strerror}") from error
    values = dotenv_values(stream=io.StringIO(text, newline=None))
    return {name: value for name, value in values.items() if value is not None}
