"""Throwaway environments of real packages, in which the other scripts try their claims."""

import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

Outcome = subprocess.CompletedProcess[str]


def run_python(requirements: Sequence[str], code: str, *arguments: str) -> Outcome:
    """Run Python code with only these requirements installed. uv caches the environment."""
    packages = [f"--with={requirement}" for requirement in requirements]
    command = ["uv", "run", "-q", "--isolated", "--no-project", *packages]
    with tempfile.TemporaryDirectory() as folder:
        return _run([*command, "python", "-c", code, *arguments], folder)


def run_node(folder: Path, code: str, *arguments: str) -> Outcome:
    """Run an ES module in a folder that `node_packages` made."""
    return _run(["node", "--input-type=module", "-e", code, *arguments], folder)


@contextmanager
def node_packages(packages: Sequence[str]) -> Iterator[Path]:
    """Give a folder in which these packages are installed."""
    with tempfile.TemporaryDirectory() as folder:
        install = ["npm", "install", "--ignore-scripts", "--no-audit", "--prefix=.", *packages]
        done = _run(install, folder)
        if done.returncode:
            raise SystemExit(done.stderr)
        yield Path(folder)


def judged(holds: bool, claim: str) -> bool:
    """Print a claim with its verdict, and return the verdict."""
    print("ok   " if holds else "WRONG", claim, flush=True)
    return holds


def _run(command: list[str], folder: Path | str) -> Outcome:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)
