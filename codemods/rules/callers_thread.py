"""A worker's node, prompt or hook that works only on the thread of whoever runs the graph."""

from codemods.model.facts import Actor, Fact, Team, Use
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM216",
    "callers-thread",
    "note",
    "This needs the caller's thread. In a synchronous run, a tool runs on another.",
    "Open the connection inside the node, or pass what it needs in the context or a `ContextVar`.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    if fact.use is not Use.THREAD:
        return None
    if fact.how is Actor.WORKER and team.may_run_sync:
        return Verdict(Need.GRAPH, "needs the caller's thread, which a tool does not run on")
    return Verdict(Need.NOTHING)


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "graph",
            """
            import sqlite3
            from langgraph.graph import StateGraph

            db = sqlite3.connect("books.db")

            def post(state):
                db.execute("insert into entries values (1)")

            books = StateGraph(dict).add_node(post).compile(name="books")
            create_supervisor([books], model=model).compile().invoke(ask)
            """,
            None,
        ),
    ),
    is_structural=True,
)
