"""Requirements in files that are not edited: a Dockerfile, setup.py, a script."""

import posixpath
import re
from collections.abc import Iterator

from packaging.utils import canonicalize_name

from codemods.model.findings import Location
from codemods.python.upgrade.manifests.model import Declaration
from codemods.python.upgrade.manifests.poetry import from_poetry
from codemods.python.upgrade.manifests.text import searchable

# These say what a project installs, as a requirements file does.
OTHER_MANIFESTS = (
    "setup.py",
    "setup.cfg",
    "environment.yml",
    "environment.yaml",
    "pixi.toml",
)
_INSTALLERS = re.compile(
    r"(?:Docker|Container|Make|[Jj]ust|Proc)file|\.dockerfile$|^(?:nox|Snake)file"
    r"|\.(?:sh|bat|ps1|ya?ml|toml|ini)$|^langgraph\.json$|^README"
)
_REQUIREMENT = re.compile(
    r"""(?<![\w./@-])(lang(?:chain|graph)[\w-]*)(?![\w/-]|\.\w)(?:\[[\w, -]*\])?"""
    r"""(?:["']? *= *(?:\{ *version *= *)?["'])?((?: *,? *(?:[<>=~!^]=?|(?<=["'])) *\d[\w.*]*)*)""",
    re.IGNORECASE,
)
_NOT_A_REQUIREMENT = re.compile(r"\s*(?:#|(?:name|description|keywords)\s*[=:]|from |import )")
_INSTALL_COMMAND = re.compile(r"\b(?:pip3? install|uv add|poetry add)\b")
_SCRIPT_BLOCK = re.compile(r"^# /// script\s*$(.*?)^# ///\s*$", re.MULTILINE | re.DOTALL)


def may_install(path: str) -> bool:
    name = posixpath.basename(path)
    return name in OTHER_MANIFESTS or bool(_INSTALLERS.search(name))


def mentions(path: str, data: bytes) -> Iterator[Declaration]:
    """Yield the LangChain packages that a file names, with any versions after them."""
    is_prose = posixpath.basename(path).startswith("README")
    for number, line in enumerate(searchable(data).split("\n"), 1):
        if _INSTALL_COMMAND.search(line) if is_prose else not _NOT_A_REQUIREMENT.match(line):
            yield from in_line(line.partition(" #")[0], Location(path, number))


def script_mentions(path: str, data: bytes) -> Iterator[Declaration]:
    """Yield the LangChain packages in a script's inline metadata."""
    text = searchable(data) if b"# /// script" in data else ""
    if block := _SCRIPT_BLOCK.search(text):
        for number, line in enumerate(block[1].split("\n"), text.count("\n", 0, block.start()) + 1):
            yield from in_line(line, Location(path, number))


def in_line(line: str, location: Location) -> Iterator[Declaration]:
    for name, versions in _REQUIREMENT.findall(line):
        yield Declaration(canonicalize_name(name), from_poetry(versions.strip(" ,")), location)
