"""A repository as it will be once a plan's changes are written."""

from collections.abc import Iterable, Mapping, Sequence

from codemods.model.tree import MemoryTree, SourceTree
from codemods.model.workspace import FileChange


class EditedTree:
    """A `SourceTree` that has the changed files in place of the old ones."""

    def __init__(self, tree: SourceTree, changes: Iterable[FileChange]) -> None:
        self._tree = tree
        self._changes = {change.path: change for change in changes}
        written = {path: c.after for path, c in self._changes.items() if not c.is_removed}
        self._written = MemoryTree(written)

    def paths(self) -> Sequence[str]:
        return self._merged(self._tree.paths(), self._written.paths())

    def exists(self, path: str) -> bool:
        return self._holder(path).exists(path)

    def read(self, path: str) -> bytes:
        return self._holder(path).read(path)

    def containing(self, needles: Sequence[bytes], endings: tuple[str, ...]) -> list[str]:
        old = self._tree.containing(needles, endings)
        return self._merged(old, self._written.containing(needles, endings))

    def out_of_reach(self, needle: bytes, endings: tuple[str, ...]) -> Mapping[str, str]:
        return self._tree.out_of_reach(needle, endings)

    def _holder(self, path: str) -> SourceTree:
        return self._written if path in self._changes else self._tree

    def _merged(self, old: Sequence[str], new: Sequence[str]) -> list[str]:
        return sorted([*(path for path in old if path not in self._changes), *new])
