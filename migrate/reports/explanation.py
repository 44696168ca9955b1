"""A finding's reason, example and remedy, as Markdown. docs/findings.md is all of them."""

import textwrap

from codemods.catalog import ALL_CODES, examples_of
from codemods.model.findings import Code

INTRODUCTION = """\
# Findings

A **blocker** needs a person, and makes the exit status 1. A **note** never changes it. Codes and
names are stable. `migrate explain CODE` prints one entry, and `migrate explain --all` this page.

In the examples, `app` is a compiled supervisor with a worker named `math`, `workflow` is its
builder, and `send` is a function from outside the project.
"""


def explanation(code: Code, heading: str = "#") -> str:
    parts = [
        f"{heading} {code.id} {code.name}",
        _wrapped(f"**{code.severity.capitalize()}.** {code.summary}"),
        *(
            f"```{language}\n{textwrap.dedent(text).strip()}\n```"
            for language, text in examples_of(code)
        ),
        _wrapped(code.remedy),
    ]
    return "\n\n".join(parts) + "\n"


def findings_page() -> str:
    return "\n".join([INTRODUCTION, *(explanation(code, "##") for code in ALL_CODES)])


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False)
