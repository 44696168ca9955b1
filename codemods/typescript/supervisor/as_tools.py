"""Reads a supervisor whose workers an earlier run made tools, after its owner's edits too."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from codemods.typescript import syntax
from codemods.typescript.project import Expr
from codemods.typescript.scopes import binding_of
from codemods.typescript.supervisor.helper_uses import HelperUses
from codemods.typescript.syntax import (
    arguments,
    callee,
    entry_name,
    entry_value,
    member_name,
    parameters,
    parts,
    text,
    unwrap,
)

ONE_WORKER, AT_RUN_TIME = "subagentTool", "supervisorArguments"
_MAX_DEPTH = 8


@dataclass
class Delegation:
    """A call of a helper that turns one worker into a tool, or translates all the options."""

    call: Node
    helper: str
    # The worker, inside any helpers that go around it; or else the library's options.
    given: Node
    # The names of those helpers.
    wrappers: list[str]

    @property
    def listed(self) -> Node | None:
        """The list `agents`, for the call in `agents.map((agent) => subagentTool(agent))`."""
        agents, function = mapped_list(self.call), self.call.parent
        if agents is None or function is None:
            return None
        return agents if text(self.given) in map(text, parameters(function)[:1]) else None

    def setting(self, name: str) -> Node | None:
        """The entry of this name in the object of settings."""
        settings = arguments(self.call)[1:2]
        entries = parts(settings[0]) if settings and settings[0].type == "object" else []
        return next((entry for entry in entries if entry_name(entry) == name), None)

    @property
    def keep(self) -> Node | None:
        """The entry `keep`, unless it is written out as off."""
        entry = self.setting("keep")
        is_off = entry is None or text(entry_value(entry)) in ("undefined", "false")
        return None if is_off else entry


@dataclass
class ToolsCall:
    """A call of `createAgent` that has workers among its tools."""

    expr: Expr
    delegations: list[Delegation] = field(default_factory=list)
    # The parts of `tools` that hold workers, and those that may hold the supervisor's own tools.
    worker_parts: list[Node] = field(default_factory=list)
    tool_parts: list[Node] = field(default_factory=list)
    # The owner's change that keeps it from stepping down.
    obstacle: str = ""

    @property
    def run_time_options(self) -> Node | None:
        """The library's options, where a helper translates them at run time."""
        first = self.delegations[0]
        return first.given if first.helper == AT_RUN_TIME else None

    def value(self, name: str) -> Node | None:
        """What the agent's argument has under this name."""
        for argument in arguments(self.expr.node)[:1]:
            for entry in parts(argument) if argument.type == "object" else []:
                if entry_name(entry) == name:
                    return entry_value(entry)
        return None

    @property
    def middleware(self) -> list[Node]:
        listed = self.value("middleware")
        if listed is None:
            return []
        return parts(listed) if listed.type == "array" else [listed]


def find_tools_calls(helpers: HelperUses) -> Iterator[ToolsCall]:
    for source in helpers.users(ONE_WORKER, AT_RUN_TIME):
        if not helpers.calls_in(source):
            continue
        for node in syntax.walk(source.root):
            is_call = node.type == "call_expression"
            if is_call and helpers.project.called(Expr(source, node)) == "createAgent":
                call = _Reader(helpers, ToolsCall(Expr(source, node))).read()
                if call.delegations:
                    yield call


def mapped_list(call: Node) -> Node | None:
    """Return `agents`, for the call in `agents.map((agent) => call)`."""
    function = call.parent if call.parent and call.parent.type == "arrow_function" else None
    mapping = function.parent.parent if function and function.parent else None
    return syntax.field(callee(mapping), "object") if mapping and _is_mapping(mapping) else None


def _is_mapping(call: Node) -> bool:
    function = callee(call)
    return function is not None and member_name(function) == "map"


class _Reader:
    def __init__(self, helpers: HelperUses, call: ToolsCall) -> None:
        self._helpers, self._call, self._at = helpers, call, call.expr.at

    def read(self) -> ToolsCall:
        given = arguments(self._call.expr.node)
        if given and self._helper(given[0]) == AT_RUN_TIME:
            self._add(given[0])
        elif tools := self._call.value("tools"):
            self._split(tools)
        return self._call

    def _split(self, tools: Node) -> None:
        """Sort the parts of a list of tools into workers and the supervisor's own."""
        tools = unwrap(tools)
        if tools.type in ("array", "spread_element"):
            for part in parts(tools):
                self._split(part)
        elif not self._find_delegations(tools, 0):
            self._call.tool_parts.append(tools)
        else:
            self._call.worker_parts.append(tools)
            if tools.type != "call_expression":
                self._call.tool_parts.append(tools)

    def _find_delegations(self, node: Node, depth: int) -> bool:
        """Add the delegations in an expression, and in its constants. True if there were any."""
        if self._helper(node) == ONE_WORKER:
            self._add(node)
            return True
        if binding := binding_of(self._call.expr.source, node):
            value = binding.initial_value
            if not value or depth >= _MAX_DEPTH or not self._find_delegations(value, depth + 1):
                return False
            if len(list(self._helpers.project.references(binding))) > 1 or binding.assignments:
                self._call.obstacle = f"other code uses `{text(node)}`"
            return True
        if callee(node) and not _is_mapping(node):
            return False  # Another agent, or a tool that is made from one.
        found = [self._find_delegations(part, depth) for part in parts(node)]
        return any(found)

    def _add(self, call: Node) -> None:
        helper, wrappers = self._helper(call), []
        given, *settings = arguments(call) or [call]
        is_written_out = all(
            setting.type == "object" and None not in map(entry_name, parts(setting))
            for setting in settings
        )
        if not is_written_out or given.type == "spread_element":
            self._call.obstacle = f"the arguments of `{helper}` are not written out"
        while given != call and self._helper(given) and arguments(given):
            wrappers.append(self._helper(given))
            given = arguments(given)[0]
        if given != call:
            self._call.delegations.append(Delegation(call, helper, given, wrappers))

    def _helper(self, node: Node) -> str:
        return self._helpers.called(self._at(node))
