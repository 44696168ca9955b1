"""Readers of the history. A heading without a code is a reader that works as tools."""

import pytest

from tests.codemods.python.couplings.apps import app, cases, ids, readers

RUN = "result = app.invoke(q)\nmessages = result['messages']\n"


@cases("""
# the answer:
print(messages[-1].content, messages[0].content, messages[len(messages) - 1])
# the last AI message:
answer = next(m for m in reversed(messages) if isinstance(m, AIMessage) and m.content)
# printing all:
for m in messages:
    print(m.name, m.type, m.content)
# the supervisor's own messages:
answer = [m for m in messages if m.name == "supervisor"][-1]
# a recent window:
recent = messages[-20:]
# printing the latest:
for m in messages[-3:]:
    m.pretty_print()
# printing the worker's answer by a window: SM204
for m in messages[-4:-3]:
    m.pretty_print()
# the next turn:
app.invoke({"messages": [*messages, question]})
# a worker by name: SM202
answer = [m for m in messages if m.name == "math"]
# a worker by getattr: SM202
answer = [m for m in messages if getattr(m, "name", None) in {"math", "research"}]
# anyone but the supervisor: SM202
answer = [m for m in messages if m.name != "supervisor"]
# a name from an enumeration: SM202
class Agents(Enum):
    MATH = "math"
answer = [m for m in messages if m.name == Agents.MATH.value]
# the authors as data: SM202
used = {m.name for m in messages}
# a dumped message: SM202
answer = [d for d in (m.model_dump() for m in messages) if d["name"] == "math"]
# a filter by name: SM202
answer = filter_messages(messages, include_names=["math"])
# a pattern on the author: SM202
for m in messages:
    match m:
        case AIMessage(name="math"):
            answer = m
# any named AI message: SM202
answers = {m.name: m.content for m in messages if m.name}
# the wording of a handoff: SM203
kept = [m for m in messages if "Successfully transferred" not in m.content]
# the wording in a list: SM203
NOISE = ("Transferring back", "Successfully transferred")
kept = [m for m in messages if not any(words in m.content for words in NOISE)]
# the name of a handoff: SM203
kept = [m for m in messages if not (m.name or "").startswith("transfer_")]
# the metadata of a handoff: SM203
kept = [m for m in messages if not m.response_metadata.get("__is_handoff_back")]
# a fixed offset: SM204
answer = messages[-4].content
# an offset in a constant: SM204
WORKER = -4
def answer():
    return messages[WORKER]
# an offset from the length: SM204
answer = messages[len(messages) - 2]
# an offset from the start: SM204
answer = messages[3]
# an offset into the AI messages: SM204 SM213
answer = [m for m in messages if m.type == "ai"][-2]
# an exact count: SM204
assert len(messages) == 7
# every AI message, joined: SM213
report = "".join(m.content for m in messages if isinstance(m, AIMessage))
# the longest AI message: SM213
answers = [m for m in messages if m.type == "ai"]
best = max(answers, key=lambda m: len(m.content))
""")
def test_history_readers(code, wanted):
    assert ids(readers(app(RUN + code))) == wanted


@cases("""
# the workers' tool calls: SM213
calls = [call["name"] for m in messages for call in getattr(m, "tool_calls", [])]
# a tool's result, parsed: SM213
for m in messages:
    if isinstance(m, ToolMessage):
        rows = json.loads(m.content)
# a tool's result, by name: SM202
rows = [m.content for m in messages if m.name == "run_query"]
# a tool's artifact: SM213
charts = [m.artifact for m in messages if getattr(m, "artifact", None)]
# printing the tool calls:
for m in messages:
    for call in getattr(m, "tool_calls", []):
        print(call["name"])
""")
def test_readers_of_the_full_history(code, wanted):
    assert ids(readers(app(RUN + code, "output_mode='full_history'"))) == wanted


@cases("""
# a hook that looks for a worker: SM202
def hook(state):
    return {"done": any(m.name == "math" for m in state["messages"])}
# a hook that asks who spoke last: SM203
def hook(state):
    return {"back": state["messages"][-1].content.startswith("Successfully transferred back")}
# a hook that reads the worker's answer by offset: SM204
def hook(state):
    return {"answer": state["messages"][-3].content}
# a hook that trims:
def hook(state):
    return {"llm_input_messages": state["messages"][-4:]}
""")
def test_hooks_read_the_history_too(code, wanted):
    assert ids(readers(code + app(options="pre_model_hook=hook"))) == wanted


def test_a_worker_that_reads_another_workers_answer():
    source = """
        from langgraph.graph import StateGraph
        from langgraph_supervisor import create_supervisor

        def write(state):
            return {"notes": [m for m in state["messages"] if m.name == "research"]}

        writer = StateGraph(State).add_node("write", write).compile(name="writer")
        research = StateGraph(State).compile(name="research")
        app = create_supervisor([research, writer], model=model).compile()
        app.invoke(q)
    """
    assert ids(readers(source)) == "SM202"


@pytest.mark.parametrize(("mode", "wanted"), [("full_history", "SM213"), ("last_message", "")])
def test_a_worker_that_reads_the_results_of_another_workers_tools(mode, wanted):
    source = f"""
        from langgraph.graph import StateGraph
        from langgraph_supervisor import create_supervisor

        def write(state):
            return dict(sources=[m.artifact for m in state["messages"] if m.type == "tool"])

        writer = StateGraph(State).add_node("write", write).compile(name="writer")
        app = create_supervisor([research, writer], model=model, output_mode="{mode}").compile()
        app.invoke(q)
    """
    assert ids(readers(source)) == wanted


def test_what_a_worker_attaches_for_an_unseen_reader_gets_a_note():
    source = """
        from langgraph.graph import StateGraph
        from langgraph_supervisor import create_supervisor

        def draw(state):
            return {"messages": [AIMessage("Done.", additional_kwargs={"chart": chart})]}

        artist = StateGraph(State).add_node(draw).compile(name="artist")
        create_supervisor([artist], model=model).compile().invoke(q)
    """
    found = readers(source)
    assert ids(found) == ""
    assert [(note.code.id, note.location.line) for note in found.notes] == [("SM221", 6)]
