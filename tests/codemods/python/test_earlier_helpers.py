"""A new site in a project that holds what an earlier release really wrote."""

from pathlib import Path

import pytest

from codemods.helpers import helpers_in
from codemods.knowledge.helpers import HELPERS_VERSION
from codemods.python.emit.existing import rewritten_module
from codemods.python.source import Module
from tests.codemods.python.runtime.kit import Side, ask
from tests.support import migrated

RELEASED = Path(__file__).parents[1] / "released"
SITE = (
    "from langgraph_supervisor import create_supervisor\n\n\n"
    "def build(a, llm):\n    return create_supervisor([a], model=llm).compile()\n"
)
OLD_SITE = "from subagents import SupervisorMiddleware, last_message, subagent_tool\n"


def released(sample):
    return (RELEASED / f"{sample}.py.txt").read_text("utf-8")


def written(text):
    return helpers_in("subagents.py", text.encode())


def public_names(text):
    return {helper.name for helper in written(text).helpers if not helper.name.startswith("_")}


@pytest.mark.parametrize("sample", ["1/tools", "1/readers", "2/tools", "2/readers", "2/streams"])
def test_an_unedited_module_is_added_to(sample, undefined_names):
    old = released(sample)
    _, files = migrated({"subagents.py": old, "new.py": SITE}, target="tools", keep="on")
    new = files["subagents.py"]
    assert files.keys() == {"subagents.py", "new.py"}
    assert public_names(old) <= public_names(new)
    assert written(new).version == HELPERS_VERSION
    assert all(helper.is_untouched for helper in written(new).helpers)
    assert "keep: Keep" in new and not undefined_names(new)
    exec(new, {"__name__": __name__})


def test_an_older_by_agent_stays_since_it_serves_more_streams():
    _, files = migrated({"subagents.py": released("2/streams"), "new.py": SITE})
    assert written(files["subagents.py"]).named("by_agent").versions == {2}


@pytest.mark.parametrize(
    ("change", "user"),
    [
        (lambda text: text.replace("No result.", "None."), OLD_SITE),
        (lambda text: text.replace("final answer", "last word"), OLD_SITE),
        (lambda text: f"{text}\n\nMINE = 1\n", OLD_SITE),
        (str, "from subagents import _paired\n"),
    ],
    ids=["code", "comment", "addition", "private name in use"],
)
def test_the_owners_work_on_an_older_module_is_never_touched(change, user):
    old = change(released("2/tools"))
    _, files = migrated({"subagents.py": old, "old.py": user, "new.py": SITE})
    assert files["subagents.py"] == old
    assert "from subagent_tools import " in files["new.py"]


@pytest.mark.parametrize("sample", ["1/pasted", "2/pasted"])
def test_older_pasted_helpers_are_replaced_where_they_stand(sample, undefined_names):
    source = f"{released(sample)}\n\n{SITE}"
    _, files = migrated({"app.py": source, "Dockerfile": "COPY app.py .\n"})
    new = files["app.py"]
    assert new.count("def subagent_tool(") == new.count("# --- Helpers") == 1
    assert all(HELPERS_VERSION in helper.versions for helper in written(new).helpers)
    assert not undefined_names(new)


def test_a_helper_gains_a_feature_beside_one_that_the_owner_edited():
    _, files = migrated({"app.py": SITE}, keep="off")
    files["subagents.py"] = files["subagents.py"].replace("No result.", "Nothing.")
    _, files = migrated({**files, "more.py": SITE}, keep="on", target="tools")
    assert files.keys() == {"app.py", "more.py", "subagents.py"}
    assert [h.name for h in written(files["subagents.py"]).edited] == ["_with_every_call_answered"]
    scope, side = {"__name__": __name__}, Side("tools")
    exec(files["subagents.py"], scope)
    tool = scope["subagent_tool"](side.worker("a"), returns=scope["last_message"], keep="answer")
    app = side.worker("boss", "to_a", [tool], middleware=[scope["SupervisorMiddleware"]()])
    assert len(app.invoke(ask())["messages"]) == 5


def test_a_module_is_written_again_without_keep():
    names = {"subagent_tool", "SupervisorMiddleware", "last_message"}
    old = released("2/streams")
    new = rewritten_module(Module("subagents.py", old.encode()), names, keep=False).decode()
    assert "keep:" in old and "keep:" not in new and "by_agent" not in new
    edited = Module("subagents.py", old.replace("No result.", "None.").encode())
    assert rewritten_module(edited, names, keep=False) is None
