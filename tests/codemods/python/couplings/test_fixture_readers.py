"""The fixtures' readers, run: each gives the same before and after, but not as tools."""

import asyncio
import importlib
import inspect
import runpy
import sys

import langchain_openai
import pytest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool

from tests.codemods.python.runtime.kit import THREAD, ask, outline
from tests.support import FIXTURES, files_in, migrated

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


class Thorough(BaseChatModel):
    """Calls the first tool that the conversation has not called yet, or else answers."""

    @property
    def _llm_type(self):
        return "thorough"

    def bind_tools(self, tools, **settings):
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools])

    def _generate(self, messages, stop=None, run_manager=None, tools=(), **settings):
        called = {call["name"] for m in messages for call in getattr(m, "tool_calls", ())}
        left = sorted(
            (tool["function"] for tool in tools if tool["function"]["name"] not in called),
            key=lambda tool: tool["name"],
        )
        reply = AIMessage(f"Done, as told: {messages[0].text}")
        for tool in left[:1]:
            arguments = dict.fromkeys(tool["parameters"].get("properties", ()), "Ghent")
            reply = AIMessage(
                "", tool_calls=[{"name": tool["name"], "args": arguments, "id": tool["name"]}]
            )
        return ChatResult(generations=[ChatGeneration(message=reply)])


@pytest.fixture
def run_in(monkeypatch):
    """Calls `use` while the folder's modules can be imported."""
    monkeypatch.setattr(langchain_openai, "ChatOpenAI", lambda **_: Thorough())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(folder, use):
        with monkeypatch.context() as patch:
            patch.syspath_prepend(folder)
            try:
                return use(folder)
            finally:
                for path in folder.glob("*.py"):
                    sys.modules.pop(path.stem, None)

    return run


def streamed(function):
    async def collect(_):
        result = getattr(importlib.import_module("server"), function)(ask())
        if inspect.isasyncgen(result):
            return [item async for item in result]
        return (state := await result) and outline(state["messages"])

    return lambda folder: asyncio.run(collect(folder))


def planned(part):
    return lambda _: importlib.import_module("app").plan("Ghent")[part]


def declined(_):
    module = importlib.import_module("app")
    paused = outline(module.app.invoke(ask(), THREAD)["messages"])
    assert module.app.get_state(THREAD).next == ("hotels",)
    waiting = [state.next for state in module.waiting_workers(THREAD)]
    return paused, waiting, outline(module.decline(THREAD)["messages"])


def routed(_):
    app = importlib.import_module("app").app
    path = [node for update in app.stream(ask(), THREAD) for node in update]
    assert {"triage", "claims", "audit"} <= set(path)
    memory = app.get_state({"configurable": {**THREAD["configurable"], "checkpoint_ns": "claims"}})
    return sorted(path), outline(memory.values["messages"])


READERS = {
    "SM201": ("stream-readers", streamed("progress")),
    "SM212": ("stream-readers", streamed("supervisor_tokens")),
    "SM214": ("stream-readers", streamed("final_state")),
    "SM202": ("history-readers", planned("flight")),
    "SM203": ("history-readers", planned("transcript")),
    "SM204": ("history-readers", planned("last_report")),
    "SM213": ("history-readers", planned("searches")),
}
STRUCTURES = {
    "SM205 SM206 SM207": ("paused-nodes", declined),
    "SM208 SM209 SM210 SM211": ("own-routes", routed),
}


def each(table):
    return pytest.mark.parametrize(("shape", "use"), table.values(), ids=table)


@each(READERS | STRUCTURES)
def test_the_graph_target_gives_a_reader_what_it_got(run_in, shape, use):
    expected = run_in(FIXTURES / shape / "before", use)
    assert expected
    assert run_in(FIXTURES / shape / "after", use) == expected


@each(READERS)
def test_tools_would_give_it_something_else(run_in, tmp_path, shape, use):
    _, files = migrated(files_in(FIXTURES / shape / "before"), target="tools")
    for path, text in files.items():
        (tmp_path / path).write_bytes(text if isinstance(text, bytes) else text.encode())
    assert run_in(tmp_path, use) != run_in(FIXTURES / shape / "before", use)


@each(STRUCTURES)
def test_tools_cannot_be_forced_on_a_structure(shape, use):
    plan, _ = migrated(files_in(FIXTURES / shape / "before"), target="tools")
    assert [site.target for site in plan.sites] == [None]


def test_a_rewritten_reader_prints_the_same_answer(run_in, capsys):
    def answer(folder):
        runpy.run_path(str(folder / "app.py"), run_name="__main__")
        return capsys.readouterr().out.splitlines()[-1]

    answers = [run_in(FIXTURES / "last-update" / side, answer) for side in ("before", "after")]
    assert answers == ["Done, as told: You plan trips."] * 2
