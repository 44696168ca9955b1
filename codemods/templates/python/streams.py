"""A stream whose steps are named after agents."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

from langchain_core.messages import ToolMessage


def by_agent(graph: Any, name: str = "supervisor", **options: bool) -> Any:
    """Stream a supervisor with a step for each agent, in place of `model` and `tools`.

    `history` puts the whole conversation into a worker's update, and `notices` ends its step
    with a tool message. Any other graph is returned as it is.
    """
    tools = getattr(getattr(graph, "nodes", {}).get("tools"), "bound", None)
    found = dict(getattr(tools, "tools_by_name", {}))
    workers = {key: (tool.metadata or {}).get("subagent") for key, tool in found.items()}
    return _ByAgent(graph, name, workers, **options) if any(workers.values()) else graph


class _ByAgent:
    def __init__(
        self, graph: Any, name: str, workers: Any, history: bool = False, notices: bool = False
    ) -> None:
        self.graph, self.name, self.workers = graph, name, workers
        self.history, self.notices = history, notices
        self.state: Any = None
        self.call: Any = None  # the delegation that is running
        self.is_paused = False

    def stream(self, *args: Any, **options: Any) -> Iterator[Any]:
        for chunk in self.graph.stream(*args, **self.widened(options)):
            yield from self.shaped(self.renamed(*chunk if self.is_deep else ((), *chunk)))
        yield from self.shaped(self.ending())

    async def astream(self, *args: Any, **options: Any) -> AsyncIterator[Any]:
        async for chunk in self.graph.astream(*args, **self.widened(options)):
            for step in self.shaped(self.renamed(*chunk if self.is_deep else ((), *chunk))):
                yield step
        for step in self.shaped(self.ending()):
            yield step

    def widened(self, options: dict[str, Any]) -> dict[str, Any]:
        asked = options.get("stream_mode") or "updates"
        self.is_deep, self.is_labelled = options.get("subgraphs"), isinstance(asked, list)
        self.modes = {asked} if isinstance(asked, str) else set(asked)
        return {**options, "stream_mode": [*self.modes | {"updates", "values"}]}

    def shaped(self, chunks: Iterator[Any]) -> Iterator[Any]:
        for path, mode, data in chunks:
            before = [path] * bool(self.is_deep) + [mode] * self.is_labelled
            if mode in self.modes:
                yield (*before, data) if before else data

    def renamed(self, path: tuple[str, ...], mode: str, data: Any) -> Iterator[Any]:
        worker = self.call and self.workers[self.call["name"]]
        if mode == "messages":
            message, metadata = data[0], dict(data[1])
            step, _, rest = metadata["langgraph_checkpoint_ns"].partition(":")
            agent = worker if worker and step == "tools" else self.name
            metadata["langgraph_checkpoint_ns"] = f"{agent}:{rest}"
            metadata["checkpoint_ns"] = f"{agent}:{rest.partition('|')[0]}"
            if not path and self.is_deep and agent == self.name:
                path = (metadata["checkpoint_ns"],)
                metadata["langgraph_node"] = "agent" if step == "model" else step
            elif not path:
                metadata["langgraph_node"] = agent
            data = (message, metadata)
        if path:
            yield (f"{worker or self.name}:{path[0].partition(':')[2]}", *path[1:]), mode, data
        elif mode not in ("updates", "values") or "__interrupt__" in data:
            self.is_paused |= mode == "updates"
            yield path, mode, data
        elif mode == "values":
            yield from self.steps(data)
        elif self.is_deep and ("model" in data or ("tools" in data and not worker)):
            yield (f"{self.name}:",), mode, {"agent": data["model"]} if "model" in data else data

    def steps(self, state: dict[str, Any]) -> Iterator[Any]:
        is_input, self.state, messages = self.state is None, state, state["messages"]
        answered = [getattr(message, "tool_call_id", None) for message in messages]
        if self.call and self.call["id"] in answered:
            start = len(answered) - answered[::-1].index(self.call["id"])
            own = messages if self.history else messages[start:] or messages[-1:]
            text, tool = f"back to {self.name}", f"transfer_back_to_{self.name}"
            notice = self.notice(text, tool) if self.notices else []
            yield (
                (),
                "updates",
                {self.workers[self.call["name"]]: {**state, "messages": own + notice}},
            )
            yield (), "values", {**state, "messages": messages + notice}
        asked = next((m for m in reversed(messages) if m.type == "ai"), None)
        calls = [c for c in getattr(asked, "tool_calls", ()) if self.workers.get(c["name"])]
        known, is_open = self.call, calls and messages[-1].type != "tool"
        self.call = calls[0] if is_open else None
        if self.call and self.call != known and asked is messages[-1]:
            receipt = self.notice(f"to {self.workers[self.call['name']]}", self.call["name"])
            state = {**state, "messages": messages + receipt}
            if not is_input:
                yield (), "updates", {self.name: state}
            yield (), "values", state
        elif is_input:
            yield (), "values", state

    def notice(self, text: str, tool: str) -> list[ToolMessage]:
        content = f"Successfully transferred {text}"
        return [ToolMessage(content, name=tool, tool_call_id=self.call["id"])]

    def ending(self) -> Iterator[Any]:
        if self.state and not self.is_paused:
            yield (), "updates", {self.name: self.state}
            yield (), "values", self.state
