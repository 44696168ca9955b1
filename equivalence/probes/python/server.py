"""The probe's main loop."""

import gc
import random
import sys
import warnings
from typing import Any

from .channel import PROTOCOL, Channel, Json
from .lifetime import end_with_parent

# Imports make many objects and little garbage; not collecting saves a fifth of their time.
COLLECT_WHILE_LOADING, COLLECT_WHILE_RUNNING = 5_000_000, 100_000


def serve() -> None:
    channel = Channel()
    sys.dont_write_bytecode = True
    gc.set_threshold(COLLECT_WHILE_LOADING)
    warnings.simplefilter("ignore")
    random.seed(0)
    end_with_parent()
    session, reply = _start(channel, channel.receive())
    while True:
        channel.send({"type": "done", **reply})
        request = channel.receive()
        if request["type"] != "load" and gc.get_threshold()[0] == COLLECT_WHILE_LOADING:
            gc.freeze()
            gc.set_threshold(COLLECT_WHILE_RUNNING)
        try:
            reply = getattr(session, request["type"])(request)
        except Exception as error:
            reply = {"fault": f"{type(error).__name__}: {error}"}


def _start(channel: Channel, request: Json) -> tuple[Any, Json]:
    if request["protocol"] != PROTOCOL:
        return None, {"error": f"the probe speaks protocol {PROTOCOL}"}
    try:
        from .session import Session

        session = Session(channel, request)
    except ImportError as error:
        advice = "give the interpreter that the app runs on, with langgraph 0.6 or later"
        return None, {"error": f"{sys.executable} cannot import {error.name}: {advice}"}
    except Exception as error:
        return None, {"error": f"the self-test failed on this version of LangChain: {error!r}"}
    try:
        session.set_up(request["setup"])
    except BaseException as error:
        return None, {"error": f"the setup code failed: {type(error).__name__}: {error}"}
    return session, {}
