"""A graph, or its messages, where their readers cannot be seen."""

from codemods.model.facts import Fact, Team, Use
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM221",
    "outside-readers",
    "note",
    "The graph or its messages go out of sight, so their readers cannot be seen.",
    "`keep=` keeps the workers' messages for them. If one reads node names, positions or the "
    '"Transferring back" notices, use `--target graph`.',
    is_task=True,
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    return Verdict(Need.KEEP, str(fact.detail)) if fact.use is Use.ESCAPE else None


RULE = Rule(
    CODE,
    judge,
    (
        Example("keep", "send(app.invoke(ask))", "send(await app.invoke(ask));"),
        Example(
            "keep",
            """
            app.invoke(ask)
            send(app)
            """,
            """
            await app.invoke(ask);
            send(app);
            """,
        ),
        Example(
            "keep",
            """
            def chat():
                return app.invoke(ask)
            """,
            "export const chat = () => app.invoke(ask);",
        ),
        Example(
            "keep",
            "workflow.compile(checkpointer=load()).invoke(ask)",
            "await workflow.compile({ checkpointer: load() }).invoke(ask);",
        ),
    ),
)
