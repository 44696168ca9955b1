"""What the code does with an expression, as far as one statement shows."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from codemods.python.project import Ref
from codemods.python.source import Module

_SHOWS = re.compile(
    r"(^|_)(p?print|log|display|echo|show|debug|info|warn|warning|error|exception)(_|$)"
    r"|^(write|markdown|caption|subheader|expander)$"
)
_TEXT_TESTS = {"startswith", "endswith", "find", "index", "count", "removeprefix"}
_SET_TESTS = {"intersection", "isdisjoint", "issubset", "issuperset", "difference"}
_PATTERN_TESTS = {"match", "search", "fullmatch", "findall", "sub", "fnmatch"}


@dataclass(frozen=True)
class Access:
    """`x.key`, `x[key]`, `x.get(key)` or `getattr(x, key)`. Without a key, any element."""

    result: ast.expr
    key: ast.expr | None = None
    attribute: str | None = None

    @property
    def literal(self) -> str | int | None:
        return self.attribute or (literal_key(self.key) if self.key else None)


@dataclass(frozen=True)
class Comparison:
    """`loose` if a part of the text is enough; `negated` for `!=` and `not in`."""

    whole: Ref
    other: Ref
    loose: bool = False
    negated: bool = False


def last_name(node: ast.AST) -> str:
    """`c` for both `c` and `a.b.c`."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def chain_start(node: ast.AST) -> ast.AST:
    """`builder`, for `builder.add_node(...).add_edge(...)`."""
    while isinstance(node, ast.Call) and last_name(node.func).startswith(("add_", "set_")):
        node = getattr(node.func, "value", node.func)
    return node


def literal_key(node: ast.AST) -> str | int | None:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        size = literal_key(node.operand)
        return -size if isinstance(size, int) else None
    if isinstance(node, ast.Constant) and isinstance(node.value, str | int):
        return node.value
    return None


def call_of(module: Module, node: ast.AST) -> ast.Call | None:
    """The call in which `node` is what is called."""
    parent = module.parents.get(node)
    return parent if isinstance(parent, ast.Call) and parent.func is node else None


def method_call(ref: Ref) -> tuple[str, ast.Call] | None:
    parent = ref.module.parents[ref.node]
    if isinstance(parent, ast.Attribute) and (call := call_of(ref.module, parent)):
        return parent.attr, call
    return None


def receiving_call(ref: Ref) -> ast.Call | None:
    """The call of which the expression is an argument."""
    parent = ref.module.parents[ref.node]
    if isinstance(parent, ast.keyword):
        parent = ref.module.parents[parent]
    return parent if isinstance(parent, ast.Call) and parent.func is not ref.node else None


def passed_to(ref: Ref) -> str:
    """The last name of the function of which the expression is an argument."""
    call = receiving_call(ref)
    return last_name(call.func) if call else ""


def parent_of(ref: Ref) -> Ref:
    return Ref(ref.module, ref.module.parents[ref.node])


def holder_of(test: Ref) -> Ref:
    """What uses a test, alone or with others in `and` and `or`."""
    above = (node for node in test.module.ancestors(test.node) if not isinstance(node, ast.BoolOp))
    return Ref(test.module, next(above))


def access(ref: Ref) -> Access | None:
    parent = ref.module.parents[ref.node]
    if isinstance(parent, ast.Attribute) and isinstance(parent.ctx, ast.Load):
        call = call_of(ref.module, parent)
        if call and parent.attr in ("get", "pop", "popleft", "get_nowait", "setdefault"):
            return Access(call, call.args[0] if call.args else None)
        return Access(parent, attribute=parent.attr)
    if isinstance(parent, ast.Subscript) and parent.value is ref.node:
        return Access(parent, parent.slice) if isinstance(parent.ctx, ast.Load) else None
    if isinstance(parent, ast.Call) and last_name(parent.func) == "getattr":
        is_owner = len(parent.args) > 1 and parent.args[0] is ref.node
        return Access(parent, parent.args[1]) if is_owner else None
    return None


def comparisons(ref: Ref) -> Iterator[Comparison]:
    for whole, other, loose in _compared(ref):
        operator = whole.ops[0] if isinstance(whole, ast.Compare) else None
        negated = isinstance(operator, ast.NotEq | ast.NotIn | ast.IsNot)
        yield Comparison(Ref(ref.module, whole), Ref(ref.module, other), loose, negated)


def _compared(ref: Ref) -> Iterator[tuple[ast.expr, ast.expr, bool]]:
    node, parent = ref.node, ref.module.parents[ref.node]
    if isinstance(parent, ast.Compare):
        if node is parent.left:
            yield parent, parent.comparators[0], False
        else:
            yield parent, parent.left, isinstance(parent.ops[0], ast.In | ast.NotIn)
    elif isinstance(parent, ast.Match):
        for pattern in (part for case in parent.cases for part in ast.walk(case.pattern)):
            if isinstance(pattern, ast.MatchValue):
                yield parent.subject, pattern.value, False
            elif isinstance(pattern, ast.MatchMapping):
                yield from ((parent.subject, key, False) for key in pattern.keys)
    elif isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.BitAnd | ast.Sub):
        yield parent, parent.right if node is parent.left else parent.left, False
    elif (method := method_call(ref)) and method[0] in _TEXT_TESTS | _SET_TESTS and method[1].args:
        yield method[1], method[1].args[0], method[0] in _TEXT_TESTS
    elif (call := receiving_call(ref)) and node in call.args[:2]:
        name = last_name(call.func)
        others = [argument for argument in call.args[:2] if argument is not node]
        if name in _TEXT_TESTS | _PATTERN_TESTS and isinstance(call.func, ast.Attribute):
            yield call, others[0] if others else call.func.value, True
        elif name in _SET_TESTS and isinstance(call.func, ast.Attribute):
            yield call, call.func.value, False
        elif name.startswith("assert") and others:
            yield call, others[0], name.endswith("In")


