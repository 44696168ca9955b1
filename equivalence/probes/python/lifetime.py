"""Ends an app that never ends by itself."""

import linecache
import os
import signal
import sys
import traceback
from types import FrameType

from .channel import Channel, Json
from .diagnosis import culprit
from .place import AppFolder


def name_place_when_ended(app: AppFolder, channel: Channel) -> None:
    """Tell the parent where the app is stuck, when it sends SIGTERM because time is up."""

    def report(number: int, frame: FrameType | None) -> None:
        tops = (top for top in (frame, *sys._current_frames().values()) if top)
        top = next((top for top in tops if app.caller(top)[0]), None)
        channel.send({"type": "stuck", **(_place(top, app) if top else {})})
        os._exit(1)

    signal.signal(signal.SIGTERM, report)


def _place(top: FrameType, app: AppFolder) -> Json:
    file, line = app.caller(top)
    statement = linecache.getline(os.path.join(app.path, file), line).lstrip()
    return {
        "where": f"{file}:{line}",
        "importing": statement.startswith(("import ", "from ")),
        "culprit": culprit([frame for frame, _ in traceback.walk_stack(top)][::-1], app),
    }
