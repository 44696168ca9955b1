"""Makes up a request that a route will take, from the names and the schemas of its fields.

Values that depend on the user are left as placeholders, which the visitor fills in.
"""

import re
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from equivalence.edge.doors.routes import BODIES, Route
from equivalence.edge_record import ANSWER, NUMBER, QUESTION, THREAD, USER, Request
from equivalence.probes.python.environment import SECRET
from equivalence.protocol import Json
from equivalence.scenarios.examples import MAX_DEPTH, example, resolved

ASKS = re.compile(r"message|question|query|prompt|input|^(text|content|body|msg|q|task|request)$")
REPLIES = re.compile(r"answer|response|reply|feedback|value|comment|reason")
DECIDES = re.compile(r"decision|action|choice|approv|confirm|accept|resume|^(type|status)$")
YES_OR_NO = re.compile(r"^(is_?)?(approve|approved|confirm|confirmed|accept|accepted)$")
THREAD_NAME = re.compile(r"^(x-)?(thread|session|conversation|chat)[_-]?(id|key|uuid)?$|^id$")
USER_NAME = re.compile(r"^(x-)?(user|customer|account|member|tenant|sender|from)[_-]?(id|name)?$")
HISTORY = re.compile(r"history|previous|past")
APPROVALS = ("approve", "approved", "accept", "yes", "confirm", "y", "continue")
# The client sets these itself.
STANDARD_HEADER = re.compile(r"^(content-|accept|host$|cookie$|origin$|user-agent$|x-forwarded-)")


class Effort(IntEnum):
    """How much of a request to fill. Each is tried in turn, until one reaches the graph."""

    USUAL = 0
    """What is required, the question, and who is asking in which thread."""
    ANONYMOUS = 1
    """No optional ids or keys: the app may know only those that it gave out."""
    EVERYTHING = 2


def takes_question(route: Route) -> bool:
    return any(ASKS.search(name.lower()) for name in _all_fields(route))


def request_for(
    route: Route, user: int, conversation: int, effort: Effort, *, resumes: bool = False
) -> Request:
    """Make a request that asks a question or, with `resumes`, approves a paused run."""
    filler = _Filler(route, effort, resumes)
    media = next((kind for kind in BODIES if kind in route.schemas), "")
    body = filler.part(media) if media else None
    if not body and route.method != "GET" and effort is not Effort.ANONYMOUS:
        media, body = "json", _usual_body(route)
    return Request(
        user=user,
        conversation=conversation,
        method=route.method,
        path=route.path,
        path_values=filler.part("path"),
        query=filler.part("query"),
        headers=filler.headers(),
        media=media,
        body=body,
    )


