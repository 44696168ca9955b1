"""HTML in which a plain string is always text."""

from collections.abc import Iterable
from html import escape

from migrate.reports.text import printable


class Markup(str):
    """HTML that is ready to be written."""


Child = str | None | Iterable["Child"]


def tag(name: str, *children: Child, **attributes: object) -> Markup:
    """Make an HTML element, escaping its text.

    `name` may end in classes, as in `td.figure`. An `_` in an attribute's name becomes `-`.
    """
    name, *classes = name.split(".")
    if classes:
        attributes["class"] = " ".join(classes)
    written = "".join(
        f' {key.replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not False
    )
    return Markup(f"<{name}{written}>{_joined(children)}</{name}>")


def _joined(child: Child) -> str:
    if isinstance(child, Markup):
        return child
    if isinstance(child, str):
        return escape("\n".join(printable(line.expandtabs(4)) for line in child.split("\n")))
    return "".join(map(_joined, child or ()))
