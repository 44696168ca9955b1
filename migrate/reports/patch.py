"""Changes as hunks, and as a patch that `git apply` takes byte for byte."""

import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from codemods.model.workspace import FileChange

CONTEXT_LINES = 3
MAX_EXACT_LINES = 2000


@dataclass(frozen=True)
class Row:
    """One line of a hunk.

    `sign` is " ", "-" or "+". `number` is the line in the old file, or for "+" in the new.
    """

    sign: str
    number: int
    text: bytes


@dataclass(frozen=True)
class Hunk:
    """The ranges hold line numbers, counted from 1."""

    old: range
    new: range
    rows: list[Row]


def hunks(before: bytes, after: bytes) -> list[Hunk]:
    # Git ends a line at "\n" alone, where `splitlines` would also end one at "\r".
    old, new = io.BytesIO(before).readlines(), io.BytesIO(after).readlines()
    found = []
    # Passing over frequent lines is quicker, but shows some unchanged ones as replaced.
    matcher = SequenceMatcher(None, old, new, autojunk=len(old) > MAX_EXACT_LINES)
    for group in matcher.get_grouped_opcodes(CONTEXT_LINES):
        rows = []
        for tag, old_start, old_end, new_start, new_end in group:
            sign = " " if tag == "equal" else "-"
            rows += [Row(sign, index + 1, old[index]) for index in range(old_start, old_end)]
            if tag != "equal":
                rows += [Row("+", index + 1, new[index]) for index in range(new_start, new_end)]
        first, last = group[0], group[-1]
        found.append(Hunk(range(first[1] + 1, last[2] + 1), range(first[3] + 1, last[4] + 1), rows))
    return found


def patch(changes: Sequence[FileChange], prefix: str = "") -> bytes:
    """Write the changes as one patch. `prefix` goes before each path."""
    return b"".join(line for change in changes for line in _file_patch(change, prefix))


def _file_patch(change: FileChange, prefix: str) -> Iterator[bytes]:
    old, new = (_quoted(f"{side}/{prefix}{change.path}") for side in "ab")
    yield b"diff --git %b %b\n" % (old, new)
    if change.before is None:
        yield b"new file mode 100644\n"
        old = b"/dev/null"
    elif change.is_removed:
        yield b"deleted file mode 100644\n"
        new = b"/dev/null"
    if not change.before and not change.after:
        return
    # A tab tells `patch` where a name with spaces ends.
    for mark, name in ((b"---", old), (b"+++", new)):
        yield b"%b %b%b\n" % (mark, name, b"\t" if b" " in name else b"")
    for hunk in hunks(change.before or b"", change.after):
        yield b"@@ -%b +%b @@\n" % (_span(hunk.old), _span(hunk.new))
        for row in hunk.rows:
            yield row.sign.encode() + row.text
            if not row.text.endswith(b"\n"):
                yield b"\n\\ No newline at end of file\n"


def _span(lines: range) -> bytes:
    return b"%d,%d" % (lines.start if lines else lines.start - 1, len(lines))


def _quoted(path: str) -> bytes:
    name = os.fsencode(path)
    special = {byte for byte in name if byte < 0x20 or byte in b'"\\\x7f'}
    if not special:
        return name
    return b'"%b"' % b"".join(b"\\%03o" % b if b in special else bytes([b]) for b in name)
