"""Keeps secrets out of comparisons, and so out of reports and baselines."""

import hashlib
import json
import re
from functools import cache
from typing import Any

HIDDEN = "<secret>"
SECRET_NAME = re.compile(
    r"secret|passw|credential|authorization|cookie|(api|access|private|subscription).?key"
    r"|(^|[_-])key$|token$",
    re.IGNORECASE,
)
SECRET_TEXT = re.compile(
    r"(?P<user>://[^\s/:@]*:)[^\s/@]+(?=@)"
    r"|(?P<field>\b(?:password|pwd|\w*token|\w*key|secret)=)[^\s&;'\"(),]{4,}"
    r"|\b(?:sk|pk|rk|gsk|tvly|lsv2)[-_][\w-]{16,}",
    re.IGNORECASE,
)


def without_secrets(value: Any, name: str = "") -> Any:
    """Hide each text in plain data whose name or form says that it is a secret."""
    if isinstance(value, dict):
        return {key: without_secrets(item, key) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [without_secrets(item, name) for item in value]
    if not isinstance(value, str):
        return value
    if SECRET_NAME.search(name) or value == "<SecretStr>":
        return HIDDEN
    return SECRET_TEXT.sub(lambda found: (found["user"] or found["field"] or "") + HIDDEN, value)


def fingerprint(value: Any) -> str:
    """Make a text that stands for JSON data in comparisons and baselines, without revealing it."""
    return _slow_digest(json.dumps(value, sort_keys=True))


@cache
def _slow_digest(text: str) -> str:
    # A short password could be guessed from a plain hash. With scrypt, each guess costs 16 MiB.
    digest = hashlib.scrypt(text.encode(), salt=b"supervisor-migrate", n=2**14, r=8, p=1, dklen=6)
    return f"<hidden {digest.hex()}>"