def looked_up_in(ref: Ref) -> Ref | None:
    """The mapping in which the expression is looked up as a key."""
    parent = ref.module.parents[ref.node]
    if isinstance(parent, ast.Subscript) and parent.slice is ref.node:
        return Ref(ref.module, parent.value) if isinstance(parent.ctx, ast.Load) else None
    if isinstance(parent, ast.Call) and isinstance(parent.func, ast.Attribute):
        is_key = parent.func.attr in ("get", "pop") and parent.args[:1] == [ref.node]
        return Ref(ref.module, parent.func.value) if is_key else None
    return None


def builds_a_key(ref: Ref) -> bool:
    """Whether the value is part of an f-string by which an item or an attribute is looked up."""
    part = parent_of(ref)
    if not isinstance(part.node, ast.FormattedValue):
        return False
    text = parent_of(part)
    return passed_to(text) in ("getattr", "hasattr") or looked_up_in(text) is not None


def is_stored(ref: Ref) -> bool:
    """Whether the value is assigned to an attribute or an item."""
    targets = getattr(ref.module.parents[ref.node], "targets", [])
    return any(isinstance(target, ast.Attribute | ast.Subscript) for target in targets)


def is_collected(ref: Ref) -> bool:
    """Whether the value becomes an element of a collection or a stream, or a key."""
    parent = ref.module.parents[ref.node]
    if isinstance(parent, ast.Subscript):
        return parent.slice is ref.node and isinstance(parent.ctx, ast.Store)
    if isinstance(parent, ast.Dict):
        return ref.node in parent.keys
    if isinstance(parent, ast.DictComp):
        return ref.node is parent.key
    if isinstance(parent, ast.FormattedValue):
        return isinstance(ref.module.parents[ref.module.parents[parent]], ast.Yield)
    added = passed_to(ref) in ("append", "add", "setdefault")
    return added or isinstance(parent, ast.ListComp | ast.SetComp | ast.Yield)


def is_condition(ref: Ref) -> bool:
    parent = ref.module.parents[ref.node]
    if isinstance(parent, ast.BoolOp):
        return is_condition(Ref(ref.module, parent))
    if isinstance(parent, ast.comprehension):
        return ref.node in parent.ifs
    return isinstance(parent, ast.UnaryOp) or getattr(parent, "test", None) is ref.node


def is_only_shown(ref: Ref) -> bool:
    """Whether the expression is printed, logged, or left as the output of a notebook's cell."""
    for above in ref.module.ancestors(ref.node):
        if isinstance(above, ast.Call) and _SHOWS.search(last_name(above.func)):
            return True
        if isinstance(above, ast.stmt):
            return isinstance(above, ast.Expr) and above.value is ref.node
    return False


def is_under_main_guard(ref: Ref) -> bool:
    return any(
        isinstance(above, ast.If) and "__main__" in map(literal_key, ast.walk(above.test))
        for above in ref.module.ancestors(ref.node)
    )


def selected_by(test: Ref) -> list[ast.AST] | None:
    """The code that runs only where the test holds; None if it serves to leave things out."""
    parent = holder_of(test).node
    if isinstance(parent, ast.If):
        return None if isinstance(parent.body[0], ast.Continue | ast.Pass) else [*parent.body]
    return [parent]


def passed_by(test: Ref) -> list[ast.AST] | None:
    """The code that runs only where the test fails."""
    parent = holder_of(test).node
    if not isinstance(parent, ast.If):
        return None
    if not isinstance(parent.body[-1], ast.Continue | ast.Return):
        return [*parent.orelse] or None
    block = getattr(test.module.parents[parent], "body", [])
    return [*parent.orelse, *(block[block.index(parent) + 1 :] if parent in block else [])] or None


def only_shows(code: list[ast.AST]) -> bool:
    """Whether these statements do nothing but print, and prepare what they print."""
    shows = False
    for statement in (n for part in code for n in ast.walk(part) if isinstance(n, ast.stmt)):
        if isinstance(statement, ast.Expr):
            call = statement.value
            if not (isinstance(call, ast.Call) and _SHOWS.search(last_name(call.func))):
                return False
            shows = True
        elif isinstance(statement, ast.Assign):
            if not all(isinstance(target, ast.Name) for target in statement.targets):
                return False
        elif isinstance(statement, ast.Return | ast.AugAssign | ast.Break | ast.Assert):
            return False
    return shows
