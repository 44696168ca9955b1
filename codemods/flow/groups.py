"""Chooses the files to analyse, and splits the supervisors into groups that share none.

Each group has a solver and a budget of its own, so that a large app beside small ones, or a great
many small ones, cannot leave the others unanalysed.
"""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from codemods.model import ir
from codemods.model.facts import Escape
from codemods.model.files import bytes_of, holds_helpers
from codemods.model.findings import Location
from codemods.model.served import ServedGraph
from codemods.model.tree import SourceTree


class Loader(NamedTuple):
    """A file that cannot be followed, and may take a graph from the file at `path`."""

    path: str
    location: Location
    how: Escape


@dataclass
class Group:
    """Supervisors whose users have files in common."""

    sites: list[Location]
    # The files whose every function is walked.
    roots: list[str]
    loaders: list[Loader] = field(default_factory=list)
    served: list[ServedGraph] = field(default_factory=list)
    # The files that become roots if a supervisor turns out to have a checkpointer.
    checkpoint_readers: list[str] = field(default_factory=list)


def find_groups(
    program: ir.Program, tree: SourceTree, served: Sequence[ServedGraph]
) -> list[Group]:
    groups = _connected_groups(program)
    group_of = {path: group for group in groups for path in group.roots}
    for loader in _loaders(program, tree, group_of):
        group_of[loader.path].loaders.append(loader)
    for graph in served:
        if graph.path in group_of:
            group_of[graph.path].served.append(graph)
    for path in _jumping_files(program, tree):
        for group in groups:
            if group_of.get(path) is not group:
                group.roots.append(path)
    checkpoint_readers = list(_checkpoint_readers(program, tree))
    for group in groups:
        group.checkpoint_readers = checkpoint_readers
    return groups


def with_importers(program: ir.Program, paths: Iterable[str]) -> list[str]:
    """These files, and those that import them, however indirectly."""
    found = dict.fromkeys(paths)
    waiting = list(found)
    while waiting:
        for importer in program.importers(waiting.pop()):
            if importer not in found:
                found[importer] = None
                waiting.append(importer)
    return list(found)


def _connected_groups(program: ir.Program) -> list[Group]:
    """Put two supervisors into one group if some file imports both, however indirectly."""
    paths = with_importers(program, (site.path for site in program.sites))
    neighbours: dict[str, list[str]] = {path: [] for path in paths}
    for path in paths:
        for importer in program.importers(path):
            neighbours[path].append(importer)
            neighbours[importer].append(path)
    groups: list[Group] = []
    group_of: dict[str, Group] = {}
    for path in paths:
        if path not in group_of:
            groups.append(Group([], []))
            waiting = [path]
            while waiting:
                member = waiting.pop()
                if member not in group_of:
                    group_of[member] = groups[-1]
                    waiting += neighbours[member]
        group_of[path].roots.append(path)
    for site in program.sites:
        group_of[site.path].sites.append(site)
    return groups


def _jumping_files(program: ir.Program, tree: SourceTree) -> Iterator[str]:
    """The files that send a command to a parent graph. A worker may load one by name."""
    for path in tree.containing([b"langgraph"], program.endings):
        if b"Command.PARENT" in bytes_of(tree, path) and not holds_helpers(tree, path):
            yield path


def _checkpoint_readers(program: ir.Program, tree: SourceTree) -> Iterator[str]:
    """The files that take checkpoints apart, less those that define a checkpointer."""
    for path in tree.containing([b"channel_values", b"checkpoint_ns"], program.endings):
        if b"BaseCheckpointSaver" not in bytes_of(tree, path) and not holds_helpers(tree, path):
            yield path


def _loaders(program: ir.Program, tree: SourceTree, paths: Iterable[str]) -> Iterator[Loader]:
    """Find the files that name one of these modules, and load modules by name or cannot be read."""
    paths_named: dict[bytes, list[str]] = {}
    for path in paths:
        paths_named.setdefault(_module_name(path).encode(), []).append(path)
    for other, how, names in _unfollowed_files(program, tree, list(paths_named)):
        for name in names:
            for path in paths_named[name]:
                if path != other:
                    yield Loader(path, Location(other), how)


def _unfollowed_files(
    program: ir.Program, tree: SourceTree, names: list[bytes]
) -> Iterator[tuple[str, Escape, list[bytes]]]:
    """Each file whose imports are not known, with why, and with those of the names that it has."""
    for path in tree.containing(program.loaders, program.endings):
        if path not in program.unreadable:
            data = bytes_of(tree, path)
            yield path, Escape.LOADER, [name for name in names if name in data]
    for path in tree.containing(names, program.endings):
        data = bytes_of(tree, path)
        if path in program.unreadable or not data:
            yield path, Escape.UNREADABLE_FILE, [name for name in names if name in data or not data]
    for name in names:
        for path in tree.out_of_reach(name, program.endings):
            yield path, Escape.UNREADABLE_FILE, [name]


def _module_name(path: str) -> str:
    """The last part of the name by which a file is imported."""
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    if folder and name in ("__init__", "index"):
        return posixpath.basename(folder)
    return name
