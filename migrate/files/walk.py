"""Every file under a folder, without going into installed packages or through links."""

import os

# Nothing in these was written by the user.
TOOL_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".migrate", "__pycache__", ".mypy_cache", ".ruff_cache"}
)
PACKAGE_FOLDERS = frozenset({"node_modules", "site-packages", "dist-packages", "__pypackages__"})
ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
# People also keep their own scripts in an environment's folder, beside these.
ENVIRONMENT_PARTS = frozenset(
    {"bin", "conda-meta", "etc", "include", "lib", "lib64", "library", "pkgs", "scripts", "share"}
)


class Listing:
    """What a walk of the project found. Paths are relative to the root, with forward slashes."""

    def __init__(self, root: str) -> None:
        self.files: list[str] = []
        self.folders: list[str] = []
        self.links: list[str] = []
        self.environments: list[str] = []
        self.package_folders: list[str] = []
        self.unreadable: dict[str, str] = {}
        waiting = [""]
        while waiting:
            waiting += self._list(root, waiting.pop())

    def _list(self, root: str, prefix: str) -> list[str]:
        """Take in one folder's entries, and return its subfolders."""
        try:
            with os.scandir(f"{root}/{prefix}") as found:
                entries = {entry.name: entry for entry in found}
        except OSError as error:
            self.unreadable[prefix.rstrip("/") or "."] = error.strerror or str(error)
            return []
        # Where the root itself is an environment, `lib` and `scripts` may be the user's too.
        if prefix and not ENVIRONMENT_MARKS.isdisjoint(entries):
            entries = {n: e for n, e in entries.items() if n.lower() not in ENVIRONMENT_PARTS}
            self.environments.append(prefix[:-1])
        folders = []
        for name, entry in entries.items():
            if entry.is_file(follow_symlinks=False):
                self.files.append(prefix + name)
            elif name in PACKAGE_FOLDERS:
                self.package_folders.append(prefix + name)
            elif entry.is_symlink():
                self.links.append(prefix + name)
            elif entry.is_dir() and name not in TOOL_FOLDERS:
                folders.append(prefix + name)
        self.folders += folders
        return [f"{folder}/" for folder in folders]
