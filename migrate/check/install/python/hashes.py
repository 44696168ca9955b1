"""Holds the files that uv chose to the hashes that the project recorded."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from migrate.check.install.python.demands import Release, UnusableSource, release
from migrate.check.install.python.pip_lists import read_requirements_file
from migrate.check.install.python.toml_manifests import read_table

Package = dict[str, Any]
"""An entry of pylock.toml, the standard lock file in which uv gives its choices."""


def recorded_hashes(lock: Path) -> dict[Release, set[str]]:
    """Read the SHA-256 digests in a lock file of Poetry, PDM, Pipenv, uv or pip-compile."""
    if lock.suffix == ".txt":
        return read_requirements_file(lock).hashes
    found: dict[Release, set[str]] = {}
    for name, version, hashes in _locked(lock):
        digests = {one.removeprefix("sha256:") for one in hashes if one.startswith("sha256:")}
        if digests:
            found.setdefault(release(name, version), set()).update(digests)
    return found


def _locked(lock: Path) -> Iterator[tuple[str, str, list[str]]]:
    if lock.name == "Pipfile.lock":
        for name, entry in json.loads(lock.read_bytes())["default"].items():
            yield name, entry.get("version", "").removeprefix("=="), entry.get("hashes", [])
    elif lock.name == "pylock.toml":
        for package in read_table(lock).get("packages", ()):
            hashes = [f"sha256:{_digest(file)}" for file in _files(package)]
            yield package["name"], package.get("version", ""), hashes
    elif lock.name != "pixi.lock":
        for package in read_table(lock).get("package", ()):
            files = [*package.get("files", ()), *_files(package)]
            yield package["name"], package.get("version", ""), [f.get("hash", "") for f in files]


def keep_verified_files(package: Package, hashes: Mapping[Release, set[str]], file: str) -> None:
    """Drop each file of the package whose hash the project does not know for that release.

    uv then checks what it downloads against the hashes that remain.
    """
    known = hashes.get(release(package["name"], package.get("version", "")))
    if not known or not _files(package):
        return
    package["wheels"] = [wheel for wheel in package.get("wheels", ()) if _digest(wheel) in known]
    for key in ("sdist", "archive"):
        if key in package and _digest(package[key]) not in known:
            del package[key]
    if not _files(package):
        wanted = f"{package['name']} {package['version']}"
        raise UnusableSource(file, f"has hashes for {wanted} that no file on offer matches")
    if not package["wheels"]:
        del package["wheels"]


def _files(package: Package) -> list[dict[str, Any]]:
    others = [package[key] for key in ("sdist", "archive") if key in package]
    return [*package.get("wheels", ()), *others]


def _digest(file: Mapping[str, Any]) -> str:
    return str(file.get("hashes", {}).get("sha256", ""))
