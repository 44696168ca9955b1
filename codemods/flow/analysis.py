"""From a program and the places of its supervisors to the facts about each."""

from collections.abc import Collection, Iterable, Mapping
from functools import partial

from codemods.flow.builtins import FUNCTIONS
from codemods.flow.cells import OUTSIDE, Cell
from codemods.flow.dispatch import STANDARD, Dispatch
from codemods.flow.evaluation import Surroundings, Walker
from codemods.flow.members import Role
from codemods.flow.scopes import Scope
from codemods.flow.values import Function, Invocation, Library, Module
from codemods.knowledge import shapes
from codemods.model import ir
from codemods.model.facts import Fact, Kind, Place, Spot, Team, Use, Value
from codemods.model.findings import Location

_CROWDED = "passes it through code that too much else goes through"
_UNCALLED = "is called only from outside the project"


def lost(site: Location) -> Team:
    return Team(facts=[Fact(Value(site, Kind.GRAPH), Use.LOST, Place(Spot(site), None))])


class Analysis:
    """All the code of `roots` is walked, and of other files what that code comes to.

    A file that is more than `horizon` imports away is out of sight, as a library is.
    """

    def __init__(self, program: ir.Program, roots: Collection[str], horizon: float) -> None:
        self._horizon = horizon
        self._distances = dict.fromkeys(roots, 0)
        self._program, self._roots = program, dict.fromkeys(roots)
        self._dispatch = Dispatch()
        self._solver, self._heap = self._dispatch.solver, self._dispatch.heap
        self._modules: dict[str, Module] = {}
        self._scopes: dict[str, Scope] = {}
        self._functions: list[Function] = []
        self._calls: dict[Location, list[Invocation]] = {}

    def teams(
        self, sites: Iterable[Location], unseen: Mapping[str, tuple[Location, str]]
    ) -> dict[Location, Team]:
        """`unseen` has the files that something unreadable may load, with its place and how.

        Raises `TooMuchCode`.
        """
        self._solve(unseen)
        teams = {site: self._team(site) for site in sites}
        for fact in (*self._heap.facts, *self._dispatch.decisions.facts()):
            if fact.value.site in teams:
                teams[fact.value.site].facts.append(fact)
        for site, team in teams.items():
            team.facts += self._possible_jumps(site)
        return teams

    def _solve(self, unseen: Mapping[str, tuple[Location, str]]) -> None:
        nowhere = Place(Spot(Location(next(iter(self._roots)))), None)
        self._heap.release(self._solver.dropped, Use.ESCAPE, nowhere, _CROWDED)
        for path in self._roots:
            self._module(path)
        self._solver.run()
        for path, (where, how) in unseen.items():
            for name in self._scopes[path].names if path in self._scopes else ():
                exported = self._modules[path].variable(name)
                exported.watch(partial(self._loaded_from, Place(Spot(where), None), how))
        for function in self._functions:
            if not function.is_called:
                self._heap.expose(function, _UNCALLED)
        self._solver.run()

    def _loaded_from(self, place: Place, how: str, value: object) -> None:
        if isinstance(value, Function):
            self._heap.deep(value.result).watch(partial(self._graph_loaded, place, how))
        else:
            self._heap.deep(self._solver.cell(value)).watch(partial(self._graph_loaded, place, how))

    def _graph_loaded(self, place: Place, how: str, value: object) -> None:
        if isinstance(value, Value) and value.kind in (Kind.GRAPH, Kind.BUILDER):
            self._heap.record(value, Use.ESCAPE, place, how)

    def _team(self, site: Location) -> Team:
        calls = self._calls.get(site)
        if not calls:
            return lost(site)

        def given(name: str) -> Cell:
            cells = [self._heap.option(call, name) for call in calls]
            return self._solver.union(*cells)

        names = (
            "add_handoff_back_messages",
            "add_handoff_messages",
            "output_mode",
            "parallel_tool_calls",
            "post_model_hook",
            "pre_model_hook",
            "response_format",
        )
        back, handoffs, mode, parallel, hook, *inner = options = [given(name) for name in names]
        for call in calls:
            for spread in call.spread_fields:
                if OUTSIDE in spread.values:
                    for cell in options:
                        cell.add(OUTSIDE)
        self._solver.run()
        graphs = self._dispatch.graphs
        is_usual = parallel.is_always(False) and handoffs.is_always(True) and hook.is_always(None)
        return Team(
            hands_back=not (back.values and back.is_always(False)),
            full_history=not mode.is_always("last_message"),
            unusual_handoffs=not (
                is_usual
                and all(len(c.values) < 2 and OUTSIDE not in c.values for c in (back, mode))
            ),
            has_inner_steps=not all(cell.is_always(None) for cell in inner),
            nested=list(self._dispatch.members.nested[site]),
            is_run=site in graphs.run,
            graph_has_name=site in self._heap.named,
            offset=calls[0].place.source.span(calls[0].place.at)[0],
            savers=graphs.savers[site],
            token_streams=list(graphs.token_streams[site]),
        )

    def _possible_jumps(self, site: Location) -> Iterable[Fact]:
        members = self._dispatch.members
        for jump in (j for j in self._dispatch.libraries.jumps if j not in members.placed_jumps):
            # A library's tools never jump, but those that are loaded by name may be the app's own.
            is_loaded_by_name = not any(self._program.importers(jump.place.location.path))
            roles: list[Role] = ["worker", "tool"] if is_loaded_by_name else ["worker"]
            if any((site, role) in members.unidentified for role in roles):
                yield Fact(Value(site, Kind.GRAPH), Use.JUMP, jump.place, "perhaps")

    def _imported(self, importer: str, node: ir.Import) -> object:
        if node.is_own:
            distance = self._distances.setdefault(node.module, self._distances[importer] + 1)
            return self._module(node.module) if distance <= self._horizon else OUTSIDE
        package = node.module.removeprefix("node:")
        package = package if package.startswith("@") else package.partition(".")[0]
        return (
            Library(package, "") if package in STANDARD or shapes.is_framework(package) else OUTSIDE
        )

    def _module(self, key: str) -> Module:
        if key in self._modules:
            return self._modules[key]
        exports: dict[str, Cell] = {}
        file = self._program.file(key)

        def variable(name: str) -> Cell:
            if name not in exports:
                exports[name] = self._solver.cell()
                self._solver.soon(lambda: self._export(key, file, name, exports[name]))
            return exports[name]

        module = self._modules[key] = Module(variable)
        if file:
            self._scopes[key] = Scope(self._solver, file.body.names, None, module)
            self._solver.soon(lambda: self._walk(key, file))
        return module

    def _export(self, key: str, file: ir.File | None, name: str, out: Cell) -> None:
        names = file.body.names if file else ()
        if name in names:
            self._scopes[key].variable(name).to_read(from_elsewhere=True).into(out)
        if inner := self._program.submodule(key, name):
            self._distances.setdefault(inner, self._distances[key])
            out.add(self._module(inner))
        elif name in names:
            return
        elif name == ir.DEFAULT:
            out.add(self._modules[key])
        elif file is None:
            out.add(OUTSIDE)
        elif ir.DEFAULT in names and not file.stars:
            self._heap.get(
                self._modules[key].variable(ir.DEFAULT), name, Place(file.source, None), out
            )
        else:
            self._from_stars(key, file, name, out)

    def _from_stars(self, key: str, file: ir.File, name: str, out: Cell) -> None:
        for star in file.stars:
            module = self._imported(key, star)
            if isinstance(module, Module):
                module.variable(name).into(out)
            elif name not in FUNCTIONS:
                self._heap.read(module, name, Place(file.source, star.at), out)

    def _walk(self, key: str, file: ir.File) -> None:
        globals_: dict[str, Cell] = {}

        def undeclared(name: str) -> Cell:
            if name not in globals_:
                globals_[name] = self._solver.cell()
                self._from_stars(key, file, name, globals_[name])
                schedule = self._solver.when_idle if file.stars else self._solver.soon
                schedule(partial(_built_in, name, globals_[name]))
            return globals_[name]

        is_root = key in self._roots
        shared = Surroundings(
            self._dispatch,
            file.source,
            partial(self._imported, key),
            undeclared,
            self._functions,
            self._calls,
            is_root,
        )
        cell = self._solver.cell
        Walker(shared, self._scopes[key], cell(), cell(), self._heap.sequence()).run(file.body.body)


def _built_in(name: str, values: Cell) -> None:
    """A name that nothing of the project's own gives is the language's."""
    if not values.values:
        values.add(Library("", name) if name in FUNCTIONS else OUTSIDE)
