"""The scripts of a tree as one program: where a name comes from, and where it goes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from codemods.model.files import SCRIPT_ENDINGS
from codemods.model.findings import Location
from codemods.model.tree import SourceTree, UnreadableFile
from codemods.typescript.library import LIBRARY
from codemods.typescript.links import WHOLE, Link, exports, links, loaded_module, plain_entries
from codemods.typescript.packages import Packages, is_langchain
from codemods.typescript.scopes import Binding, binding_of
from codemods.typescript.syntax import (
    Script,
    callee,
    decode,
    entry_name,
    entry_value,
    field,
    member_name,
    member_of,
    outermost,
    parts,
    text,
    unwrap,
)

SPECIFIER = re.compile(rb"""\b(?:from|import|require)\s*\(?\s*["'`]([^"'`\n]{1,300})["'`]""")
MAX_HOPS = 40


class Expr(NamedTuple):
    """A node with the file that it is in."""

    source: Script
    node: Node

    def at(self, node: Node) -> "Expr":
        return Expr(self.source, node)

    @property
    def location(self) -> Location:
        return self.source.location(self.node)


class Export(NamedTuple):
    """A name that a module gives. `module` is a path of the tree, or a package's specifier."""

    module: str
    name: str


class ScriptCodebase:
    """Parses the scripts on demand, and follows names from one to another."""

    def __init__(self, tree: SourceTree, read: Callable[[str], bytes] | None = None) -> None:
        self.tree = tree
        self.packages = Packages(tree)
        self.unreadable: dict[str, UnreadableFile] = {}
        self._read = read or tree.read
        self._sources: dict[str, Script | None] = {}
        self._modules: dict[tuple[str, str], str] = {}
        self._mentions: dict[tuple[str, ...], list[str]] = {}

    def reread(self, read: Callable[[str], bytes]) -> "ScriptCodebase":
        """The project after some edits. Files that have not changed are not parsed again."""
        project = ScriptCodebase(self.tree, read)
        project.packages = self.packages
        for path, source in self._sources.items():
            if source and path not in self.unreadable and source.data == read(path):
                project._sources[path] = source
        return project

    def source(self, path: str) -> Script | None:
        """Parse a file, once. None if it cannot be read.

        One with a syntax error is returned, and listed in `unreadable` too.
        """
        if path not in self._sources:
            self._sources[path] = None
            try:
                source = self._sources[path] = Script(path, self._read(path))
                if line := source.error_line:
                    raise UnreadableFile("it has a syntax error", line)
            except UnreadableFile as error:
                self.unreadable[path] = error
        return self._sources[path]

    def sources(self, paths: Iterable[str]) -> list[Script]:
        return [source for path in paths if (source := self.source(path))]

    def mentioning(self, *words: str) -> list[str]:
        if words not in self._mentions:
            needles = [word.encode() for word in words]
            self._mentions[words] = self.tree.containing(needles, SCRIPT_ENDINGS)
        return self._mentions[words]

    def module(self, importer: str, specifier: str) -> str:
        """The file that the import means, or else the specifier."""
        if specifier.startswith(f"{LIBRARY}/"):
            return LIBRARY
        key = (importer.rpartition("/")[0], specifier)
        if key not in self._modules:
            self._modules[key] = self.packages.resolve(importer, specifier) or specifier
        return self._modules[key]

    def module_of(self, link: Link) -> str:
        return self.module(link.source.path, link.module)

    def imported_by(self, path: str) -> set[str]:
        """Read from the bytes, without parsing, so a comment may add one too many."""
        try:
            specifiers = set(SPECIFIER.findall(self._read(path)))
        except UnreadableFile:
            return set()
        return {self.module(path, decode(specifier)) for specifier in specifiers}

    def importers(self, module: str) -> list[str]:
        if not self.is_file(module):
            return self.mentioning(module)
        return self._import_graph.get(module, [])

    @cached_property
    def _import_graph(self) -> dict[str, list[str]]:
        graph = defaultdict(list)
        for path in self.mentioning("import", "require", "export"):
            for module in self.imported_by(path):
                graph[module].append(path)
        return graph

    def is_file(self, module: str) -> bool:
        return self.packages.script_at(module) == module

    def links_to(self, module: str) -> list[Link]:
        return [
            link
            for source in self.sources(self.importers(module))
            for link in source.derived(links)
            if self.module_of(link) == module
        ]

    def link_of(self, binding: Binding) -> Link | None:
        return binding.source.derived(_links_by_local).get(binding.name)

    def origin(self, code: Expr) -> Export | None:
        """The export of an installed package that the expression stands for."""
        found = self._follow(code, 0)
        return found if isinstance(found, Export) and not self.is_file(found.module) else None

    def exported(self, export: Export) -> Export | None:
        """The export of an installed package that a file passes on under this name."""
        found = self._export(export, 0)
        return found if isinstance(found, Export) else None

    def passes_on(self, path: str, package: str) -> bool:
        """Whether the file exports something of the package."""
        source = self.source(path)
        passed = [link for link in source.derived(links) if link.exported_as] if source else []
        if any(link.exported_as == WHOLE for link in passed):
            return True
        names = (
            [*source.derived(exports), *(link.exported_as or "" for link in passed)]
            if source
            else []
        )
        origins = (self.exported(Export(path, name)) for name in names)
        return any(origin and origin.module == package for origin in origins)

    def called(self, code: Expr) -> str | None:
        """The name of the LangChain function or class that the expression calls."""
        function = callee(code.node)
        origin = self.origin(code.at(function)) if function else None
        return origin.name if origin and is_langchain(origin.module) else None

    def definition(self, code: Expr) -> Expr:
        """The expression, function or class behind a chain of constants and imports."""
        found = self._follow(code, 0)
        return found if isinstance(found, Expr) else code.at(unwrap(code.node))

    def _follow(self, code: Expr, hops: int) -> Expr | Export:
        code = code.at(unwrap(code.node))
        source, node = code
        if hops > MAX_HOPS:
            return code
        loaded = unwrap(parts(node)[0]) if node.type == "await_expression" else node
        if (specifier := loaded_module(loaded)) is not None:
            return Export(self.module(source.path, specifier), WHOLE)
        owner = field(node, "object") or field(node, "module")
        if owner and (name := member_name(node) or text(field(node, "name"))):
            return self._member(code.at(owner), name, hops) or code
        binding = binding_of(source, node)
        if binding is None or binding.assignments:
            return code
        if link := self.link_of(binding):
            return self._export(Export(self.module_of(link), link.name), hops + 1) or code
        if value := binding.initial_value:
            return self._follow(code.at(value), hops + 1)
        declaration = binding.declaration
        if field(declaration, "name") == binding.name:
            return code.at(
                binding.name if declaration.type == "variable_declarator" else declaration
            )
        pattern, value = field(declaration, "name"), field(declaration, "value")
        for entry in plain_entries(pattern) if pattern else []:
            if value and entry_value(entry) == binding.name:
                return self._member(code.at(value), entry_name(entry) or "", hops) or code
        return code

    def _member(self, owner: Expr, name: str, hops: int) -> Expr | Export | None:
        whole = self._follow(owner, hops + 1)
        if isinstance(whole, Export) and whole.name in (WHOLE, "default"):
            return self._export(Export(whole.module, name), hops + 1)
        return None

    def _export(self, export: Export, hops: int) -> Expr | Export | None:
        if export.name == WHOLE or not self.is_file(export.module):
            return export
        source = self.source(export.module)
        if source is None or hops > MAX_HOPS:
            return None
        if node := source.derived(exports).get(export.name):
            return self._follow(Expr(source, node), hops + 1)
        passed_on = source.derived(links)
        for link in passed_on:
            if link.exported_as == export.name:
                return self._export(Export(self.module_of(link), link.name), hops + 1)
        stars = [self.module_of(link) for link in passed_on if link.exported_as == WHOLE]
        # Any name might come from a package's `export *`, so the project's files are asked first.
        for module in sorted(stars, key=lambda m: (not self.is_file(m), m != LIBRARY)):
            if found := self._export(Export(module, export.name), hops + MAX_HOPS // 8):
                return found
        return None

    def references(self, binding: Binding) -> Iterator[Expr]:
        """Every use of the name, in its own file and in those that import it."""
        yield from (Expr(binding.source, node) for node in binding.references)
        own = {binding.name, *binding.references}
        for name, node in binding.source.derived(exports).items():
            if unwrap(node) in own:
                yield from self.uses(Export(binding.source.path, name))

    def uses(self, export: Export, seen: frozenset[Export] = frozenset()) -> Iterator[Expr]:
        """Every expression in another file that stands for the export."""
        if export in seen:
            return
        seen |= {export}
        for link in self.links_to(export.module):
            whole = link.name == WHOLE or link.name == "default" != export.name
            if link.exported_as == WHOLE:
                yield from self.uses(Export(link.source.path, export.name), seen)
            elif link.name == export.name:
                yield from self.link_uses(link, seen)
            elif whole:
                for use in self.link_uses(link, seen):
                    yield from self._picked(use, export.name)

    def link_uses(self, link: Link, seen: frozenset[Export] = frozenset()) -> Iterator[Expr]:
        if link.exported_as:
            yield from self.uses(Export(link.source.path, link.exported_as), seen)
        elif link.local is None:
            yield Expr(link.source, link.node)
        elif binding := binding_of(link.source, link.local):
            yield from (Expr(link.source, node) for node in binding.references)
            for name, node in link.source.derived(exports).items():
                if unwrap(node) in binding.references or node == binding.name:
                    yield from self.uses(Export(link.source.path, name), seen)

    def _picked(self, module: Expr, name: str) -> Iterator[Expr]:
        member, holder = member_of(module.node), outermost(module.node).parent
        if member and member_name(member) == name:
            yield module.at(member)
        elif holder and holder.type == "nested_type_identifier":
            if text(field(holder, "name")) == name:
                yield module.at(holder)
        elif holder and holder.type == "variable_declarator" and (pattern := field(holder, "name")):
            for entry in plain_entries(pattern):
                binding = binding_of(module.source, entry_value(entry))
                if binding and entry_name(entry) == name:
                    yield from self.references(binding)
        elif name == "default" and not member:
            yield module


def _links_by_local(source: Script) -> dict[Node | None, Link]:
    return {link.local: link for link in source.derived(links)}
