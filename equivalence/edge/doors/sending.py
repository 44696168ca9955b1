"""Turns a request into what the probe sends, with its user's ids and cookies."""

import json
import re
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlencode

from equivalence.edge.doors.protocol import Answered, SentRequest
from equivalence.edge.gist import label
from equivalence.edge_record import ANSWER, NUMBER, QUESTION, THREAD, USER, Request
from equivalence.protocol import Json
from equivalence.settings import ScriptRequest

PLACEHOLDER = re.compile(r"\{\w+\}")
BOUNDARY = "migrate-check"
SHORTEST_ISSUED_ID = 6


def user_name(user: int) -> str:
    return f"user {user}"


class Browsers:
    """What each user's client knows on one side."""

    def __init__(self, marked: Callable[[str], str]) -> None:
        """Start with no cookies. `marked` makes the text that stands for a label."""
        self._marked = marked
        self._labels: dict[str, str] = {}
        self._texts_sent: Counter[tuple[int, str]] = Counter()
        self._cookies: dict[int, dict[str, str]] = defaultdict(dict)
        self._fields: dict[int, dict[str, str]] = defaultdict(dict)
        self._issued_threads: dict[tuple[int, int], str] = {}

    def web_request(self, request: Request) -> SentRequest:
        parts = [request.path_values, request.query, request.headers, request.body]
        path_values, query, headers, body = self._filled(parts, request)
        target = request.path
        for name, value in path_values.items():
            target = target.replace(f"{{{name}}}", quote(str(value), safe=""))
        if query:
            target += f"?{_as_form(query)}"
        return self._sent(request, target, headers, request.media, body)

    def scripted_request(self, request: Request, given: ScriptRequest) -> SentRequest:
        media, body = ("form", given.form) if given.form else ("json", given.json)
        target, headers, body = self._filled([given.path, dict(given.headers), body], request)
        return self._sent(request, target, headers, "" if body is None else media, body)

    def page_request(self, request: Request, control: int) -> SentRequest:
        text = self._filled(request.body or "", request)
        return SentRequest(
            user=request.user, method=request.method, target=str(control), headers={}, body=text
        )

    def remember(self, request: Request, answer: Answered, threads: Sequence[object]) -> None:
        """Keep the cookies and fields of an answer, and a thread id that the app gave out."""
        for name, value in answer["headers"]:
            if name.lower() == "set-cookie":
                key, _, content = value.partition(";")[0].partition("=")
                self._cookies[request.user][key] = content
        for key, value in fields_in(answer["body"]).items():
            if isinstance(value, str | int):
                self._fields[request.user][f"{{{key}}}"] = str(value)
        for thread in map(str, filter(None, threads)):
            is_shown = thread in answer["body"] or thread in str(answer["headers"])
            if is_shown and len(thread) >= SHORTEST_ISSUED_ID and self.labelled(thread) == thread:
                self._issued_threads[request.user, request.conversation] = thread

    def labelled(self, text: str) -> str:
        """Replace the ids that were made up for the users by what they stand for."""
        for value, meaning in self._labels.items():
            text = text.replace(value, label(meaning))
        return text

    def _sent(
        self, request: Request, target: str, headers: dict[str, str], media: str, body: Any
    ) -> SentRequest:
        content_type, text = _encoded(media, body)
        own = {"content-type": content_type} if content_type else {}
        if cookies := self._cookies[request.user]:
            own["cookie"] = "; ".join(f"{key}={value}" for key, value in cookies.items())
        own.update({name.lower(): value for name, value in headers.items()})
        return SentRequest(
            user=request.user, method=request.method, target=target, headers=own, body=text
        )

    def _filled(self, template: Any, request: Request) -> Any:
        values = {**self._fields[request.user], **self._own_values(template, request)}

        def fill(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: fill(item) for key, item in value.items()}
            if isinstance(value, list | tuple):
                return [fill(item) for item in value]
            if value == NUMBER:
                return 100 * request.user + request.conversation
            if isinstance(value, str):
                return PLACEHOLDER.sub(lambda found: values.get(found[0], found[0]), value)
            return value

        return fill(template)

    def _own_values(self, template: Any, request: Request) -> dict[str, str]:
        user = user_name(request.user)
        issued = self._issued_threads.get((request.user, request.conversation))
        values = {
            USER: self._id(f"{user}'s id"),
            THREAD: issued or self._id(f"{user}'s thread {request.conversation}"),
        }
        for placeholder, noun in ((QUESTION, "question"), (ANSWER, "reply")):
            if placeholder in str(template):
                self._texts_sent[request.user, noun] += 1
                count = self._texts_sent[request.user, noun]
                values[placeholder] = self._marked(f"{user}'s {noun} {count}")
        return values

    def _id(self, meaning: str) -> str:
        """Make an id that is the same in every run, and passes where a random UUID is expected."""
        value = str(uuid.UUID(bytes=uuid.uuid5(uuid.NAMESPACE_OID, meaning).bytes, version=4))
        self._labels[value] = meaning
        return value


def fields_in(body: str) -> Json:
    """Return the top-level fields of a JSON object, and nothing for any other body."""
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(body), dict):
            return fields
    return {}


def _encoded(media: str, body: Any) -> tuple[str, str]:
    """Return a body's content type and its text."""
    if media == "json":
        return "application/json", json.dumps(body)
    if media == "form":
        return "application/x-www-form-urlencoded", _as_form(body)
    if media == "multipart":
        head = f"--{BOUNDARY}\r\nContent-Disposition: form-data; name="
        parts = [f'{head}"{key}"\r\n\r\n{_as_text(value)}\r\n' for key, value in body.items()]
        return f"multipart/form-data; boundary={BOUNDARY}", f"{''.join(parts)}--{BOUNDARY}--\r\n"
    return "", ""


def _as_form(fields: Json) -> str:
    return urlencode({key: _as_text(value) for key, value in fields.items()})


def _as_text(value: Any) -> str:
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        return value[0]
    return value if isinstance(value, str) else json.dumps(value)
