"""The report for a pull request or a job summary, in GitHub's Markdown."""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby

from migrate.reports.check.excerpts import clipped
from migrate.reports.check.outline import Block, Code, Grid, Item, Section
from migrate.reports.check.report import CheckReport
from migrate.reports.check.sections import Outline
from migrate.reports.text import printable

MAX_FACT = 1000
# GitHub refuses a comment of more than 65,536 characters.
MAX_CHARACTERS = 60_000
CUT_NOTICE = "_The report is cut here, to fit in a comment. `--format text` has all of it._"
_SPECIAL = re.compile(r"[\\`*_\[\]<|~&$]|^[-+>#]")
# GitHub acts on these even when they are escaped: a mention, an issue number, an address.
_LINKED = re.compile(r"(?<=[@#])(?=\w)|(?<=:)(?=//)|(?<=www)(?=\.)")


def markdown(report: CheckReport, *, verbose: bool = False) -> str:
    parts, size = [], 0
    for part in _parts(Outline(report, brief=not verbose)):
        if size + len(part) > MAX_CHARACTERS:
            parts.append(CUT_NOTICE)
            break
        parts.append(part)
        size += len(part) + 2
    return "\n\n".join(parts) + "\n"


def _parts(outline: Outline) -> Iterator[str]:
    """Write the report in parts. What went wrong comes first, where no cut can lose it."""
    yield "## migrate check"
    yield f"**{_text(outline.report.summary)}**"
    sides = [Item(f"{label}: {text}") for label, text in outline.sides()]
    sections = [*outline.to_act_on(), outline.what_users_got(), outline.not_checked()]
    sections += outline.live()
    sections += [Section("Cost", outline.bill()), *outline.to_know(), Section("Compared", sides)]
    sections += (one for one in outline.details() if not (one.detail and outline.brief))
    for section in (one for one in sections if one.blocks):
        body = [
            ("\n" if is_list else "\n\n").join(map(_block, blocks))
            for is_list, blocks in groupby(section.blocks, lambda block: isinstance(block, Item))
        ]
        if section.detail:
            # A summary is HTML, where a backslash escapes nothing.
            title = _LINKED.sub("&#8203;", escape(printable(section.title), quote=False))
            yield "\n\n".join([f"<details><summary>{title}</summary>", *body, "</details>"])
        else:
            yield f"### {_text(section.title or 'Notes')}"
            yield from body


def _block(block: Block) -> str:
    if isinstance(block, Item):
        facts = [f"{_text(label)}: {_code(value)}" for label, value in block.facts]
        inner = (f"  - {line}" for line in (*facts, _text(block.advice)) if line)
        return "\n".join([f"- {_text(block.text)}", *inner])
    if isinstance(block, Grid):
        header, *rows = ([_text(cell) for cell in row] for row in (block.header, *block.rows))
        rule = ["---", *["--:"] * (len(header) - 1)]
        return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))
    if isinstance(block, Code):
        lines = "\n".join(map(printable, block.lines))
        fence = _fence(lines, 3)
        return f"{fence}{'diff' * block.is_diff}\n{lines}\n{fence}"
    return _text(block)


def _text(text: str) -> str:
    escaped = _SPECIAL.sub(r"\\\g<0>", printable(" ".join(text.split())))
    return _LINKED.sub("&#8203;", escaped)


def _code(text: str) -> str:
    line = printable(clipped(text, MAX_FACT))
    return f"{_fence(line, 1)} {line} {_fence(line, 1)}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
