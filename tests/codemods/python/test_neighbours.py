"""Other multi-agent patterns are named by `scan`, and never changed."""

from textwrap import dedent

import pytest

from codemods.model.tree import MemoryTree
from codemods.python.neighbours import find_neighbours
from codemods.python.project import PythonCodebase
from tests.support import migrated

IMPORTS = """\
from langchain_core.tools import tool
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, Send
"""
PATTERNS = {
    "a swarm": (
        "swarm",
        """
        from langgraph_swarm import create_handoff_tool, create_swarm as make
        to_sales = create_handoff_tool(agent_name="sales")
        app = make([support, sales], default_active_agent="support")
        """,
    ),
    "a tool that records the active agent": (
        "handoffs",
        """
        @tool
        def to_sales():
            return Command(goto="sales", graph=Command.PARENT, update={"active_agent": "sales"})
        """,
    ),
    "a tool that records the step": (
        "handoffs",
        """
        @tool
        def confirm():
            return Command(update={"current_step": "payment"})
        """,
    ),
    "a node that returns a command": (
        "router",
        """
        def classify(state):
            return Command(goto="billing" if state["paid"] else "sales")
        graph = StateGraph(State).add_node(classify).add_edge(START, "classify")
        """,
    ),
    "an edge that sends to several": (
        "router",
        """
        def fan_out(state):
            return [Send(source, state) for source in state["sources"]]
        graph = StateGraph(State)
        graph.add_node("classify", classify)
        graph.add_conditional_edges("classify", fan_out)
        """,
    ),
    "workers that return to a chooser": (
        "hand-built supervisor",
        """
        graph = StateGraph(State)
        graph.add_node("lead", lead)
        graph.add_edge(START, "lead")
        graph.add_conditional_edges("lead", choose)
        for name in WORKERS:
            graph.add_edge(name, "lead")
        """,
    ),
    "workers that return by command": (
        "hand-built supervisor",
        """
        def supervisor(state):
            return Command(goto=state["next"])
        def write(state):
            return Command(goto="supervisor")
        graph = StateGraph(State)
        graph.add_node("supervisor", supervisor)
        graph.add_node("write", write)
        """,
    ),
}
OTHER_CODE = {
    "an agent and its tools": """
        graph = StateGraph(State)
        graph.add_node("agent", call_model)
        graph.add_edge(START, "agent")
        graph.add_conditional_edges("agent", wants_tools)
        graph.add_edge("safe_tools", "agent")
        graph.add_edge("risky_tools", "agent")
        """,
    "a pipeline": """
        graph = StateGraph(State)
        graph.add_node("supervisor", review)
        graph.add_edge("draft", "supervisor")
        graph.add_edge("supervisor", END)
        """,
    "a tool that updates other state": """
        @tool
        def remember(name):
            return Command(update={"user_name": name})
        """,
    "a function of the same name": """
        from hives import create_swarm
        create_swarm(bees)  # Not langgraph_swarm.
        """,
}


def neighbours(code):
    tree = MemoryTree({"app.py": (IMPORTS + dedent(code)).encode()})
    return find_neighbours(PythonCodebase(tree))


@pytest.mark.parametrize(("pattern", "code"), PATTERNS.values(), ids=PATTERNS)
def test_a_pattern_is_named_and_left_alone(pattern, code):
    assert [found.kind for found in neighbours(code)] == [pattern]
    plan, _ = migrated({"app.py": IMPORTS + dedent(code)})
    assert (plan.changes, plan.findings) == ([], [])


@pytest.mark.parametrize("code", OTHER_CODE.values(), ids=OTHER_CODE)
def test_other_code_is_not_named(code):
    assert neighbours(code) == []


def test_a_router_is_placed_at_its_graph_when_its_node_is_elsewhere():
    files = {
        "nodes.py": IMPORTS + "def classify(state):\n    return Command(goto=state['desk'])\n",
        "app.py": IMPORTS + "import nodes\ngraph = StateGraph(S)\ngraph.add_node(nodes.classify)\n",
    }
    tree = MemoryTree({path: text.encode() for path, text in files.items()})
    (found,) = find_neighbours(PythonCodebase(tree))
    assert (found.kind, str(found.location)) == ("router", "app.py:5")
