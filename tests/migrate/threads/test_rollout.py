"""The whole rollout on the code that `apply` writes, with the app loaded as `check` loads it."""

import runpy
import sys

import pytest
from langgraph.types import Command

from tests.codemods.python.runtime.kit import ask

APP = '''\
from langchain.agents import create_agent
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.types import interrupt
from langgraph_supervisor import create_supervisor

done = []


class Model(FakeListChatModel):
    """Calls each tool in `responses` once, and then repeats the last result."""

    def bind_tools(self, tools, **settings):
        return self

    def _generate(self, messages, *args, **kwargs):
        called = [call["name"] for m in messages for call in getattr(m, "tool_calls", [])]
        calls = [{"name": n, "args": {}, "id": n} for n in self.responses if n not in called]
        paid = [m.text for m in messages if "paid" in m.text]
        reply = AIMessage("".join(paid[-1:]), tool_calls=calls[:1])
        return ChatResult(generations=[ChatGeneration(message=reply)])


def reserve():
    """Reserve a seat."""
    done.append("reserve")
    return "reserved"


def pay():
    """Pay, once approved."""
    answer = interrupt("approve?")
    done.append("pay")
    return f"paid {answer}"


booking = create_agent(Model(responses=["reserve", "pay"]), [reserve, pay], name="booking")
travel = create_supervisor(
    [booking], model=Model(responses=["transfer_to_booking"]), supervisor_name="agency"
).compile(name="travel")
workflow = create_supervisor([travel], model=Model(responses=["transfer_to_travel"]))


def build(saver=None):
    return workflow.compile(checkpointer=saver)
'''
THREAD = {"configurable": {"thread_id": "t"}}


@pytest.fixture
def load(sandbox, monkeypatch):
    monkeypatch.syspath_prepend(sandbox.root)
    sandbox.write({"main.py": APP})

    def loaded(database):
        module = runpy.run_path("main.py")
        return module["build"](database.saver), module["done"]

    yield loaded
    sys.modules.pop("subagents", None)


def test_pause_apply_list_convert_resume(database, sandbox, load):
    old, done = load(database)
    old.invoke(ask(), THREAD)
    assert done == ["reserve"]
    assert sandbox.migrate("apply").status == 0
    assert "langgraph_supervisor" not in (sandbox.root / "main.py").read_text()

    listed = sandbox.migrate("threads", database.location)
    assert (listed.status, "t: paused in travel > booking" in listed.out) == (1, True)
    converted = sandbox.migrate(
        "threads", database.location, "--convert", "--python", sys.executable
    )
    assert (converted.status, converted.err) == (0, "")
    assert sandbox.migrate("threads", database.location).status == 0

    new, done = load(database)
    (interrupt,) = new.get_state(THREAD).interrupts
    assert interrupt.value == "approve?"
    assert f"is now {interrupt.id}" in converted.out
    assert new.invoke(Command(resume="in full"), THREAD)["messages"][-1].text == "paid in full"
    assert done == ["pay"]


def test_an_app_that_does_not_load(sqlite, sandbox, load):
    load(sqlite)[0].invoke(ask(), THREAD)
    failure = "def Model(**_): raise OSError('no postgresql://app:hunter2@127.0.0.1')\ndef reserve"
    sandbox.write({"main.py": APP.replace("def reserve", failure)})
    rows = sqlite.rows()
    result = sandbox.migrate("threads", sqlite.location, "--convert", "--python", sys.executable)
    assert (result.status, sqlite.rows()) == (2, rows)
    assert "main.py:" in result.err
    assert "no postgresql://app:***@127.0.0.1" in result.err
