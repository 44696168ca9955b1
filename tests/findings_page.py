"""Makes docs/findings.md from the codes and the fixtures: `python -m tests.findings_page`."""

import textwrap

from codemods.catalog import ALL_CODES
from tests.support import ROOT, all_fixtures

PAGE = ROOT / "docs/findings.md"
INTRODUCTION = """\
# Findings

A finding is a **blocker**, which needs a person and makes the exit status 1, or a **note**, which
never changes it. Codes and names are stable. Each example comes from a folder under
[fixtures](../fixtures), where `after` shows the result.

<!-- Made by `python -m tests.findings_page`. -->
"""
SECTIONS = {
    "SM1": "Supervisors",
    "SM2": "Code that reads a supervisor",
    "SM3": "The move to LangChain 1.x",
    "SM4": "TypeScript and JavaScript",
    "SM5": "Files",
}


def examples():
    """For each code, the fixture and the finding that show it. Python files come first."""
    found = []
    for fixture in all_fixtures():
        with fixture.applied() as (_, document):
            found += [(fixture, finding) for finding in document["findings"]]
    found.sort(key=lambda pair: ("target" in pair[0].settings, not pair[1]["path"].endswith(".py")))
    return {finding["code"]: (fixture, finding) for fixture, finding in reversed(found)}


def entry(code, fixture, finding):
    path, line = finding["path"], finding["line"]
    source = (fixture.before / path).read_bytes().splitlines()[line - 1].decode(errors="replace")
    said = "" if finding["message"] == code.summary else f" {finding['message']}"
    return "\n\n".join(
        [
            f"### {code.id} {code.name}",
            wrapped(f"**{code.severity.capitalize()}.** {code.summary}"),
            wrapped(f"Remedy: {code.remedy}"),
            wrapped(f"In [{fixture.name}](../fixtures/{fixture.name}), `{path}:{line}`:{said}"),
            f"```\n{source.strip()}\n```\n",
        ]
    )


def wrapped(text):
    return textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False)


def page():
    shown = examples()
    missing = [code.id for code in ALL_CODES if code.id not in shown]
    assert not missing, f"no fixture has {', '.join(missing)}"
    parts = [INTRODUCTION]
    for prefix, title in SECTIONS.items():
        parts.append(f"## {title}\n")
        parts += [entry(code, *shown[code.id]) for code in ALL_CODES if code.id.startswith(prefix)]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
