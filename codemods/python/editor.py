"""The editors that rules work with: one for each file, able to import helpers."""

import ast
from collections.abc import Collection, Iterator

from codemods.knowledge.codes import sites as codes
from codemods.model.findings import Finding, Location
from codemods.python.editing.file_editor import FileEditor
from codemods.python.emit.parts import new_module
from codemods.python.emit.placement import HelperPlacement
from codemods.python.emit.requests import HelperRequests
from codemods.python.emit.written import marked_spans
from codemods.python.project import PythonCodebase, Ref
from codemods.python.source import Module, Positioned


class ModuleEditor(FileEditor):
    def __init__(
        self,
        project: PythonCodebase,
        module: Module,
        places: list[Positioned],
        placement: HelperPlacement,
    ) -> None:
        super().__init__(project, module, places)
        self.helpers = HelperRequests(self, placement, places)

    def helper(self, name: str, near: ast.alias | None = None) -> str:
        """Ask for a helper, and return its local name. It is imported at `near`, or at the top."""
        return self.helpers.request(name, self.imports.statement_of(near) if near else None)

    def edited(self) -> bytes:
        if self.helpers.wanted and not self.helpers.home:
            self.helpers.write_here()
        return super().edited()


class Editors:
    """The editors of one attempt at rewriting a project.

    `places` are the expressions where rules will write new names. `frozen` files stay as they are.
    """

    def __init__(
        self, project: PythonCodebase, places: Collection[Ref], frozen: Collection[str] = ()
    ) -> None:
        self.project = project
        self.placement = HelperPlacement(project, {place.module for place in places}, frozen)
        self._places: dict[Module, list[Positioned]] = {}
        for place in places:
            if isinstance(place.node, Positioned):
                self._places.setdefault(place.module, []).append(place.node)
        self._editors: dict[Module, ModuleEditor] = {}

    def of(self, module: Module) -> ModuleEditor:
        if module not in self._editors:
            places = self._places.get(module, [])
            self._editors[module] = ModuleEditor(self.project, module, places, self.placement)
        return self._editors[module]

    def all(self) -> list[ModuleEditor]:
        return list(self._editors.values())

    def findings(self) -> Iterator[Finding]:
        """Yield a note on each of the app's files that the helpers were written into."""
        for editor in self.all():
            module, helpers = editor.module, editor.helpers
            if helpers.wanted and not helpers.home and not marked_spans(module):
                message = (
                    f"The helpers stand in this file, because {self.placement.why_pasted(module)}."
                )
                yield codes.HELPERS_PASTED.at(Location(module.path), message)

    def helper_modules(self) -> dict[str, bytes]:
        """Return the new files. A helper module that exists is asked for what it lacks."""
        users: dict[str, list[ModuleEditor]] = {}
        for editor in self.all():
            if editor.helpers.wanted and editor.helpers.home:
                users.setdefault(editor.helpers.home.path, []).append(editor)
        new_files = {}
        for path, sharing in users.items():
            wanted = frozenset().union(*(editor.helpers.wanted for editor in sharing))
            features = frozenset().union(*(editor.helpers.features for editor in sharing))
            if self.project.tree.exists(path) and (module := self.project.module(path)):
                self.of(module).helpers.wanted |= wanted
                self.of(module).helpers.features |= features
            else:
                new_files[path] = new_module(wanted, features, sharing[0].style)
        return new_files
