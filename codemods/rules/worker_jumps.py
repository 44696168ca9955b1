"""A worker that sends a command to the supervisor's graph."""

from codemods.model.facts import Actor, Fact, Team, Use
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM209",
    "worker-jumps",
    "note",
    "A worker sends a command to the supervisor's graph.",
    "Have the worker answer, and let the supervisor call the next one.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    if fact.use is not Use.JUMP:
        return None
    if fact.how is Actor.WORKER:
        return Verdict(Need.GRAPH, "lets a worker jump in the supervisor's graph")
    if fact.how is Actor.UNKNOWN:
        return Verdict(
            Need.GRAPH,
            "jumps to a parent graph, and may be in a worker or tool that could not be followed",
        )
    return None


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "graph",
            """
            def refer():
                return Command(goto="math", graph=Command.PARENT)

            triage = create_agent(model, [refer], name="triage")
            create_supervisor([triage, math], model=model)
            """,
            """
            const refer = tool(() => new Command({ goto: "math", graph: Command.PARENT }), {
              name: "refer",
            });
            const triage = createAgent({ model: llm, tools: [refer], name: "triage" }).graph;
            createSupervisor({ agents: [triage, math], llm });
            """,
        ),
        Example(
            "graph",
            """
            def refer():
                return Command(goto="math", graph=Command.PARENT)

            create_supervisor(load(), model=model)
            """,
            """
            const refer = () => new Command({ goto: "math", graph: Command.PARENT });
            createSupervisor({ agents: load().all, llm });
            """,
        ),
    ),
    is_structural=True,
)
