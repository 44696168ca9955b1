"""npm, pnpm, Yarn and Bun: which one a project uses, and how to run it without scripts."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from migrate.check.install.programs import InstallFailed, Tell, run_installer
from migrate.errors import UserError

LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
    "pnpm-workspace.yaml": "pnpm",
}
PEERS_DISAGREE = "ERESOLVE"
PNPM_BY_LOCK_VERSION = {b"5": "7", b"6": "8"}
# A lock file is refreshed, as the printed command does, also where CI would freeze it.
ENV = {
    "npm_config_update_notifier": "false",
    "npm_config_ignore_workspace_root_check": "true",
    "YARN_IGNORE_PATH": "1",
    "YARN_NODE_LINKER": "node-modules",
    "YARN_ENABLE_IMMUTABLE_INSTALLS": "false",
    "YARN_ENABLE_TELEMETRY": "false",
}


@dataclass(frozen=True)
class Manager:
    name: str
    program: tuple[str, ...]
    options: tuple[str, ...]
    install_options: tuple[str, ...] = ()

    def install(self, folder: Path, tell: Tell, *, may_unlock: bool) -> None:
        command = [*self.program, "install", *self.options, *self.install_options]
        try:
            run_installer(f"{self.name} install", command, folder, tell, ENV)
        except InstallFailed as failure:
            if not may_unlock or PEERS_DISAGREE not in str(failure):
                raise
            # npm cannot move locked peers together. The install that follows is strict again.
            forced = [*command, "--force", "--package-lock-only"]
            run_installer("npm install --force", forced, folder, tell, ENV)
            self.install(folder, tell, may_unlock=False)

    def add(self, folder: Path, package: str, tell: Tell) -> None:
        command = [*self.program, "add", *self.options, package]
        run_installer(f"{self.name} add {package}", command, folder, tell, ENV)


def manager_for(root: Path, manifest: Mapping[str, object], strict_peers: bool) -> Manager:
    named = re.match(r"(npm|pnpm|yarn|bun)@(\d+\.\d+\.\d+)", str(manifest.get("packageManager")))
    locked = (manager for name, manager in LOCK_FILES.items() if (root / name).is_file())
    name, version = named.groups() if named else (next(locked, "npm"), "")
    if name == "pnpm":
        lock = re.search(rb"lockfileVersion: '?(\d+)", _start(root / "pnpm-lock.yaml"))
        version = version or PNPM_BY_LOCK_VERSION.get(lock[1] if lock else b"", "10")
        options = ("--ignore-scripts", "--ignore-pnpmfile")
        return Manager(name, _fetched(name, f"pnpm@{version}"), options, ("--no-frozen-lockfile",))
    if name == "bun":
        return Manager(name, _fetched(name, f"bun@{version or 1}"), ("--ignore-scripts",))
    if name == "npm":
        peers = () if strict_peers else ("--legacy-peer-deps",)
        return Manager(name, (npm(),), ("--ignore-scripts", "--no-audit", "--no-fund", *peers))
    if version.startswith("1.") or not (version or b"__metadata" in _start(root / "yarn.lock")):
        return Manager(name, _fetched(name, "yarn@1"), ("--ignore-scripts", "--non-interactive"))
    modern = _fetched(name, f"@yarnpkg/cli-dist@{version or 4}")
    return Manager(name, modern, ("--mode=skip-build",))


def npm() -> str:
    if found := shutil.which("npm"):
        return found
    raise UserError("--install needs npm. Install Node.js 20.6 or newer, and put it on PATH.")


def _fetched(name: str, package: str) -> tuple[str, ...]:
    """Make the command for the release that fits the project, whichever is on PATH."""
    return (
        npm(),
        "exec",
        "--yes",
        "--no-workspaces",
        "--no-audit",
        f"--package={package}",
        "--",
        name,
    )


def _start(path: Path) -> bytes:
    return path.read_bytes()[:1000] if path.is_file() else b""
