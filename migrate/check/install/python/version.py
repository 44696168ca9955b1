"""Finds the Python that a project is deployed on."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from packaging.specifiers import SpecifierSet

from codemods.python.upgrade.manifests.text import searchable

# Those that deploy come before those that only set up a developer's machine.
NAMED_IN = {
    "langgraph.json": r'"python_version"\s*:\s*"(3\.\d+)',
    "runtime.txt": r"python-(3\.\d+)",
    ".python-version": r"(?m)^[a-z@-]*(3\.\d+)",
    ".tool-versions": r"(?m)^python +(3\.\d+)",
    "Pipfile": r'python_(?:full_)?version\s*=\s*"(3\.\d+)',
    "environment.yml": r"- *python *==? *(3\.\d+)",
}
DOCKERFILES = ("*Dockerfile*", "*Containerfile*", "*.dockerfile", "docker/*Dockerfile*")
BEHIND_SHIMS = ("versions/3.1[0-9]*/bin", "installs/python/3.1[0-9]*/bin")
_BUILD_ARGUMENT = re.compile(r"""(?mi)^ARG +(\w+)=["']?([^\s"']+)""")
_BASE_IMAGE = re.compile(r"(?mi)^FROM +(?:--\S+ +)*(\S+)")
# As in python:3.12-slim, uv:python3.12-bookworm and langgraph-api:3.12.
_PYTHON_IN_IMAGE = re.compile(r"(?:python|langgraph-api|\bpy)[:-]?(?:\d-)?(3\.\d+)")


class WantedPython(NamedTuple):
    versions: SpecifierSet
    # The file that names one minor version, if any does.
    named_in: Path | None = None


def wanted_python(folders: Iterable[Path], allowed: SpecifierSet) -> WantedPython:
    """Take the minor version that the nearest folder names, if the manifests allow it."""
    for folder in folders:
        for version, file in _named_versions(folder):
            if f"{version}.99" in allowed:
                return WantedPython(SpecifierSet(f"=={version}.*"), file)
    return WantedPython(allowed)


def dockerfiles_in(folder: Path) -> list[Path]:
    """List the folder's Dockerfiles, the one with the plain name first."""
    found = {file for pattern in DOCKERFILES for file in folder.glob(pattern) if file.is_file()}
    return sorted(found, key=lambda file: (len(file.name), file))


def search_path() -> str:
    """Make a PATH with the Pythons of pyenv, asdf and mise before their shims, which hide most."""
    folders = []
    for folder in map(Path, os.get_exec_path()):
        if folder.name == "shims":
            folders += sorted(found for kept in BEHIND_SHIMS for found in folder.parent.glob(kept))
        folders.append(folder)
    return os.pathsep.join(map(str, folders))


def _named_versions(folder: Path) -> Iterator[tuple[str, Path]]:
    for file in dockerfiles_in(folder):
        if version := _version_of_image(searchable(file.read_bytes())):
            yield version, file
    for name, pattern in NAMED_IN.items():
        file = folder / name
        if file.is_file() and (named := re.search(pattern, searchable(file.read_bytes()))):
            yield named[1], file


def _version_of_image(dockerfile: str) -> str | None:
    """Find the version in the last base image that names one, since the last stage is what runs."""
    for name, default in _BUILD_ARGUMENT.findall(dockerfile):
        dockerfile = dockerfile.replace(f"${{{name}}}", default).replace(f"${name}", default)
    for image in reversed(_BASE_IMAGE.findall(dockerfile)):
        if version := _PYTHON_IN_IMAGE.search(image):
            return version[1]
    return None
