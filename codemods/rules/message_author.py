"""Code that reads who wrote a message."""

from codemods.model.facts import Fact, Kind, Team
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM202",
    "message-author",
    "note",
    "This tells messages apart by their author.",
    "Without `keep=`, a worker's answer is a tool message named `transfer_to_<worker>`. Read "
    "that, and run `migrate apply --keep off`.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    if fact.is_about(Kind.FIELD, Kind.MESSAGES) and fact.value.origin == "name":
        return Verdict(Need.KEEP, "reads the authors of messages")
    return None


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "keep",
            """
            for m in app.invoke(ask)["messages"]:
                if m.name == "math":
                    print(m)
            """,
            """
            for (const m of (await app.invoke(ask)).messages) if (m.name === "math") console.log(m);
            """,
        ),
    ),
)
