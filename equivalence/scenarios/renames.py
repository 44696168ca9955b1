"""A probe gives each class of the app's as `Name#1a2b3c4d`, with a hash of its members."""

import re

OWN_CLASS = re.compile(r"([\w$]+)#([0-9a-f]{8})\b")


def shown(text: str) -> str:
    """Drop the hash after each class's name, which means nothing to the user."""
    return OWN_CLASS.sub(r"\1", text) if "#" in text else text


def alike(old: str, new: str) -> bool:
    """Whether two texts are the same, given that a class may be renamed or edited, but not both."""
    if old == new or shown(old) == shown(new):
        return True
    return OWN_CLASS.sub(r"\2", old) == OWN_CLASS.sub(r"\2", new)
