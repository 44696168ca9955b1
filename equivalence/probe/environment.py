"""Dummy values for the environment variables that the app's own code asks for."""

import os
import re
import sys
from types import FrameType
from typing import Any

from .place import AppFolder

SECRET = re.compile(r"KEY|TOKEN(?!S)|SECRET|PASSWORD", re.IGNORECASE)
TRACING = re.compile(r"LANGSMITH|LANGCHAIN|LANGFUSE")


def dummy_value(name: str) -> str:
    if re.search(r"URL|URI|ENDPOINT|BASE$", name):
        return "http://localhost.invalid"
    return "1" if re.search(r"PORT|TIMEOUT|MAX_|_SIZE|TEMPERATURE|_LIMIT", name) else "dummy"


def supply_dummies(app: AppFolder) -> None:
    """Answer the app's look-up of a missing secret, or one that would raise, with a dummy."""
    real: Any = type(os.environ)

    class Environment(real):  # type: ignore[misc]
        def __getitem__(self, name: str) -> Any:
            try:
                return super().__getitem__(name)
            except KeyError:
                direct = sys._getframe(1)
                asker = _outside_os(direct)
                if app.holds(asker.f_code.co_filename) and (asker is direct or SECRET.search(name)):
                    self[name] = dummy_value(name)
                    return super().__getitem__(name)
                raise

        def __setitem__(self, name: str, value: Any) -> None:
            if TRACING.match(name) and "TRACING" in name:
                value = "false"
            # `os.environ[name] = os.getenv(name)` is a common way to pass on a .env value.
            super().__setitem__(name, dummy_value(name) if value is None else value)

    os.environ.__class__ = Environment


def _outside_os(frame: FrameType) -> FrameType:
    passing = ("os", "collections.abc", "_collections_abc")
    while frame.f_globals.get("__name__") in passing and frame.f_back:
        frame = frame.f_back
    return frame
