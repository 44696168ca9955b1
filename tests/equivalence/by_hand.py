"""An app, and a migration of it as its owner might write it, without the emitted helpers."""

from tests.equivalence.kit import TEAM

SHARED = '''
from langgraph.checkpoint.memory import InMemorySaver
from team import model, orders, refunds


def opening_hours() -> str:
    """Say when the shop is open."""
    return "Nine to five."
'''
OLD = """
from langgraph_supervisor import create_supervisor

app = create_supervisor(
    [orders, refunds],
    model=model,
    tools=[opening_hours],
    prompt="You run the desk.",
    output_mode="full_history",
).compile(checkpointer=InMemorySaver())
"""
NEW = """
import json
import re

from langchain.agents import create_agent
from langchain.agents.middleware import *
from langchain.tools import ToolRuntime, tool
from langchain_core.messages import *
from langgraph.types import Command

CACHE = {}


def answered(messages):
    done = {message.tool_call_id: message for message in messages if message.type == "tool"}
    for message in messages:
        if message.type != "tool":
            yield message
        for call in getattr(message, "tool_calls", ()):
            yield done.get(call["id"]) or ToolMessage("Over to you.", tool_call_id=call["id"])


def transcript(messages):
    lines = []
    for message in messages:
        lines += [f"{call['name']}: {call['args']}" for call in getattr(message, "tool_calls", ())]
        lines.append(message.text)
        blocks = message.content_blocks
        lines += [source["url"] for block in blocks for source in block.get("annotations", ())]
    return "\\n".join(lines)


def as_tool(agent):
    @tool(f"transfer_to_{agent.name}", description=f"Ask agent '{agent.name}' for help")
    def delegate(runtime: ToolRuntime):
        history = runtime.state["messages"]
        sent = list(answered(history))
        result = agent.invoke({"messages": sent}, runtime.config)
        start = max(i for i, m in enumerate(result["messages"]) if m.name == "supervisor") + 2
        own = result["messages"][start:]
        text = transcript(own)
        return text

    return delegate


class Desk(AgentMiddleware):
    def wrap_model_call(self, request, handler):
        return handler(self.adjusted(request))

    async def awrap_model_call(self, request, handler):
        return await handler(self.adjusted(request))

    def adjusted(self, request):
        shown = list(answered(request.messages))
        return request.override(messages=shown, model_settings={"parallel_tool_calls": False})


app = create_agent(
    model,
    [opening_hours, as_tool(orders), as_tool(refunds)],
    system_prompt="You run the desk.",
    middleware=[Desk()],
    name="supervisor",
    checkpointer=InMemorySaver(),
)
"""
BEFORE = {"team.py": TEAM, "app.py": SHARED + OLD}
AFTER = {"team.py": TEAM, "app.py": SHARED + NEW}
