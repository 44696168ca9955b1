"""Apps in memory, with what a check would know of them, so that edits are judged without a run."""

import posixpath
import re
from dataclasses import dataclass, field

from equivalence import Settings
from equivalence.analysis import Edit
from equivalence.changes.accounting import find_uncovered
from equivalence.changes.roles import Evidence
from equivalence.changes.versions import SideFiles, outline_of

IMPORT = re.compile(r"""(?m)^\s*(?:from|import) (\w+)|from "\./(\w+)\.js\"""")


@dataclass
class Sources:
    """An `Analysis` of two sets of files in one folder."""

    old: dict
    new: dict
    expected: dict = field(default_factory=dict)
    has_old_files: bool = True
    ignored: tuple = ()
    known_helpers: dict = field(default_factory=dict)

    def edits(self):
        if not self.has_old_files:
            return None
        expected = self.old | self.expected
        paths = [p for p in {**expected, **self.new} if expected.get(p) != self.new.get(p)]
        versions = (self.old, expected, self.new)
        return [Edit(path, *(_bytes(one.get(path)) for one in versions)) for path in paths]

    def work_ahead(self):
        pass

    def readers(self):
        return []

    def graph_users(self):
        return []

    def paths(self, side):
        return list(getattr(self, side))

    def read(self, side, path):
        return _bytes(getattr(self, side).get(path))

    def is_ignored(self, path):
        return path in self.ignored

    def helpers(self, path):
        return self.known_helpers.get(path, {})

    def migrations(self):
        return [{path: text.encode() for path, text in self.expected.items()}]

    def imports(self, side, file):
        files = getattr(self, side)
        stems = {"".join(found) for found in IMPORT.findall(files.get(file, ""))}
        return [path for path in files if posixpath.splitext(path)[0] in stems]

    def importers(self, side, file):
        return [path for path in getattr(self, side) if file in self.imports(side, path)]


def _bytes(text):
    return None if text is None else text.encode()


def edited(files, right, wrong):
    assert any(right in text for text in files.values()), f"{right!r} is gone"
    return {path: text.replace(right, wrong) for path, text in files.items()}


def uncovered(sources, main, *, ran=(), driven=(), tools=(), baseline=False, **settings):
    """Each edit that is not covered, as `why subject`. Graphs are built where `# built` stands."""
    lines = sources.new[main].splitlines()
    built = [(main, at) for at, line in enumerate(lines, 1) if line.endswith(" built")]
    executed = [f"{main}:{name}" for name in ran]
    evidence = Evidence(built[-1:], built, executed, driven, tools)
    outline = outline_of(sources, SideFiles(sources, "old", [main])) if baseline else None
    sources.has_old_files = not baseline
    findings, _ = find_uncovered(sources, outline, evidence, Settings(**settings))
    firsts = {one.tool or one.subject or one.file: one.why for one in reversed(findings)}
    return {f"{why.name} {subject}" for subject, why in firsts.items()}
