"""The project's scripts, as the flow analysis sees them."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from tree_sitter import Node

from codemods.model import ir
from codemods.model.files import SCRIPT_ENDINGS, holds_helpers
from codemods.model.findings import Location
from codemods.model.sites import LanguageName
from codemods.typescript.lowering import Lowering
from codemods.typescript.project import Expr, ScriptCodebase
from codemods.typescript.supervisor.lowered import Special
from codemods.typescript.syntax import Script, arguments, parts, text


@dataclass(frozen=True)
class _ScriptLocator:
    source: Script

    def locate(self, at: Node) -> Location:
        return self.source.location(at)

    def span(self, at: Node) -> tuple[int, int]:
        return at.start_byte, at.end_byte

    def quote(self, at: Node) -> str:
        return text(at)


class TypeScriptProgram:
    language: LanguageName = "typescript"
    endings: tuple[str, ...] = SCRIPT_ENDINGS
    loaders: tuple[bytes, ...] = (
        b"import(`",
        b"require(`",
        b"require(path",
        b"import(path",
        b"import.meta.glob",
    )

    def __init__(
        self,
        project: ScriptCodebase,
        sites: Collection[Location],
        special: dict[str, Special],
        agents: Collection[Expr],
    ) -> None:
        """Make a program whose sources are the supervisors, and the calls in `agents`.

        `special` has the supervisors' syntax by file, which is translated apart.
        """
        self.sites, self._project = list(sites), project
        self._special = special
        for agent in agents:
            self.sites.append(agent.location)
            self._special.setdefault(agent.source.path, {})[agent.node] = partial(_agent, agent)

    def file(self, key: str) -> ir.File | None:
        source = self._project.source(key)
        if source is None:
            return None
        lowering = Lowering(partial(self._imported, key), self._special.get(key, {}))
        body = lowering.scope(source.root, lowering.all(parts(source.root)))
        return ir.File(_ScriptLocator(source), body, lowering.stars)

    def submodule(self, key: str, name: str) -> None:
        return None

    def importers(self, key: str) -> list[str]:
        return self._project.importers(key)

    @property
    def unreadable(self) -> Collection[str]:
        return self._project.unreadable

    def _imported(self, importer: str, at: Node, specifier: str) -> ir.Import:
        module = self._project.module(importer, specifier)
        if self._project.is_file(module) and holds_helpers(self._project.tree, module):
            return ir.Import(at, ir.HELPERS, is_own=False)
        return ir.Import(at, module, is_own=self._project.is_file(module))


def _agent(call: Expr, lowering: Lowering) -> ir.Node:
    given = [ir.Entry(lowering.node(options), spread="fields") for options in arguments(call.node)]
    return ir.Supervisor(call.node, call.location, given, is_compiled=True)
