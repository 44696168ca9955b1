"""The files that a migration edits, and the helper modules that they come to need."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from tree_sitter import Node

from codemods.knowledge.codes import sites as codes
from codemods.model.findings import Location
from codemods.model.workspace import Workspace
from codemods.typescript.editing.editor import Editor
from codemods.typescript.editing.imports import Imports
from codemods.typescript.editing.removal import remove_entries
from codemods.typescript.emit.definitions import definitions
from codemods.typescript.emit.modules import helper_module
from codemods.typescript.emit.placement import Modules, Placement
from codemods.typescript.library import FUNCTION, LIBRARY
from codemods.typescript.project import Export, ScriptCodebase
from codemods.typescript.syntax import Script, enclosing


class File:
    def __init__(self, files: "Files", source: Script) -> None:
        self._files = files
        self.editor = Editor(source)
        self.imports = Imports(files.project, self.editor)
        self.moved_links: list[Node] = []
        self.placement: Placement | None = None

    @property
    def helpers(self) -> str:
        """The specifier of this file's helper module."""
        if self.placement is None:
            source = self.editor.source
            place = self._files.modules.place(source)
            self.placement = replace(place, is_held=self._files.holds(source.path))
        return self.placement.specifier

    def helper(self, name: str, near: Node) -> str:
        return self.imports.name(self.helpers, name, near, is_type=definitions(True)[name].is_type)

    @property
    def library_type_is_used(self) -> bool:
        return self._files.library_type_is_used


class Files:
    def __init__(
        self,
        project: ScriptCodebase,
        workspace: Workspace,
        holds: Callable[[str], bool],
        users: list[str],
    ) -> None:
        """`holds` tells whether a file's package keeps its versions. `users` will need helpers."""
        self.project, self.holds = project, holds
        self.modules = Modules(project, users)
        self._workspace = workspace
        self._files: dict[str, File] = {}

    @cached_property
    def library_type_is_used(self) -> bool:
        """Whether any file has `typeof createSupervisor`. A graph from another may be put in it."""
        uses = self.project.uses(Export(LIBRARY, FUNCTION))
        return any(enclosing(use.node, frozenset({"type_query"})) for use in uses)

    def of(self, source: Script) -> File:
        if source.path not in self._files:
            self._files[source.path] = File(self, source)
        return self._files[source.path]

    def has_new_code(self, path: str) -> bool:
        """Whether a written file gained more than a comment."""
        return path not in self._files or self._files[path].imports.has_requests

    def write(self) -> tuple[list[str], list[str]]:
        """Write what is valid. Returns the paths that were written, and those that were not."""
        written, failed = [], []
        wanted: dict[str, set[str]] = defaultdict(set)
        first_user: dict[str, File] = {}
        for path, file in self._files.items():
            requests = file.imports.write()
            remove_entries(file.editor, file.moved_links)
            if not write_valid(self._workspace, file.editor):
                failed.append(path)
                continue
            written.append(path)
            for request in requests:
                if file.placement and request.specifier == file.placement.specifier:
                    wanted[file.placement.path].add(request.name)
                    first_user.setdefault(file.placement.path, file)
        for path, file in first_user.items():
            earlier = self.project.source(path) if self.project.tree.exists(path) else None
            if file.placement:
                data = helper_module(file.placement, wanted[path], file.editor.style, earlier)
                self._workspace.write(path, data)
        return [*written, *first_user], failed


def write_valid(workspace: Workspace, editor: Editor) -> bool:
    """Write the edited file, unless the edits gave it a syntax error."""
    source, data = editor.source, editor.result()
    if Script(source.path, data).error_line and not source.error_line:
        workspace.report(codes.REWRITE_FAILED.at(Location(source.path)))
        return False
    workspace.write(source.path, data)
    return True
