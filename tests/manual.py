"""Reads the README and the pages under docs/, for the tests that hold them to the product."""

import re
from dataclasses import dataclass

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = r"(?s)```(\w*)\n(.*?)```"


@dataclass(frozen=True)
class Text:
    markdown: str

    @property
    def prose(self):
        return re.sub(FENCED, "", self.markdown)

    @property
    def names(self):
        """The words and flags that stand in backticks."""
        return set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`]+)`", self.prose))))

    @property
    def rows(self):
        """The cells of its tables, without backticks, and without each table's head."""
        lines = re.findall(r"(?m)^\|(?!-)(.*)\|$(?!\n\|-)", self.prose)
        return [[cell.strip() for cell in line.replace("`", "").split("|")] for line in lines]

    @property
    def commands(self):
        """In their order: the lines of shell blocks, and calls of the tool within sentences."""
        found = []
        for language, block, inline in re.findall(rf"{FENCED}|`(migrate [^`]+)`", self.markdown):
            lines = block.splitlines() if language == "sh" else [inline]
            found += [" ".join(line.partition(" #")[0].split()) for line in lines if line]
        return found

    def blocks(self, language):
        return [block for name, block in re.findall(FENCED, self.markdown) if name == language]


def page(name):
    return Text(next(path for path in PAGES if path.stem == name).read_text("utf-8"))


def sections(name):
    parts = re.split(r"(?m)^#+ (.*)\n", page(name).markdown)
    return dict(zip(parts[1::2], map(Text, parts[2::2]), strict=True))


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()
