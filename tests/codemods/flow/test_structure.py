"""Code that knows the graph's structure."""

from tests.codemods.flow.apps import WORKERS, app, cases, form, team


@cases("""
# a pause when compiling: graph
builder.compile(interrupt_before=["math"])
# a pause when running: graph
builder.compile().invoke(q, interrupt_after=["math"])
# a pause among options: graph
options = {"checkpointer": saver}
if careful:
    options["interrupt_before"] = ["math"]
builder.compile(**options)
# a pause that a caller passes: graph
def build(**options):
    return builder.compile(**options)
build(interrupt_before=["math"])
# a pause in a list that grows: graph
pauses = []
pauses.append("math")
builder.compile(interrupt_before=pauses)
# a pause in a list that is added to: graph
pauses = []
pauses += ["math"]
builder.compile(interrupt_before=pauses)
# a pause that is set afterwards: graph
app = builder.compile()
app.interrupt_before_nodes = ["math"]
# no pause: tools
builder.compile(interrupt_before=[], interrupt_after=None)
# a pause that no caller asks for: tools
def build(pauses=None):
    return builder.compile(interrupt_before=pauses)
build()
# a node: graph
builder.add_node("audit", audit)
# an edge from another function: graph
def extend(graph):
    graph.add_edge("math", "research")
extend(builder)
""")
def test_builders(code, wanted):
    assert form(team() + code) == wanted


@cases("""
# the state of a worker: graph
inner = app.get_state(thread, subgraphs=True).tasks[0].state
# the next node by name: graph
if "math" in app.get_state(thread).next:
    approve()
# the next nodes, compared whole: graph
if app.get_state(thread).next == ("math",):
    approve()
# a task by name: graph
paused = [task for task in app.get_state(thread).tasks if task.name == "math"]
# a checkpoint by position: graph
checkpoint = list(app.get_state_history(thread))[2]
# a checkpoint by namespace: graph
state = app.get_state({"configurable": {"thread_id": "1", "checkpoint_ns": "math"}})
# the nodes of the graph: graph
assert "math" in app.nodes
# the nodes of a drawing: graph
assert "math" in app.get_graph().nodes
# whether it is paused: tools
state = app.get_state(thread)
if state.next:
    ask(state.tasks[0].interrupts[0].value)
# a picture: tools
open("graph.png", "wb").write(app.get_graph(xray=True).draw_mermaid_png())
# an update as a node: graph
app.update_state(thread, values, as_node="math")
# an update as a node, by position: graph
app.update_state(thread, values, "math")
# a plain update: tools
app.update_state(thread, values)
# going to a node: graph
app.invoke(Command(goto="math"), thread)
# resuming: tools
app.invoke(Command(resume=True), thread)
# the default name as a key: graph
graphs = {app.name: app}
# a name that is given afterwards: tools
app.name = "desk"
graphs = {app.name: app}
# the default name as a node: graph
outer = StateGraph(State)
outer.add_node(app)
""")
def test_compiled_graphs(code, wanted):
    assert form(app(f"app.invoke(q)\n{code}")) == wanted


JUMP = """
from langgraph.types import Command

@tool
def jump():
    return Command(goto="math", graph=Command.PARENT)
"""


@cases("""
# a worker's tool: graph
worker = create_agent("gpt", [jump], name="triage")
create_supervisor([worker, math], model=model)
# a worker's node: graph
worker = StateGraph(State).add_node("jump", jump).compile(name="triage")
create_supervisor([worker, math], model=model)
# the library's tool in a worker: graph
from langgraph_supervisor import create_handoff_tool
worker = create_agent("gpt", [create_handoff_tool(agent_name="math")], name="triage")
create_supervisor([worker, math], model=model)
# the supervisor's tool: graph
create_supervisor([math], model=model, tools=[jump])
# the library's tool in the supervisor: tools
from langgraph_supervisor import create_handoff_tool
create_supervisor([research], model=model, tools=[create_handoff_tool(agent_name="research")])
# within a swarm: tools
from langgraph_swarm import create_swarm
triage = create_agent("gpt", [jump], name="triage")
swarm = create_swarm([triage, math], default_active_agent="triage").compile(name="swarm")
create_supervisor([swarm], model=model)
# within a worker's own graph: tools
triage = create_agent("gpt", [jump], name="triage")
worker = StateGraph(State).add_node(triage).add_node(math).compile(name="desk")
create_supervisor([worker], model=model)
# a worker with its own memory: graph
worker = create_agent("gpt", [], name="notes", checkpointer=True)
create_supervisor([worker], model=model)
# a compiled worker with its own memory: graph
def make():
    return StateGraph(State).compile(checkpointer=True, name="notes")
create_supervisor([make()], model=model)
# memory in some other agent: tools
other = create_agent("gpt", [], name="notes", checkpointer=True)
create_supervisor([research], model=model)
""")
def test_workers_and_tools(code, wanted):
    assert form(WORKERS + JUMP + code) == wanted
