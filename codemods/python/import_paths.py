"""Which file of the project an import names."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence


def module_stem(path: str) -> str:
    """Return a module's stem: `a/b` for both `a/b.py` and `a/b/__init__.py`."""
    stem = posixpath.splitext(path)[0]
    return posixpath.dirname(stem) if posixpath.basename(stem) == "__init__" else stem


class ImportPaths:
    """Resolves imports. Modules and folders are named by their stems, such as `src/shop/team`."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._files = {module_stem(path): path for path in paths if path.endswith(".py")}
        self._by_last_part: dict[str, set[str]] = defaultdict(set)
        for stem in self._files:
            while stem and stem not in (same := self._by_last_part[posixpath.basename(stem)]):
                same.add(stem)
                stem = posixpath.dirname(stem)

    def file(self, stem: str) -> str | None:
        return self._files.get(stem)

    def exists(self, stem: str) -> bool:
        return stem in self._by_last_part.get(posixpath.basename(stem), ())

    def is_package(self, folder: str) -> bool:
        return self._files.get(folder, "").endswith("__init__.py")

    def resolve(self, importer: str, dotted: str, level: int = 0) -> str | None:
        """The stem that `importer` most likely gets, or None for a module from outside."""
        tail = dotted.replace(".", "/")
        folder = posixpath.dirname(importer)
        if level:
            for _ in range(level - 1):
                folder = posixpath.dirname(folder)
            return posixpath.join(folder, tail).rstrip("/")
        is_library_name = dotted.startswith(("langgraph", "langchain"))
        if not is_library_name and (nearest := self._nearest(importer, tail)):
            return nearest
        roots = {
            stem.removesuffix(tail).rstrip("/"): stem
            for stem in self._by_last_part.get(posixpath.basename(tail), ())
            if (stem == tail or stem.endswith(f"/{tail}")) and self.file(stem) != importer
        }
        if is_library_name:
            # A folder named after a library, as tutorials have them, does not hide the library.
            top = dotted.partition(".")[0]
            roots = {
                root: stem
                for root, stem in roots.items()
                if self.file(posixpath.join(root, top))
                and not self.is_package(root)
                and (_holds(root, folder) or posixpath.basename(root) == "src")
            }
        # A script finds its neighbours even in a package; other packages are never roots.
        usable = [root for root in roots if _holds(root, folder) or not self.is_package(root)]
        if not usable:
            return None

        def likelihood(root: str) -> tuple[bool, bool, int, bool, int, str]:
            shared = len(posixpath.commonpath([root, folder]))
            real = self.file(roots[root]) is not None
            return real, not self.is_package(root), shared, _holds(root, folder), -len(root), root

        return roots[max(usable, key=likelihood)]

    def _nearest(self, importer: str, tail: str) -> str | None:
        """The usual case, found without a look at every namesake in the repository."""
        root = importer
        while root:
            root = posixpath.dirname(root)
            for folder in (root, posixpath.join(root, "src")):
                stem = posixpath.join(folder, tail)
                if self.file(stem) not in (None, importer) and not self.is_package(folder):
                    return stem
        return None


def _holds(root: str, folder: str) -> bool:
    return not root or folder == root or folder.startswith(f"{root}/")
