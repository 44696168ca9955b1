"""The checkpoints to add to a thread, so that the migrated app carries on where the old stopped.

The top graph gets a new checkpoint. Task ids depend on it, and namespaces on them, so every graph
that is running inside is copied to where the app will look for it, with its finished tasks.
"""

from typing import Any
from uuid import UUID

from migrate.threads.app import App, Graph, NotConvertibleError
from migrate.threads.encoding import KEYWORD_CONSTRUCTOR, PARTIAL_VALUES, Packed, pack
from migrate.threads.marks import MARK
from migrate.threads.recognition import REACT_STEPS, is_old_team, is_react_agent
from migrate.threads.rewriting import PARALLEL, Rewrite, as_create_agent, as_tools
from migrate.threads.runs import CHILD, Run
from migrate.threads.snapshots import CALLER, INTERRUPT, Key, Snapshot, Write
from migrate.threads.store import Store
from migrate.threads.tasks import Task, interrupt_id, pending_tasks

# How many interrupts one task may have had answered already.
MOST_ANSWERS = 100


class Conversion:
    """Works out the checkpoints that let the migrated app resume one run.

    `snapshots` is what to add, the top one first. It is empty if the run needs no change.
    """

    def __init__(self, store: Store, app: App, run: Run) -> None:
        self._store, self._app = store, app
        self.snapshots: list[Snapshot] = []
        self._interrupt_ids: dict[str, str] = {}
        self._rewritten: list[tuple[Graph, Snapshot, Task]] = []
        self._doubts: list[str] = []
        self._uses_library = False

        root = run.snapshot.key
        # The very next id: whatever either app writes later sorts after it.
        self._move(run, root._replace(id=str(UUID(int=UUID(root.id).int + 1))), {}, None)
        if not self._rewritten:
            if self._uses_library:
                raise NotConvertibleError("the app has not been migrated: run `migrate apply`")
            self.snapshots = []
            return
        self.snapshots[0].parent_id = root.id
        if len(run.interrupts) > 1:
            raise NotConvertibleError(PARALLEL)
        if doubt := next(iter(self._doubts), "") or _stored_elsewhere(store, run):
            raise NotConvertibleError(doubt)
        self._confirm()

    def _move(self, run: Run, key: Key, parents: dict[str, str], graph: Graph | None) -> None:
        old = run.snapshot
        graph, rewrite = self._rewrite(run, graph)
        metadata = {name: value for name, value in old.metadata.items() if name != MARK}
        new = Snapshot(
            key, None, {**old.checkpoint, "id": key.id}, {**metadata, "parents": parents}
        )
        self.snapshots.append(new)
        if graph and rewrite:
            new.checkpoint = _with_values(new.checkpoint, rewrite.values)
            self._rewritten.append((graph, new, rewrite.new))
            run, moves = rewrite.source, [(rewrite.old, rewrite.new, rewrite.inner)]
        else:
            inner = graph.inner if graph else {}
            moves = [(task, task, inner.get(task.node)) for task in _possible_tasks(old, graph)]

        by_id = {was.id_at(run.snapshot): (was, now, number) for was, now, number in moves}
        for part, child in run.children.items():
            match = CHILD.fullmatch(part)
            if not match or match["task"] not in by_id:
                self._doubts.append(f"the step that ran {part} cannot be identified")
                continue
            _, task, number = by_id[match["task"]]
            place = child.snapshot.key._replace(
                namespace=task.namespace_at(new) + (match["call"] or "")
            )
            self._move(child, place, {**parents, key.namespace: key.id}, self._app.graph(number))

        new.writes = [write for write in old.writes if write.task == CALLER]
        for write in run.snapshot.writes:
            if write.task in by_id:
                was, now, _ = by_id[write.task]
                if write.channel == INTERRUPT:
                    self._learn_ids(was.namespace_at(run.snapshot), now.namespace_at(new))
                    write = self._renumber(run, write)
                path = write.path if was == now else now.path
                new.writes.append(write._replace(task=now.id_at(new), path=path))
            elif write.task != CALLER:
                self._doubts.append("it holds results of @task functions, which cannot be moved")

    def _rewrite(self, run: Run, graph: Graph | None) -> tuple[Graph | None, Rewrite | None]:
        """Find the app's graph for this run, and how the checkpoint must change, if at all."""
        snapshot = run.snapshot
        if is_old_team(self._store, run):
            graph = self._app.successor(snapshot, graph)
            self._uses_library |= graph.uses_library
            if graph.subagents:
                return graph, as_tools(self._store, run, graph)
        if graph is None:
            if is_react_agent(snapshot) and not set(snapshot.next_nodes).isdisjoint(REACT_STEPS):
                self._doubts.append("it stopped in an agent that was not found in the app")
        elif missing := [node for node in snapshot.next_nodes if node not in graph.triggers]:
            if not is_react_agent(snapshot):
                raise NotConvertibleError(f"the app has no node {missing[0]}")
            return graph, as_create_agent(run, graph)
        return graph, None

    def _learn_ids(self, was: str, now: str) -> None:
        """Note the new ids of a moved task's interrupts, since an answer is matched by its id."""
        for answered in range(MOST_ANSWERS):
            self._interrupt_ids[interrupt_id(was, answered)] = interrupt_id(now, answered)

    def _renumber(self, run: Run, write: Write) -> Write:
        renumbered = []
        for stored in write.interrupts:
            # Before LangGraph 0.6 an interrupt held its namespace instead of an id.
            old_id = stored.get("id") or interrupt_id("|".join(stored.get("ns") or []))
            if old_id not in self._interrupt_ids and not run.is_answered(write, stored):
                self._doubts.append("its interrupt comes from a step that is not in this store")
            kept = {k: v for k, v in stored.items() if k not in ("ns", "resumable", "when")}
            arguments = {**kept, "id": self._interrupt_ids.get(old_id, old_id)}
            renumbered.append(
                Packed.of(KEYWORD_CONSTRUCTOR, "langgraph.types", "Interrupt", arguments)
            )
        return write._replace(kind="msgpack", data=pack(renumbered))

    def _confirm(self) -> None:
        for graph, snapshot, task in self._rewritten:
            expected = {task.id_at(snapshot): [one["id"] for one in snapshot.interrupts]}
            if self._app.pending(graph, snapshot) != expected:
                raise NotConvertibleError("the app did not find the pause in a trial conversion")


