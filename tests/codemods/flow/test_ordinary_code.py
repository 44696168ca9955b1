"""Ordinary ways to the answer and ordinary dumps, each beside its nearest harmful neighbour."""

import json

import pytest

from tests.codemods.flow.apps import WORKERS, app, cases, form, forms
from tests.codemods.rules import apps
from tests.support import migrated

RUN = "result = app.invoke(q)\nfound = result['messages']\n"


@cases("""
# pop: tools
send(found.pop().content)
# pop, twice: graph
found.pop()
send(found.pop().content)
# pop, then the end: graph
found.pop()
send(found[-1])
# pop, in a loop: graph
while found:
    send(found.pop())
# the end, once it is deleted: graph
del found[-1]
send(found[-1])
# a position that a library takes: graph
send(nth(found, -4))
# neighbours: graph
send([b for a, b in zip(found, found[1:]) if a.name == "math"])
# a table by author: keep
print({m.name: m.content for m in found}["math"])
# the number of authors: keep
send(len({m.name for m in found}))
# the number of messages, which keep= changes too: tools
send(len(found))
# an edit of each message: keep
for m in found:
    m.content = ""
# a dump that blanks tools: keep
for m in found:
    print(m.content if m.type == "ai" else "")
# a pool: tools
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor() as pool:
    send(pool.submit(app.invoke, q).result()["messages"][-1])
# a slice of one: tools
send(found[-1:])
# the end of a slice without the end: graph
send(found[:-1][-1])
# the rest of a pattern: tools
*_, last = found
send(last)
# the first, backwards: tools
send(list(reversed(found))[0], found[::-1][0], next(reversed(found)))
# the second, backwards: graph
send(found[::-1][1])
# an iterator that is used twice: graph
backwards = reversed(found)
next(backwards)
send(next(backwards))
# the last AI message: tools
said = [m.content for m in found if isinstance(m, AIMessage)]
send(said[-1] if said else "")
# the first AI message: keep
print(next(m for m in found if m.type == "ai"))
# every AI message: keep
print([m.content for m in found if m.type == "ai"])
# the last message that is no tool's: tools
send(list(filter(lambda m: m.type != "tool", found))[-1])
# the last one wins: tools
for m in found:
    if m.type == "ai":
        answer = m.content
send(answer)
# they add up: keep
for m in found:
    if m.type == "ai":
        answer += m.content
send(answer)
# the last question: tools
for m in reversed(found):
    if isinstance(m, HumanMessage):
        send(m.content)
        break
# all since the last question: keep
for m in reversed(found):
    if isinstance(m, HumanMessage):
        break
    send(m.content)
# zip and sorted: tools
for _, one in sorted(zip(questions, app.batch(questions)), key=lambda pair: pair[0]):
    send(one["messages"][-1])
# sorted messages: keep
print(sorted(found, key=lambda m: m.id)[-1])
# the longest text: keep
print(max((m.content for m in found), key=len))
# the last few in a deque: graph
from collections import deque
send(deque(result["messages"], maxlen=4)[0].content)
# the last few in a deque, by position: graph
from collections import deque
send(deque(result["messages"], 4).popleft().content)
# all in a deque: keep
from collections import deque
send([m.content for m in deque(result["messages"])])
# itemgetter: tools
from operator import itemgetter
send(itemgetter(-1)(itemgetter("messages")(result)))
# itemgetter, by position: graph
from operator import itemgetter
send(list(map(itemgetter(-4), [found])))
# any one message: graph
print(found[chosen].content)
# a thread: tools
send(asyncio.run(asyncio.to_thread(app.invoke, q))["messages"][-1])
# a dependency: tools
from fastapi import Depends
def team():
    return app
@server.post("/")
def chat(graph=Depends(team)):
    return graph.invoke(q)["messages"][-1]
# a dependency that holds it: graph
from fastapi import Depends
def teams(request):
    yield {"desk": app}
@server.post("/")
def chat(graphs: Annotated[dict, Depends(teams)]):
    return graphs["desk"].invoke(q)["messages"][-4]
# a test that it answers: tools
assert len(found) >= 2 and "messages" in result and found[-1].content
# a test of the whole result: keep
import unittest
class Desk(unittest.TestCase):
    def test(self):
        self.assertEqual(result, expected)
# a dump with labels: tools
for m in found:
    if isinstance(m, HumanMessage):
        role = "You"
    else:
        role = m.name
    if m.content:
        print(f"{role}: {m.content[:80]}")
    for call in getattr(m, "tool_calls", []):
        print(call["name"])
# a dump in a function: tools
def show(m):
    if getattr(m, "tool_calls", None):
        print(m.tool_calls)
    else:
        print(m.type, m.content)
for m in found:
    show(m)
# a dump that hides tools: keep
for m in found:
    if m.type == "tool":
        continue
    print(m.content)
# a dump that counts: keep
for m in found:
    if m.name == "math":
        asked = True
    print(m.content)
send(asked)
# a dump that acts: keep
for m in found:
    if m.name == "math":
        bill()
    print(m.content)
# the labels alone: keep
print([m.name for m in found])
# the new turn: tools
before = len(found)
for m in app.invoke(q)["messages"][before:]:
    m.pretty_print()
""")
def test_readers_of_a_result(code, wanted):
    assert form(app(RUN + code)) == wanted


