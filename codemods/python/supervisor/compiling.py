"""Finds a builder's `.compile()` calls, and the one that can move into `create_agent`."""

import ast
from dataclasses import dataclass

from codemods.model.served import served_graphs
from codemods.python.calls import SupervisorCall
from codemods.python.editing import statements
from codemods.python.editing.style import comments_in
from codemods.python.project import PythonCodebase, Ref
from codemods.python.scopes import FUNCTIONS, Binding
from codemods.python.source import Module
from codemods.python.values import constant_text, keyword, possible_values

_TAKEN_BY_CREATE_AGENT = {
    "checkpointer",
    "store",
    "cache",
    "debug",
    "interrupt_before",
    "interrupt_after",
    "name",
}


@dataclass(frozen=True)
class Compile:
    call: ast.Call
    # For `builder = ...` with `app = builder.compile()` right below: those two statements.
    statements: tuple[ast.stmt, ast.stmt] | None = None


def find_compiles(project: PythonCodebase, calls: list[SupervisorCall]) -> dict[ast.AST, list[Ref]]:
    """Find each supervisor's `.compile()` calls, in its file and up to two imports away."""
    modules = {call.module: None for call in calls}
    for _ in range(2):
        modules |= {user: None for module in modules for user in project.importers(module.path)}
    found: dict[ast.AST, list[Ref]] = {call.node: [] for call in calls}
    for module in (module for module in modules if ".compile" in module.text):
        for call in module.nodes(ast.Call):
            if isinstance(call.func, ast.Attribute) and call.func.attr == "compile":
                for builder in possible_values(project, module, call.func.value):
                    if isinstance(builder, Ref) and builder.node in found:
                        found[builder.node].append(Ref(module, call))
    return found


def chained_compile(module: Module, builder: ast.AST) -> ast.Call | None:
    method = module.parents[builder]
    if isinstance(method, ast.Attribute) and method.attr == "compile":
        call = module.parents[method]
        return call if isinstance(call, ast.Call) and call.func is method else None
    return None


def has_own_limit(module: Module, compiled: ast.Call) -> bool:
    """Whether `.with_config(recursion_limit=...)` follows."""
    method = module.parents[compiled]
    call = module.parents[method] if getattr(method, "attr", "") == "with_config" else None
    return isinstance(call, ast.Call) and keyword(call, "recursion_limit") is not None


def absorbable_compile(project: PythonCodebase, supervisor: SupervisorCall) -> Compile | None:
    module = supervisor.module
    if call := chained_compile(module, supervisor.node):
        between = module.text[module.end(supervisor.node) : module.end(call.func)]
        found = None if set(between) & set("#)") else Compile(call)
    else:
        found = _in_next_statement(project, supervisor)
    return found if found and _has_same_meaning(project, supervisor, found.call) else None


def _has_same_meaning(project: PythonCodebase, supervisor: SupervisorCall, call: ast.Call) -> bool:
    """Whether the arguments of `.compile()` would mean the same to `create_agent`.

    That has one name for both the graph and the author of its messages.
    """
    name = keyword(call, "name")
    same_name = name is None or (
        isinstance(name, ast.Constant | ast.Name)
        and supervisor.supervisor_name is not None
        and constant_text(project, supervisor.module, name) == supervisor.supervisor_name
    )
    plain = len(call.args) <= 1 and not any(isinstance(a, ast.Starred) for a in call.args)
    free = {name for name in _TAKEN_BY_CREATE_AGENT if f"+keyword {name}" not in supervisor.options}
    return same_name and plain and all(k.arg in free for k in call.keywords)


def _in_next_statement(project: PythonCodebase, supervisor: SupervisorCall) -> Compile | None:
    module = supervisor.module
    first = module.parents[supervisor.node]
    if isinstance(first, ast.Assign) and len(first.targets) == 1:
        binding = module.scopes.binding_at(first.targets[0])
    elif isinstance(first, ast.AnnAssign):
        binding = module.scopes.binding_at(first.target)
    else:
        return None
    block = [statement for statement in module.block(first) if statement not in supervisor.form]
    form = {node for part in supervisor.form for node in ast.walk(part)}
    second = block[min(block.index(first) + 1, len(block) - 1)]
    uses = [use for use in module.scopes.uses(binding) if use not in form] if binding else []
    call = chained_compile(module, uses[0]) if len(uses) == 1 else None
    if not (
        binding and call and isinstance(second, ast.Assign | ast.Return) and second.value is call
    ):
        return None
    between = module.text[module.end(first) : module.start(second)]
    uncommented = not comments_in(between) and not statements.comments_of(module, second)
    unbracketed = module.end(second) == module.end(call) and module.end(first) == module.end(
        supervisor.node
    )
    if (
        uncommented
        and unbracketed
        and module.same_cell(first, second)
        and _is_private(project, module, binding, second)
    ):
        return Compile(call, (first, second))
    return None


def _is_private(
    project: PythonCodebase, module: Module, builder: Binding, second: ast.stmt
) -> bool:
    """Whether the builder's variable can go without anybody missing it."""
    rebound = any(ast.unparse(target) == builder.name for target in getattr(second, "targets", ()))
    if rebound or isinstance(builder.scope, FUNCTIONS):
        return True
    if builder.scope is not module.tree or module.is_notebook or "__all__" in module.text:
        return False
    served = {(graph.path, graph.variable) for graph in served_graphs(project.tree)}
    return not project.importers(module.path) and (module.path, builder.name) not in served
