"""The last look at a plan's files, whichever rule wrote them."""

import ast
import json
import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from codemods.model.workspace import FileChange
from migrate.errors import UserError
from migrate.project import is_within, relative
from migrate.settings import parse_toml

PARSERS: dict[str, Callable[[bytes], object]] = {
    ".py": ast.parse,
    ".json": json.loads,
    ".ipynb": json.loads,
    ".toml": lambda data: parse_toml(data.decode("utf-8-sig")),
}


def validated(root: str, changes: Sequence[FileChange]) -> list[FileChange]:
    """Check the changes, and put each under its file's real name, so that a link stays a link."""
    by_path: dict[str, FileChange] = {}
    for change in changes:
        real = os.path.realpath(os.path.join(root, change.path))
        if not is_within(real, root):
            raise UserError(f"{change.path} leads out of the project. No file changed.")
        resolved = replace(change, path=relative(real, root))
        if by_path.setdefault(resolved.path, resolved) != resolved:
            raise UserError(
                f"{resolved.path} is linked under two names, which need different changes. "
                "Replace the link with a copy. No file changed."
            )
    in_order = [change for _, change in sorted(by_path.items())]
    for change in in_order:
        if not change.is_removed:
            _require_still_valid(change)
    return in_order


def _require_still_valid(change: FileChange) -> None:
    # A file that did not parse before may use syntax newer than this interpreter's.
    ending = os.path.splitext(change.path)[1]
    fault = _fault(ending, change.after)
    if fault and (change.before is None or not _fault(ending, change.before)):
        raise UserError(
            f"{change.path} would not be valid after the change ({fault}). No file changed. "
            "This is a fault in supervisor-migrate: report it with the file."
        )


@lru_cache(maxsize=8)  # A monorepo gets many copies of one helper module.
def _fault(ending: str, data: bytes) -> str | None:
    if parse := PARSERS.get(ending):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                parse(data)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            return str(error) or type(error).__name__
    return None
