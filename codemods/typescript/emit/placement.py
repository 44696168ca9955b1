"""Where a file's helper module goes, and how the file imports it."""

import posixpath
import re
from dataclasses import dataclass
from itertools import count

from codemods.model.files import SCRIPT_ENDINGS
from codemods.model.tree import folders_above
from codemods.typescript.editing.imports import is_module
from codemods.typescript.links import links
from codemods.typescript.packages import join, table
from codemods.typescript.project import Project
from codemods.typescript.syntax import Source

SIGNATURE = "Written by supervisor-migrate"
# The first release's helpers have the same names and other shapes, so nothing is added to them.
HEADER = f"// Agents as a supervisor's tools. {SIGNATURE} (helpers 2), and yours to change."
VERSION = re.compile(rf"{SIGNATURE} \(helpers 2\)".encode())
HOMES = ("package.json", "tsconfig.json", "deno.json")
BUILT_ENDINGS = {".ts": ".js", ".mts": ".mjs", ".cts": ".cjs"}


@dataclass(frozen=True)
class Placement:
    path: str
    specifier: str
    is_module: bool
    is_held: bool = False


def is_helper_module(source: Source) -> bool:
    """Of any release. The owner may have removed the header."""
    return (
        SIGNATURE.encode() in source.data or b"function createHandoffBackMessages(" in source.data
    )


class Modules:
    """The helper modules of a project: one for all the files that are sure to ship together."""

    def __init__(self, project: Project, users: list[str]) -> None:
        """`users` are the files that are expected to need helpers."""
        self._project, self._users = project, users
        # Each path, with whether it is an ES module.
        self._known = {
            source.path: is_module(project, source)
            for source in project.sources(project.mentioning(SIGNATURE))
            if VERSION.search(source.data) and not source.error_line
        }

    def place(self, source: Source) -> Placement:
        ending = _ending(source.path)
        as_module = source.typed or is_module(self._project, source)
        usable = (
            path
            for path, kind in self._known.items()
            if (kind, _ending(path)) == (as_module, ending) and self._reaches(source.path, path)
        )
        path = next(usable, None) or self._free_path(self._shared_folder(source.path), ending)
        self._known[path] = as_module
        stem = path.removesuffix(ending)
        relative = posixpath.relpath(f"/{stem}", f"/{posixpath.dirname(source.path)}")
        specifier = relative if relative.startswith("../") else f"./{relative}"
        written = _import_ending(self._project, source, ending, as_module)
        return Placement(path, specifier + written, as_module)

    def _unit(self, path: str) -> tuple[str, str]:
        """The folder of the file's nearest manifest or compiler settings, and the one below it."""
        exists = self._project.tree.exists
        homes = (f for f in folders_above(path) if any(exists(join(f, name)) for name in HOMES))
        home = next(homes, posixpath.dirname(path))
        return home, posixpath.dirname(path).removeprefix(home).lstrip("/").partition("/")[0]

    def _reaches(self, user: str, module: str) -> bool:
        """A build may leave out any other folder, but scripts and tests can rely on `src`."""
        home, top = self._unit(user)
        return self._unit(module) in ((home, top), (home, "src")) or module.startswith(
            join(self._unrouted(user), "subagents")
        )

    def _shared_folder(self, path: str) -> str:
        alike = [user for user in self._users if _ending(user) == _ending(path)]
        home, top = self._unit(path)
        group = [user for user in alike if self._unit(user) == (home, "src")]
        group = group or [user for user in alike if self._unit(user) == (home, top)]
        group += [path] * (not group or self._unit(group[0]) == (home, top))
        return posixpath.commonpath([f"/{self._unrouted(user)}" for user in group]).lstrip("/")

    def _unrouted(self, path: str) -> str:
        """The file's folder, unless a framework would serve each file there as a route."""
        packages = self._project.packages
        manifest = packages.manifest_of(path)
        home = posixpath.dirname(manifest or "")
        is_next = manifest and "next" in table(packages.json(manifest), "dependencies")
        routes = [r"(src/)?(?=pages/)"] if is_next else []
        routes += [r"(?=api/)"] if self._project.tree.exists(join(home, "vercel.json")) else []
        routes += [r"netlify/(?=functions/)", r"server/(?=(api|routes)/[^/]+\.(get|post)\.)"]
        routed = re.match("|".join(routes), path.removeprefix(f"{home}/") if home else path)
        return join(home, routed[0]) if routed else posixpath.dirname(path)

    def _free_path(self, folder: str, ending: str) -> str:
        tree = self._project.tree
        taken = {p.lower() for p in (*tree.paths(), *self._known) if posixpath.dirname(p) == folder}
        stems = (join(folder, f"subagents{number if number > 1 else ''}") for number in count(1))
        # With another ending, or as a folder, the name could still catch an import.
        rivals = ("", ".json", *SCRIPT_ENDINGS)
        return next(
            stem + ending
            for stem in stems
            if not any((stem + e).lower() in taken or tree.exists(stem + e) for e in rivals)
        )


def _ending(path: str) -> str:
    return posixpath.splitext(path)[1].removesuffix("x")


def _import_ending(project: Project, source: Source, ending: str, as_module: bool) -> str:
    built = BUILT_ENDINGS.get(ending, ending)
    habit = _habit(project, source)
    if source.typed and habit in BUILT_ENDINGS:
        return ending
    if ending not in (".ts", ".js") or habit:
        return built
    manifest = project.packages.manifest_of(source.path)
    in_module_package = manifest and project.packages.json(manifest).get("type") == "module"
    options = project.packages.compiler_options(source.path)
    resolution = str(options.get("moduleResolution") or options.get("module")).lower()
    if not source.typed:
        is_bundled = habit == "" or resolution == "bundler"
        return built if as_module and not is_bundled else ""
    strict = re.fullmatch(r"node(\d\d|next)", resolution) and resolution != "node10"
    return (
        built
        if in_module_package and (strict or (habit is None and resolution != "bundler"))
        else ""
    )


def _habit(project: Project, source: Source) -> str | None:
    """The ending of the relative imports in the file, or else nearby. None if there are none."""
    folder = posixpath.dirname(source.path)
    ending = posixpath.splitext(source.path)[1]
    nearby = [
        p for p in project.tree.paths() if posixpath.dirname(p) == folder and p.endswith(ending)
    ]
    for path in [source.path, *nearby[:20]]:
        other = project.source(path)
        for link in other.derived(links) if other else []:
            written = posixpath.splitext(link.module)[1]
            if link.module.startswith(".") and written in SCRIPT_ENDINGS:
                return written
            if link.module.startswith(".") and project.is_file(project.module_of(link)):
                return ""
    return None
