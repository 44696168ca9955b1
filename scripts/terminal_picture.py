"""Draw the pictures in docs/images from real runs on the bundled example.

Usage: python scripts/terminal_picture.py   (needs chromium)
"""

import io
import os
import pty
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

ROOT = Path(__file__).resolve().parent.parent
COLUMNS = 104
COMMANDS = ("diff", "check")
NEW_FILE_ROWS = 3


def on_a_terminal(command: str, folder: Path) -> list[Text]:
    """Return what a command prints, without the progress that it writes to standard error."""
    reading, writing = pty.openpty()
    environment = {**os.environ, "COLUMNS": str(COLUMNS), "TERM": "xterm", "NO_COLOR": ""}
    words = [sys.executable, "-m", "migrate", command]
    printed = b""
    with subprocess.Popen(words, cwd=folder, env=environment, stdout=writing) as child:
        os.close(writing)
        # Linux ends a terminal's output with an error.
        with suppress(OSError):
            while chunk := os.read(reading, 65536):
                printed += chunk
    if child.returncode:
        sys.exit(f"migrate {command} exited {child.returncode}")
    shown = printed.decode().replace(f"{ROOT}/", "")  # The checkout's place is no part of it.
    return [Text.from_ansi(line) for line in shown.splitlines()]


def abridged(lines: list[Text]) -> list[Text]:
    """Shorten a diff to the first rows of the new helper module, so that it fits."""
    if "new file" not in lines[0].plain:
        return lines
    end = next(number for number, line in enumerate(lines) if not line.plain)
    return [*lines[: 1 + NEW_FILE_ROWS], Text("      ...", "dim"), *lines[end:]]


def photograph_page(folder: Path) -> None:
    page = folder.with_name("review.html")
    check = [sys.executable, "-m", "migrate", "check", "--report", str(page)]
    subprocess.run(check, cwd=folder, check=True, capture_output=True)
    browser = [
        *("chromium", "--headless", "--disable-gpu", "--hide-scrollbars", "--window-size=1100,900"),
        *("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        f"--user-data-dir={folder.with_name('profile')}",
        f"--screenshot={ROOT / 'docs/images/report.png'}",
    ]
    subprocess.run([*browser, page.as_uri()], check=True, capture_output=True)


def main() -> None:
    console = Console(record=True, file=io.StringIO(), width=COLUMNS)
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(ROOT / "fixtures/research-team/before", Path(scratch, "app"))
        for command in COMMANDS:
            console.print(Text.assemble(("$ ", "dim"), (f"migrate {command}", "bold")))
            for line in (*abridged(on_a_terminal(command, folder)), ""):
                console.print(line)
        photograph_page(folder)
    picture = console.export_svg(title="supervisor-migrate", theme=MONOKAI, unique_id="terminal")
    # The picture must load nothing from the web.
    picture = re.sub(r"\s*@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    (ROOT / "docs/images/terminal.svg").write_text(picture, "utf-8")


if __name__ == "__main__":
    main()
