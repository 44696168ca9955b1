"""The project's Python files, as the flow analysis sees them."""

import ast
import posixpath
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from codemods.model import ir
from codemods.model.files import PYTHON_ENDINGS, holds_helpers
from codemods.model.findings import Location
from codemods.model.sites import LanguageName
from codemods.python.emit.written import marked_spans
from codemods.python.import_paths import module_stem
from codemods.python.lowering import Lowering
from codemods.python.project import PythonCodebase, Ref
from codemods.python.source import Module, Positioned
from codemods.python.supervisor.lowered import Special


@dataclass(frozen=True)
class _ModuleLocator:
    module: Module

    def locate(self, at: Positioned) -> Location:
        return self.module.location(at)

    def span(self, at: Positioned) -> tuple[int, int]:
        return self.module.start(at), self.module.end(at)

    def quote(self, at: Positioned) -> str:
        return self.module.source(at)


class PythonProgram:
    language: LanguageName = "python"
    endings: tuple[str, ...] = PYTHON_ENDINGS
    loaders: tuple[bytes, ...] = (
        b"import_module",
        b"spec_from_file",
        b"__import__",
        b"exec(",
        b"runpy",
        b"%run",
    )

    def __init__(
        self,
        project: PythonCodebase,
        sites: Collection[Location],
        special: Special,
        agents: Collection[Ref],
    ) -> None:
        """Make a program whose sources are the supervisors, and the calls in `agents`.

        `special` has the supervisors' syntax, which is translated apart.
        """
        self.sites = list(sites)
        self._project, self._paths = project, project.import_paths
        self._special = dict(special)
        for agent in agents:
            assert isinstance(agent.node, ast.Call)
            self.sites.append(agent.module.location(agent.node))
            self._special[agent.node] = partial(_agent, agent.module, agent.node)

    def file(self, key: str) -> ir.File | None:
        module = self._project.module(key) if key.endswith(PYTHON_ENDINGS) else None
        if module is None:
            return None
        for start, end in marked_spans(module):
            for node in module.tree.body:
                is_definition = isinstance(node, ast.FunctionDef | ast.ClassDef)
                if is_definition and start <= module.start(node) < end:
                    self._special[node] = partial(_helper, node)
        lowering = Lowering(partial(self._imported, key), self._special)
        statements = lowering.top_level(module.tree.body, in_notebook=key.endswith(".ipynb"))
        body = lowering.scope(module.tree, statements)
        return ir.File(_ModuleLocator(module), body, lowering.stars)

    def submodule(self, key: str, name: str) -> str | None:
        stem = posixpath.join(module_stem(key), name)
        return (self._paths.file(stem) or stem) if self._paths.exists(stem) else None

    def importers(self, key: str) -> list[str]:
        if posixpath.basename(key) == "conftest.py":
            tests = self._project.tree.containing([b"def test"], (".py",))
            return [path for path in tests if path.startswith(key.removesuffix("conftest.py"))]
        return [] if key.endswith(".ipynb") else [m.path for m in self._project.importers(key)]

    @property
    def unreadable(self) -> Collection[str]:
        return self._project.unreadable

    def _imported(self, importer: str, at: ast.AST, dotted: str, level: int) -> ir.Import:
        stem = self._paths.resolve(importer, dotted, level)
        if stem is None:
            return ir.Import(at, dotted, is_own=False)
        path = self._paths.file(stem)
        if path and holds_helpers(self._project.tree, path):
            return ir.Import(at, ir.HELPERS, is_own=False)
        return ir.Import(at, path or stem, is_own=True)


def _agent(module: Module, call: ast.Call, lowering: Lowering) -> ir.Node:
    """Lower an agent as a compiled supervisor with no workers, whose tools are named."""
    arguments = list(lowering.arguments(call))
    if call.args[1:]:
        arguments[1] = ir.Entry(arguments[1].value, ir.Constant(call, "tools"))
    return ir.Supervisor(call, module.location(call), arguments, is_compiled=True)


def _helper(definition: ast.AST, lowering: Lowering) -> ir.Node:
    """Translate a helper that an earlier run wrote into the file as if it were imported."""
    name, helpers = getattr(definition, "name", ""), ir.Import(definition, ir.HELPERS, is_own=False)
    return lowering.declare(definition, name, ir.member(definition, helpers, name))
