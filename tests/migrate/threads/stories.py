"""Apps that stop mid-run. Each can be built on the library and on the emitted helpers."""

import operator
from dataclasses import dataclass, field
from typing import Annotated, Any

from langchain.agents import AgentState
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, RemoveMessage, ToolMessage
from langchain_core.tools import InjectedToolCallId
from langgraph.func import entrypoint
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.managed import RemainingSteps
from langgraph.types import Command, interrupt

from tests.codemods.python.runtime.kit import (
    Side,
    ask,
    markers,
    node_worker,
    react_agent,
    source,
)

YES = Command(resume="#yes")
RETRY = None


class OutageError(Exception):
    pass


@dataclass(eq=False)
class Thread(BaseCallbackHandler):
    """One conversation, and all that has run for it in any version of the app."""

    saver: Any
    id: str = "t"
    calls: dict = field(default_factory=dict)
    done: list = field(default_factory=list)
    outages: set = field(default_factory=set)
    """The models whose next call fails."""
    raise_error = True

    @property
    def config(self):
        return {"configurable": {"thread_id": self.id}, "callbacks": [self]}

    def build(self, story, target, keep=False):
        return story(Builder(target, calls=self.calls, thread=self, keep=keep))

    def start(self, story, **options):
        """Run the old app until it stops."""
        old = self.build(story, "library")
        self.send(old, ask(), **options)
        return old

    def send(self, app, given, **options):
        try:
            return app.invoke(given, self.config, **options)
        except OutageError:
            return None

    def interrupts(self, app):
        return [one.value for one in app.get_state(self.config).interrupts]

    def history(self):
        """What each model was shown, call by call, and the tools that ran."""
        shown = {name: [markers(c["messages"]) for c in made] for name, made in self.calls.items()}
        return shown, self.done

    def fail_once(self, name):
        if name in self.outages:
            self.outages.remove(name)
            raise OutageError(f"{name} is down")

    def on_chat_model_start(self, serialized, messages, *, metadata, **details):
        self.fail_once(metadata.get("ls_model_name"))


@dataclass
class Builder(Side):
    thread: Thread = None
    keep: bool = False

    def team(self, *arguments, **options):
        return super().team(*arguments, **options, **({"keep": self.keep} if self.keep else {}))

    @property
    def saved(self):
        return {"checkpointer": self.thread.saver}

    def step(self, name, *questions, then_down=None):
        def run():
            answers = [interrupt(question) for question in questions]
            self.thread.fail_once(name)
            self.thread.done.append(name)
            self.thread.outages |= {then_down} - {None}
            return " ".join([f"#{name}", *answers])

        return source(name, run)

    def booking_tools(self, **options):
        return [self.step("reserve"), self.step("pay", "approve?", **options)]

    def booking(self, script="reserve pay", **options):
        return self.worker("booking", script, self.booking_tools(**options))

    def leading(self, worker, **options):
        return self.team([worker], worker.name, self.saved, **options)


def one_worker(cast):
    return cast.leading(cast.booking())


def after_another_worker(cast):
    workers = [cast.worker("search", "find", [cast.step("find")]), cast.booking()]
    return cast.team(workers, "search booking search", cast.saved, output_mode="full_history")


def without_handoff_messages(cast):
    workers = [cast.worker("search"), cast.booking()]
    return cast.team(workers, "search booking", cast.saved, add_handoff_messages=False)


def named_otherwise(cast):
    worker = cast.worker("Booking Desk", "reserve pay", cast.booking_tools())
    options = {"supervisor_name": "chief", "handoff_tool_prefix": "ask_"}
    return cast.team([worker], "ask_booking_desk", cast.saved, **options)


def nested_teams(cast):
    inner = cast.team([cast.booking()], "booking", {"name": "travel"}, supervisor_name="agency")
    middle = cast.team([inner], "travel", {"name": "office"}, supervisor_name="manager")
    return cast.team([cast.worker("search"), middle], "search office", cast.saved)


def inside_a_router(cast):
    def greet(state):
        cast.thread.done.append("greet")

    team = cast.team([cast.booking()], "booking")
    graph = StateGraph(MessagesState).add_sequence([greet, ("desk", team)])
    return graph.add_edge(START, "greet").compile(**cast.saved)


def beside_a_finished_tool(cast):
    return cast.leading(cast.booking("reserve+pay"))


def two_questions(cast):
    return cast.leading(cast.worker("booking", "pay", [cast.step("pay", "approve?", "sure?")]))


def two_approvals(cast):
    tools = [cast.step("reserve", "hold it?"), cast.step("pay", "approve?")]
    return cast.leading(cast.worker("booking", "reserve pay", tools))


