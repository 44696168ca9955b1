"""Finds where a project calls the helpers that an earlier run wrote, and which were edited."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property

from codemods.knowledge.codes import sites as codes
from codemods.knowledge.helpers import SIGNATURE, recorded_names
from codemods.model.files import PYTHON_ENDINGS, SIGNS_OF_AGENTS, bytes_of
from codemods.model.findings import Finding, Location
from codemods.python.emit.written import helpers_in
from codemods.python.project import PythonCodebase, Ref
from codemods.python.source import Module

# Every set of helpers that builds a graph has this, even if its header was removed.
_SIGN_OF_A_GRAPH = "create_handoff_back_messages("
_SIGNS = (SIGNATURE, _SIGN_OF_A_GRAPH, "# --- Helpers ", "subagent_tool(")


class HelperUses:
    def __init__(self, project: PythonCodebase) -> None:
        self.project = project
        self._written = cache(helpers_in)

    @cached_property
    def homes(self) -> list[Module]:
        """The files that define helpers: modules of them, and files that they were pasted into."""
        tree, homes = self.project.tree, []
        for path in tree.containing(SIGNS_OF_AGENTS, PYTHON_ENDINGS):
            data = bytes_of(tree, path)
            if not any(sign.encode() in data for sign in _SIGNS):
                continue
            module = self.project.module(path)
            if module and (self._written(module) or _SIGN_OF_A_GRAPH in module.text):
                homes.append(module)
        return homes

    @cached_property
    def users(self) -> list[Module]:
        """The files that may call helpers: those that hold them, and those that import these."""
        users: dict[Module, None] = {}
        for home in self.homes:
            users |= dict.fromkeys([home, *self.project.importers(home.path)])
        return list(users)

    def homes_for(self, is_wanted: Callable[[str], bool]) -> list[str]:
        """Return the paths of the helpers that the wanted files import, or have pasted in."""
        found = []
        for home in self.homes:
            users = [user.path for user in self.project.importers(home.path)]
            if not self._written(home).is_helper_module:
                users.append(home.path)
            if any(map(is_wanted, users)):
                found.append(home.path)
        return found

    def calls(self, *names: str) -> Iterator[tuple[Module, ast.Call]]:
        """Yield the app's own calls of these helpers. Those inside a helper do not count."""
        for module in self.users:
            if not any(name in module.text for name in names):
                continue
            for call in module.nodes(ast.Call):
                if self.called(module, call) in names and not self._is_in_helper(module, call):
                    yield module, call

    def called(self, module: Module, call: ast.AST) -> str:
        """Return the name of the helper that is called, or "" for any other expression."""
        return self.named(module, call.func) if isinstance(call, ast.Call) else ""

    def named(self, module: Module, expression: ast.AST) -> str:
        """Return the name of the helper that an expression stands for, or ""."""
        definition = self._definition(module, expression)
        return _our_name(definition.node) if definition else ""

    def edits_behind(self, code: Iterable[Ref]) -> list[Finding]:
        """Make a finding for each edited helper that these expressions name, however indirectly."""
        homes: dict[Module, None] = {}
        names: set[str] = set()
        for ref in code:
            if definition := self._definition(ref.module, ref.node):
                homes[definition.module] = None
                names.add(getattr(definition.node, "name", ""))
            # A constant leads past its definition, to its value.
            names.add(getattr(ref.node, "id", "") or getattr(ref.node, "attr", ""))
        return [finding for home in homes for finding in self._edits_in(home, names)]

    def _edits_in(self, home: Module, names: set[str]) -> Iterator[Finding]:
        written = self._written(home)
        lines = {h.local_name: h.line for h in written.needed_by(names) if h.is_edited}
        if not written:  # So little is left of ours that none of it is recognised.
            used = [node for node in home.tree.body if getattr(node, "name", None) in names]
            lines = {_our_name(node): home.location(node).line for node in used}
        for helper in written.needed_by(names):
            if patch := self._patches.get(helper.name):
                yield codes.helper_edited(helper.name, patch)
        for name, line in lines.items():
            yield codes.helper_edited(name, Location(home.path, line))

    @cached_property
    def _patches(self) -> dict[str, Location]:
        """The places where other files assign to a helper, or to one of its attributes."""
        patches = {}
        for module in self.users:
            if module in self._home_set:
                continue  # There, such an assignment makes the helper itself count as edited.
            for target in module.nodes(ast.Attribute):
                if not isinstance(target.ctx, ast.Store):
                    continue
                if name := self.named(module, target) or self.named(module, target.value):
                    patches[name] = module.location(target)
        return patches

    def _definition(self, module: Module, expression: ast.AST) -> Ref | None:
        for origin in self.project.origins(module, expression):
            is_in_a_home = isinstance(origin, Ref) and origin.module in self._home_set
            if is_in_a_home and isinstance(origin, Ref) and self._is_helper(origin):
                return origin
        return None

    @cached_property
    def _home_set(self) -> set[Module]:
        return set(self.homes)

    def _is_helper(self, definition: Ref) -> bool:
        if not isinstance(definition.node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            return False
        if written := self._written(definition.module):
            return written.named(definition.node.name) is not None
        return _our_name(definition.node) in recorded_names("python")

    def _is_in_helper(self, module: Module, node: ast.AST) -> bool:
        if module not in self._home_set:
            return False
        return any(self._is_helper(Ref(module, outer)) for outer in module.ancestors(node))


def _our_name(definition: ast.AST) -> str:
    """A pasted helper may have a prefix that keeps it apart from the owner's names."""
    name: str = getattr(definition, "name", "")
    return name.removeprefix("subagents_").removeprefix("Subagents")
