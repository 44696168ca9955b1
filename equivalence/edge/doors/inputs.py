"""Describes what an app passes to its graph, so that it can be compared without being revealed."""

import json
import re
from collections.abc import Callable
from typing import Any

from equivalence.edge.doors.protocol import GraphInput
from equivalence.edge.gist import GAP, gist
from equivalence.redaction import fingerprint
from equivalence.scenarios.volatile import steady

THREAD_KEY = "thread_id"
LANGGRAPHS_OWN = re.compile(r"^(__|checkpoint_(ns|map)$|ls_)")
TIMESTAMP = re.compile(r"\b(1[6-9]|2\d)\d{8}(\d{3})?\b")
APPROVALS = ("approve", "approved", "accept", "reject", "yes", "confirm", "default", "<varies>")
MAX_SHOWN = 160


class Inputs:
    """Describes the calls of one run, each as a text for each aspect."""

    def __init__(self, labelled: Callable[[str], str], folder: str) -> None:
        """Start a run. `labelled` replaces the texts that we made up by their labels."""
        self._labelled, self._folder = labelled, folder
        self._threads: list[str] = []

    def describe(self, event: GraphInput) -> dict[str, str]:
        aspects: dict[str, str] = {"input": event["kind"]}
        if event["kind"] == "a resume":
            aspects["resume value"] = self._text(event["resume"])
        if state := event["state"]:
            # The rest of a history that the app passes back is shorter now, which is the point.
            own = [one for one in state["messages"] if one["role"] in ("user", "system")]
            aspects["messages"] = self._text([[one["role"], one["text"]] for one in own])
            aspects |= self._each("state key", state["values"])
        configurable = dict(event["configurable"])
        if (thread := configurable.pop(THREAD_KEY, None)) is not None:
            aspects["thread"] = self._text(thread)
            aspects["conversation"] = f"number {self._number_of(thread)}"
        if event["interrupt_at"]:
            aspects["interrupts"] = self._text(event["interrupt_at"])
        aspects |= self._each("configurable value", configurable)
        return aspects | self._each("context value", event["context"])

    def _number_of(self, thread: object) -> int:
        """Number the threads as they appear, which shows who shares one even if ids are random."""
        if str(thread) not in self._threads:
            self._threads.append(str(thread))
        return self._threads.index(str(thread)) + 1

    def _each(self, kind: str, values: dict[str, Any]) -> dict[str, str]:
        own = [key for key in values if not LANGGRAPHS_OWN.search(key)]
        return {f"{kind} {key}": self._text(values[key]) for key in own}

    def _text(self, value: Any) -> str:
        text = self._labelled(json.dumps(value, sort_keys=True, ensure_ascii=False))
        text = TIMESTAMP.sub("<varies>", steady(text, self._folder))
        short = gist(text, APPROVALS)
        if GAP not in short and len(short) <= MAX_SHOWN:
            return short
        return f"{short[:MAX_SHOWN]} {fingerprint(text)}"
