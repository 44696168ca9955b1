"""A pause before or after a node."""

from codemods.model.facts import Fact, Team, Use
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
    pauses = fact.use is Use.OPTION and str(fact.detail).startswith("interrupt_")
    return Verdict(Need.GRAPH, "pauses at a node") if pauses else None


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
