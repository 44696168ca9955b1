"""Finds an app's own source files."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

FOREIGN = {"node_modules", "site-packages", "__pycache__"}
TEST_FILE = re.compile(r"(^|/)(tests?/|test_[^/]*$|conftest\.py$)|_test\.py$")
SCRIPT_TEST_FILE = re.compile(r"(^|/)(__tests__|__mocks__)/|\.(test|spec|d)\.\w+$")
MAX_BYTES = 50_000_000


def is_test(path: str) -> bool:
    """Whether the search for supervisors passes over this file as a test."""
    pattern = TEST_FILE if path.endswith((".py", ".ipynb")) else SCRIPT_TEST_FILE
    return bool(pattern.search(path))


def reached_from(start: str, neighbours: Callable[[str], Iterable[str]]) -> list[str]:
    """List all that the neighbours of `start` lead to, nearest first, without `start`."""
    reached, seen = [start], {start}
    for name in reached:
        new = [one for one in dict.fromkeys(neighbours(name)) if one not in seen]
        reached += new
        seen.update(new)
    return reached[1:]


def source_files(folder: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """Yield the files with these endings, in order, outside hidden folders and installed code."""
    for parent, folders, files in os.walk(folder):
        if "pyvenv.cfg" in files and Path(parent) != folder:
            folders.clear()
            continue
        folders[:] = sorted(f for f in folders if f not in FOREIGN and not f.startswith("."))
        for name in sorted(files):
            path = Path(parent, name)
            if name.endswith(suffixes) and path.is_file() and path.stat().st_size <= MAX_BYTES:
                yield path


def defines_function(folder: Path, function: str) -> bool:
    """Whether `file:name` or `file:Class.name` is still written there."""
    file, _, name = function.partition(":")
    path = folder / file
    text = path.read_text("utf-8", "replace") if path.is_file() else ""
    words = map(re.escape, name.split("."))
    return all(re.search(rf"(def|class|function)\s+{word}\b", text) for word in words)
