"""The copy that an app runs in. It holds no secrets, and no way to write to the user's files."""

import os
import posixpath
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from codemods.model.files import PYTHON_ENDINGS, SCRIPT_ENDINGS
from migrate.errors import UserError
from migrate.files.walk import Listing

MEBIBYTE = 1024 * 1024
# Source is always copied. Other files are, nearest the top first, while these limits last.
MAX_DATA_FILE_BYTES = 32 * MEBIBYTE
MAX_DATA_BYTES = 256 * MEBIBYTE
MAX_DATA_FILES = 5000
SOURCE_ENDINGS = (*PYTHON_ENDINGS, *SCRIPT_ENDINGS, ".so", ".pyd")
BUILD_CACHES = frozenset({".next", ".nuxt", ".turbo", ".tox", ".nox", ".langgraph_api"})
STOP_SIGNALS = [one for one in signal.Signals if one.name in ("SIGTERM", "SIGHUP")]
ENV_TEMPLATES = (".example", ".sample", ".template", ".dist")


@dataclass(frozen=True)
class Version:
    """One state of an app: a folder on disk, with some files replaced or, by None, taken away."""

    folder: Path
    replaced: Mapping[str, bytes | None] = field(default_factory=dict)

    def read(self, path: str) -> bytes | None:
        if path in self.replaced:
            return self.replaced[path]
        try:
            return (self.folder / path).read_bytes()
        except OSError:
            return None


class _Stopped(BaseException):
    """Unwinds the stack as Ctrl-C does."""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A signal that would end the process still does, once the folder is gone."""
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1:  # A second one must not cut the removal short.
            raise _Stopped

    is_main = threading.current_thread() is threading.main_thread()
    fatal = [one for one in STOP_SIGNALS if is_main and signal.getsignal(one) == signal.SIG_DFL]
    try:
        for number in fatal:
            signal.signal(number, stop)
        with tempfile.TemporaryDirectory(prefix="migrate-", ignore_cleanup_errors=True) as folder:
            yield Path(folder).resolve()
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


def holds_secrets(path: str) -> bool:
    name = posixpath.basename(path).lower()
    if name.endswith((*ENV_TEMPLATES, *SOURCE_ENDINGS)):
        return False
    return name.startswith(".env") or name.endswith(".env") or name == "secrets.toml"


class Copy:
    """`left_out` names the data files that were past the limits, or could not be read."""

    def __init__(self, version: Version, destination: Path) -> None:
        self.folder = destination
        self.left_out: list[str] = []
        self._version = version
        self._made: set[str] = set()
        self._data_bytes = self._data_files = 0
        try:
            destination.mkdir(parents=True)
            self._copy_folder("")
            self._write_replaced()
        except OSError as error:
            raise UserError(
                f"cannot copy {version.folder} to {destination}: {error.strerror}. "
                "Set TMPDIR to use another place."
            ) from error

    def borrow_packages(self, project: Path) -> None:
        """Use the node_modules that Node would find from `project`, wherever the copy has none."""
        found = [project / path for path in Listing(str(project)).package_folders]
        pairs = [(source, self.folder / source.relative_to(project)) for source in found]
        if hoisted := next((p for p in project.parents if (p / "node_modules").is_dir()), None):
            pairs.append((hoisted / "node_modules", self.folder.parent / "node_modules"))
        for source, link in pairs:
            if source.name == "node_modules" and link.parent.is_dir() and not link.exists():
                self._link_packages(source, link, project)

    def _link_packages(self, source: Path, link: Path, project: Path) -> None:
        # A workspace's own packages are links into the project, and must lead into this copy.
        packages = {p.relative_to(source): p.resolve() for p in _packages(source)}
        own = {
            name: self.folder / target.relative_to(project)
            for name, target in packages.items()
            if project in target.parents and "node_modules" not in target.relative_to(project).parts
        }
        if not own:
            link.symlink_to(source, target_is_directory=True)
            return
        for name, target in (packages | own).items():
            (link / name).parent.mkdir(parents=True, exist_ok=True)
            (link / name).symlink_to(target, target_is_directory=True)

    def _copy_folder(self, prefix: str) -> None:
        listing = Listing(str(self._version.folder / prefix))
        for path in sorted(listing.files, key=lambda path: (path.count("/"), path)):
            if self._wanted(prefix + path):
                self._copy_file(prefix + path)
        for path in listing.links:
            if self._wanted(prefix + path):
                self._copy_link(prefix + path, may_leave=not prefix)

    def _wanted(self, path: str) -> bool:
        return (
            path not in self._version.replaced
            and not holds_secrets(path)
            and BUILD_CACHES.isdisjoint(path.split("/"))
        )

    def _copy_file(self, path: str) -> None:
        source, destination = f"{self._version.folder}/{path}", self._place(path)
        try:
            if path.endswith(SOURCE_ENDINGS) or self._has_room(os.path.getsize(source)):
                shutil.copyfile(source, destination)
                self._keep_executable(path)
                return
        except (PermissionError, FileNotFoundError):
            pass
        self.left_out.append(path)

    def _has_room(self, size: int) -> bool:
        room = min(MAX_DATA_FILE_BYTES, MAX_DATA_BYTES - self._data_bytes)
        if size > room or self._data_files == MAX_DATA_FILES:
            return False
        self._data_bytes += size
        self._data_files += 1
        return True

    def _copy_link(self, path: str, *, may_leave: bool) -> None:
        root = self._version.folder
        target = Path(os.path.realpath(root / path))
        if target.is_relative_to(root):
            os.symlink(self.folder / target.relative_to(root), self._place(path))
        elif target.is_file():
            if not holds_secrets(target.name):
                self._copy_file(path)
        elif may_leave and _holds_source(target) and not root.is_relative_to(target):
            self._copy_folder(f"{path}/")

    def _write_replaced(self) -> None:
        for path, data in self._version.replaced.items():
            if data is not None and not holds_secrets(path):
                Path(self._place(path)).write_bytes(data)
                self._keep_executable(path)

    def _keep_executable(self, path: str) -> None:
        """For `--run ./test.sh`. Other permissions would only keep the app from writing."""
        if os.access(f"{self._version.folder}/{path}", os.X_OK):
            os.chmod(f"{self.folder}/{path}", 0o755)

    def _place(self, path: str) -> str:
        parent = posixpath.dirname(path)
        if parent not in self._made:
            os.makedirs(self.folder / parent, exist_ok=True)
            self._made.add(parent)
        return f"{self.folder}/{path}"


def _packages(node_modules: Path) -> Iterator[Path]:
    for entry in node_modules.glob("*"):
        yield from entry.glob("*") if entry.name.startswith("@") else [entry]


def _holds_source(folder: Path) -> bool:
    return any(entry.name.endswith(SOURCE_ENDINGS) for entry in folder.glob("*"))
