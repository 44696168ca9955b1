"""Reads what a run printed, and takes out what the library or chance put there."""

import difflib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from equivalence.edge.actors import WORDS
from equivalence.edge.gist import GAP, gist, label
from equivalence.edge_record import Run

MAX_LINES, MAX_LINE_LENGTH, MAX_LINE_READ = 300, 1000, 20_000
DIFF_LINES, DIFF_WIDTH = 10, 120
VARIES = "<varies>"
MARKED = re.compile(rf"(mk[0-9a-f]{{8}})(?: {re.escape(WORDS)})?", re.IGNORECASE)
COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
NOTICE = (
    r"(?:Successfully transferred(?: back)?|Transferring back) to (?:{}\S*)|transfer_back_to_\w+"
)
# These hold words such as `supervisor` without naming an agent.
SOURCE_FILE = re.compile(r"(?<![\w./@-])[\w./@-]*\.(?:py|[cm]?[jt]s)\b|langgraph[_-]supervisor")
COMMAND_WORD = re.compile(r"[\w./-]+")
TOKEN = re.compile(r"(\w+(?:\.\d+)?)")


@dataclass(frozen=True)
class Legend:
    """What the texts in one run's output stand for."""

    labels: Mapping[str, str]
    """The label of each marker."""
    agents: Collection[str]
    folder: str


@dataclass(frozen=True)
class Reading:
    """All that is kept of a text that the app printed or sent."""

    lines: tuple[str, ...]
    last_line: str
    shown: tuple[str, ...]
    names: tuple[str, ...]


def read_output(text: str, legend: Legend, own_words: Collection[str] = ()) -> Reading:
    """Find the marked texts and the agents' names. `own_words` are harmless, and stay legible."""
    text = _without_notices(COLOUR.sub("", text), legend.agents)
    words = _words(SOURCE_FILE.sub("", text.replace(legend.folder, "")))
    markers = {marker.lower() for marker in MARKED.findall(text)}
    known_words = {word.lower() for word in own_words}
    for agent in legend.agents:
        parts = _words(agent).split()
        known_words |= {agent.lower(), f"transfer_to_{agent.lower()}", "".join(parts), *parts}

    def reduced(line: str) -> str:
        return gist(with_labels(line[:MAX_LINE_READ], legend.labels), known_words)[:MAX_LINE_LENGTH]

    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    last_line = ""
    if lines:
        last_line = reduced(lines[-1])[:DIFF_WIDTH]
    return Reading(
        lines=tuple(line for line in map(reduced, lines[:MAX_LINES]) if line.strip() != GAP),
        last_line=last_line,
        shown=tuple(sorted(legend.labels[marker] for marker in markers & legend.labels.keys())),
        names=tuple(sorted(name for name in legend.agents if _words(name) in words)),
    )


def with_labels(text: str, labels: Mapping[str, str]) -> str:
    """Replace each marked text by its label."""
    return MARKED.sub(lambda marked: label(labels.get(marked[1].lower(), GAP)), text)


def with_output(run: Run, text: str, legend: Legend) -> Run:
    """Add to a run what its output shows."""
    reading = read_output(text, legend, own_words=COMMAND_WORD.findall(run.name))
    last_line = reading.last_line if run.status else ""
    return replace(
        run,
        lines=reading.lines,
        last_line=last_line,
        shown=reading.shown,
        names=reading.names,
    )


def _without_notices(text: str, agents: Collection[str]) -> str:
    """Remove the library's notices of handoffs, such as "Transferring back to supervisor"."""
    longest_first = sorted(agents, key=len, reverse=True)
    alternatives = "".join(f"{re.escape(name)}|" for name in longest_first)
    return re.sub(NOTICE.format(alternatives), "", text)


def without_noise(first: Run, second: Run) -> Run:
    """Keep what two runs of the old side agree on."""
    if (first.status, bool(first.failure)) != (second.status, bool(second.failure)):
        return replace(first, failure="it does not end the same way twice")
    lines: list[str] = []
    for kind, start, end, other_start, other_end in _opcodes(first.lines, second.lines):
        own, others = first.lines[start:end], second.lines[other_start:other_end]
        if kind == "equal":
            lines += own
        else:
            lines += map(_common_words, own, others)
    return replace(
        first,
        lines=tuple(lines),
        last_line=_common_words(first.last_line, second.last_line),
        shown=tuple(label for label in first.shown if label in second.shown),
        names=tuple(name for name in first.names if name in second.names),
        shown_at_times=tuple(sorted({*first.shown} ^ {*second.shown})),
    )


def short_diff(old: Sequence[str], new: Sequence[str]) -> str:
    """Show the first changed lines. Empty if they differ only where the old ones vary."""
    steadied = _steadied(old, new)
    changed: list[str] = []
    for kind, start, end, new_start, new_end in _opcodes(old, steadied):
        if kind == "equal":
            continue
        before, after = old[start:end], steadied[new_start:new_end]
        skip = 0
        if len(before) == len(after) == 1:
            skip = _common_start(before[0], after[0])
        changed += [f"-{_excerpt(line, skip)}" for line in before]
        changed += [f"+{_excerpt(line, skip)}" for line in after]
    if len(changed) > DIFF_LINES:
        changed[DIFF_LINES - 1 :] = [f"... and {len(changed) - DIFF_LINES + 1} more lines"]
    return "\n".join(changed)


def _steadied(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """Replace each new line by the old one that it matches but for the parts that vary."""
    patterns = {line: _pattern(line) for line in old if VARIES in line}

    def counterpart(line: str) -> str:
        if line in old:
            return line
        for old_line, pattern in patterns.items():
            if pattern.fullmatch(line):
                return old_line
        return line

    return [counterpart(line) for line in new]


def _words(text: str) -> str:
    """Split a text into lower-case words, so that `Research Expert` matches `research_expert`."""
    unescaped = re.sub(r"\\[nt]", " ", text)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unescaped).lower()
    return " ".join(["", *re.findall(r"[^\W_]+", spaced), ""])


def _opcodes(one: Sequence[str], other: Sequence[str]) -> Sequence[tuple[str, int, int, int, int]]:
    return difflib.SequenceMatcher(None, one, other, autojunk=False).get_opcodes()


def _common_words(line: str, other: str) -> str:
    """Keep the words that two lines share, and mark the rest as varying."""
    own, others = TOKEN.split(line), TOKEN.split(other)
    parts: list[str] = []
    for kind, start, end, _, _ in _opcodes(own, others):
        if kind == "equal":
            parts += own[start:end]
        else:
            parts.append(VARIES)
    return "".join(parts)


def _pattern(line: str) -> re.Pattern[str]:
    """Make a pattern of a line with varying parts. No gap backtracks, so it fails quickly."""
    first, *middle, last = map(re.escape, line.split(VARIES))
    gaps = (f"(?=(?P<gap{n}>.*?{part}))(?P=gap{n})" for n, part in enumerate(middle))
    return re.compile(f"{first}{''.join(gaps)}.*{last}")


def _common_start(line: str, other: str) -> int:
    """Work out how much of two long lines to leave out, so that the change is in view."""
    for position, (own, others) in enumerate(zip(line, other, strict=False)):
        if own == others:
            continue
        if position > DIFF_WIDTH // 2:
            return position - DIFF_WIDTH // 4
        return 0
    return 0


def _excerpt(line: str, skip: int) -> str:
    part = line[skip : skip + DIFF_WIDTH]
    if skip:
        part = f"...{part}"
    if len(line) > skip + DIFF_WIDTH:
        part += "..."
    return part
