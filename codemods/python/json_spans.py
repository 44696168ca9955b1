"""Where the values of a JSON text are, so that one can be replaced and the rest left alone."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_DECODER = json.JSONDecoder()
_BETWEEN_VALUES = re.compile(r"[\s,:]*")


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    value: Any


def items(text: str, start: int) -> Iterator[Span]:
    """The values in the valid array that opens at `start`; in an object, keys and values."""
    position = start + 1
    while True:
        gap = _BETWEEN_VALUES.match(text, position)
        first = gap.end() if gap else position
        if text[first] in "]}":
            return
        value, position = _DECODER.raw_decode(text, first)
        yield Span(first, position, value)


def member(text: str, start: int, key: str) -> Span:
    """The value of `key` in the valid object that opens at `start`."""
    spans = list(items(text, start))
    return {name.value: value for name, value in zip(spans[::2], spans[1::2], strict=True)}[key]
