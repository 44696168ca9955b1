"""Turns a call into the `Site` that both languages share, with its blockers and notes."""

import ast
from collections import Counter
from collections.abc import Iterator

from codemods.knowledge.codes import sites as codes
from codemods.model.files import PYTHON_ENDINGS
from codemods.model.findings import Finding, Location
from codemods.model.forms import Form
from codemods.model.sites import Site, Worker
from codemods.python.calls import SupervisorCall, WorkerSource
from codemods.python.kinds import is_call_of
from codemods.python.project import Project, Ref
from codemods.python.source import Module
from codemods.python.supervisor import schemas
from codemods.python.supervisor.library import OPTIONS
from codemods.python.values import constant, keyword, possible_values

_PERSISTENT_SAVERS = (
    b"langgraph.checkpoint.sqlite",
    b"langgraph.checkpoint.postgres",
    b"langgraph.checkpoint.redis",
    b"langgraph.checkpoint.mongodb",
)


def describe_site(
    project: Project, call: SupervisorCall, compiles: list[Ref], teams: dict[ast.AST, Location]
) -> Site:
    """`teams` has the place of each supervisor, by the calls that compile it."""
    location = call.module.location(call.node)
    return Site(
        location,
        "python",
        supervisor_name=call.supervisor_name,
        workers=[_worker(worker, teams) for worker in call.workers] or _unknown_workers(call),
        options={
            name: _shown(value)
            for name, value in call.options.items()
            if name != "agents" and name.isidentifier()
        },
        current=call.current,
        couplings=list(schemas.unusual_state(project, call)),
        blockers=list(_blockers(call, location)),
        notes=[
            *_ignored_options(call),
            *_stored_threads(project, call, compiles),
            *schemas.vanishing_keys(project, call),
        ],
        tool_notes=[
            *_ended_faults(project, call, compiles),
            *schemas.duplicated_keys(project, call),
        ],
    )


def _shown(value: Ref) -> str:
    assert isinstance(value.node, ast.expr)
    return " ".join(value.module.source(value.node).split())


def _worker(worker: WorkerSource, teams: dict[ast.AST, Location]) -> Worker:
    team = next((teams[maker.node] for maker in worker.made_by if maker.node in teams), None)
    return Worker(_shown(worker.expression), worker.name, team)


def _unknown_workers(call: SupervisorCall) -> list[Worker]:
    return [Worker(f"*{_shown(call.options['agents'])}")] if "agents" in call.options else []


def _blockers(call: SupervisorCall, location: Location) -> Iterator[Finding]:
    if call.obstacle:
        yield codes.GRAPH_CHANGED.at(location, f"This graph cannot become tools: {call.obstacle}.")
    elif call.current is Form.LIBRARY:
        yield from (codes.UNSUPPORTED_CALL.at(location, fault) for fault in _faults(call))


def _faults(call: SupervisorCall) -> Iterator[str]:
    if sum(not isinstance(argument, ast.Starred) for argument in call.node.args) > 1:
        yield "The library takes only `agents` by position, so this call raises TypeError."
    elif missing := [
        n for n in ("agents", "model") if n not in call.options and not call.open_ended
    ]:
        yield f"This call has no `{missing[0]}`, so it raises TypeError."
    for option, value in call.options.items():
        choices = OPTIONS[option].choices if option in OPTIONS else ()
        if choices and isinstance(value.node, ast.Constant) and value.node.value not in choices:
            yield f"The library knows no `{option}={value.node.value!r}`, and raises ValueError."
    names = Counter(worker.name for worker in call.workers if call.all_workers_known)
    for name in (name for name, count in names.items() if count > 1):
        yield f"Two workers are named `{name}`, so the library raises ValueError."


def _ignored_options(call: SupervisorCall) -> Iterator[Finding]:
    for name, value in call.options.items():
        if (
            name not in OPTIONS
            and call.current is Form.LIBRARY
            and isinstance(value.node, ast.expr)
        ):
            message = f"The library ignores `{name}=`, so it never took effect, and still has none."
            yield codes.IGNORED_OPTION.at(value.module.location(value.node), message)


def _checkpointers(compiles: list[Ref]) -> Iterator[tuple[Module, ast.expr]]:
    for ref in compiles:
        module, compile_call = ref.module, ref.node
        assert isinstance(compile_call, ast.Call)
        unpacked = [argument.value for argument in compile_call.keywords if argument.arg is None]
        given = [*compile_call.args[:1], keyword(compile_call, "checkpointer"), *unpacked]
        yield from ((module, saver) for saver in given if saver)


def _stored_threads(
    project: Project, call: SupervisorCall, compiles: list[Ref]
) -> Iterator[Finding]:
    savers = list(_checkpointers(compiles))
    for module, saver in savers:
        if not all(
            is_call_of(project, value, "MemorySaver", "InMemorySaver")
            or (isinstance(value, Ref) and isinstance(value.node, ast.Constant))
            for value in possible_values(project, module, saver)
        ):
            yield codes.STORED_THREADS.at(module.location(saver))
            return
    # A server, or code that the search did not reach, may give the graph its checkpointer.
    name = call.module.path.rpartition("/")[2].encode()
    served = project.tree.containing([name], ("langgraph.json",))
    if served or project.tree.containing(_PERSISTENT_SAVERS, PYTHON_ENDINGS):
        yield codes.STORED_THREADS.at(call.module.location(call.node))


def _ended_faults(project: Project, call: SupervisorCall, compiles: list[Ref]) -> Iterator[Finding]:
    location = call.module.location(call.node)
    if any(_checkpointers(compiles)):
        yield codes.HISTORY_SHRINKS.at(location)
    if "tools" in call.options and project.tree.containing([b"recursion_limit"], PYTHON_ENDINGS):
        yield codes.STEP_COUNT.at(location)
    if "response_format" in call.options and "state_schema" not in call.options:
        yield codes.RESPONSE_NOW_RETURNED.at(location)
    if parallel := call.options.get("parallel_tool_calls"):
        literal = constant(project, parallel.module, parallel.node)
        if literal is None or literal.value:
            yield codes.PARALLEL_HANDOFFS.at(location)
