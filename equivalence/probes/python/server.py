"""The probe's main loop."""

import gc
import json
import os
import random
import sys
import warnings
from typing import Any

from .channel import PROTOCOL, START_FILE, Channel, Json
from .guard import Guard
from .place import AppFolder

# Imports make many objects and little garbage; not collecting saves a fifth of their time.
COLLECT_WHILE_LOADING, COLLECT_WHILE_RUNNING = 5_000_000, 100_000


def serve() -> None:
    channel = Channel()
    warnings.simplefilter("ignore")
    random.seed(0)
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


def join_command() -> None:
    """Script the models of a process of the user's command, before its own code begins."""
    with open(os.environ[START_FILE], encoding="utf-8") as file:
        request = json.load(file)
    channel, folder = Channel(request["socket"]), os.getcwd()
    os.register_at_fork(after_in_child=lambda: channel.connect(request["socket"]))
    session, _ = _start(channel, request)
    gc.freeze()
    gc.set_threshold(COLLECT_WHILE_RUNNING)
    os.chdir(folder)
    if session:
        session.own_code.begin()
    else:  # A tool on another interpreter, which has no models to script.
        guard = Guard(AppFolder(request["folder"]), request["scratch"], channel)
        guard.allows_processes, guard.allows_loopback = True, request["own_loopback"]
        guard.install()


def _start(channel: Channel, request: Json) -> tuple[Any, Json]:
    sys.dont_write_bytecode = True
    gc.set_threshold(COLLECT_WHILE_LOADING)
    if request["protocol"] != PROTOCOL:
        return None, {"error": f"the probe speaks protocol {PROTOCOL}"}
    try:
        from .session import Session

        session = Session(channel, request)
    except ModuleNotFoundError as error:
        advice = "give the interpreter that the app runs on, with langgraph 0.6 or later"
        return None, {"error": f"{sys.executable} cannot import {error.name}: {advice}"}
    except ImportError as error:
        return None, {"error": f"its LangChain packages do not fit together: {error}"}
    except Exception as error:
        return None, {"error": f"the self-test failed on this version of LangChain: {error!r}"}
    try:
        session.set_up(request["setup"])
    except BaseException as error:
        return None, {"error": f"the setup code failed: {type(error).__name__}: {error}"}
    return session, {}
