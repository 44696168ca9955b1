"""Shapes of code whose effect is known without following them."""

from collections.abc import Iterator, Sequence

from codemods.model import ir

_LOGGING = {"debug", "info"}


def final_answer_search(loop: ir.Loop) -> ir.Node | None:
    """What the loop's variable is, if it goes backwards and stops at the first AI message.

    The last message is the supervisor's answer, so such a search never gets past it.
    """
    match loop:
        case ir.Loop(target=ir.Name(name=name), body=[ir.If(otherwise=[]) as found]) if (
            found.then
            and isinstance(last := found.then[-1], ir.Exit)
            and last.how in ("break", "return")
            and _is_true_of_any_answer(found.test, name)
        ):
            return _first_backwards(loop.items)
    return None


def _first_backwards(items: ir.Node) -> ir.Node | None:
    match items:
        case ir.Call(callee=ir.Name(name="reversed"), arguments=[ir.Entry(value=history)]):
            return ir.member(items.at, history, -1)
        case ir.Slice(owner=history, is_reversed=True, bounds=[None, None]):
            return ir.member(items.at, history, -1)
        case ir.Call(callee=ir.Get(owner=history, key=ir.Constant(value="toReversed"))):
            return ir.member(items.at, history, -1)
        case ir.Call(
            callee=ir.Name(name="range"),
            arguments=[
                ir.Entry(value=ir.Operation(operator="-", operands=[count, ir.Constant(value=1)])),
                _,
                ir.Entry(value=ir.Constant(value=-1)),
            ],
        ) if isinstance(count, ir.Call) and getattr(count.callee, "name", "") == "len":
            return ir.Constant(items.at, -1)
    return None


def _is_true_of_any_answer(test: ir.Node, variable: str) -> bool:
    def is_item(node: ir.Node) -> bool:
        subject = node.key if isinstance(node, ir.Get) else node
        return isinstance(subject, ir.Name) and subject.name == variable

    match test:
        case ir.Operation(operator="and", operands=operands):
            return all(_is_true_of_any_answer(operand, variable) for operand in operands)
        case ir.Operation(
            operator="==",
            operands=[ir.Get(owner=item, key=ir.Constant(value="type")), ir.Constant(value="ai")],
        ):
            return is_item(item)
        case ir.Call(arguments=[ir.Entry(value=item), ir.Entry(value=ir.Name(name="AIMessage"))]):
            return getattr(test.callee, "name", "") == "isinstance" and is_item(item)
    return False


def from_the_end(item: ir.Get, source: ir.Source) -> int | None:
    """-1 for `items[len(items) - 1]`."""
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
    """Whether it does nothing with the item at hand, but perhaps log that."""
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
