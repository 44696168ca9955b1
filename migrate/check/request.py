"""What the command line, or a test suite, asks of a check."""

import os
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from equivalence import Progress
from migrate.check.app import App, StrPath, find_app, whole_folder
from migrate.check.live.arguments import LiveRequest
from migrate.errors import UserError


@dataclass(frozen=True)
class Request:
    """One call of `check`. `plan_flags` shape a planned migration as they would shape `apply`."""

    path: StrPath = "."
    against: StrPath | None = None
    python: StrPath | None = None
    old_python: StrPath | None = None
    growth: bool = False
    min_reduction: float | None = None
    shard: tuple[int, int] = (1, 1)
    run: tuple[str, ...] = ()
    context: str | None = None
    install: bool = False
    smallest: bool = False
    for_review: bool = False
    plan_flags: Namespace = field(default_factory=Namespace)
    live: LiveRequest | None = None
    progress: Callable[[Progress], None] | None = None

    def __post_init__(self) -> None:
        if not all(command.strip() for command in self.run):
            raise UserError("--run is empty: give a command, such as 'python -m pytest'")
        index, count = self.shard
        if not 1 <= index <= count:
            raise UserError(f"--shard {index}/{count}: in I/N, I must be between 1 and N")
        if self.min_reduction is not None and not 0 <= self.min_reduction <= 100:
            raise UserError(f"--min-reduction {self.min_reduction:g}: give a percentage, 0 to 100")
        if self.smallest and count > 1:
            raise UserError("--smallest does not go with --shard: it needs every reader to run")
        if self.min_reduction is not None and count > 1:
            raise UserError(
                "--min-reduction does not go with --shard: a part of the scenarios saves more "
                "or less than the whole. Gate on it in a job without --shard."
            )

    def app(self) -> App:
        """Find the app and its settings. A flag replaces the setting of the same name."""
        against_folder = self.against is not None and os.path.isdir(self.against)
        app = (
            whole_folder(self.path)
            if against_folder
            else find_app(self.path, with_workspace=self.install)
        )
        engine = replace(
            app.settings.engine,
            run=self.run or app.settings.engine.run,
            task_context=(self.context or app.project.settings.context) == "task",
        )
        return replace(app, settings=replace(app.settings, engine=engine))
