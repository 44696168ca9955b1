"""A graph, or its messages, where their readers cannot be seen."""

from codemods.model.facts import Escape, Fact, Team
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
_REASONS = {
    Escape.LIBRARY: "hands it to code outside the project",
    Escape.STORED: "stores it where other code can find it",
    Escape.MODEL: "shows it to a model",
    Escape.FILE: "writes it to a file",
    Escape.OTHER_GRAPH: "gives it to another graph",
    Escape.CHAIN: "joins it to other code",
    Escape.ATTRIBUTE: "gives the graph its `{key}`",
    Escape.INSPECTED: "looks into it",
    Escape.ALL_FIELDS: "takes all its fields",
    Escape.SQL: "reads the stored threads with SQL",
    Escape.SERVER: "serves the graph to clients that cannot be seen",
    Escape.LOADER: "may load the graph by name",
    Escape.UNREADABLE_FILE: "cannot be read, and may use the graph",
    Escape.UNCALLED: "is called only from outside the project",
    Escape.NEVER_RUN: "makes a graph that nothing in the project runs",
    Escape.CROWDED: "passes it through code that too much else goes through",
}


def judge(fact: Fact, team: Team) -> Verdict | None:
    # Code that takes a field out of each message is a reader in plain view, wherever that goes.
    is_in_plain_view = bool(fact.value.origin) and fact.how is not Escape.CROWDED
    if isinstance(fact.how, Escape) and not is_in_plain_view:
        return Verdict(Need.KEEP, _REASONS[fact.how].format(key=fact.key))
    return None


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
            """
            workflow.compile(checkpointer=load()).invoke(ask)
            send("SELECT checkpoint FROM checkpoints")
            """,
            """
            await workflow.compile({ checkpointer: load() }).invoke(ask);
            send("SELECT checkpoint FROM checkpoints");
            """,
        ),
    ),
)
