"""A call of createSupervisor, taken apart."""

from dataclasses import dataclass, field

from tree_sitter import Node

from codemods.model.sites import Worker
from codemods.typescript import syntax
from codemods.typescript.kinds import fixed_object
from codemods.typescript.library import FUNCTION, OPTIONS
from codemods.typescript.project import Expr, ScriptCodebase
from codemods.typescript.syntax import (
    arguments,
    brief,
    callee,
    entry_name,
    entry_value,
    member_name,
    parts,
    text,
    unwrap,
)
from codemods.typescript.values import Values

Version = tuple[int, ...]


@dataclass(frozen=True)
class Option:
    """One option. `entry` gives it in the call, `through` a constant object if that is spread."""

    name: str
    value: Expr
    entry: Node
    through: Node | None = None


@dataclass
class GraphParts:
    """The parts of a supervisor that an earlier run made a graph."""

    # The expression that makes the builder.
    builder: Node
    # The expression by which the builder is given the supervisor's agent.
    agent: Node
    # The calls that make up the form, from `new StateGraph` to the last `addEdge`.
    own_calls: list[Node] = field(default_factory=list)
    # The loop that adds the workers' nodes, if there is one.
    loop: Node | None = None
    # Each call of `handoffTool` or `handoffTools`, with the options that hold for its workers.
    handoffs: dict[Node, dict[str, Option]] = field(default_factory=dict)
    # The agent's middleware, each with the helper's name, or None if it is the owner's.
    middleware: dict[Node, str | None] = field(default_factory=dict)
    # Whether a helper translates the library's options, which are then as in a call of it.
    has_run_time_options: bool = False
    # What the owner has added that tools cannot stand for, and why.
    obstacles: list[tuple[Node, str]] = field(default_factory=list)


@dataclass
class Call:
    """A supervisor's options. `expr` is the call that has them: the library's, or its agent's."""

    expr: Expr
    # The options that take effect, in the order of their evaluation.
    options: dict[str, Option] = field(default_factory=dict)
    ignored: list[Option] = field(default_factory=list)
    # Whether all the options are known. If not, `options` has those that are.
    is_static: bool = True
    # Each worker, or a list of them that only a run would tell.
    agents: list[Expr] = field(default_factory=list)
    workers: list[Worker] = field(default_factory=list)
    version: Version | None = None
    graph: GraphParts | None = None

    @property
    def builder(self) -> Expr:
        return self.expr.at(self.graph.builder) if self.graph else self.expr

    @property
    def argument(self) -> Node | None:
        return next(iter(arguments(self.expr.node)), None)

    def takes(self, name: str) -> bool:
        """Tell whether the project's release of the library has an option of this name."""
        if name not in OPTIONS:
            return False
        return not self.version or self.version >= OPTIONS[name].typescript_since

    def value(self, name: str) -> Expr | None:
        return self.options[name].value if name in self.options else None


def describe_call(values: Values, expr: Expr, version: Version | None) -> Call:
    """Read a call of the library. `version` is the release that the project runs, if known."""
    call = Call(expr, version=version)
    argument = call.argument
    if argument is None:
        return call
    found = _written_options(values.project, expr.at(argument))
    if found is None:
        call.is_static = False
        found = _options_in_sight(values, expr.at(argument))
    for option in found:
        if not call.takes(option.name):
            call.ignored.append(option)
        elif text(unwrap(option.value.node)) != "undefined":
            call.options[option.name] = option
    if agents := call.value("agents"):
        add_workers(values, call, values.elements(agents))
    return call


def add_workers(values: Values, call: Call, agents: list[Expr]) -> None:
    call.agents += agents
    call.workers += [describe_worker(values, worker) for worker in agents]


def _options_in_sight(values: Values, argument: Expr) -> list[Option]:
    """List the options that an argument can be seen to hold, though it may hold others."""
    found = []
    for name in OPTIONS:
        if held := values.option(argument, name):
            found.append(Option(name, held[-1], argument.node))
    return found


def _written_options(project: ScriptCodebase, argument: Expr) -> list[Option] | None:
    """List all the options in the argument. None if only a run would tell some of them."""
    if argument.node.type == "spread_element":
        return None
    literal = unwrap(argument.node)
    found: dict[str, Option] = {}
    for entry in parts(literal) if literal.type == "object" else [argument.node]:
        options = _options_from(project, argument, entry)
        if options is None:
            return None
        for option in options:
            overridden = found.pop(option.name, None)
            # A value that is written in the call would still have to be evaluated.
            if overridden and not overridden.through:
                return None
            found[option.name] = option
    return list(found.values())


def _options_from(project: ScriptCodebase, argument: Expr, entry: Node) -> list[Option] | None:
    """List the options that one entry gives: itself, or those of the constant that it spreads."""
    if entry == argument.node:
        through = unwrap(entry)
    elif entry.type == "spread_element":
        through = unwrap(parts(entry)[0])
    else:
        through = None
    home = fixed_object(project, argument.at(through)) if through else argument
    if home is None:
        return None
    options = []
    for inner in parts(home.node) if through else [entry]:
        name = entry_name(inner)
        if not name or inner.type == "method_definition":
            return None
        options.append(Option(name, home.at(entry_value(inner)), entry, through))
    return options


def describe_worker(values: Values, worker: Expr) -> Worker:
    """Find a worker's name, if it can have only one, and whether it is a team itself."""
    makers = worker_makers(values, worker)
    names = {_given_name(values, maker) for maker in makers}
    name = names.pop() if len(names) == 1 else None
    for maker in makers:
        if team := _team(values, maker):
            return Worker(brief(worker.node), name, team.location)
    return Worker(brief(worker.node), name)


def worker_makers(values: Values, worker: Expr) -> list[Expr]:
    """List the calls that may have made the worker, behind `.graph` too."""
    found = []
    for value in values.candidates(worker):
        owner = syntax.field(value.node, "object")
        is_graph = owner is not None and member_name(value.node) == "graph"
        found += values.candidates(value.at(owner)) if owner and is_graph else [value]
    return found


def _given_name(values: Values, maker: Expr) -> str | None:
    given = arguments(maker.node)
    if not given:
        return None
    for key in ("name", "graphId"):
        if len(names := values.option(maker.at(given[0]), key)) == 1:
            return values.string(names[0])
    return None


def _team(values: Values, maker: Expr) -> Expr | None:
    """Find the call of createSupervisor whose builder `maker` compiles, if it does."""
    function = callee(maker.node)
    builder = syntax.field(function, "object")
    if not (function and builder and member_name(function) == "compile"):
        return None
    made = values.candidates(maker.at(builder))
    return next((call for call in made if values.project.called(call) == FUNCTION), None)
