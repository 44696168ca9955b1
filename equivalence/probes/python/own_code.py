"""Lets the app's own code run its graphs to their end, while the parent plays the models."""

import asyncio
import atexit
import builtins
import functools
import logging
import os
import random
import signal
import sys
import threading
import warnings
from contextlib import suppress
from itertools import count
from typing import Any, NoReturn

from langchain_core.callbacks import manager
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_core.runnables.graph import Graph
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.types import Command

from .channel import Json
from .doors.client import ClosedError
from .doors.serving import serve_door
from .environment import SECRET
from .guard import Guard
from .loader import Loader
from .place import is_installed
from .stage import Stage

RUNS = ("invoke", "ainvoke", "stream", "astream", "astream_events")
READS = ("get_state", "aget_state", "get_state_history", "aget_state_history")
READS_PAST_THE_END = 3
# As they are before the probe replaces them.
_read_line: Any = builtins.input
_should_stream: Any = BaseChatModel._should_stream


class _TheApp:
    """Takes the place of a scenario's graph at the bottom of the stack."""

    name = ""


class OwnCode:
    """Turns this process into one in which the app's own code is in charge."""

    def __init__(self, stage: Stage, guard: Guard, loader: Loader) -> None:
        self._stage, self._guard, self._loader = stage, guard, loader
        self._turn = 0
        self._reads_past_the_end = 0
        self._serves_door = False

    def begin(self) -> None:
        stage = self._stage
        stage.root, stage.saver, stage.keeps_memory = _TheApp(), InMemorySaver(), True
        stage.registry.watching = False
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        random.seed(0)
        builtins.input, sys.excepthook = self._input, self._report_crash
        _silence_libraries()
        for name in (*RUNS, *READS):
            setattr(Pregel, name, self._watched(getattr(Pregel, name), runs=name in RUNS))
        # Workers that become tools leave the drawing, which tells the app's users nothing.
        for name in ("draw_ascii", "draw_mermaid"):
            setattr(Graph, name, lambda *args, **options: "(a drawing of the graph)")
        _stream_answers()
        self._loader.executed.clear()
        atexit.register(self._report_executed)

    def run_script(self, request: Json) -> int:
        """Run a script in a fork, which has LangChain imported already. Return its exit status."""
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        self._guard.active = False
        try:
            child = os.fork()
            if child == 0:
                self._become_script(request)
        finally:
            self._guard.active = True
        self._stage.channel.send({"type": "forked", "process": child})
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

    def _become_script(self, request: Json) -> NoReturn:
        status = 1
        try:
            self._stage.channel.connect(request["socket"])
            _redirect(request["input"], request["output"])
            self._guard.active = True
            # The threads behind these did not come along.
            self._loader.loop = asyncio.new_event_loop()
            asyncio.set_event_loop(self._loader.loop)
            with suppress(AttributeError):
                manager._executor.cache_clear()
            self.begin()
            self._serves_door = "door" in request
            status = self._status_of(request)
            if not self._serves_door:  # A service's threads never end.
                threading._shutdown()  # type: ignore[attr-defined]
        finally:
            self._exit(status)

    def _status_of(self, request: Json) -> int:
        try:
            if self._serves_door:
                serve_door(self._stage, self._loader, request["door"])
            else:
                self._loader.run_script(request["file"])
        except ClosedError as closed:
            self._stage.channel.send({"type": "crashed", **closed.failure})
            return 1
        except SystemExit as ended:
            if isinstance(ended.code, int | None):
                return ended.code or 0
            print(ended.code, file=sys.stderr)
            return 1
        except BaseException as error:
            self._report_crash(type(error), error, None)
            return 1
        return 0

    def _input(self, prompt: object = "", /) -> str:
        """Read a line, and end a loop that takes the end of input for one more error."""
        if SECRET.search(str(prompt)):
            return "dummy"
        try:
            return str(_read_line(prompt))
        except EOFError:
            self._reads_past_the_end += 1
            if self._reads_past_the_end == READS_PAST_THE_END:
                self._exit(0)
            raise

    def _report_crash(self, kind: type[BaseException], error: BaseException, _: object) -> None:
        if isinstance(error, EOFError) and self._reads_past_the_end:
            self._exit(0)
        why = f"{kind.__name__}: {' '.join(str(error).split())[:300]}"
        where = self._stage.app.origin_of(error)
        self._stage.channel.send({"type": "crashed", "why": why, "where": where})

    def _report_executed(self) -> None:
        with suppress(OSError):
            executed = sorted(self._loader.executed)
            self._stage.channel.send({"type": "executed", "functions": executed})

    def _exit(self, status: int) -> NoReturn:
        """End the process at once, since Python takes long to unload LangChain."""
        try:
            self._report_executed()
            for stream in (sys.stdout, sys.stderr):
                with suppress(Exception):
                    stream.flush()
        finally:
            os._exit(status % 256)

    def _watched(self, method: Any, *, runs: bool) -> Any:
        stage = self._stage

        @functools.wraps(method)
        def watched(graph: Any, *args: Any, **options: Any) -> Any:
            file, line = stage.app.caller()
            stage.channel.send({"type": "reader", "where": f"{file}:{line}"})
            return method(graph, *args, **options)

        @functools.wraps(method)
        def numbered(graph: Any, input: Any = None, *args: Any, **options: Any) -> Any:
            if not stage.running.get():
                self._loader.passes_over = self._serves_door
                resumes = input is None or isinstance(input, Command)
                self._turn = self._turn if resumes else next(_turns)
                stage.channel.turn.set(self._turn)
            return watched(graph, input, *args, **options)

        return numbered if runs else watched


