"""Turns a probe's events into steps, and has the actors answer them."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from equivalence.discovery.teams import Graphs, Route, Team
from equivalence.protocol import (
    Enter,
    Exit,
    GraphInfo,
    Json,
    Message,
    ModelCall,
    Reply,
    ToolResult,
    ToolRun,
)
from equivalence.redaction import HIDDEN, without_secrets
from equivalence.scenarios.actors import Actors, result_topic
from equivalence.scenarios.agents import Agent, AgentFinder
from equivalence.scenarios.bill import Bill
from equivalence.scenarios.catalog import Scenario, Turn
from equivalence.scenarios.definitions import Definition, Definitions
from equivalence.scenarios.handoffs import Handoffs
from equivalence.scenarios.markers import MARKER, RECEIPT, Facts, unpaired
from equivalence.scenarios.refusals import Refusal, refusals_of
from equivalence.scenarios.state import RESPONSE, comparable, keys_with_reducers, written_by
from equivalence.scenarios.trace import Setup, Step
from equivalence.scenarios.volatile import short_hash
from equivalence.settings import Settings

SCHEMA_NOISE = ("title", "$schema")


@dataclass(frozen=True)
class Supervisor:
    """One supervisor on one side."""

    graphs: Graphs
    graph: GraphInfo
    team: Team
    """The old side's, with the names that this side has for the workers' tools."""
    definitions: Definitions
    folder: str


class Observer:
    """Listens to one run of a scenario."""

    def __init__(self, supervisor: Supervisor, scenario: Scenario, settings: Settings) -> None:
        team = supervisor.team
        self._workers = dict(team.walk())
        handoff_tools = {worker.tool for worker in self._workers.values()}
        worker_names = {worker.name for worker in self._workers.values()}
        self.facts = Facts(handoff_tools, worker_names, supervisor.folder)
        self.handoffs = Handoffs(self.facts)
        self.bill = Bill()
        self.steps: list[Step] = []
        self.reached: set[Route] = set()
        self.definitions: dict[str, Definition] = {}
        self.refusals: dict[Refusal, None] = {}
        self.workings: dict[str, tuple[str, ...]] = {}
        self._supervisor, self._scenario, self._settings = supervisor, scenario, settings
        self._reduced = keys_with_reducers(team)
        self._agents = AgentFinder(team, supervisor.graphs, supervisor.graph["id"])
        self._tools: dict[str, list[str]] = {}
        self._setups: dict[str, Setup] = {}
        self._inputs: dict[Route, list[Message]] = {}
        self._visits: Counter[Route] = Counter()
        self.begin(Turn(), 0)

    def begin(self, turn: Turn, number: int) -> None:
        self._agents.called.clear()
        team = self._supervisor.team
        self._actors = Actors(team, turn, self.facts, self._agents, self._settings, number)

    def __call__(self, event: Any) -> Json | None:
        handlers: dict[str, Callable[[Agent, Any], Reply | None]] = {
            "enter": self._enter,
            "exit": self._exit,
            "model": self._model,
            "tool": self._tool,
            "result": self._result,
        }
        reply = handlers[event["type"]](self._agents.agent(event), event)
        if reply is None:
            return None
        return dict(reply)

    def keys(self, values: dict[str, Any]) -> dict[str, str]:
        return comparable(values, self._reduced, self.facts)

    def _enter(self, agent: Agent, event: Enter) -> None:
        self._tools[json.dumps(event["stack"])] = event["tools"]
        self._define(agent, event)
        state = event["state"]
        if state and agent.leads and (agent.is_worker or len(event["stack"]) == 1):
            self.handoffs.team_starts(agent.route, state["values"], agent.leads.keys)
        if not agent.is_worker:
            return
        self.reached.add(agent.route)
        if state:
            self._inputs[agent.route] = messages = state["messages"]
            # Only what the worker's own schema lets in counts, on either side.
            known = (self._workers[agent.route].keys.keys() & event["keys"]) - {RESPONSE}
            values = {key: value for key, value in state["values"].items() if key in known}
            self.handoffs.worker_starts(agent.route, state, known)
            step = self._step("/".join(agent.route), "input", messages, keys=self.keys(values))
            self.steps.append(step)

    def _define(self, agent: Agent, event: Enter) -> None:
        graphs = self._supervisor.graphs
        whole = graphs.find(event["stack"][-1]["graph"])
        if whole and agent.name not in self.definitions:
            lead = graphs.lead(whole) if agent.leads else whole
            found = self._supervisor.definitions.of(lead, whole)
            handoffs = agent.leads.handoff_tools if agent.leads else ()
            tools = tuple(tool for tool in found.tools if tool.name not in handoffs)
            self.definitions[agent.name] = replace(found, tools=tools)

    def _exit(self, agent: Agent, event: Exit) -> Reply:
        state, route = event["state"], agent.route
        if not agent.is_worker or not state:
            return {"set": {}}
        worker, name = self._workers[route], "/".join(route)
        given = self._inputs.get(route, [])
        produced = [message for message in state["messages"] if message not in given]
        for message in produced:
            text = message["text"]
            # Of a team's messages, those about its handoffs differ between the sides.
            if not worker.team or not (MARKER.search(text) or RECEIPT.match(text)):
                self.facts.adopt(f"{name}'s own text", text)
        answer = {seen.label for seen in self.facts.seen_in([*given, *produced[-1:]])}
        workings = (seen.label for seen in self.facts.seen_in(produced) if seen.label not in answer)
        self.workings[name] = (*self.workings.get(name, ()), *workings)
        self._visits[route] += 1
        keys = {} if worker.team else worker.keys
        written = written_by(name, keys, self._visits[route], self._scenario.writes)
        self.handoffs.worker_ends(route, produced, {**state["values"], **written})
        return {"set": written}

    def _model(self, agent: Agent, event: ModelCall) -> Reply:
        messages, setup = event["messages"], self._setup(agent, event)
        resumed = ""
        if "resumed" in event:
            resumed = self.facts.as_text(event.get("resumed"))
        step = self._step(agent.name, "model call", messages, setup=setup, text=resumed)
        self.refusals.update(dict.fromkeys(refusals_of(agent.name, event)))
        if agent.leads:
            self.handoffs.supervisor_sees(agent.route, agent.name, messages)
            called = (*agent.route, self._agents.called.get(agent.route, ""))
            # A worker that is no graph and has no model shows only by giving control back.
            if called in self._workers and self._workers[called].custom:
                self.reached.add(called)
        self.reached.add(agent.route)
        runnable = self._tools.get(json.dumps(event["stack"]), ())
        reply = self._actors.model(agent, event, step, runnable)
        if "interrupt" not in reply:
            self.steps.append(step)
            self._charge(agent, messages, step, setup)
        return reply

    def _charge(self, agent: Agent, messages: list[Message], step: Step, setup: Setup) -> None:
        """Add a model call to the bill, with the handoffs and workers' workings that it shows."""
        handoff_tools = agent.leads.handoff_tools if agent.leads else ()
        handoffs = 0
        for message in messages:
            for call in message["calls"]:
                if call["name"] in handoff_tools:
                    handoffs += 1
        finished: set[str] = set()
        for labels in self.workings.values():
            finished.update(labels)
        in_view = finished.intersection(seen.label for seen in step.seen if seen.whole)
        workings = sum(len(fact.text) for fact in self.facts.all if fact.label in in_view)
        given = self._inputs.get(agent.route, [])
        self.bill.add(messages, setup, given, handoffs=handoffs, workings=workings)

    def _tool(self, agent: Agent, event: ToolRun) -> Reply:
        reply = self._actors.tool(agent, event)
        if "real" not in reply or "report" in reply:
            bound = ""
            if event.get("bound"):
                bound = short_hash(self.facts.as_text(event.get("bound")))
            self.steps.append(Step(agent.name, "tool call", tool=event["name"], bound=bound))
        return reply

    def _result(self, agent: Agent, event: ToolResult) -> None:
        text = self.facts.abstract(event["text"])
        self.facts.adopt(result_topic(agent, event["name"]), event["text"])
        self.steps.append(Step(agent.name, "tool result", tool=event["name"], text=text))

    def _step(self, agent: str, kind: str, messages: list[Message], **fields: Any) -> Step:
        """Describe what an agent sees in these messages. `fields` are the step's other ones."""
        in_last_message = self.facts.seen_in(messages[-1:])
        last = in_last_message[-1].label if in_last_message else ""
        problems = unpaired(messages) if kind == "model call" else ()
        return Step(
            agent,
            kind,
            seen=self.facts.seen_in(messages),
            last=last,
            unpaired=problems,
            unmarked=self.facts.unmarked_results(messages),
            **fields,
        )

    def _setup(self, agent: Agent, event: ModelCall) -> Setup:
        """Describe how a model is called: its name, prompt, tools and settings."""
        # The library could repeat a system message in the history, but not one at the start.
        facts, messages = self.facts, event["messages"]
        opening = [message["text"] for message in takewhile(facts.is_prompt, messages)]
        later = (one["text"] for one in messages[len(opening) :] if facts.is_prompt(one))
        prompt = facts.wording("\n".join([*opening, *dict.fromkeys(later)]))
        settings = {
            **without_secrets(event["settings"]),
            "response format": _tidy(event["schema"]),
            **{f"the run's {key}": value for key, value in event["ambient"].items()},
        }
        key = repr((agent.name, prompt, event["model"], event["tools"], settings, event["options"]))
        if key not in self._setups:
            options = {}
            for name, value in event["options"].items():
                if not _is_secret(name, value):
                    options[name] = value
            self._setups[key] = Setup(
                model=event["model"].strip(),
                prompt=prompt,
                tools=self._offered(agent, event["tools"]),
                settings=self._as_texts(settings),
                options=self._as_texts(without_secrets(options)),
            )
        return self._setups[key]

    def _offered(self, agent: Agent, tools: list[Json]) -> dict[str, str]:
        """Describe a model's tools by name. A worker's goes by its name on the old side."""
        workers = agent.leads.workers if agent.leads else ()
        described = {}
        for tool in tools:
            old_names = [worker.old_tool for worker in workers if worker.tool == tool["name"]]
            for name in old_names or [tool["name"]]:
                described[name] = self.facts.as_text(_tidy(tool))
        return dict(sorted(described.items()))

    def _as_texts(self, values: Json) -> dict[str, str]:
        texts = {}
        for name, value in sorted(values.items()):
            if value is not None:
                texts[name] = self.facts.as_text(value)
        return texts


def _is_secret(name: str, value: object) -> bool:
    return bool(without_secrets(value, name) == HIDDEN)


def _tidy(schema: Any) -> Any:
    """Drop the parts of a schema that converters differ on, and that tell a model nothing."""
    if isinstance(schema, list):
        return [_tidy(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    tidied = {}
    for key, value in schema.items():
        is_empty = value in (None, [], "")
        is_noise = key in SCHEMA_NOISE and isinstance(value, str)
        if not is_empty and not is_noise:
            tidied[key] = _tidy(value)
    return tidied
