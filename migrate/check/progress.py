"""Signs of life on standard error: one line that redraws on a terminal, a few lines in a log."""

import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from equivalence import Progress
from migrate.reports.text import printable

TERMINAL_SECONDS = 0.25
LOG_SECONDS = 15.0
CLEAR_LINE = "\r\x1b[K"


@contextmanager
def showing_progress(stream: TextIO, redraw: bool) -> Iterator[Callable[[Progress], None]]:
    """Show progress by a clock, so that it goes on while an app hangs and a quick run is quiet."""
    latest = Progress(0, 0, "reading the app")
    started = time.monotonic()
    finished = threading.Event()

    def update(progress: Progress) -> None:
        nonlocal latest
        latest = progress

    def tick() -> None:
        while not finished.wait(TERMINAL_SECONDS if redraw else LOG_SECONDS):
            count = f"{latest.done}/{latest.total} " if latest.total else ""
            line = printable(f"[{time.monotonic() - started:.0f}s] {count}{latest.doing}")
            width = shutil.get_terminal_size().columns - 1
            stream.write(CLEAR_LINE + line[:width] if redraw else f"{line}\n")
            stream.flush()

    clock = threading.Thread(target=tick, daemon=True)
    clock.start()
    try:
        yield update
    finally:
        finished.set()
        clock.join()
        if redraw:
            stream.write(CLEAR_LINE)
            stream.flush()
