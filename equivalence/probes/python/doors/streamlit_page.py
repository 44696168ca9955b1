"""A Streamlit page, behind `AppTest`. Each user has a session of their own."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from streamlit.runtime.scriptrunner import magic
from streamlit.runtime.secrets import Secrets
from streamlit.testing.v1 import AppTest

from ..channel import Json
from ..environment import dummy_value
from ..loader import Loader

CONTROL_KINDS = {"chat_input": "CHAT", "text_input": "TYPE", "text_area": "TYPE", "button": "CLICK"}
NEVER_SECONDS = 24 * 60 * 60  # The parent keeps the time.


class _DummySecrets(dict[str, Any]):
    """Stands in for secrets.toml, which the copy lacks."""

    def __missing__(self, name: str) -> Any:
        is_table = name.islower() and "_" not in name
        return _DummySecrets() if is_table else dummy_value(name)


class StreamlitPage:
    def __init__(self, loader: Loader, file: str) -> None:
        self._path = loader.enter(file)
        self._sessions: dict[int, Any] = {}
        secrets: Any = Secrets
        secrets._parse = lambda *args, **options: _DummySecrets()
        # Streamlit compiles the page itself, past the loader.
        add_magic = magic.add_magic
        vars(magic)["add_magic"] = lambda code, path: loader.marked(add_magic(code, path), path)

    def routes(self) -> list[Json]:
        return []

    def send(self, request: Json) -> Json:
        if request["method"] == "OPEN":
            page = AppTest.from_file(self._path, default_timeout=NEVER_SECONDS).run()
            self._sessions[request["user"]] = page
        else:
            page = self._sessions[request["user"]]
            control = _controls(page)[int(request["target"])]
            control.set_value(True if request["method"] == "CLICK" else request["body"])
            # What is typed into a form waits for its button, and a run would drop it.
            if request["method"] != "TYPE" or not control.proto.form_id:
                page.run()
        errors = [f"{one.proto.type.rpartition('.')[2]}: {one.message}" for one in page.exception]
        return {
            "status": 500 if errors else 200,
            "error": "".join(errors[:1]),
            "body": "\n".join(text for element in page for text in _texts(element)),
            "controls": [_described(control) for control in _controls(page)],
        }


def _controls(page: Any) -> list[Any]:
    return [one for one in page if one.type in CONTROL_KINDS and not one.proto.disabled]


def _described(control: Any) -> Json:
    kind = CONTROL_KINDS[control.type]
    label = "" if kind == "CHAT" else control.label
    return {"kind": kind, "label": label, "is_empty": kind != "TYPE" or not control.value}


def _texts(element: Any) -> Iterator[str]:
    """Give what a user can read of one element."""
    if element.type in ("exception", "chat_input"):
        return
    if element.type == "chat_message":
        yield f"{element.name}:"
    for name in ("label", "value"):
        with suppress(Exception):  # Few elements have both.
            shown = getattr(element, name)
            if shown is not None and not isinstance(shown, bool):
                yield shown.to_csv() if hasattr(shown, "to_csv") else str(shown)
    if element.type == "html":
        yield element.proto.body