@dataclass(frozen=True)
class _Filler:
    route: Route
    effort: Effort
    resumes: bool

    def part(self, name: str) -> Any:
        schema = self.route.schemas.get(name, {"type": "object"})
        return self._value(schema, "", schema, depth=0, in_path=name == "path")

    def headers(self) -> dict[str, str]:
        """Give each key that the route reads the dummy that the app's own variables hold."""
        schema = self.route.schemas.get("header", {})
        headers = {}
        for name in schema.get("properties", {}):
            lower = name.lower()
            is_wanted = self.effort is not Effort.ANONYMOUS or name in schema.get("required", ())
            if not is_wanted or STANDARD_HEADER.search(lower):
                continue
            if lower == "authorization":
                headers[name] = "Bearer dummy"
            elif SECRET.search(name):
                headers[name] = "dummy"
            else:
                headers[name] = THREAD if THREAD_NAME.search(lower) else USER
        return headers

    def _value(self, schema: Json, name: str, root: Json, depth: int, in_path: bool) -> Any:
        schema, name = _first_choice(schema, root), name.lower()
        kind = schema.get("type") or _kind_by_name(name, schema)
        if depth > MAX_DEPTH:
            return None
        if "const" in schema or "enum" in schema:
            choices = schema.get("enum") or [schema["const"]]
            return next(
                (one for one in choices if one in (*APPROVALS, "user", "human")), choices[0]
            )
        if kind == "object":
            return self._object(schema, name, root, depth, in_path)
        if kind == "array":
            return self._array(schema, name, root, depth)
        is_id = in_path or name.endswith("id") or bool(USER_NAME.search(name))
        if kind == "integer" and is_id:
            return NUMBER
        if kind != "string" or schema.get("format", "uuid").rstrip("4") != "uuid":
            return example(schema, QUESTION, root)
        if USER_NAME.search(name):
            return USER
        if is_id or THREAD_NAME.search(name) or "format" in schema:
            return THREAD
        return self._text(name)

    def _text(self, name: str) -> str:
        if name in ("role", "type") and not self.resumes:
            return "user" if name == "role" else "human"
        if self.resumes and DECIDES.search(name):
            quoted = re.findall(r"""["'](\w+)["']""", self.route.source)
            return next((word for word in APPROVALS if word in quoted), APPROVALS[0])
        return ANSWER if self.resumes else QUESTION

    def _object(self, schema: Json, name: str, root: Json, depth: int, in_path: bool) -> Json:
        fields: Json = schema.get("properties", {})
        if not fields and self.resumes and DECIDES.search(name):
            return {"type": self._text("type")}
        if not fields and ASKS.search(name):
            return {"role": "user", "content": QUESTION}
        chosen = [key for key in fields if key in schema.get("required", ()) or self._wants(key)]
        lacks_text = not any(ASKS.search(key.lower()) for key in _all_fields(self.route))
        if lacks_text and not (self.resumes or self.route.only_reads or schema.get("required")):
            chosen += [key for key in fields if not _is_id(key)][:1]
        return {key: self._value(fields[key], key, root, depth + 1, in_path) for key in chosen}

    def _array(self, schema: Json, name: str, root: Json, depth: int) -> list[Any]:
        item = _first_choice(schema.get("items", {}), root)
        if HISTORY.search(name) and takes_question(self.route) and not schema.get("minItems"):
            return []
        if not item.get("properties") and item.get("type") != "string":
            if "message" in name or HISTORY.search(name):
                return [self._chat_message()]
            if self.resumes and DECIDES.search(name):
                return [{"type": self._text("type")}]
        return [self._value(item, name, root, depth + 1, in_path=False)]

    def _chat_message(self) -> Json:
        message: Json = {"role": "user", "content": QUESTION}
        if re.search(r"\bparts\b|UIMessage", self.route.source):  # As the AI SDK sends it.
            message |= {"id": "1", "parts": [{"type": "text", "text": QUESTION}]}
        return message

    def _wants(self, key: str) -> bool:
        """Tell whether to fill an optional field."""
        name = key.lower()
        if _is_id(name):
            return self.effort is not Effort.ANONYMOUS or self.resumes
        if self.effort is Effort.EVERYTHING:
            return True
        if not self.resumes:
            return bool(ASKS.search(name)) and not re.search(r"system|max|count|_?id$", name)
        decides = any(_is_reply(field) for field in _all_fields(self.route))
        return _is_reply(name) or (not decides and bool(ASKS.search(name)))


def _is_id(name: str) -> bool:
    return bool(THREAD_NAME.search(name.lower()) or USER_NAME.search(name.lower()))


def _is_reply(name: str) -> bool:
    return bool(DECIDES.search(name.lower()) or REPLIES.search(name.lower()))


def _all_fields(route: Route) -> list[str]:
    parts = (route.schemas.get(part, {}) for part in (*BODIES, "query"))
    return [name for part in parts for name in _first_choice(part, part).get("properties", ())]


def _first_choice(schema: Any, root: Json) -> Json:
    """Follow references, and take the first alternative that is not null."""
    for _ in range(MAX_DEPTH):
        schema = resolved(schema, root) if isinstance(schema, dict) else {}
        choices = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")
        if not choices:
            break
        schema = next((one for one in choices if one != {"type": "null"}), {})
    if not isinstance(schema, dict):
        return {}
    if isinstance(schema.get("type"), list):
        return {**schema, "type": next(kind for kind in (*schema["type"], "") if kind != "null")}
    return dict(schema)


def _kind_by_name(name: str, schema: Json) -> str:
    if "properties" in schema or name in ("config", "context", "metadata", "options"):
        return "object"
    if name in ("messages", "decisions") or HISTORY.search(name):
        return "array"
    return "boolean" if YES_OR_NO.search(name) or name == "stream" else "string"


def _usual_body(route: Route) -> Json:
    """Guess a body for a handler that passes its own on, unread."""
    if "query" in route.schemas:
        return {}
    return {"message": QUESTION, "messages": [{"role": "user", "content": QUESTION}]}
