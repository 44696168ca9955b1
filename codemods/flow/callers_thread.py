"""Finds the code inside a team that needs the thread of whoever runs the graph.

In a synchronous run, a node runs on the caller's thread, and a tool on a thread of a pool. A worker
that becomes a tool takes its nodes, prompts, hooks and callbacks there with it.
"""

from collections.abc import Iterator

from codemods.flow.heap import Heap
from codemods.flow.members import Members
from codemods.flow.values import Function, ThreadUse
from codemods.model.facts import Fact, Use


def thread_facts(members: Members, heap: Heap) -> Iterator[Fact]:
    """The uses of objects that are bound to a thread, once the solver is done."""
    for function, state, actor in members.on_callers_thread:
        for effect in function.effects.values:
            if isinstance(effect, ThreadUse) and not _is_opened_for_the_call(
                effect, function, heap
            ):
                yield Fact(state, Use.THREAD, effect.place, actor)


def _is_opened_for_the_call(use: ThreadUse, function: Function, heap: Heap) -> bool:
    """Whether the function makes the object itself, and nothing keeps it for a later call."""
    if use.thing not in function.effects.values:
        return False
    return not any(use.thing in written.values for written in heap.lasting)
