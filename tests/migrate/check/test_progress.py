import io
import queue

import pytest

from equivalence import Progress
from migrate.check import progress


class Lines(io.StringIO):
    def __init__(self):
        super().__init__()
        self.written = queue.Queue()

    def write(self, text):
        self.written.put(text)
        return super().write(text)


@pytest.mark.parametrize(("redraw", "ending"), [(False, "3/8 chain\n"), (True, "\r\x1b[K")])
def test_a_long_run_says_how_far_it_is(monkeypatch, redraw, ending):
    monkeypatch.setattr(progress, "LOG_SECONDS", 0.01)
    monkeypatch.setattr(progress, "TERMINAL_SECONDS", 0.01)
    stream = Lines()
    with progress.showing_progress(stream, redraw) as update:
        update(Progress(3, 8, "chain"))
        assert any("3/8 chain" in stream.written.get(timeout=30) for _ in range(1000))
    assert stream.getvalue().endswith(ending)


def test_a_quick_run_leaves_a_log_empty():
    stream = io.StringIO()
    with progress.showing_progress(stream, redraw=False) as update:
        update(Progress(1, 2, "direct"))
    assert stream.getvalue() == ""
