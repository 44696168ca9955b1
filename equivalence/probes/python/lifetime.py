"""Ends an app that never ends by itself."""

import os
import signal
import sys
from types import FrameType

from .channel import Channel
from .place import AppFolder


def name_place_when_ended(app: AppFolder, channel: Channel) -> None:
    """The parent sends SIGTERM when time is up; tell it where the app is stuck."""

    def report(number: int, frame: FrameType | None) -> None:
        places = [app.caller(top) for top in sys._current_frames().values()]
        where = next((f"{file}:{line}" for file, line in places if file), "")
        channel.send({"type": "stuck", "where": where})
        os._exit(1)

    signal.signal(signal.SIGTERM, report)
