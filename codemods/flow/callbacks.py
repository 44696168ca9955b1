"""Callback handlers, which LangChain tells of every run inside a graph."""

from functools import partial

from codemods.flow.cells import Cell, Const
from codemods.flow.heap import Heap
from codemods.flow.members import Members
from codemods.flow.values import Foreign, Function, Instance, Library, Object, is_list
from codemods.knowledge import callbacks
from codemods.model.facts import Actor, Insider, Key, Kind, Place, Stream, Use, Value


class Callbacks:
    """Finds the methods of each handler, and taints the parameters that say where a run is."""

    def __init__(self, heap: Heap, members: Members) -> None:
        self._heap, self._sinks, self._members = heap, heap.sinks, members
        self._visited: set[tuple[object, Value]] = set()

    def attach(self, graph: Value, handlers: Cell, place: Place) -> None:
        """Follow the `callbacks` option of the call at `place`."""
        source = graph._replace(stream=Stream("callbacks", is_deep=True, call=place))
        handlers.watch(partial(self._visit, source))

    def _visit(self, source: Value, handler: object) -> None:
        if isinstance(handler, Const) or (handler, source) in self._visited:
            return
        self._visited.add((handler, source))
        if is_list(handler):
            handler.contents.watch(partial(self._visit, source))
        elif isinstance(handler, Foreign):
            self._visit_foreign(source, handler)
        elif isinstance(handler, Object):
            handler.names.watch(partial(self._visit_field, source, handler))
            if isinstance(handler, Instance):
                handler.bases.watch(partial(self._visit_base, source))
        else:
            self._record(source, Insider.CALLBACK)

    def _visit_foreign(self, source: Value, handler: Foreign) -> None:
        if callbacks.is_tracer(*handler.maker):
            self._record(source, Insider.TRACER)
        elif handler.maker.name in ("from_methods", "from_handlers", "callback_manager"):
            handler.held.watch(lambda held: held.cell.watch(partial(self._visit, source)))
        else:
            self._record(source, Insider.CALLBACK)

    def _visit_base(self, source: Value, base: object) -> None:
        does_nothing = isinstance(base, Library) and base.name.startswith(("Base", "AsyncCallback"))
        if not does_nothing:
            self._visit(source, base)

    def _visit_field(self, source: Value, handler: Object, name: Key) -> None:
        if event := callbacks.event_of(str(name)):
            handler.field(name).watch(partial(self._visit_method, source, str(name), event))

    def _visit_method(self, source: Value, name: str, event: str, method: object) -> None:
        place = method.place if isinstance(method, Function) else None
        knows_of_pauses = place and callbacks.PAUSE.search(place.source.quote(place.at))
        if event == "tool_error" and not knows_of_pauses:
            self._record(source, Insider.TOOL_CALLBACK, place)
        elif callbacks.is_given_messages(event):
            self._record(source, Insider.CALLBACK)
        if isinstance(method, Function):
            self._sinks.expose(method)
            self._taint_by_name(method, source)
            self._taint_by_position(method, name, source)
            state = source._replace(kind=Kind.STATE, stream=None)
            self._members.on_callers_thread.append((method, state, Actor.WORKER))

    def _record(self, source: Value, how: Insider, place: Place | None = None) -> None:
        assert source.stream
        state = source._replace(kind=Kind.STATE, stream=None)
        self._sinks.record(state, Use.HOOK, place or source.stream.call, how)

    def _taint_by_name(self, method: Function, source: Value) -> None:
        for parameter, cell in method.parameters:
            if parameter.name == "metadata":
                cell.add(source.to(Kind.METADATA))
            elif parameter.spread == "fields":
                cell.add(source.to(Kind.EVENT))
            elif parameter.name in ("name", "runName"):
                cell.add(source.to(Kind.RUN_NAME))

    def _taint_by_position(self, method: Function, name: str, source: Value) -> None:
        kinds = (Kind.METADATA, Kind.RUN_NAME)
        tainted = dict(zip(callbacks.POSITIONS.get(name, ()), kinds, strict=False))
        for position, (parameter, cell) in enumerate(method.parameters):
            if parameter.spread == "items":
                rest = self._heap.new_tuple()
                for later, kind in tainted.items():
                    if later >= position:
                        rest.field(later - position).add(source.to(kind))
                cell.add(rest)
            elif position in tainted:
                cell.add(source.to(tainted[position]))
