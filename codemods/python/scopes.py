"""Which assignments, imports and definitions a name may refer to."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
LOOPS = (ast.For, ast.AsyncFor, ast.While)
_SCOPES = (*FUNCTIONS, *COMPREHENSIONS, ast.ClassDef, ast.Module)


@dataclass(frozen=True, eq=False)
class Binding:
    """One place that gives `name` a value in `scope`.

    `node` is the target `ast.Name`, the `ast.arg`, the `ast.alias` or the definition. `value` is
    the expression assigned, where the name alone is assigned a whole expression.
    """

    name: str
    node: ast.AST
    scope: ast.AST
    value: ast.expr | None = None


class Scopes:
    def __init__(self, tree: ast.Module, parents: Mapping[ast.AST, ast.AST]) -> None:
        self._tree, self._parents = tree, parents
        self._declared: dict[tuple[ast.AST, str], ast.Global | ast.Nonlocal] = {}
        self._binders: dict[str, list[ast.AST]] = defaultdict(list)
        self._loads: dict[str, list[ast.Name]] = defaultdict(list)
        self._bindings: dict[str, dict[ast.AST, list[Binding]]] = {}
        self._loads_by_scope: dict[str, dict[ast.AST, list[ast.Name]]] = {}
        for node in parents:
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
                self._loads[node.id].append(node)
            elif isinstance(node, ast.Global | ast.Nonlocal):
                self._declared |= {(self.enclosing(node), name): node for name in node.names}
            elif name := _bound_name(node):
                self._binders[name].append(node)

    def names(self) -> set[str]:
        """Every name that the module binds or reads, in any scope."""
        return {*self._binders, *self._loads}

    def enclosing(self, node: ast.AST) -> ast.AST:
        """The module, class, function or comprehension in which `node` is evaluated."""
        below: ast.AST | None = None
        while node in self._parents:
            parent = self._parents[node]
            if isinstance(parent, _SCOPES) and _runs_inside(parent, node, below):
                return parent
            below, node = node, parent
        return self._tree

    def bound_in(self, scope: ast.AST, name: str) -> list[Binding]:
        return self._by_scope(name).get(scope, [])

    def everywhere(self, name: str) -> list[Binding]:
        return [binding for group in self._by_scope(name).values() for binding in group]

    def visible(self, name: str, at: ast.AST) -> list[Binding]:
        """All bindings of the variable that `name` means at this place."""
        return self.bound_in(self._owner(name, self.enclosing(at)), name)

    def reaching(self, use: ast.Name) -> list[Binding]:
        """The bindings whose value `use` may read: those that are always overwritten drop out."""
        bindings = self.visible(use.id, use)
        if len(bindings) < 2 or not self._runs_in_line(use, bindings[0].scope):
            return bindings
        here = list(self._lineage(use))
        statement = next(node for node in here if isinstance(node, ast.stmt))
        earlier = [b for b in bindings if self._precedes(b, use, statement)]
        last = next((b for b in reversed(earlier) if self._always_before(b, here)), None)
        loops = {node for node in here if isinstance(node, LOOPS)}
        if last:
            earlier = earlier[earlier.index(last) :]
            loops -= set(self._lineage(last.node))
        return [
            binding
            for binding in bindings
            if binding in earlier
            or not self._runs_in_line(binding.node, binding.scope)
            or (loops and not loops.isdisjoint(self._lineage(binding.node)))
        ] or bindings

    def uses(self, binding: Binding) -> list[ast.Name]:
        """The names in this module that may read the binding's value."""
        name = binding.name
        if name not in self._loads_by_scope:
            self._loads_by_scope[name] = defaultdict(list)
            for load in sorted(self._loads.get(name, ()), key=_position):
                self._loads_by_scope[name][self._owner(name, self.enclosing(load))].append(load)
        loads = self._loads_by_scope[name].get(binding.scope, [])
        return [load for load in loads if binding in self.reaching(load)]

    def unbound(self, name: str) -> list[ast.Name]:
        """The reads of a name that the module never binds: a builtin, or one from a star."""
        return [load for load in self._loads.get(name, ()) if not self.visible(name, load)]

    def binding_at(self, node: ast.AST) -> Binding | None:
        """The binding that this target, parameter, alias or definition makes."""
        name = _bound_name(node)
        bindings = self.bound_in(self._home(node, name), name) if name else []
        return next((binding for binding in bindings if binding.node is node), None)

    def _by_scope(self, name: str) -> dict[ast.AST, list[Binding]]:
        if name not in self._bindings:
            found: dict[ast.AST, list[Binding]] = defaultdict(list)
            for node in sorted(self._binders.get(name, ()), key=_position):
                parent = self._parents[node]
                if isinstance(parent, ast.AnnAssign) and parent.value is None:
                    continue
                whole = isinstance(parent, ast.Assign | ast.AnnAssign | ast.NamedExpr)
                scope = self._home(node, name)
                found[scope].append(Binding(name, node, scope, parent.value if whole else None))  # type: ignore[attr-defined]
            self._bindings[name] = dict(found)
        return self._bindings[name]

    def _home(self, binder: ast.AST, name: str) -> ast.AST:
        scope = self.enclosing(binder)
        while isinstance(self._parents[binder], ast.NamedExpr) and isinstance(
            scope, COMPREHENSIONS
        ):
            scope = self.enclosing(scope)
        declared = self._declared.get((scope, name))
        if isinstance(declared, ast.Global):
            return self._tree
        while declared and scope is not self._tree:
            scope = self.enclosing(scope)
            binds = any(self.enclosing(node) is scope for node in self._binders[name])
            if binds and isinstance(scope, FUNCTIONS) and (scope, name) not in self._declared:
                break
        return scope

    def _owner(self, name: str, innermost: ast.AST) -> ast.AST:
        scope, bound = innermost, self._by_scope(name)
        while scope is not self._tree:
            if isinstance(self._declared.get((scope, name)), ast.Global):
                break
            if scope in bound and (scope is innermost or not isinstance(scope, ast.ClassDef)):
                return scope
            scope = self.enclosing(scope)
        return self._tree

    def _lineage(self, node: ast.AST) -> Iterator[ast.AST]:
        yield node
        while node in self._parents:
            node = self._parents[node]
            yield node

    def _runs_in_line(self, node: ast.AST, scope: ast.AST) -> bool:
        """Whether `node` runs where it stands in `scope`, and not later, in a function."""
        inner = self.enclosing(node)
        while inner is not scope and isinstance(inner, (*COMPREHENSIONS, ast.ClassDef)):
            inner = self.enclosing(inner)
        return inner is scope

    def _precedes(self, binding: Binding, use: ast.Name, statement: ast.stmt) -> bool:
        # In `x = f(x)` the target stands first and is bound last.
        assigns = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
        if assigns and not isinstance(self._parents[binding.node], ast.NamedExpr):
            return _position(binding.node) < _position(statement)
        return _position(binding.node) < _position(use) or isinstance(binding.scope, COMPREHENSIONS)

    def _always_before(self, binding: Binding, here: list[ast.AST]) -> bool:
        """Whether the binding's statement stands in a block that leads to the use."""
        node = binding.node
        statement = node if isinstance(node, ast.stmt) else self._parents[node]
        simple = (ast.Assign, ast.AnnAssign, ast.Import, ast.ImportFrom, ast.ClassDef, *FUNCTIONS)
        if not isinstance(statement, simple) or self._parents[statement] not in here:
            return False
        holder = self._parents[statement]
        branch = here[here.index(holder) - 1]
        blocks = (getattr(holder, field, ()) for field in ("body", "orelse", "finalbody"))
        return any(
            isinstance(block, list) and statement in block and branch in block for block in blocks
        )


def _position(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def _bound_name(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return node.id if isinstance(node.ctx, ast.Store) else None
    if isinstance(node, ast.arg):
        return node.arg
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    if isinstance(node, ast.MatchMapping):
        return node.rest
    named = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.ExceptHandler)
    return node.name if isinstance(node, (*named, ast.MatchAs, ast.MatchStar)) else None


def _runs_inside(scope: ast.AST, child: ast.AST, grandchild: ast.AST | None) -> bool:
    """Whether a part of a function, class or comprehension is evaluated in that scope.

    Defaults, decorators, bases and a comprehension's first iterable belong to the outside.
    """
    if isinstance(scope, COMPREHENSIONS):
        return grandchild is not scope.generators[0].iter
    if isinstance(child, ast.arguments):
        return isinstance(grandchild, ast.arg)
    return child is scope.body if isinstance(scope, ast.Lambda) else isinstance(child, ast.stmt)
