"""Nodes or edges that the app adds to the supervisor's builder."""

from codemods.model.facts import Fact, Kind, Team, Use
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM208",
    "builder-extended",
    "note",
    "This adds to the supervisor's builder.",
    "Compile the supervisor, and add it as one node of an outer graph that has the other nodes.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    if fact.is_about(Kind.BUILDER) and fact.use in (Use.EXTEND, Use.OPTION):
        return Verdict(Need.GRAPH, "changes the supervisor's builder")
    return None


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "graph", 'workflow.add_edge("math", "__end__")', 'workflow.addEdge("math", "__end__");'
        ),
    ),
    is_structural=True,
)
