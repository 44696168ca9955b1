"""What cannot be converted with certainty is listed, and stays as it is."""

from typing import Annotated

import pytest
from langchain_core.messages import AIMessage
from langgraph.channels.delta import DeltaChannel
from langgraph.func import entrypoint, task
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

from tests.codemods.python.runtime.kit import helpers
from tests.migrate.threads import stories
from tests.migrate.threads.stories import RETRY, YES, Thread, paused, statuses


def two_workers_at_once(cast):
    workers = [cast.booking(), cast.worker("hotel", "stay", [cast.step("stay", "book?")])]
    return cast.team(workers, "booking+hotel", cast.saved, parallel_tool_calls=True)


def two_questions_at_once(cast):
    tools = [cast.step("reserve", "hold it?"), cast.step("pay", "approve?")]
    return cast.leading(cast.worker("booking", "reserve+pay", tools))


def two_of_the_supervisors_tools(cast):
    return cast.team([cast.worker("search")], "reserve+pay", cast.saved, tools=cast.booking_tools())


def worker_with_its_own_memory(cast):
    return cast.leading(cast.worker("booking", "pay", cast.booking_tools(), checkpointer=True))


def worker_without_memory(cast):
    return cast.leading(cast.worker("booking", "pay", cast.booking_tools(), checkpointer=False))


def worker_with_tasks(cast):
    @entrypoint()
    def booking(state):
        seat = task(lambda: "4A", name="reserve")().result()
        return {"messages": [AIMessage(seat + interrupt("approve?"))]}

    booking.name = "booking"
    return cast.leading(booking)


def worker_with_deltas(cast):
    class State(MessagesState):
        notes: Annotated[list, DeltaChannel(lambda notes, writes: notes + sum(writes, []))]  # noqa: RUF017

    steps = [("note", lambda state: {"notes": ["4A"]}), ("pay", lambda state: interrupt("ok?"))]
    graph = StateGraph(State).add_sequence(steps).add_edge(START, "note")
    return cast.leading(graph.compile(name="booking"))


def now_given_a_task(cast):
    options = {} if cast.target == "library" else {"wrap": helpers.task_tool}
    return cast.leading(cast.booking(), **options)


def worker_renamed(cast):
    name = "booking" if cast.target == "library" else "tickets"
    return cast.leading(cast.worker(name, "pay", cast.booking_tools()))


def tool_renamed(cast):
    prefix = None if cast.target == "library" else "ask_"
    return cast.leading(cast.booking(), handoff_tool_prefix=prefix)


def assert_left(database, threads, apps, reason):
    rows = database.rows()
    result = threads(database, "--convert", apps=apps)
    (entry,) = result.document["threads"]
    assert (result.status, entry["status"]) == (1, "left")
    assert reason in entry["reason"]
    assert database.rows() == rows
    return entry["reason"]


@pytest.mark.parametrize(
    ("story", "reason"),
    [
        (two_workers_at_once, "parallel"),
        (two_questions_at_once, "parallel"),
        (two_of_the_supervisors_tools, "parallel"),
        (worker_with_its_own_memory, "its own checkpointer"),
        (worker_without_memory, "its own checkpointer"),
        (worker_with_tasks, "@task"),
        (worker_with_deltas, "DeltaChannel"),
        (now_given_a_task, "takes a task"),
        (worker_renamed, "no supervisor of the app has booking"),
        (tool_renamed, "not started by a tool that the app has"),
    ],
)
def test_left_for_the_old_app(database, threads, story, reason):
    _, new = paused(database, story=story)
    assert assert_left(database, threads, [new], reason).endswith("Finish it on the old app.")


def test_an_app_that_was_not_migrated(sqlite, threads):
    old = Thread(sqlite.saver).start(stories.one_worker)
    assert_left(sqlite, threads, [old], "migrate apply")


def test_two_supervisors_that_both_fit(sqlite, threads):
    thread, new = paused(sqlite)
    assert_left(sqlite, threads, [new, thread.build(stories.after_another_worker, "tools")], "fits")


def test_an_update_that_came_with_an_answer(sqlite, threads):
    thread = Thread(sqlite.saver)
    old = thread.start(stories.two_approvals)
    thread.send(old, Command(resume="#yes", update={"messages": [("user", "#hurry")]}))
    assert_left(sqlite, threads, [thread.build(stories.two_approvals, "tools")], "an update")


def test_a_thread_that_may_still_be_running(sqlite, threads):
    _, new = paused(sqlite, story=stories.pause_before_tools)
    assert_left(sqlite, threads, [new], "may still be running")


def test_an_answered_thread_that_may_still_be_running(sqlite, threads):
    story = stories.worker_model_fails_after_approval
    thread = Thread(sqlite.saver)
    thread.send(thread.start(story), YES)
    sqlite.execute("DELETE FROM writes WHERE channel = '__error__'")  # as while the model thinks
    assert_left(sqlite, threads, [thread.build(story, "tools")], "may still be running")


@pytest.mark.parametrize(("version", "status"), [(3, "left"), (5, "unreadable")])
def test_another_checkpoint_version(database, threads, version, status):
    thread, new = paused(database)
    stored = database.saver.get_tuple(thread.config)
    database.saver.put(stored.parent_config, {**stored.checkpoint, "v": version}, {}, {})
    rows = database.rows()
    result = threads(database, "--convert", apps=[new])
    assert (result.status, statuses(result), database.rows()) == (1, {"t": status}, rows)
    reason = result.document["threads"][0]["reason"]
    assert f"version {version}" in reason
    assert "it on the old app" in reason


def test_one_refusal_does_not_stop_the_others(sqlite, threads):
    paused(sqlite, "a", two_questions_at_once)
    thread, new = paused(sqlite, "b", stories.failed_tool)
    result = threads(sqlite, "--convert", apps=[new])
    assert (result.status, statuses(result)) == (1, {"a": "left", "b": "converted"})
    thread.send(new, RETRY)
    assert thread.done == ["reserve", "receipt"]


def test_a_thread_that_cannot_be_encoded_does_not_stop_the_others(database, threads):
    odd, _ = paused(database, "a")
    stored = database.saver.get_tuple(odd.config)
    metadata = {**stored.metadata, "account": 2**70}
    database.saver.put(stored.parent_config, stored.checkpoint, metadata, {})
    _, new = paused(database, "b")
    result = threads(database, "--convert", apps=[new])
    assert (result.status, statuses(result)) == (1, {"a": "left", "b": "converted"})
    assert "cannot be encoded" in result.document["threads"][0]["reason"]
