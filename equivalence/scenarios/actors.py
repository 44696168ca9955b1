"""The scripted models and tools. Each answer is a digest of what the agent was shown."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import get_args

from equivalence.discovery.teams import Route, Team, Worker
from equivalence.discovery.wiring import name_words
from equivalence.protocol import Json, ModelCall, Reply, ToolCall, ToolRun
from equivalence.scenarios.agents import Agent, AgentFinder
from equivalence.scenarios.catalog import FIRST_TOOLS, PARALLEL, PAUSES, Content, Turn
from equivalence.scenarios.examples import example, resolved
from equivalence.scenarios.markers import (
    CITATION,
    FILLER,
    REMARK,
    TASK,
    Facts,
    image_block,
    is_incidental,
    lengthy,
    picture_block,
)
from equivalence.scenarios.trace import Step
from equivalence.scenarios.volatile import short_hash
from equivalence.settings import Settings

RUNAWAY_CALLS = 20
BUSY_CALLS = 5
MAX_MODEL_CALLS = 300
PLANNED = "a failure that the scenario planned"
LONG_ANSWER = 24_000
SELECTOR = re.compile(r"agent|worker|expert|specialist|name|type|role", re.IGNORECASE)


class Actors:
    """Plays every model and tool for one turn."""

    def __init__(
        self,
        team: Team,
        turn: Turn,
        facts: Facts,
        agents: AgentFinder,
        settings: Settings,
        number: int,
    ) -> None:
        self._turn, self._facts, self._agents, self._number = turn, facts, agents, number
        self._settings = settings
        self._plans = {route: _plan(route, turn.route) for route, _ in team.teams()}
        self._real = _tools_that_move_control(team)
        self._calls: Counter[str] = Counter()
        self._model_calls = self._call_ids = self._handoffs = 0
        self._control_tool = turn.control_tool
        self._resumed: set[Route] = set()
        self._failed = False

    def model(
        self, agent: Agent, request: ModelCall, step: Step, runnable: Collection[str]
    ) -> Reply:
        """Reply to a model call. `runnable` are the tools that the calling graph has."""
        self._model_calls += 1
        if self._model_calls > MAX_MODEL_CALLS:
            return {"raise": "error", "text": f"more than {MAX_MODEL_CALLS} model calls in a turn"}
        offered = {tool["name"]: tool for tool in request["tools"]}
        usable = {name: tool for name, tool in offered.items() if name in runnable}
        if agent.leads and (calls := self._leading_calls(agent, usable, request["settings"])):
            hands_off = calls[0]["name"] in agent.leads.handoff_tools
            remark = ""
            if hands_off:
                remark = self._facts.plant(f"{agent.name}'s {REMARK}", "Your turn.")
            return {"content": remark, "tool_calls": calls}
        if not agent.leads and (call := self._work(agent, usable)):
            return {"content": "", "tool_calls": [call]}
        if self._is_struck(agent) and (trouble := self._trouble(agent, request)):
            return trouble
        answer = self._answer(agent, step, request.get("resumed"))
        reply = structured_reply(request, answer, runnable, self._next_call_id)
        return reply or {"content": self._content(agent, answer, request), "tool_calls": []}

    def tool(self, agent: Agent, request: ToolRun) -> Reply:
        """Reply to a tool call with a scripted result or failure, or let the real tool run."""
        name, turn = request["name"], self._turn
        if request["control"] or name in self._real:
            return {"real": True}
        stop = (*agent.route, name) if agent.leads else agent.route
        if turn.event == "tool error" and stop == turn.route[-1]:
            return {"raise": "error", "text": PLANNED}
        topic = result_topic(agent, name)
        if name in turn.tool_results:
            return {"content": self._facts.adopt(topic, turn.tool_results[name])}
        if name in self._settings.real_tools:
            return {"real": True, "report": True}
        return {"content": self._facts.plant(topic, f"The tool found this. {FILLER[:120]}")}

    def _leading_calls(
        self, agent: Agent, usable: dict[str, Json], settings: Json
    ) -> list[ToolCall]:
        """Make a supervisor's next calls: one, or two in a scenario of parallel calls."""
        count = 1
        if self._turn.event in PARALLEL and not agent.route:
            count = 0 if _forbids_parallel_calls(settings) else 2
        calls = []
        for _ in range(count):
            call = self._lead(agent, usable)
            if call:
                calls.append(call)
        return calls

    def _lead(self, agent: Agent, usable: dict[str, Json]) -> ToolCall | None:
        """Call the next stop in a supervisor's plan for which it has a tool."""
        assert agent.leads
        plan = self._plans[agent.route]
        while plan and usable:
            stop = plan.pop(0)
            worker = agent.leads.worker(stop)
            name = worker.tool if worker else stop
            if name not in usable:
                continue
            if worker:
                return self._hand_off(agent, worker, usable[name])
            if name == "forward_message":
                return self._call(usable[name], self._agents.called.get(agent.route, ""))
            return self._call_marked(agent, usable[name])
        return None

    def _hand_off(self, agent: Agent, worker: Worker, tool: Json) -> ToolCall:
        assert agent.leads
        if not worker.team:
            self._handoffs += 1
        self._agents.called[agent.route] = worker.name
        self._forget_calls("/".join((*agent.route, worker.name)))
        task = TASK if self._settings.task_context else ""
        call = self._call_marked(agent, tool, worker.old_tool, task)
        behind_the_tool = [other for other in agent.leads.workers if other.tool == worker.tool]
        if len(behind_the_tool) > 1:
            call["args"].update(choice_of(worker, tool))
        return call

    def _work(self, agent: Agent, usable: dict[str, Json]) -> ToolCall | None:
        """Make a worker's next tool call, or None when it is time for it to answer."""
        plain = [usable[name] for name in sorted(usable) if name not in self._real]
        wanted = self._turn.tool_calls
        if self._turn.event == "runaway" and self._is_struck(agent):
            wanted = RUNAWAY_CALLS
        elif self._turn.event == "busy" and self._handoffs == 1:
            wanted = BUSY_CALLS
        elif wanted is None:
            scripted = {*self._turn.tool_results, *self._turn.tool_arguments}
            named = [tool for tool in plain if tool["name"] in scripted]
            plain = named or plain[:FIRST_TOOLS]
            wanted = len(plain)
        made = self._calls[agent.name]
        if plain and made < wanted:
            self._calls[agent.name] += 1
            return self._call_marked(agent, plain[made % len(plain)])
        if self._control_tool in usable:
            tool, self._control_tool = usable[self._control_tool], ""
            return self._call_marked(agent, tool)
        return None

    def _forget_calls(self, worker: str) -> None:
        """Reset the count of tool calls for a worker and the agents within it."""
        for name in list(self._calls):
            if f"{name}/".startswith(f"{worker}/"):
                del self._calls[name]

    def _is_struck(self, agent: Agent) -> bool:
        """Whether the turn's event, such as a failure or a pause, happens to this agent."""
        if not self._turn.route:
            return agent.leads is not None and not self._failed
        struck = self._turn.route if self._turn.event == "two pauses" else self._turn.route[-1:]
        return not agent.leads and agent.route in struck

    def _trouble(self, agent: Agent, request: ModelCall) -> Reply | None:
        event = self._turn.event
        if event in ("error", "validation"):
            self._failed = True
            return {"raise": event, "text": PLANNED}
        if event in PAUSES and agent.route not in self._resumed:
            if "resumed" not in request:
                return {"interrupt": PLANNED}
            self._resumed.add(agent.route)
        return None

    def _answer(self, agent: Agent, step: Step, resumed: object) -> str:
        topic, given = f"{agent.name}'s answer", self._turn.answers
        own_name = agent.leads.supervisor if agent.leads else "".join(agent.route[-1:])
        for name in (agent.name, "/".join(agent.route), *agent.route[-1:], own_name):
            if name in given:
                return self._facts.adopt(topic, given[name])
        labels = {seen.label for seen in step.seen if seen.whole and not is_incidental(seen.topic)}
        shown = [fact for fact in self._facts.all if fact.label in labels]
        prompt = step.setup.prompt if step.setup else ""
        texts = sorted(fact.text if fact.scripted else fact.label for fact in shown)
        legible = re.sub(r"[^A-Za-z0-9 _/.-]", "", agent.name)  # Nothing that JSON would escape.
        body = f"{legible} answers with digest {short_hash(prompt, texts, resumed)}."
        if agent.route and self._turn.event == "long":
            body += f" {lengthy(LONG_ANSWER)}"
        elif agent.route:
            body += f" {FILLER.strip()}"
        answer = self._facts.plant(topic, body)
        # What the user's script says is passed on in full, so that `expect` can find it.
        scripted = {*given.values(), *self._turn.tool_results.values()}
        return " ".join([answer, *(fact.text for fact in shown if fact.text in scripted)])

    def _content(self, agent: Agent, answer: str, request: ModelCall) -> str | list[Json]:
        if not self._is_struck(agent) or self._turn.event not in get_args(Content):
            return answer
        if self._turn.event == "picture":
            picture = picture_block(agent.name, request)
            if not picture:
                return answer
            return [{"type": "text", "text": answer}, picture]
        if self._turn.event == "image":
            return [{"type": "text", "text": answer}, image_block(agent.name)]
        if self._turn.event == "citation":
            marker = self._facts.plant(f"{agent.name}'s {CITATION}")
            source = {"type": "citation", "url": f"https://example.invalid/{marker}", "title": "A"}
            return [{"type": "text", "text": answer, "annotations": [source]}]
        thought = self._facts.plant(f"{agent.name}'s hidden reasoning")
        thinking = {"type": "thinking", "thinking": thought, "signature": "scripted"}
        return [thinking, {"type": "text", "text": answer}]

    def _call_marked(self, agent: Agent, tool: Json, name: str = "", body: str = "") -> ToolCall:
        """Call a tool with a marked text in its arguments, if it takes any."""
        takes_arguments = (tool.get("parameters") or {}).get("properties")
        if not takes_arguments:
            return self._call(tool, "")
        topic = f"{agent.name}'s arguments for {name or tool['name']}"
        return self._call(tool, self._facts.plant(topic, body))

    def _call(self, tool: Json, text: str) -> ToolCall:
        call = tool_call(tool, text, self._next_call_id())
        call["args"].update(self._turn.tool_arguments.get(tool["name"], {}))
        return call

    def _next_call_id(self) -> str:
        self._call_ids += 1
        return f"call_{self._number}_{self._call_ids}"


