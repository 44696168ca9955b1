"""Translates Python into the small language of the flow analysis."""

import ast
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Literal

from codemods.model import ir

Spread = Literal["items", "fields"] | None
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
_COMPARISONS: dict[type[ast.cmpop], ir.Operator] = {
    **dict.fromkeys((ast.Lt, ast.LtE, ast.Gt, ast.GtE), "<"),
    **dict.fromkeys((ast.In, ast.NotIn), "in"),
}
_NEGATIONS = (ast.NotEq, ast.NotIn, ast.IsNot)


class Lowering:
    """Translates one scope. `special` has the nodes that something else translates."""

    def __init__(
        self,
        imported: Callable[[ast.AST, str, int], ir.Import],
        special: Mapping[ast.AST, Callable[["Lowering"], ir.Node]],
    ) -> None:
        self._imported, self._special = imported, special
        self._names: set[str] = set()
        self._outer_names: set[str] = set()
        self.stars: list[ir.Import] = []

    def scope(self, at: ast.AST, body: Iterable[ir.Node], names: Collection[str] = ()) -> ir.Block:
        return ir.Block(at, list(body), {*self._names, *names} - self._outer_names)

    def top_level(self, statements: Iterable[ast.stmt], *, in_notebook: bool) -> list[ir.Node]:
        """Translate a file's statements. A notebook shows the value of an expression."""
        nodes = []
        for statement in statements:
            node = self.node(statement)
            is_shown = in_notebook and isinstance(statement, ast.Expr)
            nodes.append(ir.call(statement, "show", node) if is_shown else node)
        return nodes

    def all(self, nodes: Iterable[ast.AST]) -> list[ir.Node]:
        return [self.node(node) for node in nodes]

    def node(self, node: ast.AST) -> ir.Node:
        if node in self._special:
            return self._special[node](self)
        return self._statement(node) if isinstance(node, ast.stmt) else self._expression(node)

    def arguments(self, call: ast.Call) -> list[ir.Entry]:
        named = [
            ir.Entry(self.node(k.value), ir.Constant(k, k.arg), None if k.arg else "fields")
            for k in call.keywords
        ]
        return [*map(self._item, call.args), *named]

    def _item(self, node: ast.expr) -> ir.Entry:
        if isinstance(node, ast.Starred):
            return ir.Entry(self.node(node.value), spread="items")
        return ir.Entry(self.node(node))

    def declare(self, at: ast.AST, name: str, value: ir.Node) -> ir.Node:
        self._names.add(name)
        return ir.Assign(at, ir.Name(at, name), value)

    def _statement(self, node: ast.stmt) -> ir.Node:
        match node:
            case ast.Expr(value=value):
                return self.node(value)
            case ast.Assign(targets=targets, value=value):
                assigned = self.node(value)
                for target in targets:
                    assigned = ir.Assign(node, self.node(target), assigned)
                return assigned
            case ast.AnnAssign(target=target, value=value) if value:
                return ir.Assign(node, self.node(target), self.node(value))
            case ast.AugAssign(target=target, value=value):
                # In a block, so that `i += 1` is not taken for the neighbour of `i`.
                total = ir.Operation(
                    node, "+", [self.node(target), ir.Block(node, [self.node(value)])]
                )
                return ir.Assign(node, self.node(target), total)
            case ast.Return(value=value):
                return ir.Exit(node, "return", self.node(value) if value else None)
            case ast.Break() | ast.Continue():
                return ir.Exit(node, "break" if isinstance(node, ast.Break) else "continue")
            case (
                ast.If(test=test, body=body, orelse=rest)
                | ast.While(test=test, body=body, orelse=rest)
            ):
                repeats = isinstance(node, ast.While)
                return ir.If(node, self.node(test), self.all(body), self.all(rest), repeats)
            case ast.Assert(test=test):
                return ir.If(node, self.node(test), [], [ir.Exit(node, "break")])
            case ast.For() | ast.AsyncFor():
                loop = ir.Loop(
                    node, self.node(node.target), self.node(node.iter), self.all(node.body)
                )
                return ir.Block(node, [loop, _maybe(node, self.all(node.orelse))])
            case ast.With() | ast.AsyncWith():
                return ir.Block(node, [*map(self._entered, node.items), *self.all(node.body)])
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                declared = self.declare(node, node.name, self._function(node))
                if not _is_fixture(node):
                    return declared
                made = ir.call(node, "enter", ir.Call(node, declared, []))
                return ir.Assign(node, _fixture(node, node.name), made)
            case ast.ClassDef():
                return self.declare(node, node.name, self._class(node))
            case ast.Import() | ast.ImportFrom():
                return ir.Block(node, [self._import(node, alias) for alias in node.names])
            case ast.Global(names=names) | ast.Nonlocal(names=names):
                self._outer_names.update(names)
            case ast.Match(subject=subject, cases=cases):
                return ir.Block(node, [self._case(subject, case) for case in cases])
            case ast.Delete(targets=targets):
                return ir.Block(node, [self._deleted(target) for target in targets])
            case ast.Raise():
                return ir.call(node, ir.UNKNOWN, *self.all(ast.iter_child_nodes(node)))
        # `try`, in both its kinds: any part may be cut short.
        parts = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.stmt)]
        for handler in getattr(node, "handlers", ()):
            parts += handler.body
        return _maybe(node, self.all(parts)) if parts else ir.Constant(node, None)

    def _deleted(self, target: ast.expr) -> ir.Node:
        """Translate `del items[i]` as a read of the item, and `items.pop()`."""
        read = self.node(target)
        if not isinstance(target, ast.Subscript):
            return read
        pop = ir.member(target.value, self.node(target.value), "pop")
        return ir.Block(target, [read, ir.Call(target.value, pop, [])])

    def _entered(self, item: ast.withitem) -> ir.Node:
        at, manager = item.context_expr, self.node(item.context_expr)
        if item.optional_vars is None:
            return manager
        return ir.Assign(at, self.node(item.optional_vars), ir.call(at, "enter", manager))

    def _case(self, subject: ast.expr, case: ast.match_case) -> ir.Node:
        taken_apart = self._pattern(case.pattern, self.node(subject))
        tests = ir.Operation(
            subject, "and", [*taken_apart, *self.all([case.guard] if case.guard else [])]
        )
        return (
            ir.If(subject, tests, self.all(case.body))
            if tests.operands
            else _maybe(subject, self.all(case.body))
        )

    def _pattern(self, pattern: ast.pattern, subject: ir.Node) -> list[ir.Node]:
        inner: list[tuple[ast.pattern, ir.Node]] = []
        found: list[ir.Node] = []
        match pattern:
            case ast.MatchValue(value=value):
                found.append(ir.Operation(pattern, "==", [subject, self.node(value)]))
            case ast.MatchSequence(patterns=parts):
                inner = [(part, ir.member(part, subject, n)) for n, part in enumerate(parts)]
            case ast.MatchMapping(keys=keys, patterns=parts):
                inner = [
                    (p, ir.Get(p, subject, self.node(k))) for k, p in zip(keys, parts, strict=True)
                ]
            case ast.MatchClass(kwd_attrs=names, kwd_patterns=parts):
                found.append(ir.call(pattern, "isinstance", subject))
                inner = [(p, ir.member(p, subject, n)) for n, p in zip(names, parts, strict=True)]
                inner += [(part, subject) for part in pattern.patterns]
            case ast.MatchOr(patterns=parts):
                inner = [(part, subject) for part in parts]
            case ast.MatchAs(pattern=part) if part:
                inner = [(part, subject)]
        if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
            found.append(self.declare(pattern, name, subject))
        return [*found, *(node for part, value in inner for node in self._pattern(part, value))]

    def _import(self, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> ir.Node:
        if isinstance(node, ast.Import):
            name = alias.name if alias.asname else alias.name.partition(".")[0]
            return self.declare(alias, alias.asname or name, self._imported(alias, name, 0))
        module = self._imported(alias, node.module or "", node.level)
        if alias.name == "*":
            self.stars.append(module)
            return ir.Constant(alias, None)
        return self.declare(alias, alias.asname or alias.name, ir.member(alias, module, alias.name))

    def _expression(self, node: ast.AST) -> ir.Node:
        match node:
            case ast.Name(id=name, ctx=context):
                if isinstance(context, ast.Store):
                    self._names.add(name)
                return ir.Name(node, name)
            case ast.Constant(value=value):
                return ir.Constant(
                    node, value if isinstance(value, str | int) or value is None else ""
                )
            case ast.Attribute(value=owner, attr=name):
                return ir.member(node, self.node(owner), name)
            case ast.Call(func=ast.Name(id="super")):
                return ir.Name(node, ir.SUPER)
            case ast.Call(func=callee):
                return ir.Call(node, self.node(callee), self.arguments(node))
            case ast.Subscript(value=owner, slice=ast.Slice(lower=lower, upper=upper, step=step)):
                bounds = [self.node(bound) if bound else None for bound in (lower, upper)]
                return ir.Slice(node, self.node(owner), bounds, self.node(step) if step else None)
            case ast.Subscript(value=owner, slice=key):
                return ir.Get(node, self.node(owner), self.node(key))
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                return ir.Container(node, [self._item(item) for item in items])
            case ast.Dict(keys=keys, values=values):
                entries = [
                    ir.Entry(self.node(v), self.node(k))
                    if k
                    else ir.Entry(self.node(v), spread="fields")
                    for k, v in zip(keys, values, strict=True)
                ]
                return ir.Container(node, entries, is_mapping=True)
            case ast.Await(value=value):
                return self.node(value)
            case ast.FormattedValue(value=value):
                return self.node(value)
            case ast.JoinedStr(values=parts):
                return ir.Operation(node, "text", self.all(parts))
            case ast.NamedExpr(target=target, value=value):
                return ir.Assign(node, self.node(target), self.node(value))
            case ast.IfExp(test=test, body=body, orelse=other):
                return ir.If(node, self.node(test), [self.node(body)], [self.node(other)])
            case ast.Yield(value=value):
                return ir.Exit(node, "yield", self.node(value) if value else None)
            case ast.YieldFrom(value=value):
                return ir.Exit(node, "yield", ir.call(node, "next", self.node(value)))
            case ast.Lambda():
                return self._function(node)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
            case ast.BoolOp() | ast.BinOp() | ast.UnaryOp() | ast.Compare():
                return self._operation(node)
        inner = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
        return ir.call(node, ir.UNKNOWN, *self.all(inner))

    def _operation(self, node: ast.BoolOp | ast.BinOp | ast.UnaryOp | ast.Compare) -> ir.Node:
        match node:
            case ast.BoolOp(op=op, values=values):
                return ir.Operation(
                    node, "and" if isinstance(op, ast.And) else "or", self.all(values)
                )
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(number))):
                return ir.Constant(node, -number)
            case ast.UnaryOp(op=op, operand=operand):
                return ir.Operation(
                    node, "not" if isinstance(op, ast.Not) else "?", [self.node(operand)]
                )
            case ast.BinOp(left=left, op=ast.Add() | ast.Sub() as op, right=right):
                return ir.Operation(
                    node, "+" if isinstance(op, ast.Add) else "-", self.all([left, right])
                )
            case ast.BinOp(left=left, op=op, right=right):
                return ir.Operation(
                    node, "text" if isinstance(op, ast.Mod) else "?", self.all([left, right])
                )
        assert isinstance(node, ast.Compare)
        return self._comparison(node)

    def _comparison(self, node: ast.Compare) -> ir.Node:
        """Translate a comparison. A chain such as `a < b < c` is several, joined by `and`."""
        sides = self.all([node.left, *node.comparators])
        tests = []
        for position, kind in enumerate(node.ops):
            operator = _COMPARISONS.get(type(kind), "==")
            test = ir.Operation(node, operator, sides[position : position + 2])
            if isinstance(kind, _NEGATIONS):
                test = ir.Operation(node, "not", [test])
            tests.append(test)
        return tests[0] if len(tests) == 1 else ir.Operation(node, "and", tests)

    def _comprehension(self, node: Comprehension) -> ir.Node:
        inner = Lowering(self._imported, self._special)
        made = inner.all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
        item = ir.Container(node, [*map(ir.Entry, made)]) if len(made) == 2 else made[0]
        step: ir.Node = ir.Exit(node, "yield", item)
        for loop in reversed(node.generators):
            for test in reversed(loop.ifs):
                step = ir.If(test, inner.node(test), [step])
            step = ir.Loop(node, inner.node(loop.target), inner.node(loop.iter), [step])
        items = ir.Generator(node, inner.scope(node, [step]))
        return ir.call(node, "dict", items) if len(made) == 2 else items

    def _function(self, node: Definition, *, in_class: bool = False) -> ir.Function:
        decorators = getattr(node, "decorator_list", [])
        listed = list(_parameters_of(node.args))
        names = [arg.arg for arg, _, _ in listed]
        is_static = any(getattr(decorator, "id", "") == "staticmethod" for decorator in decorators)
        is_test = getattr(node, "name", "").startswith("test") or _is_fixture(node)
        has_self = in_class and bool(node.args.posonlyargs or node.args.args) and not is_static

        def body() -> ir.Block:
            inner = Lowering(self._imported, self._special)
            if isinstance(node, ast.Lambda):
                return inner.scope(node, [ir.Exit(node, "return", inner.node(node.body))], names)
            own = [inner.declare(node, names[0], ir.Name(node, ir.THIS))] if has_self else []
            return inner.scope(node, [*own, *inner.all(node.body)], names)

        parameters = []
        for arg, default, spread in listed[has_self:]:
            parameter = ir.Parameter(arg.arg, ir.Name(arg, arg.arg), spread=spread)
            if default:
                parameter.default = self.node(default)
            if is_test:  # The test runner gives it the fixture of its name.
                parameter.annotation = _fixture(arg, arg.arg)
            elif arg.annotation:
                parameter.annotation = self.node(arg.annotation)
            parameters.append(parameter)
        return ir.Function(node, parameters, body, self.all(decorators))

    def _class(self, node: ast.ClassDef) -> ir.Class:
        return ir.Class(node, self.all(node.bases), list(self._members(node.body)))

    def _members(self, body: Sequence[ast.stmt]) -> Iterable[tuple[str, ir.Node | None]]:
        for part in body:
            match part:
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    yield part.name, self._function(part, in_class=True)
                case ast.AnnAssign(target=ast.Name(id=name), value=value):
                    yield name, self.node(value) if value else None
                case ast.Assign(targets=[ast.Name(id=name)], value=value):
                    yield name, self.node(value)
                case ast.Expr(value=ast.Constant()):
                    pass
                case _:
                    yield ir.UNKNOWN, self.node(part)


def _parameters_of(given: ast.arguments) -> Iterator[tuple[ast.arg, ast.expr | None, Spread]]:
    """Each parameter in order, with its default and with what it collects."""
    positional = [*given.posonlyargs, *given.args]
    without_default = [None] * (len(positional) - len(given.defaults))
    for arg, default in zip(positional, [*without_default, *given.defaults], strict=True):
        yield arg, default, None
    if given.vararg:
        yield given.vararg, None, "items"
    for arg, default in zip(given.kwonlyargs, given.kw_defaults, strict=True):
        yield arg, default, None
    if given.kwarg:
        yield given.kwarg, None, "fields"


def _is_fixture(function: Definition) -> bool:
    decorators = (getattr(d, "func", d) for d in getattr(function, "decorator_list", ()))
    return any(getattr(d, "attr", getattr(d, "id", "")) == "fixture" for d in decorators)


def _fixture(at: ast.AST, name: str) -> ir.Node:
    return ir.member(at, ir.member(at, ir.Name(at, ir.UNKNOWN), ir.FIXTURES), name)


def _maybe(at: ast.AST, body: list[ir.Node]) -> ir.Node:
    """Make a branch of code that may run, or not."""
    return ir.If(at, ir.Constant(at, True), body)
