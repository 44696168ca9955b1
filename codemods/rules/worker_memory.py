"""A worker with checkpoints of its own."""

from codemods.model.facts import Fact, Option, Team
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM210",
    "worker-memory",
    "note",
    "A worker keeps checkpoints of its own under its node's name.",
    "Keep what the worker must remember in the conversation, a shared state key or a store.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    if fact.how is Option.WORKER_CHECKPOINTS:
        return Verdict(Need.GRAPH, "keeps a worker's checkpoints between calls")
    return None


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "graph",
            """
            diary = create_agent(model, name="diary", checkpointer=True)
            create_supervisor([diary], model=model)
            """,
            """
            const diary = createAgent({ model: llm, name: "diary", checkpointer: true }).graph;
            createSupervisor({ agents: [diary], llm });
            """,
        ),
        Example(
            "graph",
            """
            team = create_supervisor([math], model=model).compile(checkpointer=True, name="team")
            create_supervisor([team], model=model)
            """,
            """
            const team = createSupervisor({ agents: [math], llm }).compile({
              checkpointer: true,
              name: "team",
            });
            createSupervisor({ agents: [team], llm });
            """,
        ),
    ),
    is_structural=True,
)
