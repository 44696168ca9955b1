"""Reads what pip would install: requirements files, a notebook's commands, a conda file's list."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from packaging.requirements import InvalidRequirement
from packaging.requirements import Requirement as Parsed
from packaging.utils import canonicalize_name

from codemods.knowledge.formats import load_yaml
from codemods.python.notebooks import NotebookDocument
from codemods.python.upgrade.manifests.notebook import package_words
from codemods.python.upgrade.manifests.text import searchable
from migrate.check.install.python.demands import (
    Demands,
    Requirement,
    UnusableSource,
    release,
    with_variables,
)
from migrate.check.install.python.pip_options import search_in_options

_CONTINUATION = re.compile(r"\\\r?\n")
_COMMENT = re.compile(r"(^|\s)#.*")
_INCLUDE = re.compile(r"""(-r|-c|--requirement|--constraint)[\s=]*["']?(.+?)["']?""")
_EDITABLE = re.compile(r"(-e|--editable)[\s=]+")
_OPTIONS = re.compile(r"\s--[a-z]")
_HASH = re.compile(r"--hash[\s=]+sha256:(\w+)")
_PATH_OR_URL = re.compile(r"[./~]|[\w+]+:[/\\]|\S+\.(whl|zip|tar\.gz)$|[\w.-]+/")
# `pip freeze` in a conda environment gives the folder in which conda's makers built a package.
_BUILT_BY_CONDA = re.compile(r"file:.*/(feedstock_root|croot|conda-bld)/")
_PIP_COMMAND = re.compile(r"\b(?:pip[\d.]* +install|uv +add)\b.*")


def read_requirements_file(file: Path) -> Demands:
    demands = Demands(uv_reads_it=True, is_for_pip=True)
    _add_lines(demands, _lines_of(file), file, {file.resolve()})
    return demands


def read_notebook(file: Path) -> Demands:
    demands = Demands(is_for_pip=True)
    code = NotebookDocument(file.read_bytes()).text
    for command in _PIP_COMMAND.findall(_CONTINUATION.sub(" ", code)):
        demands.search = search_in_options(command, file).over(demands.search)
    addresses = {index.url for index in [*demands.search.indexes, demands.search.default] if index}
    words = (word.text for word in package_words(code) if word.text not in addresses)
    _add_lines(demands, words, file, set())
    return demands


def read_conda_file(file: Path) -> Demands:
    """Read the `pip:` list of environment.yml. conda's own names are not PyPI's."""
    demands = Demands(is_for_pip=True)
    document = load_yaml(searchable(file.read_bytes()))
    for entry in document.get("dependencies", ()):
        if isinstance(entry, dict):
            _add_lines(demands, map(str, entry.get("pip", ())), file, set())
    return demands


def requirement_in(line: str) -> Requirement | None:
    """Read one requirement: by name, or a path or a URL."""
    if _PATH_OR_URL.match(line):
        return Requirement("", line, is_direct=True)
    try:
        parsed = Parsed(line)
    except InvalidRequirement:
        return None
    return Requirement(canonicalize_name(parsed.name), line, is_direct=bool(parsed.url))


def _lines_of(file: Path) -> Iterator[str]:
    for line in _CONTINUATION.sub(" ", searchable(file.read_bytes())).splitlines():
        yield _COMMENT.sub("", line).strip()


def _add_lines(demands: Demands, lines: Iterable[str], file: Path, seen: set[Path]) -> None:
    for line in lines:
        if include := _INCLUDE.fullmatch(line):
            is_constraints = include[1] in ("-c", "--constraint")
            _include(demands, include[2], file, seen, is_constraints=is_constraints)
        elif line.startswith("-") and not _EDITABLE.match(line):
            demands.search = search_in_options(line, file).over(demands.search)
        elif line and not _BUILT_BY_CONDA.search(line):
            _add_requirement(demands, _EDITABLE.sub("", line), file)


def _include(
    demands: Demands, name: str, file: Path, seen: set[Path], *, is_constraints: bool
) -> None:
    if "://" in name:
        # uv fetches it with the rest. Its sources could not be kept for a part of the list.
        demands.main.append(
            Requirement("", f"{'-c' if is_constraints else '-r'} {name}", None, True)
        )
        return
    included = (file.parent / name.replace("\\", "/")).resolve()
    if included in seen:
        return
    if not included.is_file():
        raise UnusableSource(file.name, f"includes {name}, which is not in the project")
    before = len(demands.main)
    _add_lines(demands, _lines_of(included), included, seen | {included})
    if is_constraints:
        demands.optional += demands.main[before:]
        del demands.main[before:]


def _add_requirement(demands: Demands, line: str, file: Path) -> None:
    requirement = requirement_in(with_variables(_OPTIONS.split(line)[0].strip(), file.name))
    if not requirement:
        return
    demands.main.append(requirement)
    if (digests := _HASH.findall(line)) and not requirement.is_direct:
        for pin in Parsed(requirement.text).specifier:
            demands.hashes.setdefault(release(requirement.name, pin.version), set()).update(digests)
