"""Telling the old supervisor graph from others, by its checkpoints alone."""

from typing import Any

from migrate.threads.encoding import fields
from migrate.threads.runs import Run
from migrate.threads.snapshots import Snapshot
from migrate.threads.store import Store

HANDOFF_DESTINATION = "__handoff_destination"
REACT_STEPS = ("agent", "pre_model_hook", "post_model_hook", "generate_structured_response")
MIDDLEWARE_STEPS = (".before_agent", ".before_model", ".after_model", ".after_agent")
# The supervisor runs every other step, so its last handoff is among the newest few.
RECENT_GRAPHS = 8


def is_old_team(store: Store, run: Run) -> bool:
    """Whether a supervisor and its workers are the nodes of this graph, and one is due to run."""
    snapshot = run.snapshot
    nodes = snapshot.next_nodes
    if handed_to(snapshot) in nodes:
        return True
    if all(map(_is_agent_step, nodes)) or "active_agent" in snapshot.values:  # the latter: a swarm
        return False
    if len(snapshot.node_names) == 1:  # the supervisor's first step
        return any(is_react_agent(child.snapshot) for child in run.children.values())
    if snapshot.messages and _metadata(snapshot.messages[-1]).get("__is_handoff_back"):
        return True
    return last_handoff(store, run) is not None


def handed_to(snapshot: Snapshot) -> str | None:
    """Name the worker that the last message announces a handoff to."""
    last = snapshot.messages[-1] if snapshot.messages else None
    return _metadata(last).get(HANDOFF_DESTINATION)


def last_handoff(store: Store, run: Run) -> Snapshot | None:
    """Find the supervisor's own graph where a handoff left it, in the middle of a tool call."""
    for key in run.earlier[:RECENT_GRAPHS]:
        for left in store.read([key]).values():
            if is_react_agent(left) and "tools" in left.next_nodes and not left.is_stopped:
                return left
    return None


def has_worker_just_run(store: Store, run: Run) -> bool:
    """Tell whether an early release stopped between a worker and the supervisor's next step."""
    snapshot = run.snapshot
    for node in snapshot.just_ran:
        by_edge = any(not channel.startswith("branch:") for channel in snapshot.seen[node])
        if not by_edge and last_handoff(store, run):
            return True
    return False


def is_react_agent(snapshot: Snapshot) -> bool:
    return not snapshot.node_names.isdisjoint(REACT_STEPS)


def _is_agent_step(node: str) -> bool:
    return node in ("model", "model_request", "tools", *REACT_STEPS) or node.endswith(
        MIDDLEWARE_STEPS
    )


def _metadata(message: Any) -> dict[str, Any]:
    return fields(fields(message).get("response_metadata"))
