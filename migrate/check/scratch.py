"""The copy that an app runs in. It holds no secrets, and no way to write to the user's files."""

import os
import posixpath
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from migrate.check.siblings import node_packages
from migrate.check.versions import Content, Version
from migrate.errors import UserError
from migrate.files.kinds import SOURCE_ENDINGS, holds_secrets
from migrate.files.walk import Listing
from migrate.history.past import Link

MEBIBYTE = 1024 * 1024
# Source is always copied. Other files are, nearest the top first, while these limits last.
MAX_DATA_FILE_BYTES = 32 * MEBIBYTE
MAX_DATA_BYTES = 256 * MEBIBYTE
MAX_DATA_FILES = 5000
STOP_SIGNALS = [one for one in signal.Signals if one.name in ("SIGTERM", "SIGHUP")]


class _Stopped(BaseException):
    """Unwinds the stack as Ctrl-C does."""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Make a temporary folder. A signal that would end the process still does, once it is gone."""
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


class Copy:
    """A version, written to a folder. `left_out` names the data that could not be copied."""

    def __init__(self, version: Version, destination: Path) -> None:
        self.folder = destination
        self.left_out: list[str] = []
        self._version = version
        self._made: set[str] = set()
        self._data_bytes = self._data_files = 0
        try:
            destination.mkdir(parents=True)
            for path, content in sorted(version.files.items(), key=_nearest_first):
                if not holds_secrets(path):
                    self._write(path, content)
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
        # A workspace's own packages are links into the project, and must lead into this copy.
        copies = {project: self.folder}
        for place, path in self._version.outside.items():
            package = (project / path).resolve()
            copies[package] = self.folder / place
            pairs.append((package / "node_modules", self.folder / place / "node_modules"))
        for source, link in pairs:
            is_lacking = link.parent.is_dir() and not link.exists()
            if source.name == "node_modules" and source.is_dir() and is_lacking:
                _link_packages(source, link, copies)

    def _write(self, path: str, content: Content) -> None:
        if isinstance(content, Link):
            os.symlink(self.folder / content.target, self._place(path))
        elif isinstance(content, bytes):
            Path(self._place(path)).write_bytes(content)
            self._keep_executable(path, self._version.folder / path)
        else:
            self._copy_file(path, content)

    def _copy_file(self, path: str, source: Path) -> None:
        destination = self._place(path)
        try:
            if path.endswith(SOURCE_ENDINGS) or self._has_room(os.path.getsize(source)):
                shutil.copyfile(source, destination)
                self._keep_executable(path, source)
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

    def _keep_executable(self, path: str, source: Path) -> None:
        """Let `--run ./test.sh` work. Other permissions would only keep the app from writing."""
        if os.access(source, os.X_OK):
            os.chmod(f"{self.folder}/{path}", 0o755)

    def _place(self, path: str) -> str:
        parent = posixpath.dirname(path)
        if parent not in self._made:
            os.makedirs(self.folder / parent, exist_ok=True)
            self._made.add(parent)
        return f"{self.folder}/{path}"


def _nearest_first(entry: tuple[str, Content]) -> tuple[bool, int, str]:
    """Order files for copying. Links go last, so that nothing is written through one."""
    path, content = entry
    return isinstance(content, Link), path.count("/"), path


def _link_packages(source: Path, link: Path, copies: dict[Path, Path]) -> None:
    """Link to a node_modules. `copies` has the folders whose packages must come from a copy."""
    packages = {path.relative_to(source): path.resolve() for path in node_packages(source)}
    own = {}
    for name, target in packages.items():
        for original, copy in copies.items():
            if target.is_relative_to(original):
                inner = target.relative_to(original)
                if "node_modules" not in inner.parts:
                    own[name] = copy / inner
    if not own:
        link.symlink_to(source, target_is_directory=True)
        return
    for name, target in (packages | own).items():
        (link / name).parent.mkdir(parents=True, exist_ok=True)
        (link / name).symlink_to(target, target_is_directory=True)
