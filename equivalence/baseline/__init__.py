"""Recordings as text to commit: versioned, deterministic, and one item to a line."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from equivalence.baseline import version2
from equivalence.baseline.records import from_plain, to_plain
from equivalence.baseline.upgrades import READERS, recordings_in
from equivalence.errors import CheckError
from equivalence.recording import BASELINE_VERSION, Recording

VERSION = BASELINE_VERSION
FORMAT = "supervisor-migrate baseline"
HEADER = ("format", "version", "checksum")
WIDTH = 100


def dumps(recordings: Sequence[Recording]) -> str:
    content = version2.condensed(to_plain(recordings))
    header = dict(zip(HEADER, (FORMAT, VERSION, _hash(content)), strict=True))
    return _layout({**header, **content}) + "\n"


def loads(text: str) -> list[Recording]:
    try:
        document = json.loads(text.removeprefix("\ufeff"))
        version = document["version"]
        if document["format"] != FORMAT or not isinstance(version, int):
            raise ValueError("it is another kind of file")
        if version not in READERS:
            raise CheckError(
                f"The baseline has version {version}, and this release reads versions 1 to "
                f"{VERSION}. Upgrade supervisor-migrate, or record the baseline again."
            )
        content = {key: value for key, value in document.items() if key not in HEADER}
        if document["checksum"] != _hash(content):
            raise ValueError("its content does not match its checksum")
        return from_plain(recordings_in(content, version))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise CheckError(
            f"The baseline is damaged: {cause}. Restore it, or record it again."
        ) from error


def _hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _layout(value: Any, path: tuple[str, ...] = ()) -> str:
    """Write JSON in which only what does not fit on a line is spread over several."""
    flat = _flat(value)
    is_item = path[-2:-1] in (("information",), ("steps",)) or path[-1:] == ("stored",)
    is_long = len(flat) > WIDTH or path[:1] == ("prompts",)
    if is_item or not is_long or not value or not isinstance(value, dict | list):
        return flat
    indent = " " * len(path)
    if isinstance(value, list):
        lines, brackets = [_layout(item, (*path, "")) for item in value], "[]"
    else:
        lines = [f"{_flat(key)}: {_layout(item, (*path, key))}" for key, item in value.items()]
        brackets = "{}"
    return f"{brackets[0]}\n{indent} " + f",\n{indent} ".join(lines) + f"\n{indent}{brackets[1]}"


def _flat(value: Any) -> str:
    """Write JSON on one line. Prompts stay legible in any script: only surrogates are escaped."""
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
