"""Walks the operators of a language: logic, comparisons and arithmetic."""

from dataclasses import replace
from functools import partial

from codemods.flow import idioms, positions
from codemods.flow.cells import OUTSIDE, Cell
from codemods.flow.decisions import notice_tests
from codemods.flow.operators import as_text, summed
from codemods.flow.walker import Walker
from codemods.model import ir
from codemods.model.facts import Comparison, Escape, Kind, Place, Use, Value


def walk_operation(walker: Walker, node: ir.Operation) -> Cell:
    if node.operator in ("and", "or"):
        return _walk_logic(walker, node)
    heap, decisions = walker.heap, walker.file.dispatch.decisions
    place, out = walker.place(node), walker.cell(OUTSIDE)
    operands = [walker.value(operand) for operand in node.operands]
    match node.operator, node.operands:
        case ("not", _) | ("==", [_, ir.Constant(value=None | False)]):
            decisions.test(operands[0], place)
            notice_tests(operands[0], out, flip=True)
        case "==", [_, ir.Constant(value=True)]:
            decisions.test(operands[0], place)
            notice_tests(operands[0], out)
        case "==" | "in" | "<", _:
            if isinstance(node.operands[0], ir.Constant):
                heap.keyed[node.at] = operands[1]
            decisions.compare(operands[0], operands[1], Comparison(node.operator), place, out)
        case "+", _:
            summed(heap, operands, place, out)
            positions.added(operands, out)
        case "-", _:
            summed(heap, operands, place, out)
            positions.subtracted(heap.solver, operands, out)
        case "+=", _:
            summed(heap, operands, place, out)
            positions.stepped(operands, out)
        case "text", _:
            as_text(heap.solver.union(*operands), out)
        case _:
            for cell in operands:
                cell.watch(partial(_combine, walker, place, out))
    return out


def _combine(walker: Walker, place: Place, out: Cell, operand: object) -> None:
    """Any other operator may give any operand. With a graph it is `|`, which makes a chain."""
    if isinstance(operand, Value) and operand.kind is Kind.GRAPH:
        walker.heap.sinks.record(operand, Use.ESCAPE, place, Escape.CHAIN)
        operand = operand._replace(is_covered=True)
    out.add(operand)


def _walk_logic(walker: Walker, node: ir.Operation) -> Cell:
    """Walk `and` or `or`, which test each operand but the last, and give one of them."""
    place, out = walker.place(node), walker.cell()
    if node.operator == "and":
        walker = replace(walker, guard=walker.guard.union(idioms.tested_texts(node)))
    for operand in node.operands:
        values, is_last = walker.value(operand), operand is node.operands[-1]
        if not is_last:
            walker.file.dispatch.decisions.test(values, place)
        values.watch(partial(_give_operand, out, node.operator, is_last))
    return out


def _give_operand(out: Cell, operator: str, is_last: bool, value: object) -> None:
    if operator == "or":
        out.add(value)
    elif isinstance(value, Value) and value.kind is Kind.NOTICE_TEST:
        # Where "it is no notice" is one condition of several, notices get no branch of their own.
        if not value.negated:
            out.add(value)
    elif is_last:
        out.add(value)
