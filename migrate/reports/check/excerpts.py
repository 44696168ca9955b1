"""Shortens the app's and the scripts' texts for a person to read."""

import re
from collections.abc import Sequence

from equivalence.scenarios.markers import MARKER

_MARKERS = re.compile(rf" ?{MARKER.pattern}z|(?<!\S){MARKER.pattern} ")


def unmarked(text: str) -> str:
    """Strip the markers from both ends of a planted text. Only the comparison needs them."""
    return _MARKERS.sub("", text).strip()


def clipped(text: str, limit: int) -> str:
    """Clip a text to one line of `limit` characters. Both ends stay, so that a cut shows."""
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    tail = limit // 3
    return f"{line[: limit - tail - 3]}...{line[-tail:]}"


def contrasted(old: str, new: str, limit: int) -> tuple[str, str]:
    """Clip two texts so that the place where they part is in sight."""
    unequal = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    start = max(next(unequal, min(len(old), len(new))) - limit // 4, 0)
    if start and max(len(old), len(new)) > limit:
        old, new = f"...{old[start:]}", f"...{new[start:]}"
    return clipped(old, limit) or "(nothing)", clipped(new, limit) or "(nothing)"


def some_of(names: Sequence[str], limit: int | None) -> str:
    shown = names[:limit]
    more = len(names) - len(shown)
    return ", ".join(shown) + (f" and {more} more" if more else "")
