"""The diff on a terminal: highlighted, with each finding beside its hunk."""

import codecs
import io
import tokenize
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from rich.console import Console
from rich.syntax import Syntax
from rich.text import Text

from codemods.model.findings import Finding
from codemods.model.workspace import FileChange
from migrate.reports.findings import label, print_remedy
from migrate.reports.output import MIN_WIDTH, Output
from migrate.reports.patch import Hunk, hunks
from migrate.reports.text import counted, printable

# A notebook's picture is one line of megabytes, and it may stand next to a change.
MAX_CONTEXT_LENGTH = 400
MAX_HIGHLIGHTED_LENGTH = 300_000
SIGN_STYLES = {" ": "dim", "-": "bold red", "+": "bold green"}


class Review:
    def __init__(self, output: Output) -> None:
        self._output = output
        self._console = output.console or Console(file=output.stream, color_system=None)
        self._remedies_shown: set[str] = set()

    def print_changes(
        self,
        changes: Iterable[FileChange],
        findings: Sequence[Finding],
        is_wanted: Callable[[str, Hunk], bool] = lambda path, hunk: True,
    ) -> list[Finding]:
        """Print the wanted hunks, and return the findings that lie in none of their files."""
        waiting: dict[str, list[Finding]] = {}
        for finding in findings:
            waiting.setdefault(finding.location.path, []).append(finding)
        # New files are long and alike, so the user's own code comes last, next to the prompt.
        for change in sorted(changes, key=lambda change: change.before is not None):
            if wanted := [hunk for hunk in text_hunks(change) if is_wanted(change.path, hunk)]:
                self._print_file(change, wanted, waiting.pop(change.path, []))
        return [finding for in_file in waiting.values() for finding in in_file]

    def _print_file(self, change: FileChange, shown: list[Hunk], findings: list[Finding]) -> None:
        signs = [row.sign for hunk in shown for row in hunk.rows]
        if change.before is None:
            size = [(f"new file, {counted(len(signs), 'line')}", "green")]
        elif change.is_removed:
            size = [("deleted", "red")]
        else:
            size = [(f"+{signs.count('+')}", "green"), (f" -{signs.count('-')}", "red")]
        self._output.section((change.path, "bold underline"), "  ", *size)
        old, new = (_highlighted(change.path, data) for data in (change.before, change.after))
        digits = len(str(len(new if change.before is None else old)))
        for number, hunk in enumerate(shown):
            findings = self._print_findings_before(hunk.old.start, findings, digits)
            if number:
                self._output.line(("...", "dim"), lead=" " * (digits + 3))
            for row in hunk.rows:
                # Findings count the lines of the old file, so its numbers are the ones to show.
                is_numbered = row.sign != "+" or change.before is None
                margin = f"{row.number if is_numbered else '':>{digits}}"
                code = (new if row.sign == "+" else old)[row.number - 1]
                self._print_row(margin, row.sign, code)
            findings = self._print_findings_before(hunk.old.stop, findings, digits)
        self._print_findings_before(float("inf"), findings, digits)

    def _print_row(self, margin: str, sign: str, code: Text) -> None:
        if sign == "-":
            code = Text(code.plain, "red")
        elif sign == " ":
            code = code.copy()
            code.truncate(MAX_CONTEXT_LENGTH, overflow="ellipsis")
            code.stylize("dim")
        gutter = f"{margin} {sign} "
        for part in code.wrap(self._console, max(self._console.width - len(gutter), MIN_WIDTH)):
            part.rstrip()
            self._console.print(Text.assemble((gutter, SIGN_STYLES[sign]), part), soft_wrap=True)
            gutter = f"{'':{len(margin)}} {'↳' if self._output.is_unicode else '>'} "

    def _print_findings_before(
        self, line: float, findings: list[Finding], digits: int
    ) -> list[Finding]:
        """Print those above this line of the old file, and return the others."""
        lead = " " * (digits + 1) + ("│ " if self._output.is_unicode else "| ")
        for finding in findings:
            if finding.location.line < line:
                place = (f"line {finding.location.line}: ", "bold")
                self._output.line(
                    place, label(finding), f" {finding.message}", lead=lead, hang=lead
                )
                if finding.remedy not in self._remedies_shown:
                    self._remedies_shown.add(finding.remedy)
                    print_remedy(self._output, finding.remedy, lead)
        return [finding for finding in findings if finding.location.line >= line]


def text_hunks(change: FileChange) -> list[Hunk]:
    """Split a change into hunks by lines of text, which in UTF-16 are not lines of bytes."""
    return hunks(_decoded(change.before).encode(), _decoded(change.after).encode())


def _decoded(data: bytes | None) -> str:
    data = data or b""
    encoding = "utf-8-sig"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    else:
        with suppress(SyntaxError):
            encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
    return data.decode(encoding, "backslashreplace")


def _highlighted(path: str, data: bytes | None) -> list[Text]:
    lines = [printable(line.rstrip("\r").expandtabs(4)) for line in _decoded(data).split("\n")]
    code = "\n".join(lines)
    if len(code) > MAX_HIGHLIGHTED_LENGTH:
        return [Text(line) for line in lines]
    text = Syntax(code, Syntax.guess_lexer(path), theme="ansi_dark").highlight(code)
    text.justify = text.no_wrap = None
    return list(text.split("\n", allow_blank=True))
