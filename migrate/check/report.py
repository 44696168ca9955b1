"""The outcome of a check, as a test suite gets it."""

from migrate.reports.check.report import CheckReport
from migrate.reports.check.text import plain_text


class Report(CheckReport):
    """A check's outcome, which is true if it passed, and prints as `migrate check` does."""

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return plain_text(self)
