"""Shortens texts for reports. The parent uses this too."""

import re

# ASCII only, so that a script without spaces is still cut near the limit.
WORD = re.compile(r"[!-~]*")


def whole_words(text: str, limit: int) -> str:
    """Cut a text before the word that crosses the limit. Half a secret would not be recognised."""
    if len(text) <= limit or text[limit].isspace():
        return text[:limit]
    backwards = WORD.match(text[:limit][::-1])
    return text[: limit - (backwards.end() if backwards else 0)].rstrip()
