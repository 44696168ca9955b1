"""Reads the manifests that are TOML: pyproject.toml for uv, Poetry or PDM, a Pipfile, pixi.toml."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name
from poetry.core.factory import Factory

from codemods.knowledge.formats import load_toml
from codemods.python.upgrade.manifests.poetry import from_poetry
from codemods.python.upgrade.manifests.text import ManifestText
from migrate.check.install.python.demands import (
    PUBLIC_INDEX,
    Demands,
    Index,
    Requirement,
    Search,
    UnusableSource,
    with_variables,
)
from migrate.check.install.python.pip_lists import requirement_in

Table = Mapping[str, Any]

# Poetry searches these in place of PyPI, and its other sources only where PyPI lacks a package.
POETRY_PRIMARY = ("primary", "default")
PIPFILE_MARKERS = (
    "sys_platform",
    "platform_system",
    "platform_machine",
    "os_name",
    "python_version",
)


def read_table(file: Path) -> dict[str, Any]:
    """Parse a TOML file. One that is not there is empty."""
    return load_toml(ManifestText(file.read_bytes()).text) if file.is_file() else {}


def read_pyproject(file: Path, above: Iterable[Path]) -> Demands:
    """Read pyproject.toml. One of the folders `above` it may hold its workspace."""
    document = read_table(file)
    project, tools = document.get("project", {}), document.get("tool", {})
    groups = {**project.get("optional-dependencies", {}), **document.get("dependency-groups", {})}
    demands = Demands(
        main=_standard(project.get("dependencies", ()), file),
        optional=_standard((line for group in groups.values() for line in group), file),
        uv_reads_it=True,
    )
    with_uv_source = _with_uv_source([file.parent, *above])
    for listed in (demands.main, demands.optional):
        listed[:] = [replace(one, has_uv_source=one.name in with_uv_source) for one in listed]
    if poetry := tools.get("poetry"):
        _add_poetry(demands, poetry, file)
    elif "pdm" in tools or file.with_name("pdm.lock").exists():
        _add_pdm_sources(demands, tools.get("pdm", {}), file)
    elif pixi := tools.get("pixi"):
        demands.search = _pixi_search(pixi)
    else:
        demands.is_for_pip = "uv" not in tools and not file.with_name("uv.lock").exists()
    return demands


def _with_uv_source(folders: Iterable[Path]) -> set[str]:
    names: set[str] = set()
    for folder in folders:
        uv = read_table(folder / "pyproject.toml").get("tool", {}).get("uv", {})
        names.update(map(canonicalize_name, uv.get("sources", ())))
    return names


def registries_in(uv_lock: Path) -> list[Index]:
    """List the indexes from which a uv.lock took its packages."""
    packages = read_table(uv_lock).get("package", ())
    urls = {package.get("source", {}).get("registry", "") for package in packages}
    return [Index(url) for url in sorted(urls) if "://" in url]


def _standard(lines: Iterable[object], file: Path) -> list[Requirement]:
    """Read PEP 508 strings. PDM writes the project's folder in them as a variable."""
    found = []
    for line in lines:
        if not isinstance(line, str):
            continue  # One group includes another, which is read too.
        in_place = line.replace("file:///${PROJECT_ROOT}", file.parent.as_uri())
        if requirement := requirement_in(with_variables(in_place, file.name)):
            found.append(requirement)
    return found


def _add_poetry(demands: Demands, poetry: Table, file: Path) -> None:
    indexes = _add_poetry_sources(demands, poetry.get("source", ()), file)
    has_standard_list = bool(demands.main)
    demands.uv_reads_it = has_standard_list
    in_standard_list = {requirement.name for requirement in demands.main}
    for requirement, entry in _poetry_list(poetry.get("dependencies", {}), indexes, file):
        if not has_standard_list:
            (demands.optional if entry.get("optional") else demands.main).append(requirement)
        elif requirement.has_own_source:
            # Beside [project], Poetry's table only says where a package comes from.
            is_main = requirement.name in in_standard_list
            (demands.main if is_main else demands.optional).append(requirement)
    tables = [group.get("dependencies", {}) for group in poetry.get("group", {}).values()]
    for table in [poetry.get("dev-dependencies", {}), *tables]:
        demands.optional += (found for found, _ in _poetry_list(table, indexes, file))


def _add_poetry_sources(demands: Demands, sources: Iterable[Table], file: Path) -> dict[str, Index]:
    """Set the order of search, and return every source by its name."""
    indexes = {"pypi": Index(PUBLIC_INDEX, "pypi")}
    primary, supplemental = [], []
    for source in sources:
        name = source["name"].lower()
        indexes[name] = Index(source.get("url", PUBLIC_INDEX), name)
        priority = source.get("priority", "secondary" if source.get("secondary") else "primary")
        if priority in POETRY_PRIMARY:
            primary.append(indexes[name])
        elif priority != "explicit":
            supplemental.append(indexes[name])
    # A supplemental source goes first too: what it has must not be taken from a stranger.
    demands.search = Search([*primary[:-1], *supplemental], primary[-1] if primary else None)
    searched = {*primary, *supplemental}
    # Only the lock file tells that a package's own dependency came from an explicit source.
    for package in read_table(file.with_name("poetry.lock")).get("package", ()):
        index = indexes.get(package.get("source", {}).get("reference", "").lower())
        if index and index not in searched:
            name = canonicalize_name(package["name"])
            demands.optional.append(Requirement(name, name, index))
    return indexes


