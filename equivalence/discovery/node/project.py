"""The files of a TypeScript or JavaScript project, and which of them import which."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from equivalence.discovery.sources import reached_from, source_files
from equivalence.probes.python.environment import SECRET, SWITCH

TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
SUFFIXES = (*TYPESCRIPT, ".js", ".jsx", ".mjs", ".cjs")
LIBRARY = b"@langchain/langgraph-supervisor"
SIGNS_OF_MIGRATION = re.compile(
    rb"(subagent|task|handoff)Tool|agentNode|[sS]upervisor(Graph|Arguments)|transfer_to_"
)
IMPORT = re.compile(rb"""\b(?:from|import|require)\s*\(?\s*["']((?:\.|[@~#]/)[^"'\n]*)["']""")
PACKAGE = re.compile(
    rb"""(?m)(?:^\s*(?:import(?!\s+type\b)|export(?!\s+type\b))\b(?:[^;"'`()]*\bfrom)?"""
    rb"""|\b(?:import|require)\()\s*["']((?:@[\w.-]+/)?\w[\w.-]*)["'/]"""
)
VARIABLE = r"""process\.env(?:\.|\[["'])(?P<name>[A-Z][A-Z0-9_]+)\b(?:["']\])?"""
GIVES_UP = r"[^{}]{0,200}\{?[^{}]{0,300}\b(?:throw|process\.exit)\b"
WITHOUT_DEFAULT = re.compile(rf"{VARIABLE}(?!\s*(?:\|\||\?\?))")
INSISTED_ON = (
    re.compile(rf"{VARIABLE}!(?!=)"),
    re.compile(rf"!{VARIABLE}(?={GIVES_UP})"),
    re.compile(rf"\b(\w+) = {VARIABLE}(?=;?\n(?s:.){{0,500}}?!\1\b{GIVES_UP})"),
    re.compile(r"\b(?P<name>[A-Z][A-Z0-9_]+): z\.(?!.*(?:optional|default|enum|nullish))"),
)
ALIAS = re.compile(r"[@~#]/")
TEST = re.compile(r"(^|/)(__tests__|__mocks__)/|\.(test|spec|d)\.\w+$")


def _module(path: str) -> str:
    return re.sub(r"(/index)?(\.[cm]?[jt]sx?)?$", "", path, count=1)


class Project:
    """Files are named by their path from the folder, with forward slashes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        paths = {p.relative_to(folder).as_posix(): p for p in source_files(folder, SUFFIXES)}
        self.sources = {name: p.read_bytes() for name, p in paths.items() if not TEST.search(name)}

    def using_library(self) -> list[str]:
        return [name for name, source in self.sources.items() if LIBRARY in source]

    def looking_migrated(self) -> list[str]:
        return [name for name, source in self.sources.items() if SIGNS_OF_MIGRATION.search(source)]

    @cached_property
    def _imports(self) -> dict[str, list[str]]:
        """Importing files by module. An aliased module is keyed by the end of its path."""
        importers = defaultdict(list)
        for name, source in self.sources.items():
            for match in IMPORT.findall(source):
                target = match.decode(errors="replace")
                if ALIAS.match(target):
                    module = target[1:]
                else:
                    module = posixpath.normpath(posixpath.join(posixpath.dirname(name), target))
                importers[_module(module)].append(name)
        return importers

    def importers(self, file: str) -> list[str]:
        """The files that import `file`, directly or not, nearest first."""
        return reached_from(file, self._direct_importers)

    def packages(self, files: Iterable[str], among: Iterable[str] | None = None) -> list[str]:
        """What these files, and those `among` the files that they import, take from packages."""
        starts = set(files)
        candidates = self.sources if among is None else among
        used = [name for name in candidates if starts.intersection([name, *self.importers(name)])]
        found = {name.decode() for file in used for name in PACKAGE.findall(self.sources[file])}
        # With `baseUrl` or `paths`, a file of the project is imported as a package is.
        own = {part.partition(".")[0] for name in self.sources for part in name.split("/")}
        folders = {self.folder / above for file in used for above in Path(file).parents}
        configs = (config for folder in folders for config in folder.glob("[tj]sconfig*.json"))
        aliases = b"".join(config.read_bytes() for config in configs if config.is_file())
        return sorted(
            name
            for name in found - own - {"bun"}
            if f'"{name.partition("/")[0]}/*"'.encode() not in aliases
            and f'"{name}'.encode() not in aliases
        )

    def required_variables(self) -> list[str]:
        """Node runs a module only once, so these cannot be learnt from its failures."""
        names: set[str] = set()
        for source in (data for data in self.sources.values() if b"process.env" in data):
            text = source.decode(errors="replace")
            names.update(filter(SECRET.search, WITHOUT_DEFAULT.findall(text)))
            names.update(found["name"] for kind in INSISTED_ON for found in kind.finditer(text))
        return sorted(name for name in names if not SWITCH.search(name))

    def _direct_importers(self, file: str) -> list[str]:
        own = _module(file)
        aliases = (f"/{own}"[slash.start() :] for slash in re.finditer("/", f"/{own}"))
        return [name for module in (own, *aliases) for name in self._imports.get(module, ())]

    def served_graphs(self, file: str) -> list[tuple[str, str]]:
        """The files and exports named by each langgraph.json in the folders above `file`."""
        graphs = []
        for parent in Path(file).parents:
            try:
                listed = json.loads((self.folder / parent / "langgraph.json").read_bytes())
                targets = [
                    g["path"] if isinstance(g, dict) else g for g in listed["graphs"].values()
                ]
                pairs = [target.partition(":")[::2] for target in targets]
            except (OSError, ValueError, LookupError, TypeError, AttributeError):
                continue
            for path, name in pairs:
                graphs.append((posixpath.normpath((parent / path).as_posix()), name or "default"))
        return graphs
