"""Readers of the history."""

from tests.codemods.flow.apps import app, cases, form

RUN = "result = app.invoke(q)\nmessages = result['messages']\n"


@cases("""
# the answer: tools
print(messages[-1].content, messages[0].content, messages[len(messages) - 1])
# the last AI message: keep
answer = next(m for m in reversed(messages) if isinstance(m, AIMessage) and m.content)
# printing all: tools
for m in messages:
    print(m.name, m.type, m.content)
# the supervisor's own messages: keep
answer = [m for m in messages if m.name == "supervisor"][-1]
# a recent window: keep
recent = messages[-20:]
# printing the latest: graph
for m in messages[-3:]:
    m.pretty_print()
# printing the worker's answer by a window: graph
for m in messages[-4:-3]:
    m.pretty_print()
# the next turn: tools
app.invoke({"messages": [*messages, question]})
# a worker by name: keep
answer = [m for m in messages if m.name == "math"]
# a worker by getattr: keep
answer = [m for m in messages if getattr(m, "name", None) in {"math", "research"}]
# anyone but the supervisor: keep
answer = [m for m in messages if m.name != "supervisor"]
# a name from an enumeration: keep
class Agents(Enum):
    MATH = "math"
answer = [m for m in messages if m.name == Agents.MATH.value]
# the authors as data: keep
send({m.name for m in messages})
# a dumped message: keep
answer = [d for d in (m.model_dump() for m in messages) if d["name"] == "math"]
# a filter by name: keep
answer = filter_messages(messages, include_names=["math"])
# a pattern on the author: keep
for m in messages:
    match m:
        case AIMessage(name="math"):
            answer = m
# any named AI message: keep
answers = {m.name: m.content for m in messages if m.name}
# the wording of a handoff: keep
kept = [m for m in messages if "Successfully transferred" not in m.content]
# the wording in a list: keep
NOISE = ("Transferring back", "Successfully transferred")
kept = [m for m in messages if not any(words in m.content for words in NOISE)]
# the name of a handoff: keep
kept = [m for m in messages if not (m.name or "").startswith("transfer_")]
# the metadata of a handoff: keep
send([m for m in messages if not m.response_metadata.get("__is_handoff_back")])
# a fixed offset: graph
answer = messages[-4].content
# an offset in a constant: graph
WORKER = -4
def answer():
    return messages[WORKER]
# an offset from the length: graph
answer = messages[len(messages) - 2]
# an offset that is negated: graph
BACK = 4
answer = messages[-BACK]
# an offset that comes from elsewhere: graph
answer = messages[len(messages) - settings.back]
# an offset in two steps: graph
last = len(messages) - 1
answer = messages[last - 1]
# a few messages, counted by a constant: graph
FEW = 3
send(messages[-FEW:])
# a window of unknown size: keep
send(messages[-settings.window :])
# an offset into a turn: graph
before = len(app.get_state(config).values["messages"])
answer = messages[before + 3]
# a turn without its question: keep
before = len(app.get_state(config).values["messages"])
send(messages[before + 1 :])
# the message after one that a search found: graph
for i, m in enumerate(reversed(messages)):
    if isinstance(m, ToolMessage):
        found = len(messages) - 1 - i
answer = messages[found + 1]
# a position that comes from elsewhere: graph
answer = messages[settings.position]
# the message of the round before: graph
previous = None
for m in messages:
    if m.name == "math":
        send(previous)
    previous = m
# every position in turn: keep
send([messages[i].name for i in range(len(messages))])
# a counter from the start: keep
i = 0
while messages[i].name != "math":
    i += 1
# a search with a counter: keep
i = len(messages) - 1
while messages[i].name != "math":
    i -= 1
# an offset from the start: graph
answer = messages[3]
# an offset into the AI messages: graph
answer = [m for m in messages if m.type == "ai"][-2]
# an exact count: graph
assert len(messages) == 7
# every AI message, joined: keep
print("".join(m.content for m in messages if isinstance(m, AIMessage)))
# the longest AI message: keep
answers = [m for m in messages if m.type == "ai"]
best = max(answers, key=lambda m: len(m.content))
""")
def test_history_readers(code, wanted):
    assert form(app(RUN + code)) == wanted


@cases("""
# the workers' tool calls: keep
calls = [call["name"] for m in messages for call in getattr(m, "tool_calls", [])]
# a tool's result, parsed: keep
for m in messages:
    if isinstance(m, ToolMessage):
        rows = json.loads(m.content)
# a tool's result, by name: keep
rows = [m.content for m in messages if m.name == "run_query"]
# a tool's artifact: keep
charts = [m.artifact for m in messages if getattr(m, "artifact", None)]
# printing the tool calls: keep
for m in messages:
    for call in getattr(m, "tool_calls", []):
        print(call["name"])
""")
def test_readers_of_the_full_history(code, wanted):
    assert form(app(RUN + code, "output_mode='full_history'")) == wanted


@cases("""
# a hook that looks for a worker: keep
def hook(state):
    return {"done": any(m.name == "math" for m in state["messages"])}
# a hook that asks who spoke last: graph
def hook(state):
    return {"back": state["messages"][-1].content.startswith("Successfully transferred back")}
# a hook that reads the worker's answer by offset: graph
def hook(state):
    return {"answer": state["messages"][-3].content}
# a hook that trims: graph
def hook(state):
    return {"llm_input_messages": state["messages"][-4:]}
""")
def test_hooks_read_the_history_too(code, wanted):
    assert form(code + app(options="pre_model_hook=hook")) == wanted
