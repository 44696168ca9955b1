"""Reads the package.json and tsconfig.json files around a script, and resolves its imports."""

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
    """Cut an import's specifier down to its package: `@scope/name` or `name`."""
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


def join(folder: str, name: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, name))
    return "" if joined == "." else joined


def table(data: object, key: str) -> Json:
    """Get the object under a key of parsed JSON. Anything else there counts as empty."""
    value = data.get(key) if isinstance(data, dict) else None
    return value if isinstance(value, dict) else {}


class Packages:
    """The manifests and compiler settings of a tree, each read once."""

    def __init__(self, tree: SourceTree) -> None:
        self.tree = tree
        self._files = frozenset(tree.paths())
        self._json: dict[str, Json] = {}
        self._options: dict[str, Json] = {}

    def text(self, path: str) -> str:
        """Read a file as text. It is empty if it cannot be read."""
        try:
            return self.tree.read(path).decode("utf-8-sig", "replace")
        except UnreadableFile:
            return ""

    def json(self, path: str) -> Json:
        """Read the object in a JSON5 or YAML file. A broken file is empty: a rule reports it."""
        if path not in self._json:
            parse = load_yaml if path.endswith((".yaml", ".yml")) else pyjson5.decode
            try:
                data = parse(self.text(path))
            except (ValueError, RecursionError, pyjson5.Json5Exception):
                data = None
            self._json[path] = data if isinstance(data, dict) else {}
        return self._json[path]

    def above(self, path: str, *names: str) -> list[str]:
        """List the files with these names in the folders above the path, nearest first."""
        candidates = (join(folder, name) for folder in folders_above(path) for name in names)
        return [candidate for candidate in candidates if candidate in self._files]

    def manifest_of(self, path: str) -> str | None:
        return next(iter(self.above(path, "package.json")), None)

    @cached_property
    def manifests(self) -> list[str]:
        return sorted(path for path in self._files if posixpath.basename(path) == "package.json")

    def compiler_options(self, path: str) -> Json:
        """Read the compiler options that hold for a script.

        `baseUrl` is made a path of the tree, and `pathsBase` is the folder that `paths` start from.
        """
        nearest = self.above(path, "tsconfig.json", "jsconfig.json")
        return self._options_in(nearest[0]) if nearest else {}

    def _options_in(self, config: str) -> Json:
        if config in self._options:
            return self._options[config]
        # This is stored first, so that configs that extend each other come to an end.
        options = self._options[config] = {}
        for base in self._configs_behind(config):
            options.update(self._options_in(base))
        folder, own = posixpath.dirname(config), table(self.json(config), "compilerOptions")
        options.update(own)
        if "baseUrl" in own:
            options["baseUrl"] = join(folder, str(own["baseUrl"]))
        if "paths" in own:
            options["pathsBase"] = folder
        return options

    def _configs_behind(self, config: str) -> Iterator[str]:
        """Yield the configs of the tree that this one takes options from, the weakest first."""
        data, names = self.json(config), []
        # A solution file has no options of its own, only references to those that have.
        if "compilerOptions" not in data:
            for reference in reversed(_listed(data.get("references"))):
                if isinstance(reference, dict):
                    names.append(reference.get("path"))
        for name in filter(None, [*names, *_listed(data.get("extends"))]):
            for ending in ("", ".json"):
                path = join(posixpath.dirname(config), f"{name}{ending}")
                if path in self._files:
                    yield path

    def resolve(self, importer: str, specifier: str) -> str | None:
        """Find the project's file that an import means. None for an installed package."""
        files = (self.script_at(base) for base in self._bases(importer, specifier))
        return next((path for path in files if path), None)

    def script_at(self, base: str) -> str | None:
        """Find the script that a path means, trying endings and `index` files as bundlers do."""
        stem, ending = posixpath.splitext(base)
        candidates = [base, *(stem + source for source in SOURCES_OF.get(ending, ()))]
        candidates += [base + ending for ending in SCRIPT_ENDINGS]
        candidates += [join(base, f"index{ending}") for ending in SCRIPT_ENDINGS]
        for path in candidates:
            if path in self._files and path.endswith(SCRIPT_ENDINGS):
                return path
        return None

    def _bases(self, importer: str, specifier: str) -> Iterator[str]:
        """Yield the paths, without endings, that a specifier may stand for, best first."""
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
        """The manifests of the tree's packages by name, less any named as one of LangChain's."""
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
    """Yield the targets that a table such as `paths` or `exports` gives a specifier, best first."""
    # An exact pattern wins, and then the one with the longest start before its `*`.
    for pattern in sorted(patterns, key=lambda key: ("*" in key, -key.find("*"))):
        start, star, end = pattern.partition("*")
        fits_star = star and specifier.startswith(start) and specifier.endswith(end)
        if pattern == specifier or fits_star:
            middle = specifier[len(start) : len(specifier) - len(end)]
            yield from (target.replace("*", middle) for target in _strings(patterns[pattern]))


def _built_from(manifest: str, entries: Iterator[str]) -> Iterator[str]:
    """Yield the likely sources of a package's built files: under `src`, or where they are."""
    for entry in entries:
        yield join(posixpath.dirname(manifest), BUILD_FOLDER.sub(r"\1src/", entry, count=1))
        yield join(posixpath.dirname(manifest), entry)