def result_topic(agent: Agent, tool: str) -> str:
    return f"the result of {agent.name}'s {tool}"


def tool_call(tool: Json, text: str, call_id: str) -> ToolCall:
    """Make a call that fits the tool's schema, in which each free string is `text`."""
    arguments = example(tool.get("parameters") or {"type": "object"}, text)
    args = arguments if isinstance(arguments, dict) else {}
    return {"id": call_id, "name": tool["name"], "args": args}


def structured_reply(
    request: ModelCall, answer: str, runnable: Collection[str], call_id: Callable[[], str]
) -> Reply | None:
    """Give the final answer as a forced tool call or as JSON, if the request asks for either."""
    forms = [tool for tool in request["tools"] if tool["name"] not in runnable]
    if forms and _is_forced(request["settings"].get("tool_choice")):
        return {"content": "", "tool_calls": [tool_call(forms[0], answer, call_id())]}
    if request.get("schema"):
        parsed = example(request["schema"], answer)
        return {"content": json.dumps(parsed), "tool_calls": [], "parsed": parsed}
    return None


def choice_of(worker: Worker, tool: Json) -> Json:
    """Make the argument that names this worker, where one tool leads to several."""
    schema = tool.get("parameters") or {}
    fields = schema.get("properties") or {}
    for name, field in fields.items():
        for option in resolved(field, schema).get("enum", ()):
            if name_words(str(option)) == name_words(worker.name):
                return {name: option}
    for name in fields:
        if SELECTOR.search(name):
            return {name: worker.name}
    return {}


