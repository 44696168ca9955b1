"""SM5xx: files that the command passes over."""

from collections.abc import Iterable, Mapping

from codemods.knowledge.codes import sites, upgrade
from codemods.model.findings import Code, Finding, Location
from codemods.model.tree import UnreadableFile

SKIPPED_FILE = Code(
    "SM501",
    "skipped-file",
    "note",
    "This file names the library, but is ignored, excluded, or outside the project.",
    "If it is code that you run, migrate it too, or keep the library installed. An ignored file "
    "is migrated when you name it: `migrate apply FILE`.",
    example="# .gitignore\nvendor/\n# vendor/desk.py\nimport langgraph_supervisor",
    is_task=True,
)
UNREAD_FILE = Code(
    "SM502",
    "unread-file",
    "note",
    "This file may use the migrated code, and could not be read.",
    "See by hand that it does not import the library, a path that LangChain 1.x removed, or a "
    "supervisor's graph. Or make it readable, and migrate again after `migrate undo`.",
    example="# report.py\nfrom app import app\ndef build(:",
    is_task=True,
)
ADDED_FILE_IGNORED = Code(
    "SM503",
    "added-file-ignored",
    "note",
    "Git ignores this new file, so a commit would leave it out, and a fresh clone would not run.",
    "Add it with `git add --force`, or change the pattern that ignores it.",
    example="# .gitignore\nsubagents.py\n$ migrate apply",
    is_task=True,
)
HARD_LINK = Code(
    "SM504",
    "hard-link",
    "note",
    "This file has other names, by hard links. It is replaced whole, so they keep the old code.",
    "Link them to it again, or migrate them where they are.",
    example="$ ln app.py deployed.txt\n$ migrate apply",
    is_task=True,
)


def unread_notes(causes: Mapping[str, UnreadableFile], said: Iterable[Finding]) -> list[Finding]:
    """A note for each file that no finding has yet called unreadable."""
    telling = (sites.UNREADABLE_FILE, upgrade.OLD_PATH_NOT_FOLLOWED, SKIPPED_FILE, UNREAD_FILE)
    named = {finding.location.path for finding in said if finding.code in telling}
    return [
        UNREAD_FILE.at(Location(path, cause.line), f"This may matter, and was not read: {cause}.")
        for path, cause in causes.items()
        if path not in named
    ]