def _poetry_list(
    table: Table, indexes: Mapping[str, Index], file: Path
) -> Iterator[tuple[Requirement, Table]]:
    for name, written in table.items():
        if name.lower() == "python":
            continue
        for alternative in written if isinstance(written, list) else [written]:
            entry = {"version": alternative} if isinstance(alternative, str) else alternative
            index = _named_index(entry.get("source", "").lower(), indexes, name, file)
            yield replace(_poetry_requirement(name, entry, file), index=index), entry


def _poetry_requirement(name: str, entry: Table, file: Path) -> Requirement:
    if "path" in entry and not (file.parent / entry["path"]).exists():
        raise UnusableSource(file.name, f"takes {name} from {entry['path']}, which is not there")
    dependency = Factory.create_dependency(name, {"version": "*", **entry}, root_dir=file.parent)
    if dependency.is_direct_origin():
        return Requirement(dependency.name, dependency.to_pep_508(), is_direct=True)
    # Poetry's own text for "^1 || ^3" is none that uv reads.
    text = f"{dependency.complete_pretty_name}{from_poetry(entry.get('version', '*'))}"
    if not dependency.marker.is_any():
        text += f" ; {dependency.marker}"
    return Requirement(dependency.name, text)


def _named_index(name: str, indexes: Mapping[str, Index], package: str, file: Path) -> Index | None:
    if not name:
        return None
    if name not in indexes:
        raise UnusableSource(file.name, f"takes {package} from {name}, and lists no such source")
    return indexes[name]


def _add_pdm_sources(demands: Demands, pdm: Table, file: Path) -> None:
    sources = {source["name"]: dict(source) for source in pdm.get("source", ())}
    local = read_table(file.with_name("pdm.toml")).get("pypi", {})
    for name, source in {"pypi": local, **local}.items():
        if isinstance(source, dict) and "url" in source:
            sources[name] = {**sources.get(name, {}), **source}
    for name, source in sources.items():
        if "url" not in source:
            raise UnusableSource(file.name, f"gives no address for the source {name}")
        if source.get("exclude_packages"):
            raise UnusableSource(file.name, f"has exclude_packages for {name}, which uv lacks")
        url = with_variables(source["url"], file.name)
        index = Index(url, name, is_flat=source.get("type") == "find_links")
        if name == "pypi":
            demands.search.default = index
        else:
            demands.search.indexes.append(index)
        patterns = source.get("include_packages", ())
        demands.main = _tied(demands.main, patterns, index)
        demands.optional = _tied(demands.optional, patterns, index)


def _tied(requirements: list[Requirement], patterns: list[str], index: Index) -> list[Requirement]:
    """Tie the requirements whose names match a pattern to the index."""
    tied = []
    for requirement in requirements:
        matches = any(fnmatch(requirement.name, canonicalize_name(one)) for one in patterns)
        is_free = not requirement.has_own_source
        tied.append(replace(requirement, index=index) if matches and is_free else requirement)
    return tied


def read_pipfile(file: Path) -> Demands:
    """Read a Pipfile. Pipenv searches its first source, and another only where that is named."""
    document = read_table(file)
    indexes = {}
    for source in document.get("source", ()):
        name = source.get("name", "")
        indexes[name] = Index(with_variables(source["url"], file.name), name)
    default, *others = indexes.values() or [None]
    # Older releases of Pipenv searched them all, and projects still rely on that.
    search = Search([index for index in others if index], default)
    indexes.setdefault("pypi", Index(PUBLIC_INDEX, "pypi"))

    def listed(section: str) -> list[Requirement]:
        entries = document.get(section, {}).items()
        return [_pipfile_requirement(name, entry, indexes, file) for name, entry in entries]

    return Demands(listed("packages"), listed("dev-packages"), search)


def _pipfile_requirement(
    name: str, written: str | Table, indexes: Mapping[str, Index], file: Path
) -> Requirement:
    entry: Table = {"version": written} if isinstance(written, str) else written
    text = name
    if extras := entry.get("extras"):
        text += f"[{','.join(extras)}]"
    address = _pipfile_address(entry, file)
    text += f" @ {address}" if address else str(from_poetry(entry.get("version", "*")))
    markers = [f"{key} {entry[key]}" for key in PIPFILE_MARKERS if key in entry]
    if "markers" in entry:
        markers.append(f"({entry['markers']})")
    if markers:
        text += f" ; {' and '.join(markers)}"
    index = _named_index(entry.get("index", ""), indexes, name, file)
    return Requirement(canonicalize_name(name), text, index, is_direct=bool(address))


def _pipfile_address(entry: Table, file: Path) -> str:
    if other := next((system for system in ("hg", "svn", "bzr") if system in entry), None):
        raise UnusableSource(file.name, f"takes a package from {other}, which uv lacks")
    if "git" in entry:
        address = f"git+{entry['git'].removeprefix('git+')}"
        if "ref" in entry:
            address += f"@{entry['ref']}"
        if "subdirectory" in entry:
            address += f"#subdirectory={entry['subdirectory']}"
        return with_variables(address, file.name)
    place = with_variables(entry.get("file") or entry.get("path") or "", file.name)
    if not place or "://" in place:
        return place
    return (file.parent / place).resolve().as_uri()


def read_pixi_file(file: Path) -> Demands:
    """Read the indexes of pixi.toml. Its packages are mostly conda's, with names of their own."""
    return Demands(search=_pixi_search(read_table(file)))


def _pixi_search(pixi: Table) -> Search:
    options = pixi.get("pypi-options", {})
    default = Index(options["index-url"]) if "index-url" in options else None
    return Search([*map(Index, options.get("extra-index-urls", ()))], default)
