"""An update or a resumption that names a node."""

from codemods.model.facts import Fact, Option, Team
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM207",
    "update-as-node",
    "note",
    "This updates or resumes the graph as a named node.",
    "Update the state without naming a node.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    if fact.how in (Option.AS_NODE, Option.GOTO):
        return Verdict(Need.GRAPH, "updates or resumes the graph at a node")
    return None


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "graph",
            'app.update_state(thread, ask, as_node="math")',
            'await app.updateState(thread, ask, "math");',
        ),
        Example(
            "graph",
            'app.invoke(Command(goto="math"), thread)',
            'await app.invoke(new Command({ goto: "math" }), thread);',
        ),
    ),
)
