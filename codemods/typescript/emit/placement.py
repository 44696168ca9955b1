"""Where a file's helper module goes, and how the file imports it."""

import posixpath
import re
from dataclasses import dataclass
from itertools import count

from codemods.model.files import SCRIPT_ENDINGS
from codemods.typescript.editing.imports import is_module
from codemods.typescript.links import links
from codemods.typescript.packages import join, table
from codemods.typescript.project import Project
from codemods.typescript.syntax import Source

SIGNATURE = "Written by supervisor-migrate"
BUILT_ENDINGS = {".ts": ".js", ".mts": ".mjs", ".cts": ".cjs"}


@dataclass(frozen=True)
class Placement:
    path: str
    specifier: str
    is_module: bool
    is_held: bool = False


def place_helpers(project: Project, source: Source, planned: dict[str, bool]) -> Placement:
    """`planned` holds the helper modules of this run, each with whether it is an ES module."""
    ending = posixpath.splitext(source.path)[1].removesuffix("x")
    as_module = source.typed or is_module(project, source)
    folder = _folder(project, source.path)
    for number in count(1):
        stem = join(folder, "subagents" if number == 1 else f"subagents{number}")
        if _is_usable(project, stem, ending, as_module, planned):
            break
    relative = posixpath.relpath(f"/{stem}", f"/{posixpath.dirname(source.path)}")
    specifier = relative if relative.startswith("../") else f"./{relative}"
    written = _import_ending(project, source, ending, as_module)
    return Placement(stem + ending, specifier + written, as_module)


def _folder(project: Project, path: str) -> str:
    """Beside the file, unless a framework would serve each file there as a route."""
    manifest = project.packages.manifest_of(path)
    home = posixpath.dirname(manifest or "")
    is_next = manifest and "next" in table(project.packages.json(manifest), "dependencies")
    routes = [r"(src/)?(?=pages/)"] if is_next else []
    routes += [r"(?=api/)"] if project.tree.exists(join(home, "vercel.json")) else []
    routes += [r"netlify/(?=functions/)", r"server/(?=(api|routes)/[^/]+\.(get|post)\.)"]
    routed = re.match("|".join(routes), path.removeprefix(f"{home}/") if home else path)
    return join(home, routed[0]) if routed else posixpath.dirname(path)


def _is_usable(
    project: Project, stem: str, ending: str, as_module: bool, planned: dict[str, bool]
) -> bool:
    path = stem + ending
    if path in planned:
        return planned[path] == as_module
    if project.tree.exists(path):
        earlier = project.source(path)
        is_ours = earlier and SIGNATURE.encode() in earlier.data and not earlier.error_line
        return bool(earlier and is_ours and is_module(project, earlier) == as_module)
    # With another ending, or as a folder, the name could still catch an import.
    rivals = [stem, f"{stem}.json", *(stem + other for other in SCRIPT_ENDINGS)]
    folder = posixpath.dirname(stem)
    beside = {p.lower() for p in project.tree.paths() if posixpath.dirname(p) == folder}
    return not any(r in planned or r.lower() in beside or project.tree.exists(r) for r in rivals)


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
