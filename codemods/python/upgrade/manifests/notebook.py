"""The `%pip install` and `!pip install` lines of a notebook."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from codemods.model.findings import Location
from codemods.python.documents import LINE_END, Splice
from codemods.python.notebooks import NotebookDocument
from codemods.python.upgrade.manifests.model import (
    Declaration,
    Edits,
    Manifest,
    declared,
    respecified,
)

_INSTALL = re.compile(
    r"^(?P<indent>[ \t]*)[!%]?[ \t]*"
    r"(?:(?:(?:\{sys\.executable\}|python[\d.]*) +-m +|uv +)?pip[\d.]* +(?:-\S+ +)*install|uv +add)"
    r"(?P<words>(?:[ \t](?:\\\r?\n|[^\r\n])*)?)\r?\n",
    re.MULTILINE,
)
_WORD = re.compile(r"""(?P<gap>(?:\\\r?\n|\s)+)(?P<word>(?:"[^"]*"|'[^']*'|[^\s\\;&|])+)""")
_TAKES_A_VALUE = {"-r", "-c", "-e", "-f", "-i", "-t", "--requirement", "--constraint", "--target"}
_TAKES_A_VALUE |= {"--group", "--optional", "--upgrade-strategy", "--no-binary", "--only-binary"}


@dataclass(frozen=True)
class _Word:
    """One package in an install command."""

    command: re.Match[str]
    match: re.Match[str]
    # Whether the command installs nothing else.
    is_alone: bool

    @property
    def text(self) -> str:
        return self.match["word"].strip("\"'")

    def quoted(self, requirement: str) -> str:
        """Quote a requirement for the shell, where a bare `>=` would send the output to a file."""
        quote = "'" if self.match["word"].startswith("'") or '"' in requirement else '"'
        return quote + requirement + quote


class NotebookInstalls(Manifest):
    """The install commands of a notebook, as its manifest.

    `current` gives the notebook after its code was rewritten, which keeps these lines.
    """

    def __init__(self, path: str, data: bytes, current: Callable[[], bytes]) -> None:
        super().__init__(path)
        self._current = current
        self.declarations = list(self._read(NotebookDocument(data)))

    def _read(self, document: NotebookDocument) -> dict[Declaration, _Word]:
        line_starts = [0, *(end.end() for end in LINE_END.finditer(document.text))]
        found = {}
        for word in package_words(document.text):
            line = document.file_line(bisect_right(line_starts, word.match.start("word")))
            if declaration := declared(word.text, Location(self.path, line)):
                found[declaration] = word
        return found

    def edited(self, edits: Edits) -> bytes:
        document, splices = NotebookDocument(self._current()), []
        for declaration, word in zip(self.declarations, self._read(document).values(), strict=True):
            added = sorted(edits.added.get(declaration, {}).items())
            words = [word.quoted(name + specifier) for name, specifier in added]
            if declaration in edits.lifted:
                words.insert(0, word.quoted(respecified(word.text, edits.lifted[declaration])))
            elif declaration not in edits.dropped:
                words.insert(0, word.match["word"])
            if words:
                splices.append(Splice(*word.match.span("word"), " ".join(words)))
            elif word.is_alone:
                indent = word.command["indent"]
                splices.append(Splice(*word.command.span(), f"{indent}pass\n" if indent else ""))
            else:
                splices.append(Splice(*word.match.span(), ""))
        return document.edited(splices)


def package_words(text: str) -> Iterator[_Word]:
    for command in _INSTALL.finditer(text):
        position, end = command.span("words")
        words, previous, installs_more = [], "", False
        while (match := _WORD.match(text, position, end)) and not re.match(
            r"#|\d?>", match["word"]
        ):
            position = match.end()
            installs_more |= match["word"] in ("-r", "-e", "--requirement")
            if previous not in _TAKES_A_VALUE and not match["word"].startswith("-"):
                words.append(match)
            previous = match["word"]
        yield from (_Word(command, word, len(words) == 1 and not installs_more) for word in words)
