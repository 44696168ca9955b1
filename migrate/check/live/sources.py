"""Reads the user's conversations from a text file, CSV, JSON Lines or a checkpoint store."""

import codecs
import heapq
import json
import os
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from equivalence.live.conversations import Conversation, Question
from migrate.check.live.messages import questions_in, why_not_a_message
from migrate.check.live.tables import find_table, questions_in_table
from migrate.errors import UserError
from migrate.threads.encoding import fields
from migrate.threads.opening import POSTGRES_SCHEME, open_store
from migrate.threads.passwords import MAY_HOLD_PASSWORD
from migrate.threads.snapshots import Key, Snapshot
from migrate.threads.store import Store

MAX_MEBIBYTES = 64
SQLITE_HEADER = b"SQLite format 3\0"
WORKBOOK_HEADERS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
JSON_ENDINGS = (".jsonl", ".ndjson", ".json")
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
PAGE = 1000
# How many of a store's newest threads may turn out to hold no question.
SPARE_THREADS = 1000
SHAPE = 'a list of messages, or {"messages": [...]}'


class Conversations(NamedTuple):
    conversations: list[Conversation]
    notes: list[str]


def read_source(location: str, limit: int) -> Conversations:
    """Read the first conversations of a file, or the newest threads of a store."""
    if POSTGRES_SCHEME.match(location) or location.startswith(("sqlite:", "sqlite+")):
        return _from_store(location, limit)
    if MAY_HOLD_PASSWORD.search(location) and not os.path.exists(location):
        raise UserError("--live takes a file or a postgresql:// URL")
    try:
        with open(location, "rb") as file:
            data = file.read(len(SQLITE_HEADER))
            if data == SQLITE_HEADER:
                return _from_store(location, limit)
            data += file.read(MAX_MEBIBYTES << 20)
    except OSError as error:
        raise UserError(f"{location}: {error.strerror}") from error
    if data.startswith(WORKBOOK_HEADERS):
        raise UserError(f"{location}: this is a workbook or an archive. Save the questions as CSV.")
    if len(data) > MAX_MEBIBYTES << 20:
        raise UserError(f"{location}: a file of questions may be {MAX_MEBIBYTES} MiB at most")
    return _from_text(location, decoded(location, data), limit)


def decoded(path: str, data: bytes) -> str:
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{path}: this is not UTF-8 text. Save the file as UTF-8.") from error
    if "\0" in text:
        raise UserError(f"{path}: this is not UTF-8 text. Save the file as UTF-8.")
    return text


def _from_text(path: str, text: str, limit: int) -> Conversations:
    is_json = path.lower().endswith(JSON_ENDINGS) or JSON_START.match(text)
    if not is_json and (table := find_table(path, text)):
        entries = list(questions_in_table(path, text, table))
    else:
        # Not `splitlines`, which also breaks at separators that a JSON string may hold.
        numbered = enumerate(re.split(r"\r\n?|\n", text), 1)
        entries = [(number, line.strip()) for number, line in numbered if line.strip()]
    if not entries:
        raise UserError(f"{path}: there is no question in it")
    conversations = []
    for number, entry in entries[:limit]:
        label = f"line {number}"
        questions = _from_json(f"{path}: {label}", entry) if is_json else [Question(entry)]
        conversations.append(Conversation(label, questions))
    return Conversations(conversations, _capped("first", limit, len(entries)))


def _from_json(place: str, line: str) -> list[Question]:
    try:
        value = json.loads(line)
    except ValueError as error:
        raise UserError(f"{place} is not valid JSON. Each line must be {SHAPE}.") from error
    except RecursionError as error:
        raise UserError(f"{place} is nested too deeply") from error
    messages = value.get("messages") if isinstance(value, dict) else value
    if not isinstance(messages, list) or not all(isinstance(one, dict) for one in messages):
        raise UserError(f"{place} must be {SHAPE}")
    for number, message in enumerate(messages, 1):
        if fault := why_not_a_message(message):
            raise UserError(f"{place}: message {number} {fault}")
    if questions := questions_in(messages):
        return questions
    raise UserError(f'{place} has no message with "role": "user"')


def _from_store(location: str, limit: int) -> Conversations:
    total = 0
    unreadable: list[str] = []

    def roots(store: Store) -> Iterator[Key]:
        nonlocal total
        after = None
        while page := store.roots(after, PAGE):
            total, after = total + len(page), page[-1].thread
            yield from page

    def threads(store: Store) -> Iterator[Conversation]:
        # A checkpoint's id begins with its time.
        for key in heapq.nlargest(limit + SPARE_THREADS, roots(store), key=lambda key: key.id):
            for root in store.read([key]).values():
                if root.unreadable:
                    unreadable.append(f"thread {key.thread}: {root.unreadable}")
                elif questions := _replayed(store, root):
                    yield Conversation(f"thread {key.thread}", questions)

    with open_store(location, writable=False) as store:
        conversations = list(islice(threads(store), limit))
    if not conversations and unreadable:
        raise UserError(f"{store.name}: {unreadable[0]}. Export the conversations as JSON Lines.")
    if not conversations:
        raise UserError(f"{store.name}: no thread has a user's message under `messages`")
    notes = _capped("newest", limit, total) if len(conversations) == limit else []
    if unreadable:
        notes.append(f"Passed over {len(unreadable)} unreadable, such as {unreadable[0]}.")
    return Conversations(conversations, notes)


def _replayed(store: Store, root: Snapshot) -> list[Question]:
    """Read a thread's questions, with what its tools answered.

    With `last_message`, a worker's tool results are only in the worker's own checkpoints.
    """
    questions = questions_in(map(fields, root.messages))
    inner = [head.key for head in store.heads([root.key.thread]) if head.key.namespace]
    for key in sorted(inner, key=lambda key: key.id):
        for snapshot in store.read([key]).values():
            seen = questions_in(map(fields, snapshot.messages))
            for question in questions[len(seen) - 1 : len(seen)]:
                question.results.extend(r for r in seen[-1].results if r not in question.results)
    return questions


def _capped(which: str, limit: int, total: int) -> list[str]:
    note = f"Only the {which} {limit} of {total:,} conversations; --live-conversations raises this."
    return [note] if total > limit else []
