"""Accounts for the code that reads a supervisor's output and that nothing ran."""

from collections.abc import Collection, Iterator, Sequence

from equivalence.analysis import Reader
from equivalence.edge.doors.code import Definition
from equivalence.edge.scope import Scope
from equivalence.edge_record import Run, UnrunReader
from equivalence.results import Message, NotChecked, SupervisorResult
from equivalence.settings import Settings


def needing_keep(scope: Scope, runs: Sequence[Run], ran: Collection[str]) -> Iterator[UnrunReader]:
    """List the readers that need the workers' own messages, and that nothing ran.

    `ran` names code as `path:function`, as `path:line` where a function starts, or as `path:`.
    """
    # A handler that turns its caller away has started, but has read nothing.
    turned_away = [route.code[0] for run in runs for route in run.unreached if route.code]
    for reader in scope.readers:
        if reader.needs == "nothing" or reader.path not in scope.project.sources:
            continue
        is_cut_off = any(handler.holds(reader.path, reader.line) for handler in turned_away)
        if is_cut_off or not _has_run(reader, scope.index.around(reader.path, reader.line), ran):
            place = f"{reader.path}:{reader.line}"
            yield UnrunReader(place, reader.supervisor, reader.supervisor_line)


def lost_keep(
    readers: Sequence[UnrunReader], supervisors: Sequence[SupervisorResult], settings: Settings
) -> Iterator[NotChecked]:
    """Name the readers that never ran, and whose messages the new side no longer gives them."""
    if settings.task_context:  # The user chose that those messages stay with the workers.
        return
    private = {one.label for one in supervisors if _keeps_workers_private(one)}
    places_by_file: dict[str, list[str]] = {}
    for reader in readers:
        if any(one.label in private for one in _read_by(reader, supervisors)):
            places_by_file.setdefault(reader.place.rpartition(":")[0], []).append(reader.place)
    for file, places in places_by_file.items():
        id = f"{file}:readers:unchecked"
        yield NotChecked(
            "readers",
            "Code that never ran may need the workers' own messages, which the new side lacks.",
            tuple(dict.fromkeys(places)),
            id=id,
            blocks=not settings.accepts(id),
            advice="Migrate with `--keep on`, or run this code with --run or a scenario's request.",
        )


def _read_by(
    reader: UnrunReader, supervisors: Sequence[SupervisorResult]
) -> list[SupervisorResult]:
    """Find a reader's supervisor. A nested team has no result, so all in its file stand for it."""
    in_file = [one for one in supervisors if one.path == reader.supervisor]
    return [one for one in in_file if one.line == reader.supervisor_line] or in_file


def _has_run(reader: Reader, around: Sequence[Definition], ran: Collection[str]) -> bool:
    if not around:
        return f"{reader.path}:" in ran
    function = around[-1]
    if not reader.path.endswith(".py"):
        # A callback that had nothing to work on counts with the function that passes it.
        return any(f"{one.path}:{one.first_line}" in ran for one in _with_owners(around))
    own = (note for note in ran if note.startswith(f"{reader.path}:"))
    return any(note.endswith((f":{function.name}", f".{function.name}")) for note in own)


def _with_owners(around: Sequence[Definition]) -> Iterator[Definition]:
    for function in reversed(around):
        yield function
        if function.name:
            return


def _keeps_workers_private(supervisor: SupervisorResult) -> bool:
    """Tell from the scenarios whether no worker's message stands in the new conversation."""
    workers = {name.rpartition("/")[2] for name in supervisor.workers}
    played = [run.new for run in supervisor.scenarios if run.new and run.new.handoffs]
    return bool(played) and not any(_shows_a_worker(run.conversation, workers) for run in played)


def _shows_a_worker(conversation: Sequence[Message], workers: Collection[str]) -> bool:
    speakers = [message.name for message in conversation if message.role == "assistant"]
    if any(name in workers for name in speakers):
        return True
    # A nested team answers under its supervisor's name, and a worker may give none. Such an answer
    # stands between a tool's result and the next words of the supervisor, who spoke first.
    for before, message, after in zip(
        conversation, conversation[1:], conversation[2:], strict=False
    ):
        roles = (before.role, message.role, after.role)
        if roles == ("tool", "assistant", "assistant") and message.name != speakers[0]:
            return True
    return False
