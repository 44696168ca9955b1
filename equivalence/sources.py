"""Finds an app's own source files."""

import os
from collections.abc import Iterator
from pathlib import Path

FOREIGN = {"node_modules", "site-packages", "__pycache__"}
MAX_BYTES = 50_000_000


def source_files(folder: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """Files with these endings, in a fixed order, outside hidden folders and installed code."""
    for parent, folders, files in os.walk(folder):
        if "pyvenv.cfg" in files and Path(parent) != folder:
            folders.clear()
            continue
        folders[:] = sorted(f for f in folders if f not in FOREIGN and not f.startswith("."))
        for name in sorted(files):
            path = Path(parent, name)
            if name.endswith(suffixes) and path.is_file() and path.stat().st_size <= MAX_BYTES:
                yield path
