"""Reads what a run printed, and takes out what the library or chance put there."""

import difflib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from equivalence.edge.actors import WORDS
from equivalence.edge_record import Run
from equivalence.scenarios.volatile import steady

MAX_LINES, MAX_LINE_LENGTH = 300, 1000
DIFF_LINES, DIFF_WIDTH = 10, 120
VARIES = "<varies>"
MARKED = re.compile(rf"(mk[0-9a-f]{{8}})(?: {re.escape(WORDS)})?", re.IGNORECASE)
COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
NOTICE = (
    r"(?:Successfully transferred(?: back)?|Transferring back) to (?:{}\S*)|transfer_back_to_\w+"
)
# These hold words such as `supervisor` without naming an agent.
SOURCE_FILE = re.compile(r"(?<![\w./@-])[\w./@-]*\.(?:py|[cm]?[jt]s)\b|langgraph[_-]supervisor")
TOKEN = re.compile(r"(\w+(?:\.\d+)?)")


def with_output(
    run: Run, text: str, labels: Mapping[str, str], agents: Collection[str], folder: str
) -> Run:
    """The run, with what its output shows. `labels` are those of the markers."""
    longest_first = sorted(agents, key=len, reverse=True)
    notice = NOTICE.format("".join(f"{re.escape(name)}|" for name in longest_first))
    text = re.sub(notice, "", COLOUR.sub("", text))
    words = _words(SOURCE_FILE.sub("", text.replace(folder, "")))
    markers = {marker.lower() for marker in MARKED.findall(text)}

    def labelled(line: str) -> str:
        short = MARKED.sub(lambda found: f"<{labels.get(found[1].lower(), found[0])}>", line)
        return steady(short[:MAX_LINE_LENGTH], folder)

    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    return replace(
        run,
        lines=tuple(map(labelled, lines[:MAX_LINES])),
        last_line=labelled(lines[-1])[:DIFF_WIDTH] if run.status and lines else "",
        shown=tuple(sorted(labels[marker] for marker in markers & labels.keys())),
        names=tuple(sorted(name for name in agents if _words(name) in words)),
    )


def without_noise(first: Run, second: Run) -> Run:
    """What two runs of the old side agree on."""
    if (first.status, bool(first.failure)) != (second.status, bool(second.failure)):
        return Run(first.name, first.is_command, failure="it does not end the same way twice")
    lines: list[str] = []
    for kind, start, end, other_start, other_end in _opcodes(first.lines, second.lines):
        own, others = first.lines[start:end], second.lines[other_start:other_end]
        lines += own if kind == "equal" else map(_common_words, own, others)
    return replace(
        first,
        lines=tuple(lines),
        last_line=_common_words(first.last_line, second.last_line),
        shown=tuple(label for label in first.shown if label in second.shown),
        names=tuple(name for name in first.names if name in second.names),
        shown_at_times=tuple(sorted({*first.shown} ^ {*second.shown})),
    )


def short_diff(old: Sequence[str], new: Sequence[str]) -> str:
    """Empty if the lines differ only where the old ones vary."""
    patterns = {line: _pattern(line) for line in old if VARIES in line}
    steadied = [
        line if line in old else next((p for p in patterns if patterns[p].fullmatch(line)), line)
        for line in new
    ]
    changed: list[str] = []
    for kind, start, end, new_start, new_end in _opcodes(old, steadied):
        if kind != "equal":
            before, after = old[start:end], steadied[new_start:new_end]
            skip = _common_start(before[0], after[0]) if len(before) == len(after) == 1 else 0
            changed += [f"-{_excerpt(line, skip)}" for line in before]
            changed += [f"+{_excerpt(line, skip)}" for line in after]
    if len(changed) > DIFF_LINES:
        changed[DIFF_LINES - 1 :] = [f"... and {len(changed) - DIFF_LINES + 1} more lines"]
    return "\n".join(changed)


def _words(text: str) -> str:
    """`Research Expert` and `transfer_to_research_expert` both name `research_expert`."""
    unescaped = re.sub(r"\\[nt]", " ", text)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unescaped).lower()
    return " ".join(["", *re.findall(r"[^\W_]+", spaced), ""])


def _opcodes(one: Sequence[str], other: Sequence[str]) -> Sequence[tuple[str, int, int, int, int]]:
    return difflib.SequenceMatcher(None, one, other, autojunk=False).get_opcodes()


def _common_words(line: str, other: str) -> str:
    own, others = TOKEN.split(line), TOKEN.split(other)
    parts = _opcodes(own, others)
    return "".join("".join(own[a:b]) if kind == "equal" else VARIES for kind, a, b, _, _ in parts)


def _pattern(line: str) -> re.Pattern[str]:
    """Each gap takes the least that it can and never more, so a long line fails quickly."""
    first, *middle, last = map(re.escape, line.split(VARIES))
    gaps = (f"(?=(?P<gap{n}>.*?{part}))(?P=gap{n})" for n, part in enumerate(middle))
    return re.compile(f"{first}{''.join(gaps)}.*{last}")


def _common_start(line: str, other: str) -> int:
    """How much of two long lines to leave out, so that the change is in view."""
    same = next((n for n, (a, b) in enumerate(zip(line, other, strict=False)) if a != b), 0)
    return same - DIFF_WIDTH // 4 if same > DIFF_WIDTH // 2 else 0


def _excerpt(line: str, skip: int) -> str:
    part = line[skip : skip + DIFF_WIDTH]
    return f"{'...' * bool(skip)}{part}{'...' * (len(line) > skip + DIFF_WIDTH)}"
