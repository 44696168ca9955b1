"""One run of the solver, over the files of one connected group of supervisors."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from codemods.flow.callers_thread import thread_facts
from codemods.flow.cells import NONE, OUTSIDE, Cell
from codemods.flow.clients import Clients
from codemods.flow.dispatch import Dispatch
from codemods.flow.groups import Group, with_importers
from codemods.flow.members import Role, is_handoff_tool
from codemods.flow.modules import Modules
from codemods.flow.values import (
    Channel,
    Function,
    GraphRead,
    Instance,
    Invocation,
    Object,
    Shape,
    has_shape,
    is_list,
)
from codemods.knowledge.summaries.table import summaries_for
from codemods.model import ir
from codemods.model.facts import Actor, Escape, Fact, Kind, Place, Team, Use, Value, place_at
from codemods.model.findings import Location
from codemods.model.served import ServedGraph

# The options of a supervisor that change what its readers see.
_OPTIONS = (
    "add_handoff_back_messages",
    "add_handoff_messages",
    "output_mode",
    "parallel_tool_calls",
    "post_model_hook",
    "pre_model_hook",
    "response_format",
    "tools",
)


def lost(site: Location) -> Team:
    """The team of a supervisor that could not be followed."""
    return Team(facts=[Fact(Value(site, Kind.GRAPH), Use.LOST, place_at(site))])


class Analysis:
    """Walks all the code of a group's roots, and of other files what that code comes to."""

    def __init__(self, program: ir.Program, group: Group, horizon: float, budget: float) -> None:
        self._program, self._group = program, group
        self._dispatch = Dispatch(summaries_for(program.language), budget)
        self._solver, self._heap = self._dispatch.solver, self._dispatch.heap
        self._sinks = self._dispatch.sinks
        self._modules = Modules(program, self._dispatch, group.roots, horizon)
        self._served: dict[Location, dict[ServedGraph, None]] = defaultdict(dict)
        # By the id under which a server has them, the graphs that are supervisors or hold one.
        self.served_graphs: dict[str, list[Value]] = defaultdict(list)

    def teams(self) -> dict[Location, Team]:
        """Solve, and give the facts about each supervisor. Raises `TooMuchCode`."""
        self._solve()
        teams = {site: self._team(site) for site in self._group.sites}
        for fact in self._facts():
            if fact.value.site in teams:
                teams[fact.value.site].facts.append(fact)
        for site, team in teams.items():
            team.facts += self._possible_jumps(site)
        for site, user in self._users():
            if site in teams:
                teams[site].users.append(user)
        return teams

    def facts_of_clients(self, graphs: Mapping[str, Sequence[Value]]) -> list[Fact]:
        """Solve, and give what clients do with the graphs of these ids. Raises `TooMuchCode`."""
        Clients(self._dispatch, graphs)
        self._solve()
        return [fact for fact in self._facts() if fact.value.is_remote]

    def _facts(self) -> list[Fact]:
        threads = thread_facts(self._dispatch.members, self._heap)
        facts = (*self._sinks.facts, *self._dispatch.decisions.facts(), *threads)
        return [self._completed(fact) for fact in facts]

    def _completed(self, fact: Fact) -> Fact:
        """Add to a fact what could be known only once the solver was done."""
        value, members = fact.value, self._dispatch.members
        if fact.how is Escape.LIBRARY and fact.place in members.feeding_models:
            return fact._replace(how=Escape.MODEL)
        if value.kind is Kind.UPDATE and value.stream and value.stream.is_last:
            owners = self._heap.keyed.get(fact.place.at)
            is_alone = owners and all(one == value or _is_empty(one) for one in owners.values)
            return fact._replace(is_open=fact.is_open or not is_alone)
        return fact

    def _solve(self) -> None:
        roots = self._group.roots
        self._sinks.escape(self._solver.dropped, place_at(Location(roots[0])), Escape.CROWDED)
        for path in roots:
            self._modules.load(path)
        self._solver.run()
        while self._add_roots():
            self._solver.run()
        self._release_exports()
        self._expose_uncalled_functions()
        self._solver.run()

    def _add_roots(self) -> bool:
        """Add the files that may read a supervisor's output without importing it. Says if any."""
        paths = with_importers(self._program, self._files_that_hold_taint())
        if self._dispatch.graphs.saved.values:
            paths += self._group.checkpoint_readers
        added = [path for path in paths if self._modules.add_root(path)]
        return bool(added)

    def _files_that_hold_taint(self) -> list[str]:
        """The files that are no roots, and were handed a graph or a history, as a registry is."""
        holders: dict[str, None] = {}

        def check(path: str, variable: Cell, value: object, held: Value) -> None:
            # A library may return what it was given, but only an emitter or its like passes it on.
            is_a_channel = any(isinstance(other, Channel) for other in variable.values)
            if held.is_guessed and not is_a_channel:
                return
            # One object stands for all instances of a class, and most never meet this history.
            is_data = held.kind in (Kind.STATE, Kind.MESSAGES) and not held.as_text
            if held.is_runnable or (is_data and not isinstance(value, Instance)):
                holders[path] = None

        for path, file in self._modules.walked.items():
            if file.is_root:
                continue
            for variable in self._modules.top_level_values(path):
                for value in variable.values:
                    if isinstance(value, Value | Object):
                        held = self._heap.taint_in(self._solver.cell(value))
                        held.watch(partial(check, path, variable, value))
        self._solver.run()
        return list(holders)

    def _expose_uncalled_functions(self) -> None:
        """Code outside the project calls the functions of the roots that nothing in it does."""
        for file in self._modules.walked.values():
            for function in file.functions:
                if file.is_root and not function.is_called:
                    self._sinks.expose(function, Escape.UNCALLED)

    def _release_exports(self) -> None:
        """Record the graphs that a server or a loader takes from a file."""
        for loader in self._group.loaders:
            escape = partial(self._escape, loader.location, loader.how)
            for name in self._modules.names_in(loader.path):
                self._each_exported_graph(loader.path, name, escape)
        for served in self._group.served:
            name = ir.DEFAULT if served.variable == "default" else served.variable
            self._each_exported_graph(served.path, name, partial(self._serve, served))

    def _serve(self, served: ServedGraph, graph: Value) -> None:
        self._served[graph.site][served] = None
        self.served_graphs[served.id].append(graph)
        self._escape(served.location, Escape.SERVER, graph)

    def _escape(self, location: Location, how: Escape, graph: Value) -> None:
        self._sinks.record(graph, Use.ESCAPE, place_at(location), how)

    def _each_exported_graph(self, path: str, name: str, found: Callable[[Value], None]) -> None:
        """Call `found` with each graph that a file's name stands for, holds or returns."""

        def check(value: object) -> None:
            if isinstance(value, Value) and value.is_runnable:
                found(value)

        def search(export: object) -> None:
            values = export.result if isinstance(export, Function) else self._solver.cell(export)
            self._heap.taint_in(values).watch(check)

        self._modules.load(path).variable(name).watch(search)

    def _team(self, site: Location) -> Team:
        calls = self._modules.sites.get(site)
        if not calls:
            return lost(site)
        options = {name: self._option(calls, name) for name in _OPTIONS}
        self._solver.run()
        hands_back, usage = options["add_handoff_back_messages"], self._dispatch.graphs.usage[site]
        inner_steps = options["pre_model_hook"], options["response_format"]
        place = calls[0].place
        return Team(
            hands_back=not (hands_back.values and hands_back.is_always(False)),
            full_history=not options["output_mode"].is_always("last_message"),
            unusual_handoffs=not _has_usual_handoffs(options),
            has_inner_steps=not all(option.is_always(None) for option in inner_steps),
            has_own_tools=_may_have_own_tools(options["tools"]),
            has_custom_workers=site in self._dispatch.members.with_custom_workers,
            nested=list(self._dispatch.members.nested[site]),
            graph_has_name=usage.has_name,
            runs=list(usage.runs),
            may_run_sync=usage.is_run_sync or not (usage.runs or self._served[site]),
            served=list(self._served[site]),
            offset=place.source.span(place.at)[0],
            savers=usage.savers,
            token_streams=list(self._dispatch.graphs.streams.token_streams[site]),
            wraps=usage.wraps,
        )

    def _option(self, calls: list[Invocation], name: str) -> Cell:
        """All that a supervisor may be given under this name."""
        out = self._solver.cell()
        for call in calls:
            self._heap.option(call, name).into(out)
            if any(OUTSIDE in spread.values for spread in call.spread_fields):
                out.add(OUTSIDE)
        return out

    def _possible_jumps(self, site: Location) -> Iterator[Fact]:
        """The jumps that no team is known to make, if this one has a member that might."""
        members = self._dispatch.members
        has_unknown_worker = (site, Role.WORKER) in members.unidentified
        has_unknown_tool = (site, Role.TOOL) in members.unidentified
        for jump in self._dispatch.libraries.jumps:
            if jump in members.placed_jumps:
                continue
            # A library's tools never jump, but those that are loaded by name may be the app's own.
            is_loaded_by_name = not any(self._program.importers(jump.place.location.path))
            if has_unknown_worker or (has_unknown_tool and is_loaded_by_name):
                yield Fact(Value(site, Kind.GRAPH), Use.JUMP, jump.place, Actor.UNKNOWN)

    def _users(self) -> dict[tuple[Location, Place], None]:
        """Each supervisor with each function that runs or reads its graph."""
        users: dict[tuple[Location, Place], None] = {}
        for file in self._modules.walked.values():
            for function in file.functions:
                for effect in function.effects.values:
                    graph = effect.graph if isinstance(effect, GraphRead) else effect
                    if isinstance(graph, Value):
                        users[graph.site, function.place] = None
        return users


def _has_usual_handoffs(options: dict[str, Cell]) -> bool:
    """Whether each delegation is one visible call and one worker, and ends in one known way."""
    return (
        options["parallel_tool_calls"].is_always(False)
        and options["add_handoff_messages"].is_always(True)
        and options["post_model_hook"].is_always(None)
        and _is_certain(options["add_handoff_back_messages"])
        and _is_certain(options["output_mode"])
    )


def _is_empty(value: object) -> bool:
    """Whether it is None, or a list or a mapping that nothing is put into."""
    return value == NONE or (
        has_shape(value, Shape.LIST, Shape.MAPPING) and not value.contents.values
    )


def _may_have_own_tools(option: Cell) -> bool:
    """Whether the option may be anything but None, or a list of the library's handoff tools."""
    for tools in option.values:
        has_only_handoffs = is_list(tools) and all(map(is_handoff_tool, tools.contents.values))
        if tools != NONE and not has_only_handoffs:
            return True
    return False


def _is_certain(option: Cell) -> bool:
    return len(option.values) < 2 and OUTSIDE not in option.values
