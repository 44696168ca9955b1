"""After an apply, a person needs the lines of the files as they now are."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

from codemods.model.findings import Location
from codemods.plan import Plan

# A place as messages spell it, such as "(supervisor at app.py:12)".
PLACE = re.compile(r"([^\s(]+):([1-9][0-9]{0,8})\b")


def renumbered(plan: Plan) -> Plan:
    moves = {c.path: _LineMoves(c.before, c.after) for c in plan.changes if c.before is not None}

    def move(place: Location) -> Location:
        if place.path not in moves:
            return place
        return replace(place, line=moves[place.path].new_line(place.line))

    def reword(text: str) -> str:
        return PLACE.sub(lambda found: str(move(Location(found[1], int(found[2])))), text)

    return replace(
        plan,
        sites=[replace(s, location=move(s.location), reason=reword(s.reason)) for s in plan.sites],
        findings=[
            replace(f, location=move(f.location), message=reword(f.message)) for f in plan.findings
        ],
    )


class _LineMoves:
    def __init__(self, before: bytes, after: bytes) -> None:
        self._old, self._new = before.splitlines(), after.splitlines()
        self._blocks = SequenceMatcher(None, self._old, self._new).get_opcodes()

    def new_line(self, line: int) -> int:
        for tag, old_start, old_end, new_start, new_end in self._blocks:
            if old_start < line <= old_end:
                if tag == "equal":
                    return line - old_start + new_start
                return 1 + max(
                    range(new_start, new_end),
                    key=lambda index: _shared_start(self._old[line - 1], self._new[index]),
                    default=min(new_start, len(self._new) - 1),
                )
        return line


def _shared_start(old: bytes, new: bytes) -> int:
    """Count the bytes that two lines begin with alike. A rewritten statement begins as it did."""
    differences = (i for i, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
    return next(differences, min(len(old), len(new)))
