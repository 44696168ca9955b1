"""Graphs of the app's own that have a supervisor inside them.

Such a graph is tainted as the supervisor's own graph is, but with another `View`: `OUTER` if the
supervisor's messages become its messages, and `ABOVE` if a node only runs the supervisor.
"""

from functools import partial

from codemods.flow.heap import Heap
from codemods.flow.values import Foreign, Function, Held, Invocation
from codemods.model.facts import Insider, Kind, Use, Value, View

# The key under which a builder holds what `add_node` was given.
NODE = "<node>"


class OuterGraphs:
    """Finds the supervisors among a builder's nodes, and gives their state to its other nodes."""

    def __init__(self, heap: Heap) -> None:
        self._heap, self._solver, self._sinks = heap, heap.solver, heap.sinks

    def extend(self, builder: Foreign, method: str, call: Invocation) -> None:
        """Follow a call such as `add_node` or `add_conditional_edges`."""
        adds_a_node = method == "add_node"
        if adds_a_node:
            for cell in call.positional[:2]:
                builder.held.add(Held(NODE, cell))
        if adds_a_node and len(call.positional) == 1:
            # A node that is given no name takes that of its graph.
            self._heap.get(call.positional[0], "name", call.place)
        parts = self._solver.union(*call.arguments)
        parts.watch(partial(self._add_part, builder, call, adds_a_node))

    def _add_part(self, builder: Foreign, call: Invocation, is_node: bool, part: object) -> None:
        if is_node and isinstance(part, Value) and part.kind is Kind.GRAPH:
            view = View.ABOVE if part.view is View.ABOVE else View.OUTER
            builder.teams.add(part._replace(view=view))
            return
        if isinstance(part, Function):
            part.effects.watch(partial(self._node_runs, builder, part))
        if isinstance(part, Function | Foreign):
            builder.teams.watch(partial(self._give_state, part))
        self._sinks.escape(self._solver.cell(part), call.place)

    def _node_runs(self, builder: Foreign, node: Function, effect: object) -> None:
        """A node that runs a supervisor shares its messages if it returns any of its output."""
        if not isinstance(effect, Value):
            return

        def share_if_returned(result: object) -> None:
            if isinstance(result, Value) and result.site == effect.site:
                builder.teams.add(effect._replace(view=View.OUTER))

        builder.teams.add(effect._replace(view=View.ABOVE))
        self._heap.taint_in(node.result).watch(share_if_returned)

    def _give_state(self, node: Function | Foreign, graph: Value) -> None:
        if graph.view is not View.OUTER:
            return
        state = graph.to(Kind.STATE)
        if isinstance(node, Foreign):
            self._sinks.record(state, Use.HOOK, node.place, Insider.HOOK)
        elif node.parameters:
            _, first = node.parameters[0]
            first.add(state)
