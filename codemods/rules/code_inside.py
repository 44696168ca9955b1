"""Hooks, callbacks and unknown workers, which are given the messages and may read any."""

from codemods.model.facts import Fact, How, Insider, Team
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM215",
    "code-inside-team",
    "note",
    "This runs inside the team, and is given its messages.",
    "Once this works with a worker's answer as a tool message, run `migrate apply --keep off`.",
)
_REASONS: dict[How | None, str] = {
    Insider.HOOK: "is given the messages",
    Insider.UNKNOWN_WORKER: "has a worker that could not be followed, and may read the messages",
    Insider.CALLBACK: "has a callback that is given the messages",
}


def judge(fact: Fact, team: Team) -> Verdict | None:
    if fact.how not in _REASONS:
        return None
    return Verdict(Need.KEEP, _REASONS[fact.how])


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "keep",
            """
            team = create_supervisor([math], model=model, pre_model_hook=lambda state: tidy(state))
            team.compile().invoke(ask)
            """,
            """
            const team = createSupervisor({
              agents: [math],
              llm,
              preModelHook: (state) => tidy(state),
            });
            await team.compile().invoke(ask);
            """,
        ),
        Example(
            "keep",
            "create_supervisor([guarded], model=model).compile().invoke(ask)",
            "await createSupervisor({ agents: [guarded], llm }).compile().invoke(ask);",
        ),
        Example(
            "keep",
            'app.invoke(ask, {"callbacks": [tidy]})',
            "await app.invoke(ask, { callbacks: [tidy] });",
        ),
    ),
)
