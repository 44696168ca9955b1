"""Dummy values for the environment variables that the app's own code asks for."""

import linecache
import os
import re
import sys
from types import FrameType
from typing import Any

from .place import AppFolder

DJANGO_SETTINGS = "DJANGO_SETTINGS_MODULE"
SECRET = re.compile(r"KEY|TOKEN(?!S)|SECRET|PASSWORD", re.IGNORECASE)
ADDRESS = re.compile(r"URL|URI|ENDPOINT|BASE$")
TRACING = re.compile(r"LANGSMITH|LANGCHAIN|LANGFUSE")
SWITCH = re.compile(r"DEBUG|ENABLE|DISABLE|DRY_?RUN|MOCK|^USE_|^IS_|^PYTEST|^CI$|^PYTHON")
DUMMIES = (
    (r"(POSTGRES|PG).*(URL|URI|DSN)", "postgresql://dummy@localhost.invalid/dummy"),
    (r"REDIS.*(URL|URI)", "redis://localhost.invalid"),
    (r"MONGO.*(URL|URI)", "mongodb://localhost.invalid"),
    (r"(DATABASE|^DB|_DB)_(URL|URI)", "sqlite:///dummy.db"),
    (ADDRESS.pattern, "http://localhost.invalid"),
    (r"HOST(NAME)?$", "localhost.invalid"),
    (r"RECURSION", "100"),
    (r"PORT|TIMEOUT|MAX_|_SIZE|TEMPERATURE|_LIMIT|TOP_[KP]|RETRIES|EXPIR|SECONDS", "1"),
    (SECRET.pattern, "dummy"),
    (r"PROVIDER$", "openai"),
    (r"MODEL|LLM", "gpt-4o"),
)


def dummy_value(name: str) -> str:
    return next((value for kind, value in DUMMIES if re.search(kind, name.upper())), "dummy")


def supply_dummies(app: AppFolder) -> dict[str, str]:
    """Answer the app's look-up of a missing secret, or one that would raise, with a dummy.

    What is returned collects the other variables that have no default, each with its dummy.
    """
    real: Any = type(os.environ)
    unset: dict[str, str] = {}

    class Environment(real):  # type: ignore[misc]
        def __getitem__(self, name: str) -> Any:
            try:
                return super().__getitem__(name)
            except KeyError:
                direct = sys._getframe(1)
                asker = _outside_os(direct)
                if not app.holds(asker.f_code.co_filename):
                    raise
                default = None if asker is direct else direct.f_locals.get("default")
                if asker is direct or (SECRET.search(name) and not default):
                    self[name] = _dummy_for(name, asker)
                    return super().__getitem__(name)
                if default is None and not SWITCH.search(name):
                    unset[name] = _dummy_for(name, asker)
                raise

        def __setitem__(self, name: str, value: Any) -> None:
            if TRACING.match(name) and "TRACING" in name:
                value = "false"
            # `os.environ[name] = os.getenv(name)` is a common way to pass on a .env value.
            super().__setitem__(name, dummy_value(name) if value is None else value)

    os.environ.__class__ = Environment
    return unset


def _dummy_for(name: str, asker: FrameType) -> str:
    line = linecache.getline(asker.f_code.co_filename, asker.f_lineno)
    value = dummy_value(name)
    return "1" if re.search(r"\b(int|float)\(", line) and not value.isdigit() else value


def _outside_os(frame: FrameType) -> FrameType:
    passing = ("os", "collections.abc", "_collections_abc")
    while frame.f_globals.get("__name__") in passing and frame.f_back:
        frame = frame.f_back
    return frame
