"""Writes threads with an early LangGraph, for the samples in this folder.

Each sample is a gzipped SQLite store, named for its language and its release of LangGraph. Those
of JavaScript come from ../javascript_threads.mjs, since its SQLite driver has to be compiled.

    uv run --no-project --with langgraph==0.3.5 --with langgraph-supervisor==0.0.7 \\
        --with 'langgraph-checkpoint-sqlite<2.0.7' --with 'langgraph-checkpoint<2.0.25' \\
        early.py STORE
"""

import sqlite3
import sys
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import MessagesState, StateGraph
from langgraph.types import Command, interrupt
from langgraph_supervisor import create_supervisor


class Boss(BaseChatModel):
    _llm_type = "boss"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *rest, **options):
        call = {"name": "transfer_to_booking", "args": {}, "id": uuid4().hex}
        answer = AIMessage("", tool_calls=[call] if messages[-1].type == "human" else [])
        return ChatResult(generations=[ChatGeneration(message=answer)])


def book(state):
    return {"messages": [AIMessage(interrupt("approve?"))]}


booking = StateGraph(MessagesState).add_node(book).add_edge("__start__", "book").compile()
booking.name = "booking"
saver = SqliteSaver(sqlite3.connect(sys.argv[1], check_same_thread=False))
team = create_supervisor([booking], model=Boss(), prompt="Delegate.")
app = team.compile(checkpointer=saver)
question, yes = {"messages": [("user", "Book it.")]}, Command(resume="yes")
for thread, steps in {
    "asks": [(question, {})],
    "before_the_worker": [(question, {"interrupt_before": ["booking"]})],
    "after_the_worker": [(question, {}), (yes, {"interrupt_after": ["booking"]})],
    "done": [(question, {}), (yes, {})],
    "done_twice": [(question, {}), (yes, {})] * 2,
}.items():
    for given, options in steps:
        app.invoke(given, {"configurable": {"thread_id": thread}}, **options)
saver.conn.close()
