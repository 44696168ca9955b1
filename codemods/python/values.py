"""What can be known of a value without running the code."""

import ast
from collections.abc import Iterator

from codemods.python.project import Origin, PythonCodebase, Ref
from codemods.python.scopes import FUNCTIONS
from codemods.python.source import Module

MAX_DEPTH = 8
_READ_ONLY_METHODS = {"copy", "count", "index", "get", "items", "keys", "values"}
_READ_ONLY_FUNCTIONS = {"len", "print", "list", "tuple", "sorted", "enumerate", "zip", "dict"}


def possible_values(
    project: PythonCodebase, module: Module, node: ast.AST, depth: int = 0
) -> list[Origin]:
    """List what an expression may be, following `a if c else b`, `self.x` and the project's calls.

    Nothing is left out: what cannot be followed stays in the list as it is. A parameter stays one.
    """
    found: list[Origin] = []
    for origin in project.origins(module, node):
        inner = []
        if isinstance(origin, Ref) and depth < MAX_DEPTH:
            inner = _alternatives(project, origin)
        for ref in inner:
            found += possible_values(project, ref.module, ref.node, depth + 1)
        if not inner:
            found.append(origin)
    return list(dict.fromkeys(found))


def constant(project: PythonCodebase, module: Module, node: ast.AST) -> ast.Constant | None:
    """Return the one literal that the expression always is, if there is one."""
    literals = []
    for value in possible_values(project, module, node):
        if not (isinstance(value, Ref) and isinstance(value.node, ast.Constant)):
            return None
        literals.append(value.node)
    distinct = {repr(literal.value) for literal in literals}
    return literals[0] if len(distinct) == 1 else None


def constant_text(project: PythonCodebase, module: Module, node: ast.AST) -> str | None:
    literal = constant(project, module, node)
    if literal and isinstance(literal.value, str):
        return literal.value
    return None


def callees(project: PythonCodebase, module: Module, call: ast.Call) -> list[Origin]:
    """List what a call may call. `self.method` and `Class().method` give the definition."""
    found: list[Origin] = []
    for origin in project.origins(module, call.func):
        members = _members(project, origin) if isinstance(origin, Ref) else []
        found += members or [origin]
    return found


def returned(module: Module, function: ast.AST) -> list[Ref]:
    """List the expressions that a function returns."""
    if isinstance(function, ast.Lambda):
        return [Ref(module, function.body)]
    return [
        Ref(module, statement.value)
        for statement in module.nodes(ast.Return)
        if statement.value and module.scopes.enclosing(statement) is function
    ]


def keyword(call: ast.Call, name: str) -> ast.expr | None:
    return next((argument.value for argument in call.keywords if argument.arg == name), None)


def may_be_mutated(
    project: PythonCodebase, module: Module, display: ast.AST, reader: ast.AST
) -> bool:
    """Whether a list or dict may change between where it is written out and `reader`."""
    if display is reader:
        return False
    target = _sole_target(module.parents[display])
    binding = module.scopes.binding_at(target) if target else None
    if binding is None:
        return True
    for use in project.references(module, binding):
        if use.node is not reader and not _only_reads(use):
            return True
    return False


def _sole_target(assignment: ast.AST) -> ast.expr | None:
    """Return what is assigned to. None for `a = b = value`, and for what is no assignment."""
    if not isinstance(assignment, ast.Assign):
        return getattr(assignment, "target", None)
    if len(assignment.targets) == 1:
        return assignment.targets[0]
    return None


def _only_reads(use: Ref) -> bool:
    parent = use.module.parents[use.node]
    if isinstance(parent, ast.Attribute):
        return parent.attr in _READ_ONLY_METHODS
    if isinstance(parent, ast.Subscript):
        return isinstance(parent.ctx, ast.Load)
    if isinstance(parent, ast.Call):
        return isinstance(parent.func, ast.Name) and parent.func.id in _READ_ONLY_FUNCTIONS
    if isinstance(parent, ast.keyword):
        return parent.arg in (None, "agents", "tools")
    readers = (ast.For, ast.comprehension, ast.FormattedValue, ast.Starred, ast.BinOp, ast.Compare)
    return isinstance(parent, readers)


