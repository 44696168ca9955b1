"""A converted thread goes on exactly as it would have on the old app."""

import pytest
from langgraph.types import Command

from tests.codemods.python.runtime.kit import ask
from tests.migrate.threads import stories
from tests.migrate.threads.stories import RETRY, YES, Thread

pytestmark = pytest.mark.usefixtures("long_after")

APPROVE = Command(resume={"decisions": [{"type": "approve"}]})
# The story, what the old app is sent after the question, what the new one is, and where it waits.
IN_KEPT_STEPS = [
    (stories.one_worker, [], [YES], ["booking"]),
    (stories.after_another_worker, [], [YES], ["booking"]),
    (stories.without_handoff_messages, [], [YES], ["booking"]),
    (stories.named_otherwise, [], [YES], ["Booking Desk"]),
    (stories.nested_teams, [], [YES], ["office", "travel", "booking"]),
    (stories.inside_a_router, [], [YES], ["booking"]),
    (stories.beside_a_finished_tool, [], [YES], ["booking"]),
    (stories.two_questions, [YES], [Command(resume="#sure")], ["booking"]),
    (stories.two_approvals, [YES], [Command(resume="#paid")], ["booking"]),
    (stories.approval_by_middleware, [], [APPROVE], ["booking"]),
    (stories.pause_before_tools, [], [RETRY], ["booking"]),
    (stories.failed_tool, [], [RETRY], ["booking"]),
    (stories.worker_model_fails_after_approval, [YES], [RETRY], ["booking"]),
    (stories.react_worker, [], [YES], ["booking"]),
    (stories.custom_worker, [], [YES], ["booking"]),
    (stories.worker_with_a_graph_inside, [], [YES], ["desk"]),
    (stories.functional_worker, [], [YES], ["booking"]),
    (stories.shared_state, [], [YES], ["booking"]),
    (stories.supervisors_own_tool, [], [YES], ["supervisor"]),
    (stories.supervisors_own_tool_at_once, [], [YES], ["supervisor"]),
    (stories.inner_supervisors_own_tool, [], [YES], ["travel", "agency"]),
    (stories.trimming_hook, [], [YES], ["supervisor"]),
]
# These stop in a step that create_agent names otherwise, so even the graph target converts them.
IN_RENAMED_STEPS = [
    (stories.react_worker_model_fails, [YES], [RETRY], ["booking"]),
    (stories.supervisor_model_fails_after_approval, [YES], [RETRY], ["supervisor"]),
    (stories.supervisor_model_fails_at_once, [], [RETRY, YES], ["supervisor"]),
    (stories.post_model_hook, [], [YES], ["supervisor"]),
    (stories.pre_model_hook, [], [YES], ["supervisor"]),
]
CASES = {case[0].__name__: case for case in [*IN_KEPT_STEPS, *IN_RENAMED_STEPS]}


def each_of(*names):
    return each([CASES[name] for name in names])


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case[0].__name__)


def stopped(database, name, case, **options):
    thread = Thread(database.saver, name)
    old = thread.start(case[0], **options)
    for given in case[1]:
        thread.send(old, given, **options)
    return thread, old


def ending(thread, app, inputs):
    result = [thread.send(app, given) for given in inputs][-1]
    assert "__interrupt__" not in result
    return result.pop("messages")[-1].text, result, thread.history()


def on_the_old_app(database, case):
    thread, old = stopped(database, "reference", case)
    return ending(thread, old, case[2])


def converts_and_resumes(database, threads, case, target, keep=False, **options):
    story, _, inputs, workers = case
    expected = on_the_old_app(database, case)
    thread, old = stopped(database, "t", case, **options)
    new, asked, ran = (
        thread.build(story, target, keep),
        thread.interrupts(old),
        repr(thread.history()),
    )

    listed = threads(database)
    assert [(one["id"], one["workers"]) for one in listed.document["threads"]] == [("t", workers)]
    converted = threads(database, "--convert", apps=[new])
    (entry,) = converted.document["threads"]
    assert (entry["status"], entry["reason"]) == ("converted", None)
    assert (listed.status, converted.status) == (1, 0)
    assert repr(thread.history()) == ran
    if inputs[0] is not RETRY:
        assert thread.interrupts(new) == asked
    assert ending(thread, new, inputs) == expected


