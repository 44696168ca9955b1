"""Code that is told of failed tools. As a tool, a worker that pauses or fails is one."""

from codemods.model.facts import Fact, Insider, Team
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM217",
    "failed-tools",
    "note",
    "This is told of failed tools. As a tool, a worker that pauses or fails would be one.",
    "Pass over `GraphInterrupt`. A worker's failure is told a second time, as that of the tool "
    "`transfer_to_<worker>`.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    if fact.how is Insider.TOOL_CALLBACK or "on_tool_error" in fact.texts:
        return Verdict(Need.GRAPH, "would take a worker's pause for a failed tool")
    return None


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "graph",
            """
            class Alerts:
                def on_tool_error(self, error, **_):
                    send(error)

            app.invoke(ask, {"callbacks": [Alerts()]})
            """,
            """
            const alerts = { handleToolError: (error) => send(error) };
            await app.invoke(ask, { callbacks: [alerts] });
            """,
        ),
    ),
)
