"""Spares a loading app the wait for a service that it was refused, by moving its clocks on."""

import asyncio
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .guard import Guard
from .place import AppFolder

_sleep, _sleep_async, _time, _monotonic = time.sleep, asyncio.sleep, time.time, time.monotonic


class Waits:
    """Stand-ins for ways of waiting. They are bound, so a class that keeps one passes no `self`."""

    def __init__(self, app: AppFolder, guard: Guard) -> None:
        self._app, self._guard = app, guard
        self._refusals_before: int | None = None
        self._ahead = 0.0
        vars(time)["sleep"], vars(asyncio)["sleep"] = self._sleep, self._sleep_async

    @contextmanager
    def skipped_after_a_refusal(self) -> Iterator[None]:
        self._refusals_before = self._guard.refusals
        try:
            yield
        finally:
            self._refusals_before = None

    def _sleep(self, seconds: float) -> None:
        _sleep(self._left_of(seconds))

    def _sleep_async(self, delay: float, result: Any = None) -> Any:
        return _sleep_async(self._left_of(delay), result)

    def _left_of(self, seconds: float) -> float:
        if (
            self._refusals_before in (None, self._guard.refusals)
            or threading.current_thread() is not threading.main_thread()
            or not self._app.holds(sys._getframe(2).f_code.co_filename)
        ):
            return seconds
        self._ahead += seconds
        vars(time).update(time=self._time, monotonic=self._monotonic)
        return 0

    def _time(self) -> float:
        return _time() + self._ahead

    def _monotonic(self) -> float:
        return _monotonic() + self._ahead
