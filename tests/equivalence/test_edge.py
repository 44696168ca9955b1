"""The app's own scripts, commands and modules are run on both sides."""

import pytest

from equivalence import Settings, Verdict, compare_with_baseline, containment, record
from migrate.check.trees import side_at
from tests.equivalence.kit import TEAM, compare, only, require, write

STREAMING = """
class Streaming(Model):
    def _stream(self, *args, **kwargs):
        raise RuntimeError("a real model was called")

model = Streaming()
"""
OLD_GRAPH = f"""
from langgraph_supervisor import create_supervisor
from team import *
{STREAMING}
app = create_supervisor([orders, refunds], model=model).compile()
ASK = {{"messages": "Where is it?"}}
"""
# As LangChain's guide has it: the workers' messages leave the conversation.
NEW_GRAPH = f'''
from team import *
{STREAMING}
def transfer_to_orders(request: str):
    """Ask about orders."""
    return orders.invoke({{"messages": request}})["messages"][-1].text

def transfer_to_refunds(request: str):
    """Ask about refunds."""
    return refunds.invoke({{"messages": request}})["messages"][-1].text

app = create_agent(model, [transfer_to_orders, transfer_to_refunds], name="supervisor")
ASK = {{"messages": "Where is it?"}}
'''
PASSWORD = "swordfish"
SCRIPTS = {
    "answer.py": "print(app.invoke(ASK)['messages'][-1].text)",
    "bubbles.py": "print([m.text for m in app.invoke(ASK)['messages'] if m.type == 'ai'])",
    "chat.py": """
while True:
    try:
        question = input("You: ")
        print(question, [m.text for m in app.invoke({"messages": question})["messages"]][-2])
    except Exception as error:
        print("Sorry.")
""",
    "count.py": """
import logging, os
os.mkdir("reports")
print("Request", os.urandom(8).hex(), "begins")
if "orders" in app.nodes:  # As the library does, about a key that it does not know.
    warning = logging.LogRecord("langgraph", 30, os.__file__, 1, "Task supervisor", (), None)
    logging.getLogger("langgraph").handle(warning)
print("swordfish", len(app.invoke(ASK)["messages"]), "messages")
""",
    "dump.py": "for message in app.invoke(ASK)['messages']:\n    message.pretty_print()",
    "gate.py": "raise SystemExit(3 if len(app.invoke(ASK)['messages']) > 6 else 0)",
    "index.py": "print(app.invoke(ASK)['messages'][8].type)",
    "inspect_it.py": "if __name__ == '__main__':\n    print(app.nodes['orders'])",
    "nodes.py": "for update in app.stream(ASK, stream_mode='updates'):\n    print(*update)",
    "tokens.py": """
import asyncio

async def main():
    async for event in app.astream_events(ASK):
        if event["event"] == "on_chat_model_stream":
            print(event["metadata"]["checkpoint_ns"].partition(":")[0], event["data"]["chunk"].text)

asyncio.run(main())
""",
    "unfinished.py": "app.invoke(ASK)\n__import__('os').system('true')",
}
FILES = {
    "team.py": TEAM,
    **{name: f"from graph import ASK, app\n{source}\n" for name, source in SCRIPTS.items()},
    "routes.py": "from graph import app\n\ndef chat(text):\n    return app.invoke(text)\n",
    "legacy.py": "from graph import create_supervisor\n",
    "broken.py": "import graph, not_installed\n",
    "study.ipynb": (
        '{"cells": [{"cell_type": "code", "source": "from graph import *\\n'
        "[m.text for m in app.invoke(ASK)['messages'] if m.name == 'orders']\"}]}"
    ),
}
DIFFERENCES = {
    "bubbles.py:output:gone": "bubbles.py no longer shows orders's answer, refunds's answer.",
    "chat.py:output:appears": "chat.py now shows refunds's answer.",
    "gate.py:exit-status": "gate.py does not end as it did.",
    "index.py:exit-status": "index.py does not end as it did.",
    "inspect_it.py:exit-status": "inspect_it.py does not end as it did.",
    "nodes.py:output:names": "nodes.py no longer names orders, refunds, supervisor.",
    "study.ipynb:output:gone": "study.ipynb no longer shows orders's answer.",
    "tokens.py:output:names": "tokens.py no longer names supervisor.",
}


