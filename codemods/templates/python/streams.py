"""A stream whose steps are named after agents."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage
from langgraph.pregel import Pregel
from langgraph.types import Command

_STEP_NAMES = {
    "model": "agent",
    "PreModelHook.before_model": "pre_model_hook",
    "StructuredResponse.after_agent": "generate_structured_response",
}


def by_agent(graph: Any, name: str = "supervisor", **options: bool) -> Any:
    """Stream a supervisor with a step for each agent, in place of `model` and `tools`.

    `history` puts the whole conversation into a worker's update, and `notices` ends its step
    with a tool message. Any other graph is returned as it is.
    """
    node = graph.nodes.get("tools") if isinstance(graph, Pregel) else None
    tools = getattr(node and node.bound, "tools_by_name", {})
    workers = {key: (tool.metadata or {}).get("subagent") for key, tool in tools.items()}
    return _ByAgent(graph, name, workers, **options) if any(workers.values()) else graph


class _ByAgent:
    """One run. Inside, a chunk is always (namespace, mode, data)."""

    def __init__(
        self, graph: Any, name: str, workers: Any, history: bool = False, notices: bool = False
    ) -> None:
        self.graph, self.name, self.workers = graph, name, workers
        self.history, self.notices = history, notices
        self.state: dict[str, Any] = {}
        self.call: Any = None  # the delegation that is running
        self.sent: set[str] = set()  # the ids of the messages that the reader knows
        self.work: list[Any] = []  # the running worker's messages
        self.metadata: dict[str, Any] = {}
        self.is_paused = False

    def stream(self, *args: Any, **options: Any) -> Iterator[Any]:
        for chunk in self.graph.stream(*args, **self.widened(args, options)):
            yield from self.shaped(self.renamed(*chunk))
        yield from self.shaped(self.ending())

    async def astream(self, *args: Any, **options: Any) -> AsyncIterator[Any]:
        async for chunk in self.graph.astream(*args, **self.widened(args, options)):
            for step in self.shaped(self.renamed(*chunk)):
                yield step
        for step in self.shaped(self.ending()):
            yield step

    def widened(self, args: Any, options: dict[str, Any]) -> dict[str, Any]:
        self.is_resumed = isinstance(args[0] if args else options["input"], Command | None)
        asked = options.get("stream_mode") or "updates"
        self.is_deep, self.is_labelled = bool(options.get("subgraphs")), isinstance(asked, list)
        self.modes = {asked} if isinstance(asked, str) else set(asked)
        return {**options, "stream_mode": [*self.modes | {"updates", "values"}], "subgraphs": True}

    def shaped(self, chunks: Iterator[Any]) -> Iterator[Any]:
        for path, mode, data in chunks:
            before = [path] * self.is_deep + [mode] * self.is_labelled
            if mode in self.modes and (self.is_deep or not path):
                yield (*before, data) if before else data

    def renamed(self, path: tuple[str, ...], mode: str, data: Any) -> Iterator[Any]:
        agent = self.workers[self.call["name"]] if self.call else self.name
        inside = (f"{self.name}:",)
        if mode == "messages":
            yield from self.token(path, agent, *data)
        elif path:
            if mode == "values" and len(path) == 1 and self.call and isinstance(data, dict):
                self.work = data.get("messages", [])
            yield (f"{agent}:{path[0].partition(':')[2]}", *path[1:]), mode, data
        elif mode not in ("updates", "values"):
            yield inside if mode == "custom" else (), mode, data
        elif "__interrupt__" in data:
            self.is_paused = True
            data = self.handed_over(data) if "messages" in data and self.call else data
            yield from [] if self.call else [(inside, mode, data)]
            yield (), mode, data
        elif mode == "values":
            yield from self.steps(data)
        elif not (self.call and "tools" in data):
            yield inside, mode, {_STEP_NAMES.get(step, step): data[step] for step in data}

    def token(self, path: Any, agent: str, message: Any, metadata: Any) -> Iterator[Any]:
        """What a worker's tool returns waits for the end of the worker's step."""
        step, _, rest = metadata["langgraph_checkpoint_ns"].partition(":")
        self.metadata = self.metadata if path else metadata
        if self.is_deep and (path or not (self.call and step == "tools")):
            agent = agent if step == "tools" else self.name
            top, node = f"{agent}:{rest.partition('|')[0]}", metadata["langgraph_node"]
            inner = f"{agent}:{rest}" if path else f"{top}|{_STEP_NAMES.get(step, step)}:{rest}"
            metadata = {**metadata, "checkpoint_ns": top, "langgraph_checkpoint_ns": inner}
            metadata["langgraph_node"] = node if path else _STEP_NAMES.get(node, node)
            self.sent.add(message.id)
            yield (top, *path[1:]), "messages", (message, metadata)

    def steps(self, state: dict[str, Any]) -> Iterator[Any]:
        is_input, self.state, messages = not self.state, state, state["messages"]
        answered = [getattr(message, "tool_call_id", None) for message in messages]
        if is_input:
            self.sent = {message.id for message in messages}
        elif self.call and self.call["id"] in answered:
            start = len(answered) - answered[::-1].index(self.call["id"])
            back = f"transfer_back_to_{'_'.join(self.name.lower().split())}"
            notice = self.notice(f"back to {self.name}", back) if self.notices else []
            agent, own = self.workers[self.call["name"]], messages[start:] or messages[-1:]
            work = [m for m in self.work if getattr(m, "name", None) != self.call["name"]]
            self.sent |= {getattr(m, "id", "") for m in work if self.is_deep}
            yield from self.unsent(agent, [*work, *own, *notice])
            self.sent |= {message.id for message in messages}
            update = {**state, "messages": (messages if self.history else own) + notice}
            state = {**state, "messages": messages + notice}
            yield from [((), "updates", {agent: update}), ((), "values", state)]
        # A message may have been added after the call, during a pause.
        last = next((m for m in reversed(messages) if m.type in ("ai", "tool")), None)
        is_new_turn = is_input and not self.is_resumed
        calls = () if is_new_turn else getattr(last, "tool_calls", ())
        earlier, self.call = (
            self.call,
            next((c for c in calls if self.workers.get(c["name"])), None),
        )
        if is_input:
            yield (), "values", self.handed_over(state) if self.call else state
        if not (is_input and self.call):
            yield (f"{self.name}:",), "values", state
        if self.call and not is_input and self.call != earlier:
            self.sent |= {message.id for message in messages}
            state, self.work = self.handed_over(state), []
            yield from [((), "updates", {self.name: state}), ((), "values", state)]

    def unsent(self, agent: str, messages: list[Any]) -> Iterator[Any]:
        """At the end of an agent's step, its messages that were not streamed on the way."""
        names = {"langgraph_node": agent, "langgraph_checkpoint_ns": f"{agent}:"}
        for message in messages:
            if isinstance(message, BaseMessage) and message.id not in self.sent:
                self.sent |= {message.id} if message.id else set()
                yield (), "messages", (message, {**self.metadata, **names, "checkpoint_ns": ""})

    def handed_over(self, state: dict[str, Any]) -> dict[str, Any]:
        receipt = self.notice(f"to {self.workers[self.call['name']]}", self.call["name"])
        return {**state, "messages": state["messages"] + receipt}

    def notice(self, text: str, tool: str) -> list[ToolMessage]:
        content = f"Successfully transferred {text}"
        return [ToolMessage(content, name=tool, tool_call_id=self.call["id"])]

    def ending(self) -> Iterator[Any]:
        if self.state and not self.is_paused:
            yield from self.unsent(self.name, self.state["messages"])
            yield from [((), "updates", {self.name: self.state}), ((), "values", self.state)]
