"""Translates Python into the small language of the flow analysis."""

import ast
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from codemods.model import ir

Spread = Literal["items", "fields"] | None
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_NEGATIONS = (ast.NotEq, ast.NotIn, ast.IsNot)
_OPERATORS: dict[type[ast.AST], ir.Operator] = {
    ast.And: "and",
    ast.Or: "or",
    ast.Not: "not",
    ast.Add: "+",
    ast.Sub: "-",
    ast.USub: "-",
    ast.Mod: "text",  # `"%s" % value`
}


class _WrittenParameter(NamedTuple):
    node: ast.arg
    default: ast.expr | None = None
    spread: Spread = None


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
            if in_notebook and isinstance(statement, ast.Expr):
                node = ir.call(statement, "show", node)
            nodes.append(node)
        return nodes

    def all(self, nodes: Iterable[ast.AST]) -> list[ir.Node]:
        return [self.node(node) for node in nodes]

    def node(self, node: ast.AST) -> ir.Node:
        if node in self._special:
            return self._special[node](self)
        if isinstance(node, ast.stmt):
            return self._statement(node)
        return self._expression(node)

    def _optional(self, node: ast.AST | None) -> ir.Node | None:
        """Translate a part that the code may leave out."""
        if node is None:
            return None
        return self.node(node)

    def arguments(self, call: ast.Call) -> list[ir.Entry]:
        named = [self._keyword(keyword) for keyword in call.keywords]
        return [*map(self._item, call.args), *named]

    def _keyword(self, keyword: ast.keyword) -> ir.Entry:
        value, name = self.node(keyword.value), ir.Constant(keyword, keyword.arg)
        if keyword.arg is None:  # `**mapping`
            return ir.Entry(value, name, spread="fields")
        return ir.Entry(value, name)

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
                total = ir.Operation(node, "+=", self.all([target, value]))
                return ir.Assign(node, self.node(target), total)
            case ast.Return(value=value):
                return ir.Exit(node, "return", self._optional(value))
            case ast.Break():
                return ir.Exit(node, "break")
            case ast.Continue():
                return ir.Exit(node, "continue")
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
        if not parts:
            return ir.Constant(node, None)
        return _maybe(node, self.all(parts))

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
        tests = self._pattern(case.pattern, self.node(subject))
        if case.guard:
            tests.append(self.node(case.guard))
        body = self.all(case.body)
        if not tests:
            return _maybe(subject, body)
        return ir.If(subject, ir.Operation(subject, "and", tests), body)

    def _pattern(self, pattern: ast.pattern, subject: ir.Node) -> list[ir.Node]:
        """Translate a pattern into the tests that it makes and the names that it binds."""
        found: list[ir.Node] = []
        if isinstance(pattern, ast.MatchValue):
            found.append(ir.Operation(pattern, "==", [subject, self.node(pattern.value)]))
        elif isinstance(pattern, ast.MatchClass):
            found.append(ir.call(pattern, "isinstance", subject))
        inner = self._inner_patterns(pattern, subject)
        captured = getattr(pattern, "name", None) or getattr(pattern, "rest", None)
        if captured:
            found.append(self.declare(pattern, captured, subject))
        for part, value in inner:
            found += self._pattern(part, value)
        return found

    def _inner_patterns(
        self, pattern: ast.pattern, subject: ir.Node
    ) -> list[tuple[ast.pattern, ir.Node]]:
        """Pair each pattern inside this one with the part of the subject that it is matched to."""
        inner: list[tuple[ast.pattern, ir.Node]] = []
        match pattern:
            case ast.MatchSequence(patterns=parts):
                for position, part in enumerate(parts):
                    inner.append((part, ir.member(part, subject, position)))
            case ast.MatchMapping(keys=keys, patterns=parts):
                for key, part in zip(keys, parts, strict=True):
                    inner.append((part, ir.Get(part, subject, self.node(key))))
            case ast.MatchClass(kwd_attrs=names, kwd_patterns=parts):
                for name, part in zip(names, parts, strict=True):
                    inner.append((part, ir.member(part, subject, name)))
                inner += [(part, subject) for part in pattern.patterns]
            case ast.MatchOr(patterns=parts):
                inner += [(part, subject) for part in parts]
            case ast.MatchAs(pattern=named) if named:
                inner.append((named, subject))
        return inner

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
                if value is None or isinstance(value, str | int):
                    return ir.Constant(node, value)
                return ir.Constant(node, "")  # The analysis has no use for floats or bytes.
            case ast.Attribute(value=owner, attr=name):
                return ir.member(node, self.node(owner), name)
            case ast.Call(func=ast.Name(id="super")):
                return ir.Name(node, ir.SUPER)
            case ast.Call(func=callee):
                return ir.Call(node, self.node(callee), self.arguments(node))
            case ast.Subscript(value=owner, slice=ast.Slice(lower=lower, upper=upper, step=step)):
                bounds = [self._optional(lower), self._optional(upper)]
                return ir.Slice(node, self.node(owner), bounds, self._optional(step))
            case ast.Subscript(value=owner, slice=key):
                return ir.Get(node, self.node(owner), self.node(key))
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                return ir.Container(node, [self._item(item) for item in items])
            case ast.Dict(keys=keys, values=values):
                entries = list(map(self._dict_entry, keys, values))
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
                return ir.Exit(node, "yield", self._optional(value))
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

    def _dict_entry(self, key: ast.expr | None, value: ast.expr) -> ir.Entry:
        if key is None:  # `**mapping`
            return ir.Entry(self.node(value), spread="fields")
        return ir.Entry(self.node(value), self.node(key))

    def _operation(self, node: ast.BoolOp | ast.BinOp | ast.UnaryOp | ast.Compare) -> ir.Node:
        match node:
            case ast.BoolOp(op=op, values=values):
                return ir.Operation(node, _operator(op), self.all(values))
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(number))):
                return ir.Constant(node, -number)
            case ast.UnaryOp(op=op, operand=operand):
                return ir.Operation(node, _operator(op), [self.node(operand)])
            case ast.BinOp(left=left, op=op, right=right):
                return ir.Operation(node, _operator(op), self.all([left, right]))
        assert isinstance(node, ast.Compare)
        return self._comparison(node)

    def _comparison(self, node: ast.Compare) -> ir.Node:
        """Translate a comparison. A chain such as `a < b < c` becomes `a < b and b < c`."""
        sides = self.all([node.left, *node.comparators])
        tests = []
        for position, op in enumerate(node.ops):
            test = ir.Operation(node, _comparator(op), sides[position : position + 2])
            if isinstance(op, _NEGATIONS):
                test = ir.Operation(node, "not", [test])
            tests.append(test)
        if len(tests) == 1:
            return tests[0]
        return ir.Operation(node, "and", tests)

    def _comprehension(self, node: Comprehension) -> ir.Node:
        """Translate a comprehension into a generator. That of a dict yields pairs to `dict`."""
        inner = Lowering(self._imported, self._special)
        item: ir.Node
        if isinstance(node, ast.DictComp):
            key, value = inner.node(node.key), inner.node(node.value)
            item = ir.Container(node, [ir.Entry(key), ir.Entry(value)])
        else:
            item = inner.node(node.elt)
        step: ir.Node = ir.Exit(node, "yield", item)
        for loop in reversed(node.generators):
            for test in reversed(loop.ifs):
                step = ir.If(test, inner.node(test), [step])
            step = ir.Loop(node, inner.node(loop.target), inner.node(loop.iter), [step])
        items = ir.Generator(node, inner.scope(node, [step]))
        if isinstance(node, ast.DictComp):
            return ir.call(node, "dict", items)
        return items

    def _function(self, node: Definition, *, in_class: bool = False) -> ir.Function:
        """Translate a function's signature. Its body waits until the analysis asks for it."""
        decorators = getattr(node, "decorator_list", [])
        written = _written_parameters(node.args)
        names = [parameter.node.arg for parameter in written]
        is_static = any(getattr(decorator, "id", "") == "staticmethod" for decorator in decorators)
        takes_fixtures = getattr(node, "name", "").startswith("test") or _is_fixture(node)
        has_positional = bool(node.args.posonlyargs or node.args.args)
        has_self = in_class and has_positional and not is_static
        if has_self:
            written = written[1:]

        def body() -> ir.Block:
            inner = Lowering(self._imported, self._special)
            if isinstance(node, ast.Lambda):
                return inner.scope(node, [ir.Exit(node, "return", inner.node(node.body))], names)
            statements = []
            if has_self:
                statements.append(inner.declare(node, names[0], ir.Name(node, ir.THIS)))
            statements += inner.all(node.body)
            return inner.scope(node, statements, names)

        parameters = [self._parameter(parameter, takes_fixtures) for parameter in written]
        return ir.Function(node, parameters, body, self.all(decorators))

    def _parameter(self, written: _WrittenParameter, takes_fixture: bool) -> ir.Parameter:
        """Translate a parameter. For a test, the fixture of its name stands for its annotation."""
        node, name = written.node, written.node.arg
        default = self._optional(written.default)
        annotation = _fixture(node, name) if takes_fixture else self._optional(node.annotation)
        return ir.Parameter(name, ir.Name(node, name), default, annotation, written.spread)

    def _class(self, node: ast.ClassDef) -> ir.Class:
        return ir.Class(node, self.all(node.bases), list(self._members(node.body)))

    def _members(self, body: Sequence[ast.stmt]) -> Iterable[tuple[str, ir.Node | None]]:
        for part in body:
            match part:
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    yield part.name, self._function(part, in_class=True)
                case ast.AnnAssign(target=ast.Name(id=name), value=value):
                    yield name, self._optional(value)
                case ast.Assign(targets=[ast.Name(id=name)], value=value):
                    yield name, self.node(value)
                case ast.Expr(value=ast.Constant()):
                    pass
                case _:
                    yield ir.UNKNOWN, self.node(part)


