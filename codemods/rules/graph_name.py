"""Code that reads the name of a graph that was given none."""

from codemods.model.facts import Fact, Kind, Team, Use
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM214",
    "graph-name",
    "note",
    "This relies on the default name of the graph, `LangGraph`.",
    "Give the graph a name when you compile it, and use that name here.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    if fact.is_about(Kind.GRAPH) and fact.use is Use.READ:
        need = Need.NOTHING if team.graph_has_name else Need.GRAPH
        return Verdict(need, "" if team.graph_has_name else "reads the graph's default name")
    if fact.is_about(Kind.RUN_NAME) and "LangGraph" in fact.texts and not team.graph_has_name:
        return Verdict(Need.GRAPH, "tests for the graph's default name")
    return None


RULE = Rule(CODE, judge, (Example("graph", "send(app.name)", "send(app.name);"),))
