"""Callback handlers, which LangChain tells of every run inside a graph."""

from functools import partial

from codemods.flow.cells import Cell, Const
from codemods.flow.heap import Heap
from codemods.flow.values import Function, is_list, is_own_object
from codemods.model.facts import Insider, Kind, Place, Stream, Use, Value


class Callbacks:
    """Taints the parameters through which a handler learns where in the graph a run is."""

    def __init__(self, heap: Heap) -> None:
        self._sinks = heap.sinks
        self._visited: set[tuple[object, Value]] = set()

    def attach(self, graph: Value, handlers: Cell, place: Place) -> None:
        """Follow the `callbacks` option of the call at `place`."""
        handlers.watch(partial(self._visit, graph, place))

    def _visit(self, graph: Value, place: Place, value: object) -> None:
        source = graph._replace(stream=Stream("callbacks", is_deep=True, call=place))
        if isinstance(value, Const) or (value, source) in self._visited:
            return
        self._visited.add((value, source))
        if isinstance(value, Function):
            self._call_method(value, source)
        elif is_own_object(value):
            self.attach(graph, value.contents, place)
        if not is_list(value):
            self._sinks.record(graph.to(Kind.STATE), Use.HOOK, place, Insider.CALLBACK)

    def _call_method(self, method: Function, source: Value) -> None:
        self._sinks.expose(method)
        for parameter, cell in method.parameters:
            if parameter.name == "metadata":
                cell.add(source.to(Kind.METADATA))
            elif parameter.spread == "fields":
                cell.add(source.to(Kind.EVENT))
            elif parameter.name in ("name", "runName"):
                cell.add(source.to(Kind.RUN_NAME))
