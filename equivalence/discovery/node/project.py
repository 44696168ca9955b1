"""The source of a TypeScript or JavaScript app's files."""

import re
from collections.abc import Iterable

from equivalence.discovery.sources import is_test, reached_from, source_files
from equivalence.probes.python.environment import SECRET, SWITCH
from equivalence.settings import Side

TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
SUFFIXES = (*TYPESCRIPT, ".js", ".jsx", ".mjs", ".cjs")
LIBRARY = b"@langchain/langgraph-supervisor"
SIGNS_OF_MIGRATION = re.compile(
    rb"(subagent|task|handoff)Tool|agentNode|[sS]upervisor(Graph|Arguments)|transfer_to_"
)
SPECIFIER = re.compile(
    rb"""(?m)(?:^\s*(?:import(?!\s+type\b)|export(?!\s+type\b))\b(?:[^;"'`()]*\bfrom)?"""
    rb"""|\b(?:import|require)\()\s*["'](((?:@[\w.-]+/)?\w[\w.-]*)(?:/[^"'\n]*)?)["']"""
)
"""An import that may name a package: the whole specifier, and the package's part of it."""
VARIABLE = r"""process\.env(?:\.|\[["'])(?P<name>[A-Z][A-Z0-9_]+)\b(?:["']\])?"""
GIVES_UP = r"[^{}]{0,200}\{?[^{}]{0,300}\b(?:throw|process\.exit)\b"
WITHOUT_DEFAULT = re.compile(rf"{VARIABLE}(?!\s*(?:\|\||\?\?))")
INSISTED_ON = (
    re.compile(rf"{VARIABLE}!(?!=)"),
    re.compile(rf"!{VARIABLE}(?={GIVES_UP})"),
    re.compile(rf"\b(\w+) = {VARIABLE}(?=;?\n(?s:.){{0,500}}?!\1\b{GIVES_UP})"),
    re.compile(r"\b(?P<name>[A-Z][A-Z0-9_]+): z\.(?!.*(?:optional|default|enum|nullish))"),
)


class ScriptFiles:
    """A side's scripts but its tests, by their path from its folder, with forward slashes."""

    def __init__(self, side: Side) -> None:
        self._imports = side.imports
        self.sources: dict[str, bytes] = {}
        for file in source_files(side.folder, SUFFIXES):
            path = file.relative_to(side.folder).as_posix()
            if not is_test(path):
                self.sources[path] = file.read_bytes()

    def using_library(self) -> list[str]:
        return [name for name, source in self.sources.items() if LIBRARY in source]

    def looking_migrated(self) -> list[str]:
        return [name for name, source in self.sources.items() if SIGNS_OF_MIGRATION.search(source)]

    def importers(self, file: str) -> list[str]:
        """List the files that import `file`, directly or not, nearest first."""
        return [one for one in reached_from(file, self._imports.importers) if one in self.sources]

    def with_imports(self, files: Iterable[str]) -> list[str]:
        """List these files, and the project's that they import, directly or not."""
        reached: set[str] = set()
        for file in files:
            if file not in reached:
                reached |= {file, *reached_from(file, self._imports.imports)}
        return [path for path in self.sources if path in reached]

    def packages(self, files: Iterable[str], among: Iterable[str] | None = None) -> list[str]:
        """List what these files, and those `among` the ones they import, take from packages."""
        candidates = set(self.sources if among is None else among)
        found = set()
        for file in candidates.intersection(self.with_imports(files)):
            for specifier, package in SPECIFIER.findall(self.sources[file]):
                if not self._imports.is_own(file, specifier.decode(errors="replace")):
                    found.add(package.decode())
        return sorted(found - {"bun"})

    def required_variables(self) -> list[str]:
        """List the variables that the app insists on. Node runs a module once, so cannot retry."""
        names: set[str] = set()
        for source in (data for data in self.sources.values() if b"process.env" in data):
            text = source.decode(errors="replace")
            names.update(filter(SECRET.search, WITHOUT_DEFAULT.findall(text)))
            names.update(found["name"] for kind in INSISTED_ON for found in kind.finditer(text))
        return sorted(name for name in names if not SWITCH.search(name))