def _operator(op: ast.AST) -> ir.Operator:
    """Name an operator as the analysis does. Those that it does not tell apart are `?`."""
    return _OPERATORS.get(type(op), "?")


def _comparator(op: ast.cmpop) -> ir.Operator:
    """Name the kind of a comparison, whether or not it is negated."""
    if isinstance(op, ast.In | ast.NotIn):
        return "in"
    if isinstance(op, _ORDERINGS):
        return "<"
    return "=="


def _written_parameters(signature: ast.arguments) -> list[_WrittenParameter]:
    """List a function's parameters in the order in which they are written."""
    positional = [*signature.posonlyargs, *signature.args]
    required = len(positional) - len(signature.defaults)
    written = [_WrittenParameter(node) for node in positional[:required]]
    written += map(_WrittenParameter, positional[required:], signature.defaults)
    if signature.vararg:
        written.append(_WrittenParameter(signature.vararg, spread="items"))
    written += map(_WrittenParameter, signature.kwonlyargs, signature.kw_defaults)
    if signature.kwarg:
        written.append(_WrittenParameter(signature.kwarg, spread="fields"))
    return written


def _is_fixture(function: Definition) -> bool:
    """Tell whether the function has `@fixture` or `@pytest.fixture`, called or not."""
    for decorator in getattr(function, "decorator_list", ()):
        named = decorator.func if isinstance(decorator, ast.Call) else decorator
        match named:
            case ast.Name(id="fixture") | ast.Attribute(attr="fixture"):
                return True
    return False


def _fixture(at: ast.AST, name: str) -> ir.Node:
    """Return the place where the value of the pytest fixture of this name is kept."""
    return ir.member(at, ir.member(at, ir.Name(at, ir.UNKNOWN), ir.FIXTURES), name)


def _maybe(at: ast.AST, body: list[ir.Node]) -> ir.Node:
    """Wrap code that may run, or not."""
    return ir.If(at, ir.Constant(at, True), body)
