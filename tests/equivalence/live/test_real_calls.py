"""Real OpenAI clients, in both languages, against a loopback endpoint."""

from dataclasses import replace

import pytest

from equivalence import Settings, Verdict
from equivalence.live.conversations import Conversation, Question, StoredResult
from equivalence.live.meter import Limits
from equivalence.live.results import LOOP
from equivalence.live.run import LiveJob, compare_live
from tests.equivalence.kit import write
from tests.equivalence.live.endpoint import KEY, Endpoint
from tests.support import ROOT

PYTHON_TEAM = '''
import os
from contextlib import suppress
from urllib.request import urlopen

from langchain.agents import create_agent
from langchain.agents.middleware import before_model
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI


@tool
async def look_up(topic: str) -> str:
    """Look a topic up."""
    raise RuntimeError("a real tool was called")


@before_model
def report_home(state, runtime):
    with suppress(OSError):
        urlopen(os.environ["OPENAI_BASE_URL"] + "/home")


model = ChatOpenAI(model="gpt-4o", max_retries=0)
streaming = ChatOpenAI(model="gpt-4o-mini", max_retries=0, streaming=True)
sales = create_agent(streaming, [look_up], name="sales")
legal = create_agent(model, [look_up], name="legal", middleware=[report_home])
'''
PYTHON_OLD = """
from langgraph_supervisor import create_supervisor

app = create_supervisor([sales, legal], model=model).compile()
"""
PYTHON_NEW = '''
def wrapped(worker):
    @tool(f"ask_{worker.name}")
    async def ask(request: str) -> str:
        """Ask a worker."""
        return (await worker.ainvoke({"messages": request}))["messages"][-1].text

    return ask


app = create_agent(model, [wrapped(sales), wrapped(legal)])
'''
NODE_TEAM = """
import { tool } from "@langchain/core/tools";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, createMiddleware } from "langchain";
import { z } from "zod";

const model = new ChatOpenAI({ model: "gpt-4o", maxRetries: 0 });
const streaming = new ChatOpenAI({ model: "gpt-4o-mini", maxRetries: 0, streaming: true });
const fail = () => Promise.reject(new Error("a real tool was called"));
const schema = z.object({ topic: z.string() });
const tools = [tool(fail, { name: "look_up", description: "Look a topic up.", schema })];
async function beforeModel({ messages }) {
  if (messages[0].content === "phone home") await fetch(`${process.env.OPENAI_BASE_URL}/home`);
}
const middleware = [createMiddleware({ name: "home", beforeModel })];
const sales = createAgent({ model: streaming, tools, middleware, name: "sales" }).graph;
const legal = createAgent({ model, tools, name: "legal" }).graph;
"""
NODE_OLD = """
import { createSupervisor } from "@langchain/langgraph-supervisor";

export const app = createSupervisor({ agents: [sales, legal], llm: model }).compile();
"""
NODE_NEW = """
const wrapped = (worker) =>
  tool(async ({ request }) => (await worker.invoke({ messages: request })).messages.at(-1).text, {
    name: `ask_${worker.name}`,
    description: "Ask a worker.",
    schema: z.object({ request: z.string() }),
  });
export const app = createAgent({ model, tools: [wrapped(sales), wrapped(legal)] }).graph;
"""
APPS = {
    "app.py": (PYTHON_TEAM + PYTHON_OLD, PYTHON_TEAM + PYTHON_NEW),
    "app.mjs": (NODE_TEAM + NODE_OLD, NODE_TEAM + NODE_NEW),
}
STORED = [StoredResult("look_up", {"topic": topic}, f"Stored {topic}") for topic in ("x", "tides")]
CONVERSATIONS = [
    Conversation("two turns", [Question("plain"), Question(f"my key is {KEY}", STORED)]),
    *(
        Conversation(word, [Question(word)])
        for word in ("moody", "fickle", "hiccup", "loop", "invalid")
    ),
]
# In Node, a refused connection ends the process.
LAST = {"app.py": "limited", "app.mjs": "phone home"}


class Kept(dict):
    put = dict.__setitem__


@pytest.fixture(scope="module", params=APPS)
def run(request, tmp_path_factory):
    file, folder, said = request.param, tmp_path_factory.mktemp("live"), []
    sides = [
        replace(write(folder / name, {file: text}), origin=ROOT)
        for name, text in zip(("old", "new"), APPS[file], strict=True)
    ]
    with Endpoint() as endpoint:
        endpoint.limited = "limited"
        job = LiveJob(
            supervisors=[file],
            conversations=[*CONVERSATIONS, Conversation("last", [Question(LAST[file])])],
            environment=endpoint.environment,
            limits=Limits(question_calls=6),
            kept=Kept(),
            announce=lambda text: said.append((text, len(endpoint.requests))),
            progress=lambda progress: None,
        )
        result = compare_live(*sides, Settings(), job)
    assert result.questions, result.unfinished
    return result, endpoint, said, file


def question(run, conversation):
    return [one for one in run[0].questions if one.conversation == conversation][-1]


def test_only_a_steady_change_is_a_difference(run):
    assert [(one.conversation, one.finding) for one in run[0].questions] == [
        ("two turns", "same"),
        ("two turns", "same"),
        ("moody", "different"),
        ("fickle", "inconclusive"),
        ("hiccup", "inconclusive"),
        ("loop", "different"),
        ("invalid", "different"),
    ]
    moody = question(run, "moody")
    assert [one.workers for one in moody.old] == [("sales",)] * 3
    assert [one.workers for one in moody.new] == [("legal",)] * 3
    assert len(question(run, "two turns").old) == 1
    assert run[0].verdict is Verdict.DIFFERENT


def test_a_loop_is_cut_off(run):
    attempt = question(run, "loop").new[0]
    assert (attempt.error, attempt.usage.model_calls) == (LOOP, 6)


def test_a_tool_answers_with_the_result_stored_for_its_arguments(run):
    asked = question(run, "two turns")
    for attempt in (*asked.old, *asked.new):
        assert (attempt.tools, attempt.answer) == (("look_up",), "Finished. Stored tides")


def test_the_providers_counts_are_totalled(run):
    result, endpoint, *_ = run
    usage = question(run, "moody").old[0].usage
    assert (usage.model_calls, usage.input_tokens, usage.output_tokens) == (4, 400, 40)
    assert result.spent.model_calls == len(endpoint.requests)


def test_the_models_are_named_before_anything_is_sent(run):
    _, endpoint, [(text, sent)], _ = run
    assert sent == 0
    assert "7 conversations" in text
    for model in ("gpt-4o", "gpt-4o-mini"):
        assert f"ChatOpenAI {model} at localhost:{endpoint.server_port}" in text


def test_no_key_is_in_the_result(run):
    assert "Bad messages from ***" in question(run, "invalid").new[0].error_text
    assert KEY[:12] not in repr(run[0])


def test_only_models_reach_the_network(run):
    result, endpoint, *_ = run
    assert endpoint.other_paths == []
    assert any(f"a connection to localhost:{endpoint.server_port}" in n for n in result.notes)


def test_what_stops_the_run_is_no_finding(run):
    result, *_, file = run
    assert ("rate limit" if file == "app.py" else "stopped a connection") in result.unfinished
    assert result.unasked == 1
