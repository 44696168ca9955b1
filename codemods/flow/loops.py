"""Walks loops and comprehensions."""

from dataclasses import replace

from codemods.flow import idioms
from codemods.flow.cells import Cell
from codemods.flow.walker import Walker
from codemods.model import ir


def walk_loop(walker: Walker, node: ir.Loop) -> Cell:
    if only_item := idioms.final_answer_search(node):
        items = walker.value(only_item)
    else:
        items = walker.heap.items(walker.value(node.items), walker.place(node.items))
    walker.assign(node.target, items)
    walker.branch(node.body)
    return walker.cell()


def walk_generator(walker: Walker, node: ir.Generator) -> Cell:
    items = walker.heap.new_list()
    replace(walker, result=walker.cell(), yielded=items).branch([node.body])
    return walker.cell(items)
