"""The tree as the rules have changed it so far, and what they have to report."""

from dataclasses import dataclass

from codemods.model.findings import Finding
from codemods.model.tree import SourceTree


@dataclass(frozen=True)
class FileChange:
    """What a plan does to one file. `before` is None for a new file."""

    path: str
    before: bytes | None
    after: bytes
    # The file is deleted, and `after` is empty.
    is_removed: bool = False

    @property
    def status(self) -> str:
        if self.is_removed:
            return "deleted"
        return "added" if self.before is None else "modified"


class Workspace:
    def __init__(self, tree: SourceTree) -> None:
        self.tree = tree
        self.findings: list[Finding] = []
        # Shell commands for the owner to run afterwards, such as one that refreshes a lock file.
        self.commands: list[str] = []
        self._changes: dict[str, FileChange] = {}

    def read(self, path: str) -> bytes:
        """The file with the changes made so far. `tree.read` gives it as it was."""
        change = self._changes.get(path)
        return change.after if change else self.tree.read(path)

    def write(self, path: str, data: bytes) -> None:
        if path in self._changes:
            before = self._changes[path].before
        else:
            before = self.tree.read(path) if self.tree.exists(path) else None
        self._changes[path] = FileChange(path, before, data)

    def remove(self, path: str) -> None:
        self._changes[path] = FileChange(path, self.tree.read(path), b"", is_removed=True)

    def report(self, *findings: Finding) -> None:
        self.findings.extend(findings)

    def changes(self) -> list[FileChange]:
        return [c for _, c in sorted(self._changes.items()) if c.after != c.before]