@each([*IN_KEPT_STEPS, *IN_RENAMED_STEPS])
def test_as_tools(database, threads, case):
    converts_and_resumes(database, threads, case, "tools")


@each_of("after_another_worker", "without_handoff_messages", "nested_teams", "react_worker")
def test_as_tools_that_keep_messages(sqlite, threads, case):
    converts_and_resumes(sqlite, threads, case, "tools", keep=True)


@each_of("named_otherwise", "nested_teams")
def test_as_tools_compiled_from_the_builder(sqlite, threads, case):
    converts_and_resumes(sqlite, threads, case, "builder")


@each_of("without_handoff_messages", "nested_teams")
def test_saved_only_on_exit(sqlite, threads, case):
    converts_and_resumes(sqlite, threads, case, "tools", durability="exit")


@each(IN_RENAMED_STEPS)
def test_as_a_graph(sqlite, threads, case):
    converts_and_resumes(sqlite, threads, case, "graph")


@each(IN_KEPT_STEPS)
def test_a_graph_needs_no_conversion(sqlite, threads, case):
    thread, _ = stopped(sqlite, "t", case)
    new, rows = thread.build(case[0], "graph"), sqlite.rows()
    result = threads(sqlite, "--convert", apps=[new])
    assert [one["status"] for one in result.document["threads"]] == ["unchanged"]
    assert (result.status, sqlite.rows()) == (0, rows)
    assert ending(thread, new, case[2]) == on_the_old_app(sqlite, case)


def test_a_graph_resumes_on_postgres_too(postgres):
    case = CASES["nested_teams"]
    thread, _ = stopped(postgres, "t", case)
    assert ending(thread, thread.build(case[0], "graph"), [YES]) == on_the_old_app(postgres, case)


def test_without_conversion_the_approved_action_never_runs(sqlite):
    thread, _ = stopped(sqlite, "t", CASES["one_worker"])
    thread.send(thread.build(stories.one_worker, "tools"), YES)
    assert thread.done == ["reserve"]


@each_of("nested_teams", "two_questions", "two_approvals")
def test_the_reported_id_resumes_the_interrupt(sqlite, threads, case):
    thread, old = stopped(sqlite, "t", case)
    (interrupt,) = old.get_state(thread.config).interrupts
    new = thread.build(case[0], "tools")
    (entry,) = threads(sqlite, "--convert", apps=[new]).document["threads"]
    new_id = entry["interrupt_ids"][interrupt.id]
    assert [one.id for one in new.get_state(thread.config).interrupts] == [new_id]
    by_id = Command(resume={new_id: case[2][0].resume})
    assert ending(thread, new, [by_id]) == on_the_old_app(sqlite, case)


@pytest.mark.parametrize("target", ["tools", "graph"])
@each_of("after_another_worker", "shared_state")
def test_a_finished_thread_loads_whole_and_continues(database, threads, case, target):
    def second_turn(name, target):
        thread, old = stopped(database, name, case)
        finished = thread.send(old, YES)
        app = thread.build(case[0], target)
        assert app.get_state(thread.config).values == finished
        assert threads(database).document["threads"] == []
        return ending(thread, app, [ask("#again"), YES])

    assert second_turn("t", target) == second_turn("reference", "library")


def test_a_converted_thread_has_further_turns_and_keeps_its_past(database, threads):
    case, later = CASES["one_worker"], [YES, ask("#again"), YES]
    expected = ending(*stopped(database, "reference", case), later)
    thread, old = stopped(database, "t", case)
    past = [state.config for state in old.get_state_history(thread.config)]
    new = thread.build(case[0], "tools")
    threads(database, "--convert", apps=[new])
    assert ending(thread, new, later) == expected
    assert [state.config for state in new.get_state_history(thread.config)][-len(past) :] == past
