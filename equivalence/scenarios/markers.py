"""The marked texts that a scenario plants, and finding them again in a conversation."""

import ast
import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from equivalence.protocol import Json, Message, ModelCall
from equivalence.scenarios.trace import Seen
from equivalence.scenarios.volatile import short_hash, steady

MARKER = re.compile(r"mk[0-9a-f]{8}")
RECEIPT = re.compile(r"(Successfully transferred|Transferring back) ")
RECEIPTS = re.compile(rf"{RECEIPT.pattern}[^\n.]*|No result is available for this call")
# Longer than a label in a transcript. A result that holds no answer may be a longer receipt.
SENTENCE = re.compile(r"(?:[^\W\d_]+,? ){4,}[^\W\d_]+")
WORDS_OF_A_RECEIPT = 12
ABOUT_A_HANDOFF = re.compile(
    r"transfer|hand|delegat|rout|pass|control|agent|worker|tool|call|result|respon|output"
    r"|complete|finish|interrupt|cancel|fail|error|forward",
    re.IGNORECASE,
)
# The library's words for this are its own, so a migration has others.
NOTHING_TO_FORWARD = re.compile(r"Could not find (a )?message from ")
EDGE = 24
# Long enough that a cut to a preview's length loses the closing marker.
FILLER = "Some detail follows so that the text has a realistic length. " * 9

# What filters and careless formatting damage.
ODDITIES = (
    "Grüße aus Köln.",
    "    An indented line with <b>markup</b> and {braces}.",
    "Write to someone@example.invalid, or see https://example.invalid/help.",
)

USER = "the user's message"
EARLIER = "an earlier message"
ADDED = "the message added during the pause"
REMARK = "remark with the handoff"
CITATION = "citation"
HANDOFF_TEXT = "handoff text"
TASK = "Please deal with this part of the request, and report what you find."


