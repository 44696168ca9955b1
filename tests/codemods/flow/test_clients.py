"""Clients of a served graph, in its language and in the other."""

import json

import pytest

from tests.codemods.rules.apps import form

PYTHON = "from langgraph_sdk import get_client\nclient = get_client()\n"
SCRIPT = """import { Client } from "@langchain/langgraph-sdk";
import { useStream } from "@langchain/langgraph-sdk/react";
const client = new Client();
"""
PYTHON_CLIENTS = """
graph: client.runs.wait(t, "desk", interrupt_before=["math"])
graph: client.runs.create(t, assistant, interrupt_after=["math"])
keep: client.runs.wait(t, "other", interrupt_before=["math"])
graph: client.runs.wait(t, "desk", command={"goto": "math"})
graph: client.threads.update_state(t, values, as_node="supervisor")
graph: client.threads.get_state(t, subgraphs=True)
graph: show(client.threads.get_state(t)["values"]["messages"][-4])
graph: for event, data in client.runs.stream(t, "desk", stream_mode="updates"): show(data["math"])
keep: show(client.runs.wait(t, "desk")["messages"])
graph: from langgraph.pregel.remote import RemoteGraph as R; R("desk").invoke(q)["messages"][-4]
"""
SCRIPT_CLIENTS = """
graph: await client.runs.wait(t, "desk", { interruptBefore: ["math"] });
graph: await client.threads.updateState(t, { values, asNode: "supervisor" });
graph: for await (const p of client.runs.stream(t, id, { streamMode: ["updates"] })) f(p.data.math);
keep: show(useStream({ assistantId: "desk" }).messages.filter((m) => m.type === "ai"));
graph: const typed = useStream<State>; show(typed({ assistantId: "desk" }).messages.at(-4));
graph: useStream({ assistantId: "desk", onUpdateEvent: (update) => show(update.math) });
graph: useContext(Thread).submit(input, { interruptBefore: ["math"] });
graph: show(useStream({}).getMessagesMetadata(m).streamMetadata.langgraph_node);
"""


def served_form(language, client_path, client):
    entry = "./main.py:app" if language == "python" else "./main.ts:app"
    others = {"langgraph.json": json.dumps({"graphs": {"desk": entry}}), client_path: client}
    return form(language, "" if language == "python" else "export { app };", others)


@pytest.mark.parametrize("language", ["python", "typescript"])
@pytest.mark.parametrize("line", PYTHON_CLIENTS.strip().splitlines())
def test_a_python_client(line, language):
    wanted, _, code = line.partition(": ")
    assert served_form(language, "chat.py", PYTHON + code) == wanted


@pytest.mark.parametrize("language", ["python", "typescript"])
@pytest.mark.parametrize("line", SCRIPT_CLIENTS.strip().splitlines())
def test_a_script_client(line, language):
    wanted, _, code = line.partition(": ")
    assert served_form(language, "web/chat.tsx", SCRIPT + code) == wanted
