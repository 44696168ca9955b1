"""The package.json and tsconfig.json files around a script, and the file that an import means."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pyjson5

from codemods.knowledge.formats import load_yaml
from codemods.model.files import SCRIPT_ENDINGS
from codemods.model.tree import SourceTree, UnreadableFile, folders_above

Json = dict[str, Any]
BUILD_FOLDER = re.compile(r"(^|/)(dist|build|lib|out)/((esm|cjs)/)?")
SOURCES_OF = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}


def package_name(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


def join(folder: str, name: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, name))
    return "" if joined == "." else joined


def table(data: object, key: str) -> Json:
    value = data.get(key) if isinstance(data, dict) else None
    return value if isinstance(value, dict) else {}


class Packages:
    def __init__(self, tree: SourceTree) -> None:
        self.tree = tree
        self._files = frozenset(tree.paths())
        self._json: dict[str, Json] = {}
        self._options: dict[str, Json] = {}

    def text(self, path: str) -> str:
        """Empty if the file cannot be read."""
        try:
            return self.tree.read(path).decode("utf-8-sig", "replace")
        except UnreadableFile:
            return ""

    def json(self, path: str) -> Json:
        """The object in a JSON5 or YAML file. Empty if it has none: its own rule reports that."""
        if path not in self._json:
            try:
                data = (load_yaml if path.endswith((".yaml", ".yml")) else pyjson5.decode)(
                    self.text(path)
                )
            except (ValueError, RecursionError, pyjson5.Json5Exception):
                data = None
            self._json[path] = data if isinstance(data, dict) else {}
        return self._json[path]

    def above(self, path: str, *names: str) -> list[str]:
        """The files with these names in the folders above the path, nearest first."""
        candidates = (join(folder, name) for folder in folders_above(path) for name in names)
        return [candidate for candidate in candidates if candidate in self._files]

    def manifest_of(self, path: str) -> str | None:
        return next(iter(self.above(path, "package.json")), None)

    @cached_property
    def manifests(self) -> list[str]:
        return sorted(path for path in self._files if posixpath.basename(path) == "package.json")

    def compiler_options(self, path: str) -> Json:
        """`baseUrl`, and `pathsBase` for the folder that `paths` start from, are tree paths."""
        nearest = self.above(path, "tsconfig.json", "jsconfig.json")
        return self._options_in(nearest[0]) if nearest else {}

    def _options_in(self, config: str) -> Json:
        if config not in self._options:
            options = self._options[config] = {}
            folder, data = posixpath.dirname(config), self.json(config)
            # A solution file has no options of its own, only references to those that have.
            bases = [r.get("path") for r in _listed(data.get("references")) if isinstance(r, dict)]
            bases = [] if "compilerOptions" in data else bases[::-1]
            for base in (name for name in bases + _listed(data.get("extends")) if name):
                for name in (f"{base}", f"{base}.json"):
                    if join(folder, name) in self._files:
                        options.update(self._options_in(join(folder, name)))
            own = table(data, "compilerOptions")
            options.update(own)
            if "baseUrl" in own:
                options["baseUrl"] = join(folder, str(own["baseUrl"]))
            if "paths" in own:
                options["pathsBase"] = folder
        return self._options[config]

    def resolve(self, importer: str, specifier: str) -> str | None:
        """The project's file that the import means; None for an installed package."""
        files = (self.script_at(base) for base in self._bases(importer, specifier))
        return next((path for path in files if path), None)

    def script_at(self, base: str) -> str | None:
        stem, ending = posixpath.splitext(base)
        candidates = [base, *(stem + source for source in SOURCES_OF.get(ending, ()))]
        candidates += [base + ending for ending in SCRIPT_ENDINGS]
        candidates += [join(base, f"index{ending}") for ending in SCRIPT_ENDINGS]
        return next(
            (path for path in candidates if path in self._files and path.endswith(SCRIPT_ENDINGS)),
            None,
        )

    def _bases(self, importer: str, specifier: str) -> Iterator[str]:
        if specifier.startswith("."):
            yield join(posixpath.dirname(importer), specifier)
            return
        options = self.compiler_options(importer)
        root = str(options.get("baseUrl", options.get("pathsBase", "")))
        yield from (join(root, to) for to in _mapped(table(options, "paths"), specifier))
        if "baseUrl" in options:
            yield join(root, specifier)
        if specifier.startswith("#") and (own := self.manifest_of(importer)):
            yield from _built_from(own, _mapped(table(self.json(own), "imports"), specifier))
        name = package_name(specifier)
        if manifest := self._workspaces.get(name):
            data, subpath = self.json(manifest), "." + specifier[len(name) :]
            entries = list(_mapped(table(data, "exports"), subpath))
            if subpath == ".":
                entries += _strings([data.get("exports"), data.get("module"), data.get("main")])
            yield from _built_from(manifest, iter([*entries, subpath, f"src/{subpath}"]))

    @cached_property
    def _workspaces(self) -> dict[str, str]:
        """The tree's packages by name. One that is named as LangChain's is not taken for it."""
        named = {str(self.json(path).get("name")): path for path in self.manifests}
        return {name: path for name, path in named.items() if not is_langchain(name)}


def is_langchain(specifier: str) -> bool:
    return package_name(specifier) == "langchain" or specifier.startswith("@langchain/")


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


def _mapped(patterns: Json, specifier: str) -> Iterator[str]:
    for pattern in sorted(patterns, key=lambda key: ("*" in key, -key.find("*"))):
        start, star, end = pattern.partition("*")
        if pattern == specifier or (
            star and specifier.startswith(start) and specifier.endswith(end)
        ):
            middle = specifier[len(start) : len(specifier) - len(end)]
            yield from (target.replace("*", middle) for target in _strings(patterns[pattern]))


def _built_from(manifest: str, entries: Iterator[str]) -> Iterator[str]:
    """A package names its built files, and their sources are usually under `src`."""
    for entry in entries:
        yield join(posixpath.dirname(manifest), BUILD_FOLDER.sub(r"\1src/", entry, count=1))
        yield join(posixpath.dirname(manifest), entry)
