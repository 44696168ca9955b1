"""Shapes of code whose effect is known without following them."""

from collections.abc import Iterator, Sequence

from codemods.model import ir

_LOGGING = {"debug", "info"}
_COPYING = {"filter", "map", "slice", "toReversed", "from", "reversed", "iter", "list", "copy"}


def counts_down(items: ir.Node) -> bool:
    """Whether it is `range(len(messages) - 1, -1, -1)`."""
    match items:
        case ir.Call(
            callee=callee,
            arguments=[
                ir.Entry(value=ir.Operation(operator="-", operands=[count, ir.Constant(value=1)])),
                _,
                ir.Entry(value=ir.Constant(value=-1)),
            ],
        ) if ir.last_name(callee) == "range":
            counter = count.callee if isinstance(count, ir.Call) else count
            return ir.last_name(counter) in ("len", "length")
    return False


def reads_the_item_before(loop: ir.Loop) -> bool:
    """Whether each round ends by noting its item, which the next round reads as `previous`."""
    for position, statement in enumerate(loop.body):
        match statement:
            case ir.Assign(target=ir.Name(name=previous), value=ir.Name(name=item)):
                earlier = (part for one in loop.body[:position] for part in ir.walk(one))
                names = {part.name for part in earlier if isinstance(part, ir.Name)}
                if item == ir.last_name(loop.target) and previous in names:
                    return True
    return False


def is_temporary(node: ir.Node) -> bool:
    """Whether the expression makes a new list or iterator, which no other code can hold."""
    if isinstance(node, ir.Call):
        return ir.last_name(node.callee) in _COPYING
    return isinstance(node, ir.Generator | ir.Slice | ir.Container)


def from_the_end(item: ir.Get, source: ir.Locator) -> int | None:
    """The position that a read counts from the end: -1 for `items[len(items) - 1]`."""
    match item.key:
        case ir.Operation(
            operator="-",
            operands=[
                ir.Get(owner=counted, key=ir.Constant(value="length"))
                | ir.Call(callee=ir.Name(name="len"), arguments=[ir.Entry(value=counted)]),
                ir.Constant(value=int(distance)),
            ],
        ) if source.quote(counted.at) == source.quote(item.owner.at):
            return -distance
    return None


def only_passes_over(branch: Sequence[ir.Node]) -> bool:
    """Whether a branch does nothing with the item at hand, but perhaps log that."""
    for node in branch:
        match node:
            case ir.Block(body=body) if only_passes_over(body):
                pass
            case ir.Constant() | ir.Exit(how="continue"):
                pass
            case ir.Exit(how="return", value=None | ir.Constant() | ir.Container(entries=[])):
                pass
            case ir.Call(callee=ir.Get(key=ir.Constant(value=method))) if method in _LOGGING:
                pass
            case _:
                return False
    return True


def returned_truth(branch: Sequence[ir.Node]) -> bool | None:
    """The constant truth value that a branch ends by returning, if it does."""
    match branch:
        case [ir.Block(body=body)]:
            return returned_truth(body)
        case [*_, ir.Exit(how="return", value=ir.Constant(value=bool(truth)))]:
            return truth
    return None


def tested_texts(test: ir.Node) -> Iterator[str]:
    """The strings of which one must have matched, wherever the test is true."""
    match test:
        case ir.Constant(value=str(text)):
            yield text
        case ir.Operation(operator="and" | "or" | "==" | "in", operands=operands):
            for operand in operands:
                yield from tested_texts(operand)
        case ir.Container(entries=entries):
            for entry in entries:
                yield from tested_texts(entry.value)
