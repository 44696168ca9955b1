"""The state and the next step of one graph, restated for the graph that replaced it."""

from dataclasses import dataclass
from typing import Any

from migrate.threads.app import Graph, NotConvertibleError
from migrate.threads.encoding import POSITIONAL_CONSTRUCTOR, Packed, fields
from migrate.threads.recognition import handed_to, is_react_agent, last_handoff
from migrate.threads.runs import Run
from migrate.threads.snapshots import BRANCH, CALLER, RESUME, SENDS, START, Snapshot
from migrate.threads.store import Store
from migrate.threads.tasks import Task, pending_tasks

PARALLEL = "it stopped in several parallel steps"


@dataclass
class Rewrite:
    source: Run
    """The graph whose pending task carries on."""
    values: dict[str, Any]
    old: Task
    new: Task
    inner: int | None = None
    """The graph that the task runs, if known."""


def as_tools(store: Store, team: Run, graph: Graph) -> Rewrite:
    """Rewrite an old team's checkpoint for a supervisor whose workers are tools."""
    snapshot, task = team.snapshot, _only_task(team.snapshot)
    if task.send is not None:
        raise NotConvertibleError("its worker was started by a parallel or hand-written handoff")
    if not all(fields(message).get("id") for message in snapshot.messages):
        raise NotConvertibleError("its messages have no ids")
    if any(w.task == CALLER and w.channel != RESUME for w in snapshot.writes):
        raise NotConvertibleError("an update to its state is waiting to be applied")
    if task.node in graph.workers:
        return _inside_worker(store, team, task, graph)
    if not team.children:  # the supervisor is about to start
        start = Task.after_edge([*graph.steps(".before_model"), "model"][0])
        return Rewrite(team, {**_state(snapshot), BRANCH + start.node: None}, task, start)
    return _inside_supervisor(team, graph)


def as_create_agent(agent: Run, graph: Graph) -> Rewrite:
    """Rewrite a create_react_agent's checkpoint for the create_agent that replaced it."""
    task = _only_task(agent.snapshot)
    if task.node == "tools" and task.send is not None:
        values = {**_state(agent.snapshot), SENDS: agent.snapshot.values[SENDS]}
        return Rewrite(agent, values, task, task)
    candidates = {
        "agent": ["model"] if "model" in graph.triggers else [],
        "pre_model_hook": graph.steps(".before_model")[-1:],
        "post_model_hook": graph.steps(".after_model"),
    }.get(task.node, [])
    if len(candidates) != 1:
        raise NotConvertibleError(f"the app has no step that stands for {task.node}")
    new = Task.after_edge(candidates[0])
    return Rewrite(agent, {**_state(agent.snapshot), BRANCH + new.node: None}, task, new)


def _inside_worker(store: Store, team: Run, task: Task, graph: Graph) -> Rewrite:
    """Rewrite a pause in a worker. The handoff becomes a tool call that has no result yet."""
    snapshot = team.snapshot
    if handed_to(snapshot) == task.node:
        messages = snapshot.messages[:-1]
    else:  # without handoff messages, only the supervisor's own graph has the call
        supervisor = last_handoff(store, team)
        if supervisor is None or supervisor.key != team.earlier[0]:
            raise NotConvertibleError(f"the call that started {task.node} is not stored")
        messages = [*snapshot.messages, *supervisor.messages[-1:]]
    calls = fields(messages[-1]).get("tool_calls", []) if messages else []
    tools = {subagent.tool: subagent for subagent in graph.subagents if subagent.agent == task.node}
    if len(calls) != 1 or calls[0]["name"] not in tools:
        raise NotConvertibleError(f"{task.node} was not started by a tool that the app has")
    subagent = tools[calls[0]["name"]]
    if subagent.takes_arguments:
        raise NotConvertibleError(f"{subagent.tool} now takes a task, which this call lacks")
    if snapshot.interrupts and not team.children:
        raise NotConvertibleError(f"{task.node} is remote, or has its own checkpointer setting")
    state = {**_state(snapshot), "messages": messages}
    argument = {"__type": "tool_call_with_context", "tool_call": calls[0], "state": state}
    send = Packed.of(POSITIONAL_CONSTRUCTOR, "langgraph.types", "Send", ["tools", argument])
    return Rewrite(team, {**state, SENDS: [send]}, task, Task("tools", send=0), subagent.graph)


def _inside_supervisor(team: Run, graph: Graph) -> Rewrite:
    """Rewrite a pause in the supervisor. Its own graph and the team's become one."""
    supervisor, *others = team.children.values()
    if others or not is_react_agent(supervisor.snapshot):
        raise NotConvertibleError("it stopped in a node that is neither supervisor nor worker")
    rewrite = as_create_agent(supervisor, graph)
    shown = supervisor.snapshot.messages
    # A hook may have trimmed the supervisor's copy; the team's is whole.
    whole = list({fields(m).get("id"): m for m in [*team.snapshot.messages, *shown]}.values())
    chosen = rewrite.values.pop("llm_input_messages", None)
    rewrite.values = {**_state(team.snapshot), **rewrite.values, "messages": whole}
    if rewrite.new.node == "model" and (chosen or shown != whole):
        rewrite.values["llm_input_messages"] = chosen or shown
    return rewrite


def _only_task(snapshot: Snapshot) -> Task:
    tasks = pending_tasks(snapshot)
    if len(tasks) > 1:
        raise NotConvertibleError(PARALLEL)
    if not tasks or any(write.is_output for write in snapshot.writes):
        raise NotConvertibleError("it stopped while a finished step was being saved")
    return tasks[0]


def _state(snapshot: Snapshot) -> dict[str, Any]:
    return {
        channel: value
        for channel, value in snapshot.values.items()
        if channel not in (SENDS, START) and not channel.startswith(BRANCH)
    }
