"""The Python files of a repository, parsed on demand, and the imports between them."""

import ast
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from codemods.model.files import PYTHON_ENDINGS
from codemods.model.tree import SourceTree, UnreadableFile, folders_above
from codemods.python import import_search
from codemods.python.import_paths import ImportPaths, module_stem
from codemods.python.scopes import Binding
from codemods.python.source import Module

MAX_HOPS = 24


@dataclass(frozen=True)
class Ref:
    """A node, and the file that it is in."""

    module: Module
    node: ast.AST


@dataclass(frozen=True)
class External:
    """Something from outside the project, by its dotted name."""

    name: str


@dataclass(frozen=True)
class LocalModule:
    stem: str


Origin = Ref | External | LocalModule


class PythonCodebase:
    """Parses the Python files on demand, and follows names from one to another."""

    def __init__(self, tree: SourceTree) -> None:
        self.tree = tree
        self.unreadable: dict[str, UnreadableFile] = {}
        self._modules: dict[str, Module | None] = {}
        self._origins: dict[ast.AST, list[Origin]] = {}
        self._importers: dict[str, list[Module]] = {}
        self._suspects: dict[str, dict[str | None, list[str]]] = {}
        self._stems: dict[Module, set[str | None]] = {}

    @cached_property
    def import_paths(self) -> ImportPaths:
        return ImportPaths(self.tree.paths())

    def module(self, path: str) -> Module | None:
        """Parse a file, once. None if it cannot be read; `unreadable` then says why."""
        if path not in self._modules:
            try:
                self._modules[path] = Module(path, self.tree.read(path))
            except UnreadableFile as error:
                self._modules[path], self.unreadable[path] = None, error
        return self._modules[path]

    def parsed_modules(self) -> list[Module]:
        """Those that some search has reached so far."""
        return [module for module in self._modules.values() if module]

    def app_paths(self) -> list[str]:
        """The files that name LangChain or LangGraph, and those that a search has reached."""
        named = self.tree.containing([b"langgraph", b"langchain"], PYTHON_ENDINGS)
        return sorted({*named, *(module.path for module in self.parsed_modules())})

    def modules_containing(self, *needles: str) -> list[Module]:
        paths = self.tree.containing([needle.encode() for needle in needles], PYTHON_ENDINGS)
        return [module for path in paths if (module := self.module(path))]

    def origins(self, module: Module, node: ast.AST) -> list[Origin]:
        """What an expression or an import alias may be, seen through assignments and imports.

        A `Ref` holds where the trail ends: another kind of expression, a definition, a parameter,
        or a target that is not simply assigned (`for x in`, `with ... as x`, `x += ...`).
        """
        return self._follow(module, node, 0)

    def qualified_names(self, module: Module, node: ast.AST) -> set[str]:
        """The dotted names of the things from outside that the expression may be."""
        return {o.name for o in self.origins(module, node) if isinstance(o, External)}

    def exported(self, stem: str, name: str, hops: int = 0) -> list[Origin]:
        """What `from <stem> import <name>` may give."""
        path = self.import_paths.file(stem)
        module = self.module(path) if path else None
        found: list[Origin] = []
        if module and hops < MAX_HOPS:
            for binding in module.scopes.bound_in(module.tree, name):
                found += self._of_binding(module, binding, hops + 1)
            found = found or self._through_stars(module, name, hops + 1)
        inner = posixpath.join(stem, name)
        return found or ([LocalModule(inner)] if self.import_paths.exists(inner) else [])

    def imported_module(
        self, module: Module, dotted: str, level: int = 0
    ) -> External | LocalModule:
        stem = self.import_paths.resolve(module.path, dotted, level)
        return External(dotted) if stem is None else LocalModule(stem)

    def importers(self, path: str) -> list[Module]:
        """The files with an import statement that names the module at `path`."""
        stem = module_stem(path)
        word = posixpath.basename(stem)
        if path not in self._importers:
            suspects = self._suspects_by_stem(word)
            paths = {*suspects.get(stem, ()), *suspects.get(None, ())} - {path}
            if path.endswith("__init__.py"):
                # `from . import name` does not spell the package's name.
                folder = f"{stem}/".lstrip("/")
                paths |= {p for p in self._relative_importers if p.startswith(folder)} - {path}
            modules = filter(None, map(self.module, sorted(paths)))
            self._importers[path] = [m for m in modules if stem in self._imported_stems(m)]
        return self._importers[path]

    def imported_files(self, path: str) -> set[str]:
        """The project's files that this one's imports load, with the packages above them."""
        module, found = self.module(path), set()
        for stem in self._imported_stems(module) if module else ():
            if stem is not None:
                found.add(self.import_paths.file(stem))
                packages = filter(self.import_paths.is_package, folders_above(stem))
                found.update(map(self.import_paths.file, packages))
        return {file for file in found if file and file != path}

    def references(self, module: Module, binding: Binding) -> list[Ref]:
        """The expressions, in any file, that may read the binding: names and `module.name`."""
        return [ref for ref in self.mentions(module, binding) if isinstance(ref.node, ast.expr)]

    def mentions(self, module: Module, binding: Binding) -> list[Ref]:
        """The references, and the aliases by which other files import the binding."""
        found = [Ref(module, use) for use in module.scopes.uses(binding)]
        if binding.scope is module.tree:
            found += self.foreign_mentions(module, binding.name)
        return list(dict.fromkeys(found))

    def foreign_mentions(
        self, home: Module, name: str, seen: frozenset[Module] = frozenset()
    ) -> Iterator[Ref]:
        if home in seen or home.is_notebook:
            return
        target, seen = LocalModule(module_stem(home.path)), seen | {home}
        for module in self.importers(home.path):
            for statement in module.nodes(ast.ImportFrom):
                if self.imported_module(module, statement.module or "", statement.level) != target:
                    continue
                for alias in statement.names:
                    if alias.name == "*":
                        yield from (Ref(module, use) for use in module.scopes.unbound(name))
                        yield from self.foreign_mentions(module, name, seen)
                    elif alias.name == name and (binding := module.scopes.binding_at(alias)):
                        yield Ref(module, alias)
                        yield from (Ref(module, use) for use in module.scopes.uses(binding))
                        if binding.scope is module.tree:
                            yield from self.foreign_mentions(module, binding.name, seen)
            for attribute in module.nodes(ast.Attribute):
                if attribute.attr == name and target in self.origins(module, attribute.value):
                    yield Ref(module, attribute)

    def starred_in(self, module: Module, name: str) -> bool:
        """Whether a `from ... import *` of the project's own may bring this name."""
        return any(not isinstance(o, External) for o in self._through_stars(module, name, 0))

    @cached_property
    def _relative_importers(self) -> list[str]:
        return self.tree.containing([b"from . ", b"from .. ", b"from ... "], (".py",))

    def _suspects_by_stem(self, word: str) -> dict[str | None, list[str]]:
        """The files that seem to import a module with this name. None: it is not clear which."""
        if word not in self._suspects:
            suspects = self._suspects[word] = defaultdict(list)
            for path, spelling in import_search.may_import(self.tree, word):
                if spelling is None:
                    suspects[None].append(path)
                    continue
                package = self.import_paths.resolve(path, spelling.package, spelling.level)
                if package is not None:
                    suspects[posixpath.join(package, spelling.member).rstrip("/")].append(path)
        return self._suspects[word]

    def _imported_stems(self, module: Module) -> set[str | None]:
        if module in self._stems:
            return self._stems[module]
        resolve, stems = self.import_paths.resolve, self._stems.setdefault(module, set())
        for plain in module.nodes(ast.Import):
            for alias in plain.names:
                parts = alias.name.split(".")
                stems |= {resolve(module.path, ".".join(parts[: n + 1])) for n in range(len(parts))}
        for statement in module.nodes(ast.ImportFrom):
            stem = resolve(module.path, statement.module or "", statement.level)
            if stem is not None:
                stems |= {stem, *(posixpath.join(stem, alias.name) for alias in statement.names)}
        return stems

    def _follow(self, module: Module, node: ast.AST, hops: int) -> list[Origin]:
        if not isinstance(node, ast.Name | ast.Attribute | ast.alias) or hops > MAX_HOPS:
            return [Ref(module, node)]
        if node not in self._origins:
            self._origins[node] = []  # An assignment or an import may lead back to itself.
            found = self._step(module, node, hops + 1)
            self._origins[node] = list(dict.fromkeys(found)) or [Ref(module, node)]
        return self._origins[node]

    def _step(
        self, module: Module, node: ast.Name | ast.Attribute | ast.alias, hops: int
    ) -> list[Origin]:
        if isinstance(node, ast.Attribute):
            owners = self._follow(module, node.value, hops)
            members = [self._member(owner, node.attr, hops) for owner in owners]
            return [origin for found in members for origin in found or [Ref(module, node)]]
        if isinstance(node, ast.Name):
            bindings = module.scopes.reaching(node)
            if not bindings:
                return self._through_stars(module, node.id, hops)
            return [origin for b in bindings for origin in self._of_binding(module, b, hops)]
        statement = module.parents[node]
        if isinstance(statement, ast.ImportFrom):
            source = self.imported_module(module, statement.module or "", statement.level)
            return self._member(source, node.name, hops)
        whole = self.imported_module(module, node.name)
        if node.asname:
            return [whole]
        if isinstance(whole, External):
            return [External(node.name.partition(".")[0])]
        return [LocalModule(whole.stem.rsplit("/", node.name.count("."))[0])]

    def _member(self, owner: Origin, name: str, hops: int) -> list[Origin]:
        if isinstance(owner, External):
            return [External(f"{owner.name}.{name}")]
        return self.exported(owner.stem, name, hops) if isinstance(owner, LocalModule) else []

    def _of_binding(self, module: Module, binding: Binding, hops: int) -> list[Origin]:
        if binding.value is not None:
            return self._follow(module, binding.value, hops)
        if isinstance(binding.node, ast.alias):
            return self._follow(module, binding.node, hops)
        return [Ref(module, binding.node)]

    def _through_stars(self, module: Module, name: str, hops: int) -> list[Origin]:
        found: list[Origin] = []
        for star in module.scopes.bound_in(module.tree, "*"):
            statement = module.parents[star.node]
            assert isinstance(statement, ast.ImportFrom)
            source = self.imported_module(module, statement.module or "", statement.level)
            # A chain of stars may loop, so each link counts for several hops.
            found += self._member(source, name, hops + 4)
        local: list[Origin] = [origin for origin in found if not isinstance(origin, External)]
        return local or found