def approval_by_middleware(cast):
    review = HumanInTheLoopMiddleware({"pay": True})
    tools = [cast.step("reserve"), cast.step("pay")]
    return cast.leading(cast.worker("booking", "reserve pay", tools, middleware=[review]))


def pause_before_tools(cast):
    tools = [cast.step("pay")]
    return cast.leading(cast.worker("booking", "pay", tools, interrupt_before=["tools"]))


def failed_tool(cast):
    if not cast.calls:
        cast.thread.outages.add("receipt")
    tools = [cast.step("reserve"), cast.step("receipt")]
    return cast.leading(cast.worker("booking", "reserve receipt", tools))


def worker_model_fails_after_approval(cast):
    return cast.leading(cast.booking(then_down="booking"))


def supervisor_model_fails_after_approval(cast):
    return cast.leading(cast.booking(then_down="boss"))


def supervisor_model_fails_at_once(cast):
    if not cast.calls:
        cast.thread.outages.add("boss")
    return one_worker(cast)


def supervisors_own_tool(cast):
    workers, script = [cast.worker("search")], "search reserve pay"
    return cast.team(workers, script, cast.saved, tools=cast.booking_tools())


def supervisors_own_tool_at_once(cast):
    workers, script = [cast.worker("search")], "reserve pay search"
    return cast.team(workers, script, cast.saved, tools=cast.booking_tools())


def inner_supervisors_own_tool(cast):
    options = {"supervisor_name": "agency", "tools": cast.booking_tools()}
    inner = cast.team([cast.worker("search")], "search pay", {"name": "travel"}, **options)
    return cast.leading(inner)


def post_model_hook(cast):
    def review(state):
        if state["messages"][-1].tool_calls:
            cast.thread.done.append(interrupt("delegate?"))

    return cast.leading(cast.worker("search"), post_model_hook=review)


def pre_model_hook(cast):
    def review(state):
        if len(state["messages"]) > 1:
            cast.thread.done.append(interrupt("go on?"))
        return {"llm_input_messages": state["messages"]}

    return cast.leading(cast.worker("search"), pre_model_hook=review)


def trimming_hook(cast):
    def trim(state):
        first, *rest = state["messages"]
        return {"messages": [RemoveMessage(first.id)] if rest and first.type == "human" else []}

    workers, tools = [cast.worker("search")], cast.booking_tools()
    return cast.team(workers, "search pay search", cast.saved, tools=tools, pre_model_hook=trim)


def react_worker(cast, script="reserve+pay", **options):
    """The migration turns it into a create_agent."""
    if cast.target != "library":
        return cast.leading(cast.booking(script, **options))
    model, tools = cast.model("booking", script), cast.booking_tools(**options)
    return cast.leading(react_agent(model, tools, name="booking"))


def react_worker_model_fails(cast):
    return react_worker(cast, "reserve pay", then_down="booking")


def custom_worker(cast):
    def work(state):
        answer = interrupt({"seats": [1, 2]})
        cast.thread.done.append("work")
        return {"messages": [AIMessage(f"#booked {answer}")]}

    return cast.leading(node_worker("booking", work))


def worker_with_a_graph_inside(cast):
    first, second = cast.worker("search", "find", [cast.step("find")]), cast.booking()
    return cast.leading(node_worker("desk", lambda state: second.invoke(first.invoke(state))))


def functional_worker(cast):
    @entrypoint()
    def booking(state):
        return {"messages": [AIMessage(f"#booked {interrupt('approve?')}")]}

    booking.name = "booking"
    return cast.leading(booking)


class Trip(AgentState):
    seat: str
    spent: Annotated[dict, operator.or_]


class TeamState(MessagesState):
    seat: str
    spent: Annotated[dict, operator.or_]
    remaining_steps: RemainingSteps


def shared_state(cast):
    def writer(name, **update):
        def write(call_id: Annotated[str, InjectedToolCallId]):
            result = ToolMessage(f"#{name}", tool_call_id=call_id)
            return Command(update={**update, "messages": [result]})

        return source(name, write)

    search = cast.worker("search", "find", [writer("find", spent={"fee": 1})], state_schema=Trip)
    tools = [writer("reserve", seat="4A", spent={"seat": 9}), cast.step("pay", "approve?")]
    booking = cast.worker("booking", "reserve pay", tools, state_schema=Trip)
    return cast.team([search, booking], "search booking", cast.saved, state_schema=TeamState)


def paused(database, name="t", story=one_worker):
    """A thread that the old app left in the middle, and the app that is to take it over."""
    thread = Thread(database.saver, name)
    thread.start(story)
    return thread, thread.build(story, "tools")


def statuses(result):
    return {entry["id"]: entry["status"] for entry in result.document["threads"]}
