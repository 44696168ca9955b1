"""A tsconfig.json under which the compiler cannot find LangGraph 1.x's subpaths."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from codemods.knowledge.codes.upgrade import MODULE_RESOLUTION
from codemods.knowledge.packages import npm
from codemods.model.findings import Finding, Location
from codemods.typescript.packages import Packages, table
from codemods.typescript.project import ScriptCodebase
from codemods.typescript.upgrade import versions

# These ignore a package's `exports`. Only LangGraph ships no files in their place.
_OLD_MODES = ("node", "node10", "classic")
_COMPILERS = ("tsc", "nest", "next", "ts-node")
_TYPED = (".ts", ".tsx", ".mts", ".cts")


def unresolved_imports(project: ScriptCodebase, paths: Iterable[str]) -> Iterator[Finding]:
    """Name each tsconfig.json under which these files would not compile.

    That is a blocker if a script of the package runs the compiler.
    """
    packages, seen = project.packages, set()
    for path in paths:
        configs = packages.above(path, "tsconfig.json") if path.endswith(_TYPED) else []
        if not configs or configs[0] in seen or not (mode := _old_mode(packages, path, configs[0])):
            continue
        subpaths = (m for m in project.imported_by(path) if m.startswith(f"{npm.GRAPH}/"))
        if subpath := min(subpaths, default=None):
            seen.add(configs[0])
            line = packages.text(configs[0]).partition('"moduleResolution"')
            finding = MODULE_RESOLUTION.at(
                Location(configs[0], line[0].count("\n") + 1 if line[1] else 1),
                f"With `moduleResolution` at `{mode}`, TypeScript cannot find {subpath} of 1.x, "
                f"which {path} imports.",
            )
            scripts = table(packages.json(packages.manifest_of(path) or configs[0]), "scripts")
            compiles = any(word in _COMPILERS for s in scripts.values() for word in str(s).split())
            yield replace(finding, severity="blocker") if compiles else finding


def _old_mode(packages: Packages, path: str, config: str) -> str | None:
    options = packages.compiler_options(path)
    mode = str(options.get("moduleResolution", "")).lower()
    # Before TypeScript 6, CommonJS implies it. A base in another package may say otherwise.
    if not mode and str(options.get("module")).lower() == "commonjs":
        manifest = versions.declaring(packages, path, "typescript")
        release = (
            versions.lowest(versions.declared(packages, manifest)["typescript"])
            if manifest
            else None
        )
        is_own = str(packages.json(config).get("extends", ".")).startswith(".")
        mode = "node10" if is_own and release and release < (6,) else ""
    return mode if mode in _OLD_MODES else None
