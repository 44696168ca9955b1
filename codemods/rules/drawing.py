"""A drawing of the graph. As tools, the workers are no longer in it."""

from codemods.model.facts import Fact, Kind, Team, View
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM223",
    "drawing-changes",
    "note",
    "This draws the graph. The drawing loses its workers, and shows only `model` and `tools`.",
    "Draw each worker by itself, or use `--target graph`.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    if fact.is_about(Kind.DRAWING) and fact.value.view is View.CALLER:
        return Verdict(Need.NOTHING, "draws the graph, in which the workers no longer appear")
    return None


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "tools",
            """
            app.invoke(ask)
            send(app.get_graph().draw_mermaid())
            """,
            """
            await app.invoke(ask);
            send((await app.getGraphAsync()).drawMermaid());
            """,
        ),
    ),
)
