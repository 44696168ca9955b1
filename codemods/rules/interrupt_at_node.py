"""A pause before or after a node."""

from codemods.model.facts import Fact, Option, Team
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM205",
    "interrupt-at-node",
    "note",
    "This pauses before or after a node. As a tool, the worker would run unapproved.",
    "Use `HumanInTheLoopMiddleware` on the worker's tool, or call `interrupt()` inside the worker.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    if fact.how is Option.INTERRUPT:
        return Verdict(Need.GRAPH, "pauses at a node")
    return None


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "graph",
            'app.invoke(ask, interrupt_before=["math"])',
            'await app.invoke(ask, { interruptBefore: ["math"] });',
        ),
        Example(
            "graph",
            """
            options = {"interrupt_after": guarded}
            workflow.compile(**options).invoke(ask)
            """,
            """
            const options = { interruptAfter: guarded };
            await workflow.compile({ ...options }).invoke(ask);
            """,
        ),
    ),
    is_structural=True,
)
