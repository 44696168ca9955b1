"""Lines for a person: styled and wrapped on a terminal, plain and whole in a pipe."""

import os
from typing import TYPE_CHECKING, TextIO

from migrate.reports.text import printable

if TYPE_CHECKING:
    from rich.console import Console

# Text, or text with a style. Nothing in it is ever read as markup.
Span = str | tuple[str, str]
MIN_WIDTH = 16


class Output:
    """Prints styled lines.

    `console` is None in a pipe, where importing rich would only cost time.
    """

    def __init__(self, stream: TextIO, color: str = "auto") -> None:
        self.stream = stream
        self._in_section = False
        self.is_unicode = (stream.encoding or "utf").lower().startswith("utf")
        self.console = _console(stream, color) if stream.isatty() or color == "always" else None

    def section(self, *title: Span) -> None:
        """Leave one empty line after whatever came before."""
        if self._in_section:
            self.stream.write("\n")
            self._in_section = False
        if title:
            self.line(*title)

    def line(self, *spans: Span, lead: str = "", hang: str | None = None) -> None:
        """Print a line.

        `lead` starts it, and `hang` each further line that wrapping makes of it.
        """
        self._in_section = True
        styled = [(span, "") if isinstance(span, str) else span for span in spans]
        parts = [(printable(text), style) for text, style in styled]
        if self.console is None:
            self.stream.write(f"{lead}{''.join(text for text, _ in parts)}\n")
            return
        from rich.text import Text

        hang = " " * len(lead) if hang is None else hang
        width = max(self.console.width - max(len(lead), len(hang)), MIN_WIDTH)
        for number, wrapped in enumerate(Text.assemble(*parts).wrap(self.console, width)):
            wrapped.rstrip()
            start = hang if number else lead
            self.console.print(Text.assemble((start, "dim"), wrapped), soft_wrap=True)

    def prompt(self, question: str, choices: str) -> None:
        if self.console is None:
            self.stream.write(f"{question} {choices} ")
        else:
            from rich.text import Text

            line = Text.assemble((question, "bold"), " ", (choices, "cyan"), " ")
            self.console.print(line, soft_wrap=True, end="")
        self.stream.flush()
        self._in_section = True

    def command(self, command: str, comment: str) -> None:
        """Print a shell command. It is never broken into lines, so that it can be copied."""
        if self.console is None:
            self.line(command, comment, lead="  ")
            return
        from rich.text import Text

        line = Text.assemble("  ", (printable(command), "cyan"), (comment, "dim"))
        self.console.print(line, soft_wrap=True)


def _console(stream: TextIO, color: str) -> "Console":
    from rich.console import Console

    is_plain = color == "never" or (color == "auto" and bool(os.environ.get("NO_COLOR")))
    return Console(
        file=stream,
        force_terminal=True,
        # The sixteen named colours follow the terminal's own theme, light or dark.
        color_system=None if is_plain else "standard" if color == "always" else "auto",
        no_color=is_plain,
    )
