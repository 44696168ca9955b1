"""The graphs that a project's langgraph.json gives to a server."""

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from codemods.model.files import PYTHON_ENDINGS, SCRIPT_ENDINGS, bytes_of
from codemods.model.findings import Location
from codemods.model.tree import SourceTree, folders_above

# What the server reads when it is given no `--config`.
_DEFAULT_SETTINGS = "langgraph.json"
_USUAL_SETTINGS = re.compile(r"(langgraph|aegra)[^/]*\.json$")


@dataclass(frozen=True)
class ServedGraph:
    """One entry under `graphs`. Clients ask for it by `id`, and `location` is the entry's own."""

    id: str
    # The file that the server loads, and the graph, builder or factory that it takes from there.
    path: str
    variable: str
    location: Location


@lru_cache(maxsize=1)
def served_graphs(tree: SourceTree) -> tuple[ServedGraph, ...]:
    """Read the server's settings. They may have any name: `langgraph dev --config` takes one."""
    found: list[ServedGraph] = []
    for settings in tree.containing([b'"graphs"'], (".json",)):
        found += _graphs_in(tree, settings)
    return tuple(found)


def server_settings(tree: SourceTree) -> dict[str, bytes]:
    """Return the bytes of each file of a server's settings, by path.

    A file with one of the usual names counts even if none of its graphs is found.
    """
    paths = {graph.location.path for graph in served_graphs(tree)}
    paths.update(filter(_USUAL_SETTINGS.search, tree.paths()))
    return {path: bytes_of(tree, path) for path in sorted(paths)}


def is_in_served_project(tree: SourceTree, path: str) -> bool:
    """Tell whether a folder above the file has a langgraph.json."""
    for folder in folders_above(path):
        if tree.exists(posixpath.join(folder, _DEFAULT_SETTINGS)):
            return True
    return False


def _graphs_in(tree: SourceTree, settings: str) -> Iterator[ServedGraph]:
    data = bytes_of(tree, settings)
    for graph_id, entry in _entries(data).items():
        target = entry.get("path") if isinstance(entry, dict) else entry
        if not isinstance(target, str):
            continue
        source, _, variable = target.partition(":")
        if path := _file_named(tree, posixpath.dirname(settings), source):
            location = Location(settings, _line_of(data, graph_id))
            yield ServedGraph(graph_id, path, variable or "default", location)


def _entries(data: bytes) -> dict[str, object]:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        return {}  # No server would start on it.
    graphs = document.get("graphs") if isinstance(document, dict) else None
    return graphs if isinstance(graphs, dict) else {}


def _file_named(tree: SourceTree, folder: str, source: str) -> str | None:
    """Find the file that an entry names, by a path from `folder` or as a Python module."""
    if source.endswith((*PYTHON_ENDINGS, *SCRIPT_ENDINGS)):
        path = posixpath.normpath(posixpath.join(folder, source.replace("\\", "/")))
        return path if tree.exists(path) else None
    stem = source.replace(".", "/")
    endings = (f"/{stem}.py", f"/{stem}/__init__.py")
    modules = [path for path in tree.paths() if f"/{path}".endswith(endings)]

    def distance(path: str) -> tuple[int, int]:
        return -len(posixpath.commonpath([folder, path])), path.count("/")

    # The module is in a package that the server installs, most likely the nearest.
    return min(modules, key=distance, default=None)


def _line_of(data: bytes, graph_id: str) -> int:
    table = data.find(b'"graphs"')
    key = data.find(json.dumps(graph_id, ensure_ascii=False).encode(errors="replace"), table)
    return data.count(b"\n", 0, max(key, table)) + 1
