"""Finds every use of the library by following its imports through the project."""

import ast
import re
from dataclasses import dataclass, field
from itertools import pairwise

from codemods.knowledge.codes import sites as codes
from codemods.model.files import PYTHON_ENDINGS
from codemods.model.findings import Finding, Location
from codemods.model.tree import UnreadableFile
from codemods.python.notebooks import NotebookDocument
from codemods.python.project import External, PythonCodebase, Ref
from codemods.python.scopes import Binding
from codemods.python.source import Module, Positioned
from codemods.python.supervisor import library
from codemods.python.supervisor.library import ENTRY_POINT, LIBRARY, is_library, last_part

_IMPORT = re.compile(rf"(?m)^[^#\n]*\b(from|import)\s+{LIBRARY}\b")


@dataclass(frozen=True)
class Use:
    """An expression, or an import alias, that means `name` of the library."""

    module: Module
    node: ast.expr | ast.alias
    name: str
    # The import in the same file that brings it, beside which new imports go.
    near: ast.alias


@dataclass
class LibraryUses:
    calls: list[Use] = field(default_factory=list)
    # Names that a helper, or their real home, replaces.
    replaceable: list[Use] = field(default_factory=list)
    # Imports of the entry point and of modules. They go once nothing reads them.
    imports: list[Ref] = field(default_factory=list)
    # Mentions that call nothing: `if create_supervisor:` after a guarded import, or an annotation.
    guards: list[Use] = field(default_factory=list)
    # What each `import *` of the library is read through.
    star_uses: dict[ast.AST, list[Ref]] = field(default_factory=dict)
    blockers: list[Finding] = field(default_factory=list)
    paths: set[str] = field(default_factory=set)


def find_uses(project: PythonCodebase) -> LibraryUses:
    finder = _Finder(project)
    for path in project.tree.containing([LIBRARY.encode()], PYTHON_ENDINGS):
        if module := project.module(path):
            finder.read_imports(module)
        else:
            finder.report_unreadable(path)
    return finder.uses


