"""Describes the supervisors that have tools already, and takes their scaffolding away."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from codemods.knowledge.codes import sites as codes
from codemods.model.facts import Team
from codemods.model.findings import Finding, Location
from codemods.model.forms import Form
from codemods.model.sites import Site, Worker
from codemods.python.editing import statements
from codemods.python.editing.file_editor import FileEditor
from codemods.python.editor import Editors
from codemods.python.project import Ref
from codemods.python.source import Module
from codemods.python.supervisor.as_tools import ALL_WORKERS, ONE_WORKER, ToolsCall, find_tools_calls
from codemods.python.supervisor.helper_uses import HelperUses
from codemods.python.values import constant_text, keyword

_KEEP_COMMENT = re.compile(r"^[ \t]*# keep=: [^\r\n]*(\r\n|\r|\n)", re.MULTILINE)
# Expressions that need no parentheses before a dot.
_PRIMARY = (ast.Name, ast.Attribute, ast.Call, ast.Subscript)


class ToolSites:
    def __init__(self, helpers: HelperUses) -> None:
        self._helpers, self._project = helpers, helpers.project

    @cached_property
    def calls(self) -> dict[Location, ToolsCall]:
        return {call.module.location(call.node): call for call in find_tools_calls(self._helpers)}

    @cached_property
    def _wraps(self) -> dict[Location, tuple[Module, ast.Call]]:
        found = self._helpers.calls("by_agent")
        return {module.location(call): (module, call) for module, call in found}

    @cached_property
    def _stray_keep(self) -> Location | None:
        """A worker's tool that has `keep=`, and that could not be followed to its supervisor."""
        placed = {d.call for call in self.calls.values() for d in call.delegations}
        for module, call in self._helpers.calls(ONE_WORKER, ALL_WORKERS):
            if call not in placed and keyword(call, "keep"):
                return module.location(call)
        return None

    def site(self, location: Location, team: Team) -> Site:
        call = self.calls[location]
        site = Site(location, "python", Form.PRIVATE)
        site.supervisor_name = self._supervisor_name(call)
        for delegation in call.delegations:
            workers = [Worker(ast.unparse(w.expression.node), w.name) for w in delegation.workers]
            if not delegation.knows_all_workers:
                workers.append(Worker(f"*{ast.unparse(delegation.given)}"))
            site.workers += workers
            if delegation.keep:
                site.current = Form.BY_AGENT if team.wraps else Form.KEEP
            else:
                site.call.workers_without_keep += [worker.name for worker in workers]
        site.blockers += self._obstacles(call, team)
        site.blockers += self._helpers.edits_behind(self._scaffolding(call, team))
        return site

    def _obstacles(self, call: ToolsCall, team: Team) -> Iterator[Finding]:
        if call.obstacle:
            yield codes.tools_changed(call.obstacle, call.module.location(call.node))
        if self._stray_keep and (call.tool_parts or team.wraps):
            yield codes.tools_changed("this tool may be one of its own", self._stray_keep)
        for wrap in team.wraps:
            if wrap not in self._wraps or not self._wraps[wrap][1].args:
                yield codes.tools_changed("`by_agent` is called in a new way", wrap)

    def _supervisor_name(self, call: ToolsCall) -> str | None:
        if options := call.run_time_options:
            name = keyword(options, "supervisor_name")
        else:
            name = keyword(call.node, "name")
        return constant_text(self._project, call.module, name) if name else None

    def _scaffolding(self, call: ToolsCall, team: Team) -> Iterator[Ref]:
        """Yield the helpers that run less code in a smaller form, so that an edit could be lost."""
        for delegation in call.delegations:
            yield Ref(call.module, delegation.call.func)
        for node in ast.walk(call.node):
            if self._helpers.called(call.module, node) == "SupervisorMiddleware":
                assert isinstance(node, ast.Call)
                yield Ref(call.module, node.func)
        for location in team.wraps & self._wraps.keys():
            module, wrap = self._wraps[location]
            yield Ref(module, wrap.func)

    def step_down(self, editors: Editors, sites: list[Site]) -> None:
        """Edit the sites that are to have a smaller form, and their readers."""
        for location in {location for site in sites for location in site.unwraps}:
            module, wrap = self._wraps[location]
            _unwrap(editors.of(module), wrap)
        for site in sites:
            if site.current.has_keep and site.wanted is Form.PRIVATE:
                call = self.calls[site.location]
                _drop_keep(editors.of(call.module), call)


def _unwrap(editor: FileEditor, wrap: ast.Call) -> None:
    """Turn `by_agent(graph, ...)` into `graph`. Edits inside `graph` are not disturbed."""
    module, graph = editor.module, wrap.args[0]
    is_bare = isinstance(graph, _PRIMARY) and "\n" not in module.source(graph)
    editor.replace(module.start(wrap), module.start(graph), "" if is_bare else "(")
    editor.replace(module.end(graph), module.end(wrap), "" if is_bare else ")")
    editor.release(wrap.func)


def _drop_keep(editor: FileEditor, call: ToolsCall) -> None:
    module = call.module
    for delegation in call.delegations:
        if keep := delegation.keep:
            is_last = keep is delegation.call.keywords[-1]
            editor.add(statements.without_element(module, keep, is_last))
    start, end = module.start(call.node), module.end(call.node)
    for comment in _KEEP_COMMENT.finditer(module.text, start, end):
        editor.replace(*comment.span(), "")