def _tools_that_move_control(team: Team) -> set[str]:
    """Name the handoff and control tools at every depth. These always run for real."""
    tools: set[str] = set()
    for _, inner in team.teams():
        tools.update(inner.handoff_tools, inner.control_tools)
    for _, worker in team.walk():
        tools.update(worker.control_tools)
    return tools


def _plan(supervisor: Route, stops: Sequence[Route]) -> list[str]:
    """List one supervisor's part of the route. It enters a nested team once for a run of stops."""
    depth = len(supervisor)
    plan: list[str] = []
    for stop in stops:
        is_below = stop[:depth] == supervisor and len(stop) > depth
        if not is_below:
            continue
        name = stop[depth]
        stays_in_nested_team = len(stop) > depth + 1 and plan[-1:] == [name]
        if not stays_in_nested_team:
            plan.append(name)
    return plan


def _forbids_parallel_calls(settings: Json) -> bool:
    choice = settings.get("tool_choice")
    by_choice = isinstance(choice, dict) and choice.get("disable_parallel_tool_use")
    return bool(by_choice) or settings.get("parallel_tool_calls") is False


def _is_forced(tool_choice: object) -> bool:
    kind = tool_choice.get("type", "tool") if isinstance(tool_choice, dict) else tool_choice
    return kind not in (None, False, "auto", "none")