class _Finder:
    def __init__(self, project: PythonCodebase) -> None:
        self._project, self.uses = project, LibraryUses()
        self._seen: set[ast.AST] = set()

    def report_unreadable(self, path: str) -> None:
        try:
            matters = bool(_IMPORT.search(self._project.tree.read(path).decode("latin-1")))
        except UnreadableFile:
            matters = True
        if matters:
            self._unreadable(path, "This file", self._project.unreadable[path])

    def _unreadable(self, path: str, what: str, error: UnreadableFile) -> None:
        message = f"{what} uses the library, but cannot be read: {error}."
        self.uses.blockers.append(codes.UNREADABLE_FILE.at(Location(path, error.line), message))
        self.uses.paths.add(path)

    def read_imports(self, module: Module) -> None:
        for alias in module.nodes(ast.alias):
            statement = module.parents[alias]
            source = (
                (statement.module or "") if isinstance(statement, ast.ImportFrom) else alias.name
            )
            named_so = is_library(source) and not getattr(statement, "level", 0)
            if named_so and isinstance(self._project.imported_module(module, source), External):
                self.uses.paths.add(module.path)
                self._read_import(module, alias, source)
        if isinstance(module.document, NotebookDocument):
            called = re.compile(rf"(?m)^[^#\n]*\b{ENTRY_POINT}\(")
            for cell, error in module.document.skipped:
                if _IMPORT.search(cell.text) or (
                    module.path in self.uses.paths and called.search(cell.text)
                ):
                    self._unreadable(module.path, "This cell", error)
                    # The cell may need the notebook's imports once it is mended.
                    self.uses.imports = [
                        ref for ref in self.uses.imports if ref.module is not module
                    ]

    def _read_import(self, module: Module, alias: ast.alias, source: str) -> None:
        from_import = isinstance(module.parents[alias], ast.ImportFrom)
        dotted = f"{source}.{alias.name}" if from_import else source
        if alias.name == "*":
            self.uses.imports.append(Ref(module, alias))
            self.uses.star_uses[alias] = []
            names = (*library.PACKAGE_EXPORTS, *library.HELPER_FOR, *library.HOME_OF)
            for name in library.PACKAGE_EXPORTS if source == LIBRARY else dict.fromkeys(names):
                mentions = [Ref(module, use) for use in module.scopes.unbound(name)]
                if not module.scopes.bound_in(module.tree, name):
                    mentions += self._project.foreign_mentions(module, name)
                self.uses.star_uses[alias] += mentions
                for mention in mentions:
                    self._read_use(mention)
        elif dotted in library.MODULES or last_part(dotted) == ENTRY_POINT:
            self.uses.imports.append(Ref(module, alias))
            if binding := module.scopes.binding_at(alias):
                self._follow(module, binding)
        else:
            self._replaceable(Use(module, alias, last_part(dotted), alias), dotted)

    def _follow(self, module: Module, binding: Binding) -> None:
        for mention in self._project.mentions(module, binding):
            self._read_use(mention)

    def _read_use(self, use: Ref) -> None:
        module, node = use.module, use.node
        if node in self._seen or not isinstance(node, ast.expr):
            return
        self._seen.add(node)
        self.uses.paths.add(module.path)
        while self._meanings(module, node) <= library.MODULES and isinstance(
            parent := module.parents[node], ast.Attribute
        ):
            node = parent
        meanings = self._meanings(module, node)
        near = self._import_of(module, node)
        if not meanings:
            return
        dotted, parent = min(meanings), module.parents[node]
        if (
            near is None
            or len({last_part(name) for name in meanings}) > 1
            or self._has_rival(module, node)
        ):
            self._block(module, node, "may be the library's, or something else")
        elif not isinstance(getattr(node, "ctx", None), ast.Load):
            self._block(module, node, "is replaced or deleted while the program runs")
        elif dotted not in library.MODULES and last_part(dotted) != ENTRY_POINT:
            self._replaceable(Use(module, node, last_part(dotted), near), dotted)
        elif binding := _assigned_alone(module, node):
            self._follow(module, binding)
        elif dotted in library.MODULES:
            self._block(module, node, "is used as a value")
        elif any(isinstance(outer, ast.JoinedStr) for outer in module.ancestors(node)):
            self._block(module, node, "stands in an f-string")
        elif isinstance(parent, ast.Call) and parent.func is node:
            self.uses.calls.append(Use(module, node, ENTRY_POINT, near))
        elif isinstance(node, ast.Name) and (_is_tested(module, node) or _annotates(module, node)):
            self.uses.guards.append(Use(module, node, ENTRY_POINT, near))
        else:
            self._block(module, node, "is passed on, not called")

    def _meanings(self, module: Module, node: ast.AST) -> set[str]:
        return {name for name in self._project.qualified_names(module, node) if is_library(name)}

    def _has_rival(self, module: Module, node: ast.expr) -> bool:
        """Whether it may be anything but the library's, or the None of a failed import."""
        starred = isinstance(node, ast.Name) and not module.scopes.visible(node.id, node)
        return any(
            not (starred or is_library(origin.name))
            if isinstance(origin, External)
            else not (isinstance(origin, Ref) and _is_fallback(origin))
            for origin in self._project.origins(module, node)
        )

    def _import_of(self, module: Module, node: ast.expr) -> ast.alias | None:
        while isinstance(node, ast.Attribute):
            node = node.value
        if not isinstance(node, ast.Name):
            return None
        for binding in (
            module.scopes.reaching(node) or module.scopes.bound_in(module.tree, "*")[::-1]
        ):
            if isinstance(binding.node, ast.alias):
                return binding.node
            if (
                isinstance(binding.value, ast.Name | ast.Attribute)
                and binding.value.lineno < node.lineno
            ):
                return self._import_of(module, binding.value)
        return None

    def _replaceable(self, use: Use, dotted: str) -> None:
        known = use.name in library.HELPER_FOR or use.name in library.HOME_OF
        if known and dotted.rpartition(".")[0] in library.MODULES:
            self.uses.replaceable.append(use)
        else:
            message = f"`{dotted}` has no replacement."
            self.uses.blockers.append(codes.PRIVATE_NAME.at(use.module.location(use.node), message))

    def _block(self, module: Module, node: Positioned, why: str) -> None:
        message = (
            f"`{module.source(node)}` {why}, so it cannot be followed without running the code."
        )
        self.uses.blockers.append(codes.INDIRECT_USE.at(module.location(node), message))


def _assigned_alone(module: Module, value: ast.expr) -> Binding | None:
    statement = module.parents[value]
    if isinstance(statement, ast.Assign) and len(statement.targets) == 1:
        binding = module.scopes.binding_at(statement.targets[0])
        return binding if binding and not isinstance(binding.scope, ast.ClassDef) else None
    return None


def _is_fallback(value: Ref) -> bool:
    return isinstance(value.node, ast.Constant) and value.node.value is None


def _is_tested(module: Module, name: ast.Name) -> bool:
    parent = module.parents[name]
    if isinstance(parent, ast.Compare):
        return all(isinstance(c, ast.Constant) and c.value is None for c in parent.comparators)
    if isinstance(parent, ast.BoolOp):
        return getattr(module.parents[parent], "test", None) is parent
    return isinstance(parent, ast.UnaryOp) or getattr(parent, "test", None) is name


def _annotates(module: Module, name: ast.Name) -> bool:
    lineage = [name, *module.ancestors(name)]
    return any(
        child in (getattr(parent, "annotation", None), getattr(parent, "returns", None))
        for child, parent in pairwise(lineage)
    )
