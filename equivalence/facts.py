"""The marked texts that a scenario plants, and finding them again in a conversation."""

import datetime
import hashlib
import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from equivalence.probe.channel import Json
from equivalence.trace import Seen

MARKER = re.compile(r"mk[0-9a-f]{8}")
RECEIPT = re.compile(r"(Successfully transferred|Transferring back) ")
EDGE = 24
DATE_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%d.%m.%Y")
WORDY_DATE_FORMATS = ("%B %d, %Y", "%b %d, %Y", "%d %B %Y", "%Y年%m月%d日")
VOLATILE = re.compile(
    r"\b[0-9a-f]{8}-[0-9a-f]{4}-[1-47][0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}\b"
    r"|(?<= at )0x[0-9a-f]{6,}|(?<!\d)\d\d:\d\d:\d\d(?:\.\d+)?|\b1[6-9]\d{8}\.\d+"
)


def short_hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]


@dataclass(frozen=True)
class Fact:
    """A text that should reach the same agents on both sides."""

    label: str
    topic: str
    text: str
    scripted: bool

    def find(self, text: str) -> tuple[int, bool]:
        """Where it starts, or -1, and whether it is whole."""
        if (start := text.find(self.text)) >= 0:
            return start, True
        if not self.scripted:
            return -1, False
        return max(text.find(self.text[:EDGE]), text.find(self.text[-EDGE:])), False


class Facts:
    """The facts of one run. Labels count up by topic, so they match across the sides."""

    def __init__(self, handoff_tools: Collection[str], folder: str) -> None:
        self.all: list[Fact] = []
        self._handoff_tools, self._folder = handoff_tools, folder
        self._counts: Counter[str] = Counter()
        self._today = _today_pattern()

    def plant(self, topic: str, body: str = "") -> str:
        """A new text with a marker at each end. It has nothing that JSON would escape."""
        label = self._label(topic)
        marker = f"mk{short_hash(label)}"
        legible = re.sub(r"[^A-Za-z0-9 .:-]", "", body)
        text = f"{marker} {legible} {marker}z" if body else marker
        self.all.append(Fact(label, topic, text, scripted=bool(body)))
        return text

    def adopt(self, topic: str, text: str) -> str:
        """Follow a text that the app or the user wrote."""
        if text.strip() and all(fact.text != text for fact in self.all):
            self.all.append(Fact(self._label(topic), topic, text, scripted=False))
        return text

    def knows(self, text: str) -> bool:
        return any(fact.text == text for fact in self.all)

    def abstract(self, text: str) -> str:
        """The text with labels for the marked facts in it, and without what varies by run."""
        for fact in self.all:
            if fact.scripted:
                text = text.replace(fact.text, f"<{fact.label}>")
        text = self._today.sub("<today>", text.replace(self._folder, "<app>"))
        return VOLATILE.sub("<varies>", text)

    def as_text(self, value: Any) -> str:
        return self.abstract(json.dumps(value, sort_keys=True, ensure_ascii=False))

    def seen_in(self, messages: Sequence[Json]) -> tuple[Seen, ...]:
        """Each piece of information once, in order. Handoff messages themselves hold none."""
        handoffs = {
            call["id"]
            for message in messages
            for call in message["calls"]
            if call["name"] in self._handoff_tools
        }
        found: dict[str, Seen] = {}
        for message in messages:
            role = "handoff" if message.get("call_id") in handoffs else message["role"]
            for seen in self._seen_in_one(message, role):
                if seen.label not in found or (seen.whole and not found[seen.label].whole):
                    found[seen.label] = seen
        return tuple(found.values())

    def is_prompt(self, message: Json) -> bool:
        return message["role"] in ("system", "developer") and not self.knows(message["text"])

    def _seen_in_one(self, message: Json, role: str) -> Iterator[Seen]:
        text = message["text"]
        if self.is_prompt(message) or (RECEIPT.match(text) and not MARKER.search(text)):
            return
        arguments = "".join(json.dumps(call["args"]) for call in message["calls"])
        places = [(*fact.find(text + arguments), fact) for fact in self.all]
        held = sorted((place for place in places if place[0] >= 0), key=lambda place: place[0])
        plain = role == "handoff" or not text or self.knows(text)
        wording = "" if plain else self.abstract(text)
        for _, whole, fact in held:
            yield Seen(fact.label, fact.topic, whole, role, wording)
        if text.strip() and not held and role in ("user", "assistant") and not message["calls"]:
            yield Seen(f"the {role} message {wording!r}", f"{role} message", True, role)
        for medium in message.get("media", ()):
            marker = MARKER.search(medium)
            yield Seen(f"an image or file ({marker[0] if marker else 'own'})", "media", True, "")

    def _label(self, topic: str) -> str:
        self._counts[topic] += 1
        count = self._counts[topic]
        return topic if count == 1 else f"{topic} ({count})"


def unpaired(messages: Sequence[Json]) -> tuple[str, ...]:
    """Providers reject a tool call without a result right after it, and a result without a call."""
    problems: list[str] = []
    open_calls: dict[str, str] = {}
    for message in [*messages, {"role": "end", "calls": []}]:
        if message["role"] != "tool":
            problems += [f"the call of {name} has no result" for name in open_calls.values()]
            open_calls = {call["id"]: call["name"] for call in message["calls"]}
        elif open_calls.pop(message["call_id"], None) is None:
            problems.append("a tool result has no call")
    return tuple(problems)


def size(messages: Sequence[Json]) -> int:
    calls = (call for message in messages for call in message["calls"])
    spoken = sum(len(message["text"]) for message in messages)
    return spoken + sum(len(call["name"]) + len(json.dumps(call["args"])) for call in calls)


def _today_pattern() -> re.Pattern[str]:
    """Prompts often hold the date and time, in any time zone."""
    days = [datetime.date.today() + datetime.timedelta(offset) for offset in (-1, 0, 1)]
    spellings = {day.strftime(form) for day in days for form in DATE_FORMATS + WORDY_DATE_FORMATS}
    spellings |= {spelling.replace(" 0", " ") for spelling in spellings}
    dates = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    weekday = r"(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day,? )?"
    return re.compile(rf"{weekday}(?:{dates})(?:(?:T|,? | at )[\d:.]{{4,}}(?: [AP]M)?)?")