def _alternatives(project: PythonCodebase, ref: Ref) -> list[Ref]:
    """List the expressions that this one takes its value from. Empty if they are not all known."""
    module, node = ref.module, ref.node
    if isinstance(node, ast.IfExp):
        return [Ref(module, node.body), Ref(module, node.orelse)]
    if isinstance(node, ast.BoolOp):
        return [Ref(module, value) for value in node.values]
    if isinstance(node, ast.Await | ast.NamedExpr):
        return [Ref(module, node.value)]
    if isinstance(node, ast.Attribute):
        return _members(project, ref)
    if isinstance(node, ast.Call):
        return _joined_if_all_known([_results(callee) for callee in callees(project, module, node)])
    return []


def _joined_if_all_known(answers: list[list[Ref]]) -> list[Ref]:
    """Join the answers for several origins. An empty one means "unknown", and so is the whole."""
    joined: list[Ref] = []
    for answer in answers:
        if not answer:
            return []
        joined += answer
    return joined


def _results(callee: Origin) -> list[Ref]:
    """List what a call of one of the project's functions gives. Empty if that is not known."""
    if not isinstance(callee, Ref) or not isinstance(callee.node, FUNCTIONS):
        return []
    # Any other decorator may change what the call gives.
    harmless = ("staticmethod", "classmethod", "cache", "lru_cache", "functools.")
    for decorator in getattr(callee.node, "decorator_list", []):
        if not ast.unparse(decorator).startswith(harmless):
            return []
    return returned(callee.module, callee.node)


def _members(project: PythonCodebase, ref: Ref) -> list[Ref]:
    """Find what `owner.name` was given, where `owner` is a class of the project or its instance."""
    if not isinstance(ref.node, ast.Attribute):
        return []
    members: list[list[Ref]] = []
    for owner in _classes(project, ref.module, ref.node.value):
        if owner is None:
            members.append([])
        else:
            members.append(list(_assigned_in_class(owner, ref.node.attr)))
    return _joined_if_all_known(members)


def _classes(project: PythonCodebase, module: Module, owner: ast.expr) -> Iterator[Ref | None]:
    """Yield each class that `owner` may be, or be an instance of. None stands for anything else."""
    for origin in project.origins(module, owner):
        if not isinstance(origin, Ref):
            yield None
        elif isinstance(origin.node, ast.arg) and origin.node.arg in ("self", "cls"):
            yield _class_around(origin)
        elif isinstance(origin.node, ast.Call):
            # With arguments, the caller may have set any field.
            has_arguments = origin.node.args or origin.node.keywords
            for called in project.origins(origin.module, origin.node.func):
                yield None if has_arguments else _as_class(called)
        else:
            yield _as_class(origin)


def _as_class(origin: Origin) -> Ref | None:
    if isinstance(origin, Ref) and isinstance(origin.node, ast.ClassDef):
        return origin
    return None


def _class_around(ref: Ref) -> Ref | None:
    for node in ref.module.ancestors(ref.node):
        if isinstance(node, ast.ClassDef):
            return Ref(ref.module, node)
    return None


def _assigned_in_class(owner: Ref, name: str) -> Iterator[Ref]:
    """Yield what the class's body gives to `name`, and what its file gives to any `x.name`."""
    module = owner.module
    for binding in module.scopes.bound_in(owner.node, name):
        statement = module.parents[binding.node]
        if isinstance(statement, ast.AnnAssign):
            # An annotated class attribute is often a field, whose value comes from elsewhere.
            yield Ref(module, statement)
        else:
            yield Ref(module, binding.value or binding.node)
    for attribute in module.nodes(ast.Attribute):
        if attribute.attr == name and isinstance(attribute.ctx, ast.Store):
            parent = module.parents[attribute]
            value = parent.value if isinstance(parent, ast.Assign | ast.AnnAssign) else None
            yield Ref(module, value or parent)
