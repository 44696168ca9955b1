"""Lock files, which are read for their versions and never edited."""

import json
import posixpath
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from codemods.knowledge.formats import load_toml, load_yaml
from codemods.knowledge.packages.pypi import CORE, FIRST_V1, is_family
from codemods.model.findings import Location
from codemods.model.tree import UnreadableFile
from codemods.python.upgrade.manifests.model import declared
from codemods.python.upgrade.manifests.poetry import from_poetry
from codemods.python.upgrade.manifests.requirements import RequirementsFile
from codemods.python.upgrade.manifests.text import searchable
from codemods.python.upgrade.versions import lower_bound, stays_below

REFRESHED_BY = {
    "uv.lock": "uv lock",
    "poetry.lock": "poetry lock",
    "pdm.lock": "pdm lock --update-reuse",
    "Pipfile.lock": "pipenv lock",
    "pylock.toml": "uv export -o pylock.toml",
    "pixi.lock": "pixi lock",
}
# Poetry 1 upgrades every package without this flag, and Poetry 2 does not know it. Poetry 2 writes
# version 2.1 of the lock file. scripts/check_packages.py proves all three.
_POETRY_1_LOCK = re.compile(rb'^lock-version = "(?:1\.\d+|2\.0)"', re.MULTILINE)
_POETRY_1_COMMAND = "poetry lock --no-update"
_GENERATOR = re.compile(r"^#\s+((?:uv pip compile|uv export|pip-compile)\b.*)", re.MULTILINE)


@dataclass(frozen=True)
class Lock:
    """One lock file, and the command that refreshes it."""

    path: str
    data: bytes
    command: str

    @cached_property
    def versions(self) -> dict[str, Version]:
        """The locked version of each package of the LangChain family."""
        with suppress(InvalidVersion):
            return {name: Version(text) for name, text in self.pins.items() if is_family(name)}
        return {}

    @property
    def pins(self) -> dict[str, str]:
        """The version of every package."""
        versions = {name: entry.get("version") for name, entry in self._entries.items()}
        return {name: str(v).removeprefix("==") for name, v in versions.items() if v}

    def keeps_out_v1(self, package: str) -> str | None:
        """Return the requirement by which the package's locked release excludes 1.x, if any."""
        for name, wanted in self._ranges_of_core(package).items():
            if stays_below(from_poetry(wanted), FIRST_V1):
                return f"{name} {wanted}"
        return None

    def admits_v1(self, package: str) -> bool:
        """Tell whether the lock file shows that the package's locked release admits 1.x."""
        return bool(self._ranges_of_core(package)) and not self.keeps_out_v1(package)

    def _ranges_of_core(self, package: str) -> dict[str, str]:
        """Return what a package requires of LangChain. Only Poetry and PDM record the ranges."""
        needs = self._entries.get(package, {}).get("dependencies")
        if isinstance(needs, dict):
            return {name: needs[name] for name in CORE if isinstance(needs.get(name), str)}
        texts = [text for text in needs if isinstance(text, str)] if isinstance(needs, list) else []
        listed = filter(None, (declared(text, Location(self.path)) for text in texts))
        return {need.name: str(need.specifier) for need in listed if need.name in CORE}

    def builds_on_langchain(self, package: str) -> bool:
        entry = self._entries.get(package, {})
        needs = (entry.get(key) for key in ("dependencies", "optional-dependencies", "extras"))
        return any(name in str(listed) for listed in needs for name in ("langchain", "langgraph"))

    @cached_property
    def _entries(self) -> dict[str, dict[str, Any]]:
        """Each package's entry. A damaged lock file has none: its own tool will complain of it."""
        with suppress(ValueError, LookupError, TypeError, RecursionError, UnreadableFile):
            return {canonicalize_name(e["name"]): e for e in self._read() if "name" in e}
        return {}

    def _read(self) -> list[dict[str, Any]]:
        name = posixpath.basename(self.path)
        if name not in REFRESHED_BY:
            pins = RequirementsFile(self.path, self.data).declarations
            return [{"name": pin.name, "version": lower_bound(pin.specifier)} for pin in pins]
        if name == "Pipfile.lock":
            listed = json.loads(self.data)["default"]
            return [{**listed[package], "name": package} for package in listed]
        text = self.data.decode("utf-8-sig")
        document = dict(load_yaml(text) if name == "pixi.lock" else load_toml(text))
        return list(document.get("package") or document["packages"])


def read_lock(path: str, data: bytes) -> Lock | None:
    """Read a lock file or generated requirements. Return None for a file that people write."""
    folder, name = posixpath.split(path)
    command = REFRESHED_BY.get(name) or _generator(searchable(data))
    if not command:
        return None
    if name == "poetry.lock" and _POETRY_1_LOCK.search(data):
        command = _POETRY_1_COMMAND
    if name not in REFRESHED_BY and name not in command and not command.startswith("pip-compile"):
        command += f" -o {shlex.quote(f'./{name}')}"
    # A generator's header has paths from where it was run, often above this file's folder.
    above = next((f for f in _tails(folder) if f"{f}/" in command), "")
    return Lock(path, data, in_folder(folder.removesuffix(above).rstrip("/"), command))


def in_folder(folder: str, command: str) -> str:
    return f"(cd {shlex.quote(f'./{folder}')} && {command})" if folder else command


def _tails(folder: str) -> list[str]:
    parts = folder.split("/") if folder else []
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _generator(text: str) -> str | None:
    header = _GENERATOR.search(text, 0, 1000)
    if not header or "autogenerated" not in text[: header.start()]:
        return None
    try:
        # Quoted anew, so that whatever the header holds stays an argument.
        return shlex.join(shlex.split(header[1]))
    except ValueError:
        return None
