"""Describes the supervisors that have tools already, and takes their scaffolding away."""

from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from codemods.knowledge.codes import sites as codes
from codemods.model.facts import Team
from codemods.model.findings import Finding, Location
from codemods.model.forms import Form
from codemods.model.sites import Site, Worker
from codemods.typescript.calls import describe_worker
from codemods.typescript.editing.editor import Editor
from codemods.typescript.editing.lists import cut, remove_items
from codemods.typescript.project import Expr
from codemods.typescript.supervisor.as_tools import (
    AT_RUN_TIME,
    ONE_WORKER,
    Delegation,
    ToolsCall,
    find_tools_calls,
)
from codemods.typescript.supervisor.files import Files
from codemods.typescript.supervisor.helper_uses import HelperUses
from codemods.typescript.supervisor.option_code import PRIMARY
from codemods.typescript.syntax import arguments, callee, parts, text, walk
from codemods.typescript.values import Values

# The middleware that goes with `keep`.
_FOR_KEEP = ("keptAsResults", "withoutHandoffMessages")
_KEEP_COMMENT = "// keep: "


class ToolSites:
    def __init__(self, values: Values, helpers: HelperUses) -> None:
        self._values, self._helpers = values, helpers

    @cached_property
    def calls(self) -> dict[Location, ToolsCall]:
        return {call.expr.location: call for call in find_tools_calls(self._helpers)}

    @cached_property
    def _wraps(self) -> dict[Location, Expr]:
        return {wrap.location: wrap for wrap in self._helpers.calls("byAgent")}

    @cached_property
    def _stray_keep(self) -> Location | None:
        """A worker's tool that has `keep`, and that could not be followed to its supervisor."""
        placed = {call.expr.at(d.call) for call in self.calls.values() for d in call.delegations}
        for call in self._helpers.calls(ONE_WORKER):
            if call not in placed and "keep" in text(call.node):
                return call.location
        return None

    def site(self, location: Location, team: Team) -> Site:
        call = self.calls[location]
        site = Site(location, "typescript", Form.PRIVATE)
        name = call.value("name")
        site.supervisor_name = self._values.string(call.expr.at(name)) if name else None
        for delegation in call.delegations:
            workers = self._workers(call, delegation)
            site.workers += workers
            if delegation.keep:
                site.current = Form.BY_AGENT if team.wraps else Form.KEEP
            else:
                site.call.workers_without_keep += [worker.name for worker in workers]
        site.blockers += self._obstacles(call, team)
        site.blockers += self._helpers.edits_behind(self._scaffolding(call, team))
        return site

    def _workers(self, call: ToolsCall, delegation: Delegation) -> list[Worker]:
        values, agents = self._values, [call.expr.at(delegation.given)]
        if delegation.helper == AT_RUN_TIME:
            lists = values.option(agents[0], "agents") or agents
            agents = [agent for listed in lists for agent in values.elements(listed)]
        elif listed := delegation.listed:
            agents = values.elements(call.expr.at(listed))
        return [describe_worker(values, agent) for agent in agents]

    def _obstacles(self, call: ToolsCall, team: Team) -> Iterator[Finding]:
        location = call.expr.location
        if call.obstacle:
            yield codes.tools_changed(call.obstacle, location)
        has_keep = any(delegation.keep for delegation in call.delegations)
        if has_keep and not call.run_time_options and not self._keep_middleware(call):
            yield codes.tools_changed("its middleware is not written out", location)
        if self._stray_keep and (call.tool_parts or team.wraps):
            yield codes.tools_changed("this tool may be one of its own", self._stray_keep)
        for wrap in team.wraps:
            if wrap not in self._wraps or not arguments(self._wraps[wrap].node):
                yield codes.tools_changed("`byAgent` is called in a new way", wrap)

    def _keep_middleware(self, call: ToolsCall) -> list[Node]:
        called = self._helpers.called
        return [layer for layer in call.middleware if called(call.expr.at(layer)) in _FOR_KEEP]

    def _scaffolding(self, call: ToolsCall, team: Team) -> Iterator[Expr]:
        """Yield the helpers that run less code in a smaller form, so that an edit could be lost."""
        calls = [
            *(delegation.call for delegation in call.delegations),
            *self._keep_middleware(call),
        ]
        wraps = [self._wraps[location] for location in team.wraps & self._wraps.keys()]
        for used in (*map(call.expr.at, calls), *wraps):
            yield used.at(callee(used.node) or used.node)

    def step_down(self, files: Files, sites: list[Site]) -> None:
        """Edit the sites that are to have a smaller form, and their readers."""
        for location in {location for site in sites for location in site.unwraps}:
            wrap = self._wraps[location]
            _unwrap(files.of(wrap.source).editor, wrap.node)
        for site in sites:
            if site.current.has_keep and site.wanted is Form.PRIVATE:
                call = self.calls[site.location]
                self._drop_keep(files.of(call.expr.source).editor, call)

    def _drop_keep(self, editor: Editor, call: ToolsCall) -> None:
        going = self._keep_middleware(call)
        for delegation in call.delegations:
            if keep := delegation.keep:
                is_only_setting = keep.parent and len(parts(keep.parent)) == 1
                going.append(keep.parent if keep.parent and is_only_setting else keep)
        remove_items(editor, going)
        for node in walk(call.expr.node):
            if node.type == "comment" and text(node).startswith(_KEEP_COMMENT):
                cut(editor, node.start_byte, node.end_byte)


def _unwrap(editor: Editor, wrap: Node) -> None:
    """Turn `byAgent(graph, ...)` into `graph`. Edits inside `graph` are not disturbed."""
    graph = arguments(wrap)[0]
    is_bare = graph.type in PRIMARY or graph.type == "this"
    editor.splice(wrap.start_byte, graph.start_byte, "" if is_bare else "(")
    editor.splice(graph.end_byte, wrap.end_byte, "" if is_bare else ")")