def lengthy(characters: int) -> str:
    """Make a text of about this length, with the oddities near its end."""
    return "\n\n".join([FILLER * (characters // len(FILLER)), *ODDITIES, "That is all."])


def image_block(sender: str) -> Json:
    url = f"https://example.invalid/mk{short_hash(sender)}.png"
    return {"type": "image_url", "image_url": {"url": url}}


def draws_pictures(model: str) -> bool:
    return model.startswith("ChatGoogle")


def picture_block(sender: str, request: ModelCall) -> Json | None:
    """Make a picture as the client of this model returns one, if the model draws."""
    if not draws_pictures(request["model"]):
        return None
    data = f"mk{short_hash(sender)}AA"
    if "node" in request:  # Only the Python probe sends it.
        return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}}
    return {"type": "inlineData", "inlineData": {"mimeType": "image/png", "data": data}}


def unmarked_text(seen: Seen) -> str:
    """Give the text of an assistant's or a tool's message that holds no marked text."""
    opening = f"the {seen.role} message "
    is_unmarked = seen.role in ("assistant", "tool") and seen.label.startswith(opening)
    if not is_unmarked:
        return ""
    return str(ast.literal_eval(seen.label.removeprefix(opening)))


def is_incidental(topic: str) -> bool:
    """Whether an agent may rightly see more of this topic after a migration. It may lose none."""
    return topic == EARLIER or topic.endswith((REMARK, CITATION))


@dataclass(frozen=True)
class Fact:
    """A text that should reach the same agents on both sides."""

    label: str
    topic: str
    text: str
    scripted: bool
    marker: str = ""
    """Empty for a text of the app's or the user's."""

    def find(self, text: str) -> tuple[int, bool]:
        """Find where it starts, or -1, and whether it is whole, if perhaps indented or quoted."""
        if (start := text.find(self.text)) >= 0:
            return start, True
        if not self.scripted:
            return -1, False
        start = max(text.find(self.text[:EDGE]), text.find(self.text[-EDGE:]))
        return start, start >= 0 and has_lines(text, self.text.splitlines())


def has_lines(text: str, lines: Sequence[str]) -> bool:
    """Whether the text holds all the lines, in order, each in a row of its own."""
    rows = iter(re.split(r"\n|\\n", text))  # Each search goes on after the row last matched.
    for line in lines:
        if not line:
            continue
        escaped = json.dumps(line)[1:-1]
        if not any(line in row or escaped in row for row in rows):
            return False
    return True


class Facts:
    """The facts of one run. Labels count up by topic, so they match across the sides."""

    def __init__(self, handoff_tools: Collection[str], names: Collection[str], folder: str) -> None:
        """Start with no facts. `names` are the agents', which may head a transcript's lines."""
        self.all: list[Fact] = []
        self._handoff_tools, self._names, self._folder = handoff_tools, names, folder
        self._counts: Counter[str] = Counter()
        self._texts: set[str] = set()
        self._read: dict[tuple[str, ...], tuple[Seen, ...]] = {}

    def plant(self, topic: str, body: str = "") -> str:
        """Make a new text with a marker at each end."""
        label = self._label(topic)
        marker = f"mk{short_hash(label)}"
        text = f"{marker} {body} {marker}z" if body else marker
        self._add(Fact(label, topic, text, bool(body), marker))
        return text

    def adopt(self, topic: str, text: str) -> str:
        """Follow a text that the app or the user wrote."""
        if text.strip() and not self.knows(text):
            self._add(Fact(self._label(topic), topic, text, scripted=False))
            self._read.clear()  # Unlike a planted text, it may be in messages that were read.
        return text

    def knows(self, text: str) -> bool:
        return text in self._texts

    def abstract(self, text: str) -> str:
        """Replace the marked facts in a text by their labels, and drop what varies by run."""
        if MARKER.search(text):
            for fact in self.all:
                if fact.scripted:
                    text = text.replace(fact.text, f"<{fact.label}>")
        return steady(text, self._folder)

    def wording(self, text: str) -> str:
        """Reduce a text to the app's own words, less the handoffs in a conversation it quotes."""
        words = self.abstract(text)
        if words == text:
            return words
        labels = {f"<{fact.label}>": fact for fact in self.all if f"<{fact.label}>" in words}
        spoken = any(fact.topic.endswith(("answer", REMARK)) for fact in labels.values())
        if len(labels) < 2 or not spoken:
            return words
        end = max(words.rindex(label) + len(label) for label in labels)
        quoted = sorted(labels, key=words.index)
        start = words.index(quoted[0])
        return f"{words[:start]}{' ... '.join(quoted)}{words[end:]}"

    def as_text(self, value: Any) -> str:
        return json.dumps(self._abstracted(value), sort_keys=True, ensure_ascii=False)

    def seen_in(self, messages: Sequence[Message]) -> tuple[Seen, ...]:
        """List each piece of information once, in order. Handoff messages themselves hold none."""
        handoffs = self._handoff_calls(messages)
        found: dict[str, Seen] = {}
        copies: Counter[str] = Counter()
        for message in _without_bridges(messages):
            role = "handoff" if message.get("call_id") in handoffs else message["role"]
            for seen in self._read_once(message, role):
                if seen.topic == USER:
                    copies[seen.label] += 1
                if seen.label not in found or (seen.whole and not found[seen.label].whole):
                    found[seen.label] = seen
        for label, count in copies.items():
            if count > 1:
                found[label] = replace(found[label], copies=count)
        return tuple(found.values())

    def _read_once(self, message: Message, role: str) -> tuple[Seen, ...]:
        """List what one message holds. The answer is kept, since each model call repeats it."""
        extras = message["calls"], message.get("media"), message.get("citations")
        extras_key = repr(extras) if any(extras) else ""
        key = role, message["name"], message["text"], extras_key
        if key not in self._read:
            self._read[key] = tuple(self._seen_in_one(message, role))
        return self._read[key]

    def unmarked_results(self, messages: Sequence[Message]) -> tuple[str, ...]:
        """List what handoffs returned without a marker, as a worker with no model does."""
        handoffs = self._handoff_calls(messages)
        unmarked = []
        for message in messages:
            if message["call_id"] not in handoffs:
                continue
            text = message["text"]
            if not MARKER.search(text) and not RECEIPTS.match(text):
                unmarked.append(self.abstract(text))
        return tuple(dict.fromkeys(unmarked))

    def _handoff_calls(self, messages: Sequence[Message]) -> set[str]:
        """Collect the ids of the calls that hand off to a worker."""
        ids = set()
        for message in messages:
            for call in message["calls"]:
                if call["name"] in self._handoff_tools:
                    ids.add(call["id"])
        return ids

    def is_prompt(self, message: Message) -> bool:
        return message["role"] in ("system", "developer") and not self.knows(message["text"])

    def _seen_in_one(self, message: Message, role: str) -> Iterator[Seen]:
        text = message["text"]
        if self.is_prompt(message):
            return
        if role == "tool" and NOTHING_TO_FORWARD.match(text):
            yield Seen("the reply that there is nothing to forward", "forwarding", True, role)
            return
        if RECEIPT.match(text) and not MARKER.search(text):
            if not self._prose(text, ()):
                return
            role = "handoff"
        held = self._held_in(message)
        facts = [fact for fact, _ in held]
        plain = not text or self.knows(text)
        if role == "assistant" and len(held) > 1 and not plain and not self._prose(text, facts):
            role = "handoff"  # A transcript, where the call that it answered is hidden.
        wording = "" if plain or role == "handoff" else self.wording(text)
        speaker = message["name"] if role == "assistant" else ""
        for fact, whole in held:
            yield Seen(fact.label, fact.topic, whole, role, wording, speaker)
        if role == "handoff":
            all_are_whole = all(whole for _, whole in held)
            prose = self._prose(text, facts) if all_are_whole else ""
            is_receipt = len(prose.split()) <= WORDS_OF_A_RECEIPT and ABOUT_A_HANDOFF.search(prose)
            if prose and (held or not is_receipt):
                yield Seen(f"the text {prose!r} in a handoff", HANDOFF_TEXT, True, role)
        elif text.strip() and not held and not message["calls"] and not _is_caption(message):
            yield Seen(f"the {role} message {wording!r}", f"{role} message", True, role)
        for medium in message.get("media", ()):
            marker = MARKER.search(medium)
            origin = marker[0] if marker else "own"
            yield Seen(f"an image or file ({origin})", "media", True, "")

    def _held_in(self, message: Message) -> list[tuple[Fact, bool]]:
        """List the facts in a message as they appear in it, each with whether it is whole."""
        everything = message["text"]
        for call in message["calls"]:
            everything += json.dumps(call["args"])
        if message["role"] == "assistant":  # In a tool's result, providers pass on only the text.
            everything += message.get("citations", "")
        markers = set(MARKER.findall(everything))
        places = []
        for fact in self.all:
            if fact.marker and fact.marker not in markers:
                continue
            start, whole = fact.find(everything)
            if start >= 0:
                places.append((start, fact, whole))
        places.sort(key=lambda place: place[0])
        return [(fact, whole) for _, fact, whole in places]

    def _prose(self, text: str, held: Sequence[Fact]) -> str:
        """Extract the sentences around the facts in a text, without a transcript's layout."""
        known = set(self._names)
        for fact in held:
            for line in fact.text.splitlines():
                if line.strip():
                    escaped = json.dumps(line)[1:-1]
                    known.update((line, escaped))
        for part in sorted(known, key=lambda part: (-len(part), part)):
            text = text.replace(part, "|")
        return " ".join(SENTENCE.findall(RECEIPTS.sub("|", text)))

    def _abstracted(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.abstract(str(key)): self._abstracted(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._abstracted(item) for item in value]
        if isinstance(value, float) and (text := self.abstract(repr(value))) != repr(value):
            return text
        if isinstance(value, str):
            return self.abstract(value)
        return value

    def _add(self, fact: Fact) -> None:
        self.all.append(fact)
        self._texts.add(fact.text)

    def _label(self, topic: str) -> str:
        self._counts[topic] += 1
        count = self._counts[topic]
        return topic if count == 1 else f"{topic} ({count})"


def _without_bridges(messages: Sequence[Message]) -> Iterator[Message]:
    """Drop each short remark that only stands between a tool's result and the media from it.

    Most providers take media only from the user, and Mistral takes no user after a result.
    """
    for position, message in enumerate(messages):
        has_neighbours = 0 < position < len(messages) - 1
        if has_neighbours and _is_bridge(messages[position - 1], message, messages[position + 1]):
            continue
        yield message


def _is_bridge(before: Message, message: Message, after: Message) -> bool:
    roles = before["role"], message["role"], after["role"]
    if roles != ("tool", "assistant", "user") or not after["media"]:
        return False
    text = message["text"]
    return not (message["calls"] or SENTENCE.search(text) or MARKER.search(text))


def _is_caption(message: Message) -> bool:
    """Whether a message is media under a short label, as it is when moved out of a result."""
    return bool(message["media"]) and not SENTENCE.search(message["text"])


def unpaired(messages: Sequence[Message]) -> tuple[str, ...]:
    """List the tool calls with no result right after them, and the results with no call."""
    problems: list[str] = []
    open_calls: dict[str, str] = {}
    for message in messages:
        if message["role"] != "tool":
            problems += _without_results(open_calls)
            open_calls = {call["id"]: call["name"] for call in message["calls"]}
        elif open_calls.pop(message["call_id"], None) is None:
            problems.append("a tool result has no call")
    return (*problems, *_without_results(open_calls))


def _without_results(open_calls: dict[str, str]) -> list[str]:
    return [f"the call of {name} has no result" for name in open_calls.values()]


def size(messages: Sequence[Message]) -> int:
    """Count the characters of the messages' texts and tool calls."""
    characters = 0
    for message in messages:
        characters += len(message["text"])
        for call in message["calls"]:
            characters += len(call["name"]) + len(json.dumps(call["args"]))
    return characters
