"""Where the app is, and where in it something happened."""

import os
import sys
import traceback
from collections.abc import Iterable
from types import FrameType


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def is_installed(path: str) -> bool:
    """Whether the path belongs to an interpreter or its packages, which may be in the project."""
    if "site-packages" in path or "dist-packages" in path:
        return True
    return is_inside(path, os.path.dirname(os.__file__)) or is_inside(
        path, os.path.dirname(__file__)
    )


class AppFolder:
    """The scratch copy in which the app runs."""

    def __init__(self, path: str) -> None:
        self.path = os.path.realpath(path)

    def holds(self, file: str) -> bool:
        return is_inside(file, self.path) and not is_installed(file)

    def relative(self, file: str) -> str:
        return os.path.relpath(file, self.path).replace(os.sep, "/")

    def caller(self, frame: FrameType | None = None) -> tuple[str, int]:
        """Find the app's innermost running line."""
        return self._first(traceback.walk_stack(frame or sys._getframe()))

    def origin_of(self, error: BaseException) -> str:
        """Find the app's innermost line in a traceback, as `path:line`."""
        if isinstance(error, SyntaxError) and self.holds(error.filename or ""):
            return f"{self.relative(error.filename or '')}:{error.lineno}"
        file, line = self._first(reversed(list(traceback.walk_tb(error.__traceback__))))
        return f"{file}:{line}" if file else ""

    def _first(self, frames: Iterable[tuple[FrameType, int]]) -> tuple[str, int]:
        for frame, line in frames:
            if self.holds(frame.f_code.co_filename):
                return self.relative(frame.f_code.co_filename), line
        return "", 0