def _possible_tasks(snapshot: Snapshot, graph: Graph | None) -> list[Task]:
    """List the tasks that may have stored writes at this checkpoint.

    Joins and entry points have other triggers than an edge, which only the graph knows.
    """
    triggers = graph.triggers if graph else {}
    declared = [Task(node, triggers=tuple(channels)) for node, channels in triggers.items()]
    return pending_tasks(snapshot) + declared


def _with_values(checkpoint: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    count = max(int(str(v).partition(".")[0]) for v in checkpoint["channel_versions"].values())
    version = f"{count + 1:032}.{UUID(checkpoint['id']).int % 10**16:016}"
    return {
        **checkpoint,
        "channel_values": values,
        "channel_versions": dict.fromkeys(values, version),
        "updated_channels": sorted(values),
    }


def _stored_elsewhere(store: Store, run: Run) -> str:
    """Say why copying the newest checkpoints would leave some of the run's state behind."""
    for snapshot in run.snapshots:
        codes = {value.code for value in snapshot.values.values() if isinstance(value, Packed)}
        if any("delta" in name for name in snapshot.metadata) or codes.intersection(PARTIAL_VALUES):
            return "its state is spread over earlier checkpoints (a DeltaChannel)"
    for head in store.heads([run.snapshot.key.thread]):
        parts = head.key.namespace.split("|")
        if any(part and ":" not in part and not part.isdigit() for part in parts):
            return "one of its graphs keeps its own memory (checkpointer=True)"
    return ""
