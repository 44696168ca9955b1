"""The project's files as the analysis comes to them: their imports, exports and global names."""

from collections.abc import Collection
from functools import partial

from codemods.flow.cells import OUTSIDE, Cell
from codemods.flow.dispatch import Dispatch
from codemods.flow.evaluation import EVALUATORS
from codemods.flow.scopes import Scope
from codemods.flow.values import Invocation, Library, Module
from codemods.flow.walker import WalkedFile, new_walker
from codemods.knowledge import shapes
from codemods.knowledge.summaries.terms import GLOBALS
from codemods.model import ir
from codemods.model.facts import Place
from codemods.model.findings import Location


class Modules:
    """Loads each file once, when it is first needed.

    A file that is more than `horizon` imports away from the roots counts as a library.
    """

    def __init__(
        self, program: ir.Program, dispatch: Dispatch, roots: Collection[str], horizon: float
    ) -> None:
        self._program, self._dispatch, self._solver = program, dispatch, dispatch.solver
        self._roots, self._horizon = set(roots), horizon
        self._distances = dict.fromkeys(roots, 0)
        self._modules: dict[str, Module] = {}
        self._scopes: dict[str, Scope] = {}
        self.walked: dict[str, WalkedFile] = {}
        # The calls that make each supervisor.
        self.sites: dict[Location, list[Invocation]] = {}

    def load(self, key: str) -> Module:
        """The module of a file or a folder. Its top level is walked soon."""
        if key in self._modules:
            return self._modules[key]
        exports: dict[str, Cell] = {}
        file = self._program.file(key)

        def variable(name: str) -> Cell:
            if name not in exports:
                exports[name] = self._solver.cell()
                self._solver.soon(lambda: self._export(key, file, name, exports[name]))
            return exports[name]

        module = self._modules[key] = Module(variable)
        if file:
            self._scopes[key] = Scope(self._solver, file.body.names, None, module)
            self._solver.soon(lambda: self._walk(key, file))
        return module

    def add_root(self, path: str) -> bool:
        """Have every function of a file walked. Says whether that is new."""
        if path in self._roots:
            return False
        self._roots.add(path)
        self._distances[path] = 0
        self.load(path)
        if path in self.walked:
            self.walked[path].is_root = True
            for function in self.walked[path].functions:
                function.start()
        return True

    def top_level_values(self, key: str) -> list[Cell]:
        """The points-to sets of the top-level names that the walk has met in a file."""
        return self._scopes[key].all_values()

    def names_in(self, key: str) -> Collection[str]:
        """The top-level names of a file that was loaded."""
        return self._scopes[key].names if key in self._scopes else ()

    def _walk(self, key: str, file: ir.File) -> None:
        undeclared: dict[str, Cell] = {}

        def global_named(name: str) -> Cell:
            if name not in undeclared:
                undeclared[name] = self._find_global(key, file, name)
            return undeclared[name]

        self.walked[key] = WalkedFile(
            self._dispatch,
            EVALUATORS,
            file.source,
            partial(self._import, key),
            global_named,
            self.sites,
            is_root=key in self._roots,
        )
        new_walker(self.walked[key], self._scopes[key], file.body).run(file.body.body)

    def _import(self, importer: str, node: ir.Import) -> object:
        """The value of an imported module."""
        if node.is_own:
            distance = self._distances.setdefault(node.module, self._distances[importer] + 1)
            return self.load(node.module) if distance <= self._horizon else OUTSIDE
        package = shapes.package_of(node.module)
        if self._dispatch.summaries.knows(package) or shapes.is_framework(package):
            return Library(package, "")
        return OUTSIDE

    def _export(self, key: str, file: ir.File | None, name: str, out: Cell) -> None:
        """Let all that an importer may get under this name flow into `out`."""
        is_declared = name in self.names_in(key)
        if is_declared:
            self._scopes[key].variable(name).to_read(from_elsewhere=True).into(out)
        if submodule := self._program.submodule(key, name):
            self._distances.setdefault(submodule, self._distances[key])
            out.add(self.load(submodule))
        if is_declared or submodule:
            return
        module = self._modules[key]
        if name == ir.DEFAULT:
            out.add(module)
        elif file is None:
            out.add(OUTSIDE)
        elif ir.DEFAULT in file.body.names and not file.stars:
            # `module.exports = { name }` exports each of the object's fields.
            exported = module.variable(ir.DEFAULT)
            self._dispatch.heap.get(exported, name, Place(file.source, None), out)
        else:
            self._take_from_stars(key, file, name, out)

    def _find_global(self, key: str, file: ir.File, name: str) -> Cell:
        """The points-to set of a name that the file does not declare."""
        out = self._solver.cell()

        def fall_back_to_the_language() -> None:
            if not out.values:
                out.add(Library(GLOBALS, name) if self._is_built_in(name) else OUTSIDE)

        self._take_from_stars(key, file, name, out)
        if file.stars:
            self._solver.when_idle(fall_back_to_the_language)
        else:
            self._solver.soon(fall_back_to_the_language)
        return out

    def _take_from_stars(self, key: str, file: ir.File, name: str, out: Cell) -> None:
        for star in file.stars:
            module = self._import(key, star)
            if isinstance(module, Module):
                module.variable(name).into(out)
            elif not self._is_built_in(name):
                self._dispatch.heap.read(module, name, Place(file.source, star.at), out)

    def _is_built_in(self, name: str) -> bool:
        return self._dispatch.summaries.find(GLOBALS, name) is not None
