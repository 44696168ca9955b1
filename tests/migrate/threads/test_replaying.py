"""A store as the source of a live check's questions."""

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph_supervisor import create_supervisor

from equivalence.live.conversations import StoredResult
from migrate.check.live.sources import read_source


class Delegating(BaseChatModel):
    @property
    def _llm_type(self):
        return "delegating"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *args, **options):
        question = next(one.text for one in reversed(messages) if one.type == "human")
        after = "" if messages[-1].type == "human" else messages[-1].name
        name = {"": "transfer_to_orders", "transfer_to_orders": "find"}.get(after)
        arguments = {"order": question} if name == "find" else {}
        calls = [{"id": f"{name} {question}", "name": name, "args": arguments}] if name else []
        return ChatResult(generations=[ChatGeneration(message=AIMessage("", tool_calls=calls))])


def find(order: str) -> str:
    """Find an order."""
    return f"found {order}"


def store_threads(saver, threads):
    worker = create_agent(Delegating(), [find], name="orders")
    app = create_supervisor([worker], model=Delegating()).compile(checkpointer=saver)
    for thread, questions in threads.items():
        for question in questions:
            app.invoke({"messages": question}, {"configurable": {"thread_id": thread}})


def test_the_newest_threads_are_replayed_with_their_workers_tool_results(database):
    store_threads(database.saver, {"oldest": ["a"], "newest": ["b", "c"]})
    before = database.rows()
    [conversation], notes = read_source(database.location, 1)
    assert conversation.label == "thread newest"
    assert [question.text for question in conversation.questions] == ["b", "c"]
    for question in conversation.questions:
        stored = StoredResult("find", {"order": question.text}, f"found {question.text}")
        assert [one for one in question.results if one.tool == "find"] == [stored]
    assert "newest 1 of 2" in notes[0]
    assert database.rows() == before
