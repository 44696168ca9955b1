"""Lets a chat model reach its provider, for each call that the parent permits."""

import asyncio
import platform
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from langchain_core.language_models import BaseChatModel
from langchain_core.outputs import ChatResult

from . import wire
from .channel import Json
from .guard import IN_MODEL_CALL
from .model_settings import NAME_FIELDS
from .stage import Stage

_base: Any = BaseChatModel
# Taken on import, before the scripted ones replace them.
_generate, _agenerate = _base._generate_with_cache, _base._agenerate_with_cache
_should_stream = _base._should_stream
ADDRESS_FIELDS = ("base_url", "anthropic_api_url", "azure_endpoint", "api_base", "endpoint")
MAX_CAUSES = 10


def allow_real_models(stage: Stage) -> None:
    """Wrap the scripted models. A real call gets no callbacks: they would share its network."""
    scripted, ascripted = _base._generate_with_cache, _base._agenerate_with_cache

    def generate(
        model: Any, messages: Any, stop: Any = None, run_manager: Any = None, **options: Any
    ) -> Any:
        if IN_MODEL_CALL.get():  # One model wraps another.
            return _generate(model, messages, stop, **options)
        if not _is_permitted(stage, model):
            return scripted(model, messages, stop, run_manager, **options)
        with _real_call(stage, model):
            return _counted(stage, _generate(model, messages, stop, **options))

    async def agenerate(
        model: Any, messages: Any, stop: Any = None, run_manager: Any = None, **options: Any
    ) -> Any:
        if IN_MODEL_CALL.get():
            return await _agenerate(model, messages, stop, **options)
        if not _is_permitted(stage, model):
            return await ascripted(model, messages, stop, run_manager, **options)
        with _real_call(stage, model):
            return _counted(stage, await _agenerate(model, messages, stop, **options))

    def should_stream(model: Any, **options: Any) -> bool:
        return IN_MODEL_CALL.get() and bool(_should_stream(model, **options))

    _base._generate_with_cache, _base._agenerate_with_cache = generate, agenerate
    _base._should_stream = should_stream
    platform.platform()  # Clients report it. Its first call starts a process, so make it now.
    asyncio.BaseEventLoop.getaddrinfo = _look_up  # type: ignore[assignment,method-assign]


async def _look_up(loop: Any, host: Any, port: Any, **options: Any) -> Any:
    """asyncio's own uses a thread that does not know whether it serves a model call."""
    return await asyncio.to_thread(socket.getaddrinfo, host, port, **options)


def _is_permitted(stage: Stage, model: Any) -> bool:
    if stage.root is None:
        return False
    names = (getattr(model, field, None) for field in NAME_FIELDS)
    name = next((one for one in names if isinstance(one, str)), "")
    held = vars(model).values()
    secrets = [value.get_secret_value() for value in held if hasattr(value, "get_secret_value")]
    reply = stage.ask(
        "permit", model=f"{type(model).__name__} {name}", host=_host(model), secrets=secrets
    )
    if "refused" in reply:
        raise RuntimeError(reply["refused"])
    return bool(reply.get("real"))


def _host(model: Any) -> str:
    holders = (getattr(model, "root_client", None), model)
    addresses = (getattr(holder, field, None) for holder in holders for field in ADDRESS_FIELDS)
    return urlsplit(str(next(filter(None, addresses), ""))).netloc.rpartition("@")[2]


@contextmanager
def _real_call(stage: Stage, model: Any) -> Iterator[None]:
    model.cache = False  # A cache would make every repeat agree.
    token = IN_MODEL_CALL.set(True)
    try:
        yield
    except Exception as error:
        stage.channel.send({"type": "failed", **_failure(error)})
        raise
    finally:
        IN_MODEL_CALL.reset(token)


def _counted(stage: Stage, result: ChatResult) -> ChatResult:
    message = result.generations[0].message
    usage = getattr(message, "usage_metadata", None)
    tokens = [usage["input_tokens"], usage["output_tokens"]] if usage else None
    stage.channel.send(
        {"type": "answered", "tokens": tokens, "calls": wire.message(message)["calls"]}
    )
    return result


def _failure(error: BaseException) -> Json:
    """Describe a failed call. Clients wrap errors, so the HTTP status may be on any cause."""
    causes = [error]
    while len(causes) < MAX_CAUSES and (cause := causes[-1].__cause__ or causes[-1].__context__):
        causes.append(cause)
    status = next(filter(None, map(_http_status, causes)), None)
    return {"status": status, "kinds": [type(one).__name__ for one in causes], "text": str(error)}


def _http_status(error: BaseException) -> int | None:
    response = getattr(error, "response", None)
    codes = [getattr(error, "status_code", None), getattr(error, "code", None)]
    if isinstance(response, dict):  # botocore
        codes.append(response.get("ResponseMetadata", {}).get("HTTPStatusCode"))
    else:
        codes.append(getattr(response, "status_code", None))
    return next((code for code in codes if isinstance(code, int)), None)
