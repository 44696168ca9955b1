"""Tells a dump from a reader: code that prints every message, and does nothing else.

A dump may look at a message to label it. If it hides some, or acts on them, it is a reader.
"""

from collections.abc import Collection, Iterator, Sequence

from codemods.flow.message_tests import Sample, Subject, outcome
from codemods.model import ir

_PRINTING = {"print", "pprint", "pretty_print", "display", "log", "dir", "debug", "info"}
_WITHOUT_EFFECT = {
    *("len", "str", "repr", "type", "getattr", "hasattr", "isinstance", "enumerate", "dumps"),
    *("String", "stringify", "isArray", "isInstance"),
    *("isAIMessage", "isHumanMessage", "isToolMessage", "isSystemMessage"),
}
# A worker's answer is the first of these on the library, and the second as a tool's result.
_ANSWERS = (Sample("ai", is_answer=True), Sample("tool", is_answer=True))


def loop_is_a_dump(loop: ir.Loop, enclosing: ir.Node) -> bool:
    """Whether a loop is a dump. `enclosing` is the body of its function or module."""
    assigned = set(_assigned_names(loop.body))
    names = _names_in(loop.target)
    if not _is_a_dump(loop.body, names, assigned | names):
        return False
    return not _is_used_outside_loops(assigned, enclosing)


def function_is_a_dump(function: ir.Function, body: ir.Block) -> bool:
    names = {parameter.name for parameter in function.parameters}
    return _is_a_dump(body.body, names, {*body.names, *_declared_names(body)})


def _is_a_dump(body: Sequence[ir.Node], names: Collection[str], own: Collection[str]) -> bool:
    """Whether the body prints the message that has one of `names`, and changes only `own`."""
    if not all(_only_prints(node, own) for node in body):
        return False
    for name in names:
        if all(_Printing(Subject([name]), sample).surely_prints(body) for sample in _ANSWERS):
            return True
    return False


def _only_prints(node: ir.Node, own: Collection[str]) -> bool:
    match node:
        case ir.Exit(how="break" | "yield") | ir.Class() | ir.Supervisor():
            return False
        case ir.Exit(how="return", value=value) if value is not None:
            return _is_print(value) and _only_prints(value, own)
        case ir.Assign(target=target) if not _names_in(target) <= set(own) or isinstance(
            target, ir.Get
        ):
            return False
        case ir.Call(callee=callee) if not _is_harmless_callee(callee, own):
            return False
        case ir.Generator(body=body):
            return all(_only_prints(inner, {*own, *body.names}) for inner in _unyielded(body))
        case ir.Function(parameters=parameters, body=body):
            inside = {*own, *(parameter.name for parameter in parameters)}
            return all(_only_prints(inner, inside) for inner in _unyielded(body()))
    return all(_only_prints(part, own) for part in ir.parts(node))


def _unyielded(node: ir.Node) -> Iterator[ir.Node]:
    """The expressions of a comprehension or of a callback, whose results stay within the dump."""
    if isinstance(node, ir.Block | ir.Loop | ir.If | ir.Exit):
        for part in ir.parts(node):
            yield from _unyielded(part)
    else:
        yield node


def _is_harmless_callee(callee: ir.Node, own: Collection[str]) -> bool:
    """Whether it prints, has no effect, or is a method of something that the dump has made."""
    if ir.last_name(callee) in _PRINTING | _WITHOUT_EFFECT:
        return True
    if not isinstance(callee, ir.Get):
        return False
    root: ir.Node = callee
    while isinstance(root, ir.Get | ir.Slice | ir.Call):
        root = root.callee if isinstance(root, ir.Call) else root.owner
    if isinstance(root, ir.Name):
        return root.name in own or root.name in _WITHOUT_EFFECT
    return True


def _is_print(node: ir.Node | None) -> bool:
    return isinstance(node, ir.Call) and ir.last_name(node.callee) in _PRINTING


class _Printing:
    """Follows one message through a body, to see whether its text is printed on every path."""

    def __init__(self, subject: Subject, sample: Sample) -> None:
        self._subject, self._sample = subject, sample

    def surely_prints(self, body: Sequence[ir.Node], holders: frozenset[str] = frozenset()) -> bool:
        """`holders` are the variables that have the text."""
        for position, node in enumerate(body):
            rest = body[position + 1 :]
            match node:
                case ir.Block(body=inner):
                    return self.surely_prints([*inner, *rest], holders)
                case ir.If() if self._may_matter(node, holders):
                    branches = self._branches(node, holders)
                    return all(self.surely_prints([*one, *rest], holders) for one in branches)
                case ir.Assign(target=ir.Name(name=name), value=value):
                    has_text = self._has_text(value, holders)
                    holders = holders | {name} if has_text else holders - {name}
                case ir.Exit(value=value):
                    return value is not None and self._has_text(value, holders)
                case ir.Call() if _is_print(node) and self._has_text(node, holders):
                    return True
        return False

    def _may_matter(self, node: ir.If, holders: frozenset[str]) -> bool:
        """Whether a branch leaves, or touches the text. Passing over the others saves paths."""
        for statement in (*node.then, *node.otherwise):
            for part in ir.walk(statement):
                if isinstance(part, ir.Exit) or self._has_text(part, holders):
                    return True
        return False

    def _branches(self, node: ir.If, holders: frozenset[str]) -> list[Sequence[ir.Node]]:
        holds = outcome(node.test, self._subject, self._sample)
        if holds or (isinstance(node.test, ir.Name) and node.test.name in holders):
            return [node.then]
        return [node.then, node.otherwise] if holds is None else [node.otherwise]

    def _has_text(self, node: ir.Node, holders: frozenset[str]) -> bool:
        if field := self._subject.field_in(node):
            return field in ("content", "text", "pretty_print", "pretty_repr")
        match node:
            case ir.Name(name=name):
                return name in holders or self._subject.is_(node)
            case ir.Call(callee=ir.Name(name="len" | "type" | "isinstance" | "hasattr")):
                return False
            case ir.Operation(operator="and", operands=[*_, last]):
                return outcome(node, self._subject, self._sample) is True and self._has_text(
                    last, holders
                )
            case ir.If():
                branches = self._branches(node, holders)
                return all(any(self._has_text(part, holders) for part in one) for one in branches)
        return any(self._has_text(part, holders) for part in ir.parts(node))


def _names_in(node: ir.Node) -> set[str]:
    return {part.name for part in ir.walk(node) if isinstance(part, ir.Name)}


def _assigned_names(body: Sequence[ir.Node]) -> Iterator[str]:
    for statement in body:
        for node in ir.walk(statement):
            if isinstance(node, ir.Assign | ir.Loop) and not isinstance(node.target, ir.Get):
                yield from _names_in(node.target)


def _declared_names(body: ir.Block) -> Iterator[str]:
    for node in ir.walk(body):
        if isinstance(node, ir.Block):
            yield from node.names


def _is_used_outside_loops(names: set[str], node: ir.Node) -> bool:
    """Whether one of the names stands anywhere but in a loop that assigns it."""
    if isinstance(node, ir.Name):
        return node.name in names
    if isinstance(node, ir.Loop):
        names = names.difference(_assigned_names([node]))
    return bool(names) and any(_is_used_outside_loops(names, part) for part in ir.parts(node))
