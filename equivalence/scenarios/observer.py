"""Turns a probe's events into steps, and has the actors answer them."""

import json
from collections import Counter
from itertools import takewhile
from typing import Any

from equivalence.discovery.teams import Graphs, Route, Team
from equivalence.probes.python.channel import Json
from equivalence.scenarios.actors import Actors
from equivalence.scenarios.agents import Agent, AgentFinder
from equivalence.scenarios.catalog import Scenario, Turn
from equivalence.scenarios.handoffs import Handoffs
from equivalence.scenarios.markers import MARKER, RECEIPT, Facts, short_hash, size, unpaired
from equivalence.scenarios.state import RESPONSE, comparable, keys_with_reducers, written_by
from equivalence.scenarios.trace import Setup, Step

SCHEMA_NOISE = ("title", "$schema")


class Observer:
    """Listens to one run of a scenario."""

    def __init__(
        self, team: Team, scenario: Scenario, graphs: Graphs, root: int, folder: str
    ) -> None:
        workers = [worker for _, worker in team.walk()]
        self.facts = Facts({one.tool for one in workers}, {one.name for one in workers}, folder)
        self.handoffs = Handoffs(self.facts)
        self.steps: list[Step] = []
        self.reached: set[Route] = set()
        self.model_calls = self.characters_shown = 0
        self._team, self._scenario = team, scenario
        self._workers = dict(team.walk())
        self._reduced = keys_with_reducers(team)
        self._agents = AgentFinder(team, graphs, root)
        self._actors = Actors(team, Turn(), self.facts, self._agents, 0)
        self._tools: dict[str, list[str]] = {}
        self._descriptions: dict[str, str] = {}
        self._inputs: dict[Route, list[Json]] = {}
        self._visits: Counter[Route] = Counter()

    def begin(self, turn: Turn, number: int) -> None:
        self._agents.called.clear()
        self._actors = Actors(self._team, turn, self.facts, self._agents, number)

    def __call__(self, event: Json) -> Json | None:
        agent = self._agents.agent(event)
        handlers = {
            "enter": self._enter,
            "exit": self._exit,
            "model": self._model,
            "tool": self._tool,
        }
        return handlers[event["type"]](agent, event)

    def keys(self, values: dict[str, Any]) -> dict[str, str]:
        return comparable(values, self._reduced, self.facts)

    def _enter(self, agent: Agent, event: Json) -> Json | None:
        self._tools[json.dumps(event["stack"])] = event["tools"]
        state = event["state"]
        if state and agent.leads and (agent.is_worker or len(event["stack"]) == 1):
            self.handoffs.team_starts(agent.route, state["values"], agent.leads.keys)
        if not agent.is_worker:
            return None
        self.reached.add(agent.route)
        if state:
            self._inputs[agent.route] = messages = state["messages"]
            # Only what the worker's own schema lets in counts, on either side.
            known = (self._workers[agent.route].keys.keys() & event["keys"]) - {RESPONSE}
            values = {key: value for key, value in state["values"].items() if key in known}
            self.handoffs.worker_starts(agent.route, state, known)
            step = self._step("/".join(agent.route), "input", messages, keys=self.keys(values))
            self.steps.append(step)
        return None

    def _exit(self, agent: Agent, event: Json) -> Json:
        state, route = event["state"], agent.route
        if not agent.is_worker or not state:
            return {"set": {}}
        worker, name = self._workers[route], "/".join(route)
        given = self._inputs.get(route, [])
        produced = [message for message in state["messages"] if message not in given]
        for text in (message["text"] for message in produced):
            # Of a team's messages, those about its handoffs differ between the sides.
            if not worker.team or not (MARKER.search(text) or RECEIPT.match(text)):
                self.facts.adopt(f"{name}'s own text", text)
        self._visits[route] += 1
        keys = {} if worker.team else worker.keys
        written = written_by(name, keys, self._visits[route], self._scenario.writes)
        self.handoffs.worker_ends(route, produced, {**state["values"], **written})
        return {"set": written}

    def _model(self, agent: Agent, event: Json) -> Json:
        messages = event["messages"]
        step = self._step(agent.name, "model call", messages, setup=self._setup(event))
        if agent.leads:
            self.handoffs.supervisor_sees(agent.route, agent.name, messages)
        self.reached.add(agent.route)
        reply = self._actors.model(
            agent, event, step, self._tools.get(json.dumps(event["stack"]), ())
        )
        if "interrupt" not in reply:
            self.steps.append(step)
            self.model_calls += 1
            self.characters_shown += size(messages)
        return reply

    def _tool(self, agent: Agent, event: Json) -> Json:
        reply = self._actors.tool(agent, event)
        if "real" not in reply:
            bound = short_hash(self.facts.as_text(event["bound"])) if event.get("bound") else ""
            self.steps.append(Step(agent.name, "tool call", tool=event["name"], bound=bound))
        return reply

    def _step(self, agent: str, kind: str, messages: list[Json], **fields: Any) -> Step:
        last = self.facts.seen_in(messages[-1:])
        return Step(
            agent,
            kind,
            seen=self.facts.seen_in(messages),
            last=last[-1].label if last else "",
            unpaired=unpaired(messages) if kind == "model call" else (),
            **fields,
        )

    def _setup(self, event: Json) -> Setup:
        facts = self.facts
        # The library could repeat a system message in the history, but not one at the start.
        messages = event["messages"]
        opening = [message["text"] for message in takewhile(facts.is_prompt, messages)]
        later = (one["text"] for one in messages[len(opening) :] if facts.is_prompt(one))
        ambient = event.get("ambient") or {}
        settings = {
            **event["settings"],
            "response format": _tidy(event.get("schema")),
            **{f"the run's {key}": value for key, value in ambient.items()},
        }
        return Setup(
            model=event["model"].strip(),
            prompt=facts.wording("\n".join([*opening, *dict.fromkeys(later)])),
            tools={
                tool["name"]: self._described(tool)
                for tool in sorted(event["tools"], key=lambda tool: str(tool["name"]))
            },
            settings={k: facts.as_text(v) for k, v in sorted(settings.items()) if v is not None},
        )

    def _described(self, tool: Json) -> str:
        key = repr(tool)
        if key not in self._descriptions:
            self._descriptions[key] = self.facts.as_text(_tidy(tool))
        return self._descriptions[key]


def _tidy(schema: Any) -> Any:
    """Without the parts that converters add or leave out, and that tell a model nothing."""
    if isinstance(schema, list):
        return [_tidy(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _tidy(value)
        for key, value in schema.items()
        if value not in (None, [], "") and not (key in SCHEMA_NOISE and isinstance(value, str))
    }
