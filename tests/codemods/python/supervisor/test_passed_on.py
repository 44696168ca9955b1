"""A factory that passes on `**options` gets only what its callers give."""

import pytest

from tests.support import codes_of, migrated

FACTORY = """\
from langgraph_supervisor import create_supervisor


def lead(**options):
    return create_supervisor([a], model=m, **options).compile()


"""


def test_the_callers_keys_are_spelled_out():
    callers = 'lead(prompt="a")\nlead(prompt="b", output_mode="full_history", colour=1)\n'
    plan, files = migrated({"app.py": FACTORY + callers})
    assert 'system_prompt=options["prompt"]' in files["app.py"]
    assert 'returns_for(options.get("output_mode", "last_message"))' in files["app.py"]
    assert "SM120" not in codes_of(plan) and "PreModelHook" not in files["subagents.py"]


def test_a_prompt_that_one_caller_makes_with_a_function_is_the_whole_input():
    _, files = migrated({"app.py": FACTORY + 'lead(prompt="a")\nlead(prompt=lambda state: [])\n'})
    assert 'ModelInput(options["prompt"])' in files["app.py"]


@pytest.mark.parametrize(
    "callers",
    ["", "register(lead)\nlead()\n", "lead(**load())\n", "lead()\nlead(state_schema=State)\n"],
    ids=["none", "handed on", "unknown mapping", "optional schema"],
)
def test_options_that_cannot_all_be_seen_are_translated_at_run_time(callers):
    assert "SM120" in codes_of(migrated({"app.py": FACTORY + callers})[0])


@pytest.mark.parametrize("extra", ["", ", tools=[search]"])
def test_comments_and_prose_change_nothing(extra):
    app = FACTORY.replace(", **options", extra).replace("**options", "")
    words = "recursion_limit RemoteGraph handle_tool_errors create_handoff_tool app.ainvoke("
    noise = f'# {words}\nHELP = "{words}"\n'
    plain, noisy = migrated({"app.py": app})[1], migrated({"app.py": app + noise})[1]
    assert noisy == {**plain, "app.py": plain["app.py"] + noise}


def test_a_comment_does_not_make_task_functions_async():
    app = FACTORY.replace(", **options", "").replace("**options", "")
    new = migrated({"app.py": app + "# async def later(): ...\n"}, context="task", keep="off")[1]
    assert "    def ask(" in new["app.py"] and "await" not in new["app.py"]
