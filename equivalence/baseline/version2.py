"""The layout since version 2, made for review: each prompt, tool and agent is written once.

Nothing in it is derived from a prompt, so a change of one word changes one line.
"""

import json
import operator
from collections import Counter
from itertools import takewhile
from typing import Any

from equivalence.compare.differences import DIGEST
from equivalence.protocol import Json

SECTIONS = ("prompts", "tools", "models", "definitions", "information")


def condensed(recordings: list[Json]) -> Json:
    names = _Names()
    written = [{**one, "traces": _traces(one["traces"], names)} for one in recordings]
    return {**names.sections, "recordings": written}


def expanded(content: Json) -> list[Json]:
    """The inverse of `condensed`."""
    recordings = []
    for recording in content["recordings"]:
        written = recording["traces"]
        whole = {name: written[t] if isinstance(t, str) else t for name, t in written.items()}
        traces = {name: _read_trace(trace, content) for name, trace in whole.items()}
        recordings.append({**recording, "traces": traces})
    return recordings


class _Names:
    """Gives each distinct value a name that says what it is."""

    def __init__(self) -> None:
        self.sections: dict[str, Json] = {section: {} for section in SECTIONS}
        self._names: dict[tuple[str, str, str], str] = {}
        self._counts: Counter[tuple[str, str]] = Counter()

    def of(self, section: str, name: str, value: Any) -> str:
        key = section, name, json.dumps(value)
        while key not in self._names:
            self._counts[section, name] += 1
            count = self._counts[section, name]
            if (free := name if count == 1 else f"{name} #{count}") not in self.sections[section]:
                self._names[key], self.sections[section][free] = free, value
        return self._names[key]


def _traces(traces: Json, names: _Names) -> Json:
    """Write the traces. One that is the same as an earlier one gives that one's name."""
    firsts: dict[str, str] = {}
    written: Json = {}
    for name, trace in traces.items():
        short = _write_trace(trace, names)
        first = firsts.setdefault(json.dumps(short), name)
        written[name] = short if first == name else first
    return written


def _write_trace(trace: Json, names: _Names) -> Json:
    previous: list[Any] = []

    def view(owner: Json, field: str) -> Json:
        """Name what was seen. A leading number counts the items shared with the view before."""
        nonlocal previous
        if field not in owner:
            return owner
        items = [names.of("information", seen["label"], seen) for seen in owner[field]]
        same = sum(takewhile(bool, map(operator.eq, previous, items)))
        previous = items
        return {**owner, field: [same, *items[same:]] if same > 1 else items}

    steps = [view(step, "seen") for step in trace.get("steps", ())]
    endings = [view(ending, "stored") for ending in trace.get("endings", ())]
    definitions = trace.get("definitions", {}).items()
    return {
        **trace,
        "steps": [_write_setup(step, names) for step in steps],
        "endings": [{**e, "answer": DIGEST.sub("digest", e.get("answer", ""))} for e in endings],
        "definitions": {agent: names.of("definitions", agent, one) for agent, one in definitions},
    }


def _write_setup(step: Json, names: _Names) -> Json:
    if "setup" not in step:
        return step
    agent, setup = step["agent"], step["setup"]
    model = {
        **setup,
        "prompt": names.of("prompts", agent, setup["prompt"].split("\n")),
        "tools": {
            name: names.of("tools", name, json.loads(t)) for name, t in setup["tools"].items()
        },
    }
    return {**step, "setup": names.of("models", agent, model)}


def _read_trace(trace: Json, content: Json) -> Json:
    previous: list[str] = []

    def view(owner: Json, field: str) -> Json:
        nonlocal previous
        if field not in owner:
            return owner
        first, *rest = owner[field]
        previous = [*previous[:first], *rest] if isinstance(first, int) else [first, *rest]
        return {**owner, field: [content["information"][name] for name in previous]}

    steps = [view(step, "seen") for step in trace["steps"]]
    return {
        **trace,
        "steps": [_read_setup(step, content) for step in steps],
        "endings": [view(ending, "stored") for ending in trace["endings"]],
        "definitions": {
            a: content["definitions"][name] for a, name in trace["definitions"].items()
        },
    }


def _read_setup(step: Json, content: Json) -> Json:
    if "setup" not in step:
        return step
    model = content["models"][step["setup"]]
    tools = {
        name: json.dumps(content["tools"][key], sort_keys=True, ensure_ascii=False)
        for name, key in model["tools"].items()
    }
    prompt = "\n".join(content["prompts"][model["prompt"]])
    return {**step, "setup": {**model, "prompt": prompt, "tools": tools}}
