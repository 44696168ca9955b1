"""Code that relies on the nodes themselves: pauses, state, edges, jumps and memory."""

from tests.codemods.python.couplings.apps import WORKERS, app, cases, ids, readers, team


@cases("""
# a pause when compiling: SM205
builder.compile(interrupt_before=["math"])
# a pause when running: SM205
builder.compile().invoke(q, interrupt_after=["math"])
# a pause among options: SM205
options = {"checkpointer": saver}
if careful:
    options["interrupt_before"] = ["math"]
builder.compile(**options)
# a pause that a caller passes: SM205
def build(**options):
    return builder.compile(**options)
build(interrupt_before=["math"])
# a pause in a list that grows: SM205
pauses = []
pauses.append("math")
builder.compile(interrupt_before=pauses)
# a pause in a list that is added to: SM205
pauses = []
pauses += ["math"]
builder.compile(interrupt_before=pauses)
# a pause that is set afterwards: SM205
app = builder.compile()
app.interrupt_before_nodes = ["math"]
# no pause:
builder.compile(interrupt_before=[], interrupt_after=None)
# a pause that no caller asks for:
def build(pauses=None):
    return builder.compile(interrupt_before=pauses)
build()
# a node: SM208
builder.add_node("audit", audit)
# an edge from another function: SM208
def extend(graph):
    graph.add_edge("math", "research")
extend(builder)
""")
def test_builders(code, wanted):
    assert ids(readers(team() + code)) == wanted


@cases("""
# the state of a worker: SM206
inner = app.get_state(thread, subgraphs=True).tasks[0].state
# the next node by name: SM206
if "math" in app.get_state(thread).next:
    approve()
# the next nodes, compared whole: SM206
if app.get_state(thread).next == ("math",):
    approve()
# a task by name: SM206
paused = [task for task in app.get_state(thread).tasks if task.name == "math"]
# a checkpoint by position: SM206
checkpoint = list(app.get_state_history(thread))[2]
# a checkpoint by namespace: SM206
state = app.get_state({"configurable": {"thread_id": "1", "checkpoint_ns": "math"}})
# the nodes of the graph: SM206
assert "math" in app.nodes
# the nodes of a drawing: SM206
assert "math" in app.get_graph().nodes
# whether it is paused:
state = app.get_state(thread)
if state.next:
    ask(state.tasks[0].interrupts[0].value)
# a picture:
open("graph.png", "wb").write(app.get_graph(xray=True).draw_mermaid_png())
# an update as a node: SM207
app.update_state(thread, values, as_node="math")
# an update as a node, by position: SM207
app.update_state(thread, values, "math")
# a plain update:
app.update_state(thread, values)
# going to a node: SM207
app.invoke(Command(goto="math"), thread)
# resuming:
app.invoke(Command(resume=True), thread)
# the default name as a key: SM214
graphs = {app.name: app}
# a name that is given afterwards:
app.name = "desk"
graphs = {app.name: app}
# the default name as a node: SM214
outer = StateGraph(State)
outer.add_node(app)
""")
def test_compiled_graphs(code, wanted):
    assert ids(readers(app(code))) == wanted


JUMP = """
from langgraph.types import Command

@tool
def jump():
    return Command(goto="math", graph=Command.PARENT)
"""


@cases("""
# a worker's tool: SM209
worker = create_agent("gpt", [jump], name="triage")
create_supervisor([worker, math], model=model)
# a worker's node: SM209
worker = StateGraph(State).add_node("jump", jump).compile(name="triage")
create_supervisor([worker, math], model=model)
# the library's tool in a worker: SM209
from langgraph_supervisor import create_handoff_tool
worker = create_agent("gpt", [create_handoff_tool(agent_name="math")], name="triage")
create_supervisor([worker, math], model=model)
# the supervisor's tool: SM211
create_supervisor([math], model=model, tools=[jump])
# the library's tool in the supervisor:
from langgraph_supervisor import create_handoff_tool
create_supervisor([research], model=model, tools=[create_handoff_tool(agent_name="research")])
# within a swarm:
from langgraph_swarm import create_swarm
triage = create_agent("gpt", [jump], name="triage")
swarm = create_swarm([triage, math], default_active_agent="triage").compile(name="swarm")
create_supervisor([swarm], model=model)
# within a worker's own graph:
triage = create_agent("gpt", [jump], name="triage")
worker = StateGraph(State).add_node(triage).add_node(math).compile(name="desk")
create_supervisor([worker], model=model)
# a worker with its own memory: SM210
worker = create_agent("gpt", [], name="notes", checkpointer=True)
create_supervisor([worker], model=model)
# a compiled worker with its own memory: SM210
def make():
    return StateGraph(State).compile(checkpointer=True, name="notes")
create_supervisor([make()], model=model)
# memory in some other agent:
other = create_agent("gpt", [], name="notes", checkpointer=True)
create_supervisor([research], model=model)
""")
def test_workers_and_tools(code, wanted):
    assert ids(readers(WORKERS + JUMP + code)) == wanted
