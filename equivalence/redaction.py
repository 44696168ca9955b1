"""Keeps secrets out of comparisons, and so out of reports and baselines."""

import re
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
    """Plain data in which a text is hidden if its name or its form says that it is a secret."""
    if isinstance(value, dict):
        return {key: without_secrets(item, key) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [without_secrets(item, name) for item in value]
    if not isinstance(value, str):
        return value
    if SECRET_NAME.search(name) or value == "<SecretStr>":
        return HIDDEN
    return SECRET_TEXT.sub(lambda found: (found["user"] or found["field"] or "") + HIDDEN, value)
