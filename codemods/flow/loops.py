"""Walks loops and comprehensions.

A loop's variable is usually any item. Over a history it is often less: a search for the last AI
message sees only the answer. After a loop over a stream, the variable is the last chunk.
"""

from dataclasses import replace
from functools import partial

from codemods.flow import histories, idioms, searches
from codemods.flow.cells import OUTSIDE, Cell, const
from codemods.flow.dumps import loop_is_a_dump
from codemods.flow.message_tests import Subject, projected_field
from codemods.flow.values import is_history
from codemods.flow.walker import Walker
from codemods.model import ir
from codemods.model.facts import Place, Use, Value


def walk_loop(walker: Walker, node: ir.Loop) -> Cell:
    _walk_loop_over(walker, node, walker.value(node.items))
    return walker.cell()


def _walk_loop_over(walker: Walker, node: ir.Loop, iterables: Cell) -> None:
    place, items = walker.place(node.items), walker.cell()
    if _counts_down_to_the_answer(node):
        iterables = walker.cell(walker.heap.new_list(walker.cell(const(-1))))
    iterables.watch(partial(_give_items, walker, node, place, items))
    lasting = _lasting_assignments(walker, node)
    before = [_set_aside(walker, assignment.target) for assignment in lasting]
    walker.assign(node.target, items)
    frame = walker.frame.loop(partial(loop_is_a_dump, node, walker.frame.code))
    replace(walker, frame=frame).branch(node.body, repeats=True)
    if not lasting:
        return
    # Each of these assignments is made anew in every round, so only the last round counts.
    last_items = walker.cell()
    iterables.watch(partial(_give_items_of_last_round, walker, node, place, last_items))
    in_last_round = walker.with_names({ir.last_name(node.target): last_items})
    for assignment, earlier in zip(lasting, before, strict=True):
        afterwards = walker.heap.solver.union(in_last_round.value(assignment.value))
        earlier.watch(partial(_add_unless_from_loop, items, afterwards))
        walker.assign(assignment.target, afterwards)


def _give_items(walker: Walker, node: ir.Loop, place: Place, out: Cell, value: object) -> None:
    """Put the items of one iterable that the loop's body can depend on into `out`."""
    if not is_history(value) or value.origin or not isinstance(node.target, ir.Name):
        walker.heap.iterate(value, place, out)
        return
    if idioms.reads_the_item_before(node):
        walker.heap.sinks.record(value, Use.NEIGHBOUR, place)
    subject = Subject([node.target.name])
    if searches.sees_only_user_messages(node.body, subject):
        walker.heap.sinks.record(value, Use.PICK_USER, place)
        out.add(OUTSIDE)
    elif _finds_the_answer(node, subject, value):
        walker.heap.read(value, 0 if value.is_backwards else -1, place, out)
    else:
        walker.heap.iterate(value, place, out)


def _finds_the_answer(node: ir.Loop, subject: Subject, history: Value) -> bool:
    if not history.ends_with_the_answer:
        return False
    if history.is_backwards:
        return searches.stops_at_an_ai_message(node.body, subject)
    return searches.keeps_the_last_ai_message(node.body, subject)


def _counts_down_to_the_answer(node: ir.Loop) -> bool:
    """Whether the loop goes through positions from the end, and stops at the first AI message."""
    if not isinstance(node.target, ir.Name) or not idioms.counts_down(node.items):
        return False
    return searches.stops_at_an_ai_message(node.body, Subject([], position=node.target.name))


def _lasting_assignments(walker: Walker, node: ir.Loop) -> list[ir.Assign]:
    """The variables that every round of the loop sets from its item alone, as assignments.

    The loop's own variable is one. A loop that can be left early, or skip a round, has none.
    """
    if not isinstance(node.target, ir.Name):
        return []
    times_assigned: dict[str, int] = {}
    for statement in node.body:
        for part in ir.walk(statement):
            if isinstance(part, ir.Exit) and part.how != "yield":
                return []
            if isinstance(part, ir.Assign | ir.Loop):
                for name in map(ir.last_name, ir.walk(part.target)):
                    times_assigned[name] = times_assigned.get(name, 0) + 1
    if node.target.name in times_assigned:
        return []
    lasting = [ir.Assign(node.at, node.target, node.target)]
    for note in searches.notes_of(node.body, Subject([node.target.name])):
        if times_assigned[ir.last_name(note.target)] == 1:
            lasting.append(note)
    return [one for one in lasting if walker.declares(ir.last_name(one.target))]


def _set_aside(walker: Walker, variable: ir.Node) -> Cell:
    """What a variable is before the loop, in a set that the loop's assignments do not reach."""
    earlier = walker.value(variable)
    walker.assign(variable, earlier)
    return earlier


def _add_unless_from_loop(items: Cell, out: Cell, value: object) -> None:
    """Pass on an earlier value. Within an outer loop, that set also gets what the loop assigns."""
    stream = value.stream if isinstance(value, Value) else None
    if stream and any(isinstance(item, Value) and item.stream == stream for item in items.values):
        return
    if value not in items.values or value == OUTSIDE:
        out.add(value)


def _give_items_of_last_round(
    walker: Walker, node: ir.Loop, place: Place, out: Cell, iterable: object
) -> None:
    if not walker.heap.give_last_chunks(iterable, out):
        _give_items(walker, node, place, out, iterable)


def walk_generator(walker: Walker, node: ir.Generator) -> Cell:
    """Walk a comprehension. One that only filters a history, or takes a field, gives a history."""
    items = walker.heap.new_list()
    out = walker.cell(items)
    inside = replace(walker, result=walker.cell(), yielded=items)
    match node.body.body:
        case [ir.Loop(target=ir.Name()) as loop]:
            others = walker.cell()
            walker.value(loop.items).watch(partial(_comprehend, walker, loop, out, others))
            _walk_loop_over(inside.in_block(node.body), loop, others)
        case _:
            inside.branch([node.body], repeats=True)
    return out


def _comprehend(walker: Walker, loop: ir.Loop, out: Cell, others: Cell, value: object) -> None:
    """Put what the comprehension makes of a history into `out`, or else the value into `others`."""
    subject, place = Subject([ir.last_name(loop.target)]), walker.place(loop.items)
    made: object = None
    match loop.body:
        case [ir.Exit(value=ir.Node() as item)]:
            made = histories.projected(value, projected_field(item, subject))
        case [ir.If(test=test, then=[ir.Exit(value=ir.Node() as item)])]:
            field, choice = projected_field(item, subject), searches.choice_of_test(test, subject)
            if field is not None and choice is searches.Choice.EVERY_AI_MESSAGE:
                chosen = histories.filtered(walker.heap, value, choice, place)
                made = histories.projected(chosen, field)
    if made is None:
        others.add(value)
    else:
        out.add(made)
