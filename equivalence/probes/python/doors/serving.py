"""The loop that serves the parent's requests to one door."""

import builtins
import time
from collections.abc import Sequence

from ..channel import Json
from ..environment import DJANGO_SETTINGS
from ..lenience import PASSES_OVER
from ..loader import Loader
from ..stage import Stage
from .client import Client, load_whole
from .graph_calls import GraphCalls
from .pauses import pause_in_stubbed_tools

NO_ANSWER: Json = {"status": 500, "headers": [], "body": "", "error": "", "controls": []}
SETTLE_SECONDS = 0.02


def serve_door(stage: Stage, loader: Loader, door: Json) -> None:
    """Open the door, and answer requests until the parent has no more."""
    calls = GraphCalls(stage)
    pause_in_stubbed_tools(stage, door["pause_text"], door["real_tools"])
    # A handler may do without its database, but what fails inside a graph must be seen.
    passes_over = getattr(builtins, PASSES_OVER)
    setattr(builtins, PASSES_OVER, lambda: not stage.running.get() and passes_over())
    loader.start_leniently()
    client = _open(stage, loader, door["kind"], door["files"])
    reply = stage.channel.ask({"type": "door_opened", "routes": client.routes()})
    while request := reply.get("request"):
        try:
            answer = {**NO_ANSWER, **client.send(request)}
        except Exception as error:
            answer = {**NO_ANSWER, "error": _described(error)}
        time.sleep(SETTLE_SECONDS)  # The handler may have left the run to a thread or a task.
        reply = stage.channel.ask({"type": "door_answered", **answer, **calls.outcome()})


def _open(stage: Stage, loader: Loader, kind: str, files: Sequence[str]) -> Client:
    if kind == "page":
        from .streamlit_page import StreamlitPage

        return StreamlitPage(loader, files[0])
    if kind == "django":
        from .django_project import DjangoProject

        load_whole(loader, files[0], dummies=[DJANGO_SETTINGS])
        return DjangoProject(stage.app)
    from .apps import open_app

    return open_app(stage.app, loader, files)


def _described(error: BaseException) -> str:
    while grouped := getattr(error, "exceptions", None):
        error = grouped[0]
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
