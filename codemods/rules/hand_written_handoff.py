"""A tool of the supervisor that jumps to a worker's node."""

from codemods.model.facts import Actor, Fact, Team, Use
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM211",
    "hand-written-handoff",
    "note",
    "A hand-written tool jumps to a node of the supervisor's graph.",
    "Have the tool invoke the worker and return its answer.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    if fact.use is Use.JUMP and fact.how is Actor.SUPERVISOR:
        return Verdict(Need.GRAPH, "jumps from the supervisor to a node")
    return None


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "graph",
            """
            def assign(task: str):
                return Command(goto="math", graph=Command.PARENT)

            create_supervisor([math], model=model, tools=[assign])
            """,
            """
            const assign = tool(() => new Command({ goto: "math", graph: Command.PARENT }), {
              name: "assign",
            });
            createSupervisor({ agents: [math], llm, tools: [assign] });
            """,
        ),
    ),
    is_structural=True,
)