_turns = count(1)


def _silence_libraries() -> None:
    """Drop warnings, and what installed packages log: neither is the app's output."""
    warnings.showwarning = lambda *args, **options: None
    handle = logging.Logger.handle

    def handle_unless_a_librarys(logger: logging.Logger, record: logging.LogRecord) -> None:
        package = sys.modules.get(record.name.partition(".")[0])
        homes = [getattr(package, "__file__", None), *getattr(package, "__path__", ())]
        is_librarys_logger = any(home and is_installed(home) for home in homes)
        # An app may write to a library's logger, such as uvicorn's.
        if not (is_librarys_logger and is_installed(record.pathname)):
            handle(logger, record)

    logging.Logger.handle = handle_unless_a_librarys  # type: ignore[assignment,method-assign]


def _stream_answers() -> None:
    """Send each answer as one token, wherever a real model would stream."""
    base: Any = BaseChatModel
    generate = base._generate_with_cache

    def streamed(model: Any, messages: Any, stop: Any = None, **options: Any) -> Any:
        result, listeners = generate(model, messages, stop, **options), options.get("run_manager")
        if listeners and _should_stream(model, async_api=False, **options):
            chunk = _as_chunk(result)
            listeners.on_llm_new_token(chunk.text, chunk=chunk)
        return result

    async def astreamed(model: Any, messages: Any, stop: Any = None, **options: Any) -> Any:
        result, listeners = generate(model, messages, stop, **options), options.get("run_manager")
        if listeners and _should_stream(model, async_api=True, **options):
            chunk = _as_chunk(result)
            await listeners.on_llm_new_token(chunk.text, chunk=chunk)
        return result

    base._generate_with_cache, base._agenerate_with_cache = streamed, astreamed


def _as_chunk(result: ChatResult) -> ChatGenerationChunk:
    whole: Any = result.generations[0].message
    message = AIMessageChunk(content=whole.content, id=whole.id, tool_calls=whole.tool_calls)
    return ChatGenerationChunk(message=message)


def _redirect(input: str, output: str) -> None:
    os.dup2(os.open(input, os.O_RDONLY), 0)
    for number in (1, 2):
        os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), number)
    sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
    sys.stdout = open(1, "w", buffering=1, encoding="utf-8", closefd=False)  # noqa: SIM115