def not_checked(result, kind):
    return [name for one in result.not_checked if one.kind == kind for name in one.names]


def blocking(result):
    return [one.text for one in result.not_checked if one.blocks]


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    sides = ({**FILES, "graph.py": graph} for graph in (OLD_GRAPH, NEW_GRAPH))
    with only("direct answer"):
        return compare(tmp_path_factory.mktemp("edge"), *sides, accept=("nodes.py:*",))


def test_what_a_script_shows_and_how_it_ends_must_stay(result):
    assert {one.id: one.text for one in result.differences} == DIFFERENCES
    assert [one.id for one in result.differences if one.accepted] == ["nodes.py:output:names"]
    endings = {one.id: (one.old, one.new) for one in result.differences}
    assert endings["gate.py:exit-status"] == ("exit status 3", "exit status 0")
    assert endings["index.py:exit-status"][1] == "IndexError: list index out of range (index.py:2)"


def test_other_changes_are_a_short_diff_without_noise(result):
    changes = {one.subject: one.diff for one in result.expected_changes}
    assert changes.keys() == {"count.py", "dump.py", "nodes.py"}
    assert changes["count.py"] == "-… 12 messages\n+… 6 messages"
    assert len(changes["dump.py"].splitlines()) == 10 and "Transferring" not in changes["dump.py"]


def test_a_module_that_no_longer_imports_is_named_with_what_it_lacks(result):
    (failure,) = result.failures
    assert (failure.where, failure.verdict) == ("legacy.py:1", Verdict.DIFFERENT)
    assert "cannot import name 'create_supervisor'" in failure.why


def test_what_never_ran_is_listed(result):
    assert not_checked(result, "readers") == ["routes.py:4", "unfinished.py:2"]
    (script,) = not_checked(result, "scripts")
    assert (
        script.startswith("unfinished.py (PermissionError: migrate check stopped")
        and "unfinished.py:3" in script
    )
    assert not_checked(result, "modules") == ["broken.py"]


SERVER = """
import http.server, threading, urllib.request
from graph import ASK, app

class Chat(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        bubbles = [m.text for m in app.invoke(ASK)["messages"] if m.type == "ai"]
        self.wfile.write(f"HTTP/1.0 200 OK\\n\\n{bubbles}".encode())

def ask():
    server = http.server.HTTPServer(("127.0.0.1", 0), Chat)
    threading.Thread(target=server.handle_request).start()
    print(urllib.request.urlopen(f"http://127.0.0.1:{server.server_port}").read())
"""


def test_a_command_has_this_sides_python_and_a_loopback_of_its_own(tmp_path):
    require(containment.without_network(), "network namespaces")
    client, failing = "true && python -c 'import server; server.ask()'", "echo no tests; exit 5"
    files = {"team.py": TEAM, "server.py": SERVER}
    sides = ({**files, "graph.py": graph} for graph in (OLD_GRAPH, NEW_GRAPH))
    with only("direct answer"):
        result = compare(tmp_path, *sides, run=(client, "grep -q create_agent graph.py", failing))
    assert [one.id for one in result.differences] == [f"{client}:output:gone"]
    assert not_checked(result, "readers") == []
    fails = "The command `{}` cannot be compared: it fails on the old side (exit status {})."
    assert blocking(result) == [
        fails.format("grep -q create_agent graph.py", "1"),
        fails.format(failing, "5: no tests"),
    ]


def test_a_baseline_holds_the_output_and_the_imports_but_runs_no_command_by_itself(tmp_path):
    files = {name: FILES[name] for name in ("team.py", "bubbles.py", "count.py", "legacy.py")}
    old = write(tmp_path / "old", {**files, "graph.py": OLD_GRAPH}).folder
    new = write(tmp_path / "new", {**files, "graph.py": NEW_GRAPH})
    noting = Settings(run=("echo '# ran' >> team.py",))
    with only("direct answer"):
        text, _ = record(side_at(old), noting)
        result = compare_with_baseline(text, new, Settings(run=("true",)))
    assert [one.id for one in result.differences] == ["bubbles.py:output:gone"]
    assert not result.expected_changes and PASSWORD not in text
    assert [one.where for one in result.failures] == ["legacy.py:1"]
    assert blocking(result) == ["The command `true` cannot be compared: it is not in the baseline."]
    assert ["# ran" in (one / "team.py").read_text() for one in (old, new.folder)] == [True, False]
