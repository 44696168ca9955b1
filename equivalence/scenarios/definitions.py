"""What an agent is made of, in the form in which it is compared and stored."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from equivalence import protocol
from equivalence.privacy import Privacy
from equivalence.redaction import HIDDEN, without_secrets
from equivalence.scenarios.volatile import short_hash, steady

# What modules make up as they are imported: temporary paths, short ids, and dates near today.
MADE_ON_IMPORT = re.compile(
    r"(?<![^\s\"])[^\s\"]*[/\\](?:probe-|tmp)\w{8}\b"
    r"|(?<![0-9a-z])(?=[0-9a-f]*[a-f])(?=[a-f]*\d)[0-9a-f]{6,}(?![0-9a-z])"
    r"|\b\d{4}-\d\d-\d\d|\b1[6-9]\d{8}(?:\d{3})?\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Part:
    """A tool, a middleware or a hook."""

    name: str
    own: bool = False
    """The app wrote it, and did not take it from a package."""
    arguments: dict[str, str] = field(default_factory=dict)
    code: tuple[str, ...] = ()
    """For each function that it leads to: a hash of its syntax, then the data that it reads."""
    source: tuple[str, ...] = field(default=(), compare=False)
    """Each item of `code` as a person reads it. Not in a baseline."""
    code_as_released: tuple[str, ...] = field(default=(), compare=False)
    """`code` as version 2 of baselines has it, in which braces count."""


@dataclass(frozen=True)
class Definition:
    """One agent."""

    tools: tuple[Part, ...] = ()
    middleware: tuple[Part, ...] | None = None
    """None for an agent that cannot have any."""
    hooks: tuple[Part, ...] = ()
    callables: tuple[Part, ...] = field(default=(), compare=False)
    """The app's functions that the middleware can call. Not in a baseline."""
    targets: dict[str, str] = field(default_factory=dict)
    """Where its checkpointer and its store keep their data."""
    is_node: bool = False
    """It is a supervisor that runs inside a graph, beside its workers."""


class Definitions:
    """Reads the definitions of one side's graphs, each once."""

    def __init__(self, folder: str) -> None:
        self._folder, self._privacy = folder, Privacy()
        self._read: dict[tuple[int, ...], Definition] = {}

    def of(self, agent: protocol.GraphInfo, whole: protocol.GraphInfo) -> Definition:
        """Read an agent's definition. `whole` is the agent, or the graph in which it is a node."""
        key = agent["id"], whole["id"]
        if key not in self._read:
            described, middleware = agent["definition"], agent["definition"]["middleware"]
            # A handoff runs for real, and a migration rewrites it.
            handoffs = {tool["name"] for tool in agent["tools"] if tool["control"]}
            self._read[key] = Definition(
                tools=self._parts([t for t in described["tools"] if t["name"] not in handoffs]),
                middleware=None if middleware is None else self._parts(middleware),
                hooks=self._parts(described["hooks"]),
                callables=self._parts(described["callables"]),
                targets={
                    name: self._text(target) for name, target in whole["targets"].items() if target
                },
                is_node=agent is not whole,
            )
        return self._read[key]

    def _parts(self, parts: list[protocol.Part]) -> tuple[Part, ...]:
        return tuple(map(self._part, parts))

    def _part(self, part: protocol.Part) -> Part:
        hashes: list[str] = []
        as_released: list[str] = []
        source: list[str] = []
        for code in part["code"]:
            values = short_hash(*(self._text(value, name) for name, value in code["values"]))
            hashes += [code["shape"], values]
            as_released += [code.get("shape_with_braces", code["shape"]), values]
            source += [without_secrets(code["text"]), self._listed(code["values"])]
        arguments = without_secrets(part["arguments"])
        return Part(
            part["name"],
            part["own"],
            {name: self._text(value) for name, value in arguments.items() if value != HIDDEN},
            tuple(hashes),
            tuple(source),
            tuple(as_released),
        )

    def _listed(self, values: list[tuple[str, Any]]) -> str:
        """Write closed-over values for a report, which may show flags and numbers only."""
        shown = ((name, self._privacy.reveal_harmless(value, name, ())) for name, value in values)
        return "; ".join(f"{name} = {json.dumps(value)}" for name, value in shown)

    def _text(self, value: Any, name: str = "") -> str:
        text = json.dumps(without_secrets(value, name), ensure_ascii=False, sort_keys=True)
        folder = json.dumps(self._folder, ensure_ascii=False)[1:-1]
        return MADE_ON_IMPORT.sub("<varies>", steady(text, folder))