SCRIPTS = """
tools: send(found.filter(isAIMessage).map((m) => m.text).pop());
tools: send([...found].reverse().find((m) => m instanceof AIMessage));
keep: send(found.find((m) => m instanceof AIMessage));
graph: found.length -= 1; send(found.at(-1));
graph: send(found.splice(-4, 1));
graph: while (found.length) send(found.pop());
graph: send(found.slice(0, -1).pop());
tools: for (let i = found.length - 1; i >= 0; i--) if (found[i].type === "ai") return found[i];
keep: for (let i = found.length - 1; i >= 0; i--) if (found[i].name) return f(found[i]);
keep: for (const m of found.toReversed()) switch (m.type) { case "ai": send(m); break; }
keep: for (const m of found) switch (m.type) { case "ai": case "tool": case "human": send(m); }
tools: found.forEach((m) => console.log(m.type === "ai" ? "AI" : "other", m.content));
keep: console.log(found.reduce((sum, m) => sum + m.usage_metadata.total_tokens, 0));
tools: expect(found.length).toBeGreaterThan(0);
graph: expect(found).not.toHaveLength(7);
keep: expect(found).toMatchSnapshot();
"""


@pytest.mark.parametrize("line", SCRIPTS.strip().splitlines())
def test_readers_of_a_result_in_a_script(line):
    wanted, _, code = line.partition(": ")
    run = 'import { isAIMessage } from "@langchain/core/messages";\n'
    run += "const found = (await app.invoke(ask)).messages;\n"
    assert apps.form("typescript", run + code) == wanted


LAST = "last = None\nfor update in app.stream(q):\n    last = update\n"
ANSWER = "send(last['supervisor']['messages'][-1])\n"


@pytest.mark.parametrize(
    ("code", "options", "is_rewritten"),
    [
        (LAST + ANSWER, "", True),
        (f"{LAST}if 'supervisor' in last: send(last.get('supervisor')['messages'][-1])", "", True),
        (f"last = list(app.stream(q))[-1]\n{ANSWER}", "", True),
        (f"if ready:\n for last in app.stream(q): print(last)\n {ANSWER}", "", True),
        (LAST + ANSWER, "tools=[clock]", False),
        (LAST + ANSWER, "response_format=Form", False),
        (f"{LAST}    if tired: break\n{ANSWER}", "", False),
        (f"{LAST}    send('math' in update)\n{ANSWER}", "", False),
        (f"{LAST}last = last or cached\n{ANSWER}", "", False),
        (f"{LAST}print(last['supervisor']['messages'])", "", False),
        (f"{LAST}send(last['supervisor']['plan'])", "", False),
    ],
)
def test_the_last_update_is_renamed_only_where_that_is_certain(code, options, is_rewritten):
    plan, files = migrated({"main.py": app(code, options)})
    assert apps.form_of(plan.sites[0]) == ("tools" if is_rewritten else "by_agent")
    assert ("'model'" in files["main.py"]) == is_rewritten
    assert ("'supervisor'" not in files["main.py"]) == is_rewritten


@cases("""
# all of them: tools
return {"messages": [llm.bind_tools(tools).invoke([rules, *state["messages"]])]}
# some of them: keep
return {"messages": [llm.invoke([m for m in state["messages"] if m.type != "tool"])]}
# as text: keep
return {"messages": [llm.invoke(f"Answer: {state['messages']}")]}
# under another key: keep
return {"seen": state["messages"]}
# the user's, which such a worker may write: keep
send([m for m in state["messages"] if m.type == "human"])
""")
def test_a_node_that_hands_the_messages_on(code, wanted):
    source = f"""{WORKERS}from langchain_openai import ChatOpenAI
llm = ChatOpenAI()
def node(state):
    {code}
worker = StateGraph(State).add_node(node).compile(name="own")
create_supervisor([worker], model=model).compile().invoke(q)
"""
    assert form(source) == wanted


def test_the_reason_is_the_reader_nearest_to_the_output():
    helper = "def label(m):\n    return 'you' if m.type == 'human' else 'bot'\n"
    code = f"from helper import label\n{RUN}send([label(m) for m in found if m.name == 'math'])"
    (site,) = migrated({"main.py": app(code), "helper.py": helper})[0].sites
    assert "`m.name == 'math'` reads the authors" in site.reason


def test_the_reason_is_not_the_code_for_another_mode_of_the_stream():
    code = """
for mode, chunk in app.stream(q, stream_mode=["updates", "values"]):
    if mode == "values":
        send(chunk["messages"][-1].text)
    else:
        print(list(chunk.keys()))
"""
    (site,) = migrated({"main.py": app(code)})[0].sites
    assert "chunk.keys()" in site.reason


def test_a_notebook_shows_the_value_of_a_cell():
    sources = (app(RUN), "[m.content for m in found if m.type == 'ai']")
    cells = [{"cell_type": "code", "source": text.splitlines(True)} for text in sources]
    assert forms({"demo.ipynb": json.dumps({"cells": cells, "nbformat": 4}, indent=1)}) == ["keep"]
