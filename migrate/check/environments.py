"""Gives each side a scratch copy and the packages that it runs on."""

from dataclasses import replace
from pathlib import Path

from equivalence import CheckResult, LoadFailure, Side, Verdict
from equivalence.results import SideName
from migrate.check.app import App, copy_app
from migrate.check.interpreters import own_interpreter
from migrate.check.request import Request
from migrate.check.scratch import Copy
from migrate.check.trees import imports_of
from migrate.check.versions import Version
from migrate.reports.text import counted


class NotInstalled(Exception):
    """A side for which no environment could be made."""

    def __init__(self, failure: LoadFailure) -> None:
        self.failure = failure


class Environments:
    """Those that the user has made. The old side is asked for first."""

    def __init__(self, app: App, request: Request, scratch: Path) -> None:
        self._app, self._request, self._scratch = app, request, scratch
        self._left_out: list[str] = []

    def side(self, name: SideName, version: Version) -> Side:
        copy = copy_app(self._app, version, self._scratch / name)
        self._left_out = copy.left_out
        return self._equipped(name, version, copy)

    def completed(self, result: CheckResult) -> CheckResult:
        """The result with what is known of the surroundings that it came from."""
        if not self._left_out or result.verdict is Verdict.EQUIVALENT:
            return result
        note = (
            f"The app ran without {counted(len(self._left_out), 'data file')} that could not be "
            f"read or passed the size limits, such as {self._left_out[0]}."
        )
        return replace(result, notes=(*result.notes, note))

    def _equipped(self, name: SideName, version: Version, copy: Copy) -> Side:
        for project in dict.fromkeys([version.folder, self._app.root]):
            copy.borrow_packages(project)
        python = self._app.interpreter(self._request.python)
        if name == "old":
            python = self._old_python(version) or python
        return Side(copy.folder, python, self._app.root, imports=imports_of(version))

    def _old_python(self, old: Version) -> Path | None:
        """Another checkout runs in its own environment, unless an interpreter was asked for."""
        if chosen := self._app.old_interpreter(self._request.old_python):
            return chosen
        asked = self._request.python or self._app.settings.python
        return None if asked or old.folder == self._app.root else own_interpreter(old.folder)
