"""Reads a supervisor whose workers an earlier run made tools, after its owner's edits too."""

import ast
from dataclasses import dataclass, field

from codemods.python.calls import WorkerSource, describe_worker, list_elements
from codemods.python.kinds import is_call_of
from codemods.python.project import Ref
from codemods.python.source import Module
from codemods.python.supervisor.helper_uses import HelperUses
from codemods.python.values import keyword

ONE_WORKER, ALL_WORKERS, AT_RUN_TIME = "subagent_tool", "with_subagents", "supervisor_arguments"
# The position and the name of the argument by which each of these helpers is given workers.
_WORKERS_ARGUMENT = {
    ONE_WORKER: (0, "agent"),
    ALL_WORKERS: (1, "agents"),
    AT_RUN_TIME: (0, "agents"),
}
_MAX_DEPTH = 8


@dataclass
class Delegation:
    """A call of a helper that turns one worker, or a list of them, into tools."""

    call: ast.Call
    helper: str
    # The expression that gives the worker or the list.
    given: ast.expr
    workers: list[WorkerSource]
    knows_all_workers: bool

    @property
    def keep(self) -> ast.keyword | None:
        """The argument `keep=`, unless it is written out as off."""
        for argument in self.call.keywords:
            is_off = isinstance(argument.value, ast.Constant) and not argument.value.value
            if argument.arg == "keep" and not is_off:
                return argument
        return None


@dataclass
class ToolsCall:
    """A call of `create_agent` that has workers among its tools."""

    module: Module
    node: ast.Call
    delegations: list[Delegation] = field(default_factory=list)
    # The parts of `tools=` that hold workers, and those that may hold the supervisor's own tools.
    worker_parts: list[ast.expr] = field(default_factory=list)
    tool_parts: list[ast.expr] = field(default_factory=list)
    # The owner's change that keeps it from stepping down.
    obstacle: str = ""

    @property
    def run_time_options(self) -> ast.Call | None:
        """The helper's call that has the library's options, where they are translated then."""
        first = self.delegations[0]
        return first.call if first.helper == AT_RUN_TIME else None


def find_tools_calls(helpers: HelperUses) -> list[ToolsCall]:
    delegations = helpers.calls(*_WORKERS_ARGUMENT)
    found = []
    for module in dict.fromkeys(module for module, _ in delegations):
        for call in module.nodes(ast.Call):
            if is_call_of(helpers.project, Ref(module, call), "create_agent"):
                found.append(_Reader(helpers, ToolsCall(module, call)).read())
    return [call for call in found if call.delegations]


class _Reader:
    def __init__(self, helpers: HelperUses, call: ToolsCall) -> None:
        self._helpers, self._project = helpers, helpers.project
        self._call, self._module = call, call.module

    def read(self) -> ToolsCall:
        node = self._call.node
        given = [argument.value for argument in node.keywords if argument.arg in ("tools", None)]
        for tools in [*node.args[1:2], *given]:
            self._split(tools)
        return self._call

    def _split(self, tools: ast.expr) -> None:
        """Sort the parts of a list of tools into workers and the supervisor's own."""
        if isinstance(tools, ast.List | ast.Tuple):
            for element in tools.elts:
                self._split(element)
        elif isinstance(tools, ast.Starred):
            self._split(tools.value)
        elif isinstance(tools, ast.BinOp):
            self._split(tools.left)
            self._split(tools.right)
        elif not self._find_delegations(tools, 0):
            self._call.tool_parts.append(tools)
        elif isinstance(tools, ast.Call) and self._helper(tools) == ALL_WORKERS and tools.args[1:]:
            self._call.tool_parts.append(tools.args[0])
            self._call.worker_parts.append(tools.args[1])
        else:
            self._call.worker_parts.append(tools)
            if not isinstance(tools, ast.ListComp) and self._helper(tools) != ONE_WORKER:
                self._call.tool_parts.append(tools)

    def _find_delegations(self, node: ast.AST, depth: int) -> bool:
        """Add the delegations in an expression, and in its variables. True if there were any."""
        if self._helper(node) in _WORKERS_ARGUMENT:
            assert isinstance(node, ast.Call)
            self._add(node)
            return True
        if isinstance(node, ast.Name):
            return depth < _MAX_DEPTH and self._follow(node, depth + 1)
        if isinstance(node, ast.Call) and ast.unparse(node.func) not in ("list", "tuple"):
            return False  # Another agent, or a tool that is made from one.
        found = [self._find_delegations(child, depth) for child in ast.iter_child_nodes(node)]
        return any(found)

    def _follow(self, variable: ast.Name, depth: int) -> bool:
        found = False
        for binding in self._module.scopes.reaching(variable):
            if binding.value is None or not self._find_delegations(binding.value, depth):
                continue
            found = True
            if len(self._project.references(self._module, binding)) > 1:
                self._call.obstacle = f"other code uses `{variable.id}`"
        return found

    def _add(self, call: ast.Call) -> None:
        helper = self._helper(call)
        position, name = _WORKERS_ARGUMENT[helper]
        given = call.args[position] if len(call.args) > position else keyword(call, name)
        has_spread = any(argument.arg is None for argument in call.keywords)
        if helper != AT_RUN_TIME and (given is None or has_spread):
            self._call.obstacle = f"the arguments of `{helper}` are not written out"
        if given is None or isinstance(given, ast.Starred):
            self._call.delegations.append(Delegation(call, helper, call.func, [], False))
            return
        listed = self._list_looped_over(call, given) if helper == ONE_WORKER else given
        elements, is_complete = [Ref(self._module, given)], True
        if listed:
            elements, is_complete = list_elements(self._project, Ref(self._module, listed))
        workers = [describe_worker(self._project, element) for element in elements]
        self._call.delegations.append(Delegation(call, helper, given, workers, is_complete))

    def _list_looped_over(self, call: ast.Call, worker: ast.expr) -> ast.expr | None:
        """Return `agents`, for the call in `[subagent_tool(agent) for agent in agents]`."""
        loop = self._module.parents[call]
        if not isinstance(loop, ast.ListComp | ast.GeneratorExp) or len(loop.generators) > 1:
            return None
        (generator,) = loop.generators
        return generator.iter if ast.unparse(generator.target) == ast.unparse(worker) else None

    def _helper(self, node: ast.AST) -> str:
        return self._helpers.called(self._module, node)
