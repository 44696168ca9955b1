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
    """List what an expression may be, through `a if c else b`, `self.x` and the project's calls
    too.

    Nothing is left out: what cannot be followed stays in the list as it is. A parameter stays one.
    """
    found: list[Origin] = []
    for origin in project.origins(module, node):
        inner = (
            _alternatives(project, origin) if isinstance(origin, Ref) and depth < MAX_DEPTH else []
        )
        for ref in inner:
            found += possible_values(project, ref.module, ref.node, depth + 1)
        if not inner:
            found.append(origin)
    return list(dict.fromkeys(found))


def constant(project: PythonCodebase, module: Module, node: ast.AST) -> ast.Constant | None:
    """The one literal that the expression always is."""
    values = possible_values(project, module, node)
    literals = [v.node for v in values if isinstance(v, Ref) and isinstance(v.node, ast.Constant)]
    alike = len(literals) == len(values) and len({repr(lit.value) for lit in literals}) == 1
    return literals[0] if alike else None


def constant_text(project: PythonCodebase, module: Module, node: ast.AST) -> str | None:
    literal = constant(project, module, node)
    return literal.value if literal and isinstance(literal.value, str) else None


def callees(project: PythonCodebase, module: Module, call: ast.Call) -> list[Origin]:
    """What a call may call; `self.method` and `Class().method` give the method's definition."""
    found: list[Origin] = []
    for origin in project.origins(module, call.func):
        members = _members(project, origin) if isinstance(origin, Ref) else []
        found += members or [origin]
    return found


def returned(module: Module, function: ast.AST) -> list[Ref]:
    """The expressions that a function returns."""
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
    parent = module.parents[display]
    targets = (
        parent.targets if isinstance(parent, ast.Assign) else [getattr(parent, "target", None)]
    )
    binding = module.scopes.binding_at(targets[0]) if len(targets) == 1 and targets[0] else None
    return binding is None or not all(
        use.node is reader or _only_reads(use) for use in project.references(module, binding)
    )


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
        results = [_results(callee) for callee in callees(project, module, node)]
        return [ref for refs in results for ref in refs] if all(results) else []
    return []


def _results(callee: Origin) -> list[Ref]:
    if not isinstance(callee, Ref) or not isinstance(callee.node, FUNCTIONS):
        return []
    # Any other decorator may change what the call gives.
    harmless = ("staticmethod", "classmethod", "cache", "lru_cache", "functools.")
    decorators = getattr(callee.node, "decorator_list", [])
    plain = all(ast.unparse(decorator).startswith(harmless) for decorator in decorators)
    return returned(callee.module, callee.node) if plain else []


def _members(project: PythonCodebase, ref: Ref) -> list[Ref]:
    """Find what `owner.name` was given, where `owner` is a class of the project or an instance of
    one.
    """
    if not isinstance(ref.node, ast.Attribute):
        return []
    name = ref.node.attr
    members = [
        list(_assigned_in_class(owner, name)) if owner else []
        for owner in _classes(project, ref.module, ref.node.value)
    ]
    return [member for found in members for member in found] if all(members) else []


def _classes(project: PythonCodebase, module: Module, owner: ast.expr) -> Iterator[Ref | None]:
    for origin in project.origins(module, owner):
        if not isinstance(origin, Ref):
            yield None
        elif isinstance(origin.node, ast.arg) and origin.node.arg in ("self", "cls"):
            above = origin.module.ancestors(origin.node)
            yield next((Ref(origin.module, n) for n in above if isinstance(n, ast.ClassDef)), None)
        elif isinstance(origin.node, ast.Call):
            for made in project.origins(origin.module, origin.node.func):
                # With arguments, the caller may have set any field.
                plain = not (origin.node.args or origin.node.keywords)
                is_class = isinstance(made, Ref) and isinstance(made.node, ast.ClassDef)
                yield made if isinstance(made, Ref) and is_class and plain else None
        else:
            yield origin if isinstance(origin.node, ast.ClassDef) else None


def _assigned_in_class(owner: Ref, name: str) -> Iterator[Ref]:
    module = owner.module
    for binding in module.scopes.bound_in(owner.node, name):
        # An annotated class attribute is often a field, whose value comes from elsewhere.
        is_field = isinstance(module.parents[binding.node], ast.AnnAssign)
        yield Ref(
            module, module.parents[binding.node] if is_field else binding.value or binding.node
        )
    for attribute in module.nodes(ast.Attribute):
        if attribute.attr == name and isinstance(attribute.ctx, ast.Store):
            parent = module.parents[attribute]
            value = parent.value if isinstance(parent, ast.Assign | ast.AnnAssign) else None
            yield Ref(module, value or parent)
