"""Code that prints a whole state, history or chunk."""

from codemods.model.facts import Fact, Kind, Team, Use
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM220",
    "output-changes",
    "note",
    "This prints whatever arrives. The dump gets shorter, and a worker's answer is a tool "
    "message in it.",
    "If a program reads this output, use `--keep on` or `--target graph`.",
)
_WHOLES = (
    Kind.STEPS,
    Kind.STATE,
    Kind.MESSAGES,
    Kind.UPDATE,
    Kind.SNAPSHOT,
    Kind.EVENT,
    Kind.METADATA,
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    value = fact.value
    is_token = value.stream is not None and value.stream.mode in ("messages", "events")
    is_any_message = fact.is_about(Kind.MESSAGE) and not (value.newest or is_token)
    is_debug_chunk = fact.is_about(Kind.INTERNALS) and value.stream is not None
    if fact.use is Use.SHOW and (fact.is_about(*_WHOLES) or is_any_message or is_debug_chunk):
        return Verdict(Need.NOTHING, "prints whatever arrives, which is now less")
    return None


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "tools",
            """
            for message in app.invoke(ask)["messages"]:
                message.pretty_print()
            """,
            "for (const message of (await app.invoke(ask)).messages) console.log(message);",
        ),
        Example(
            "tools",
            """
            for update in app.stream(ask):
                print(f"step: {update}")
            """,
            """
            for await (const update of await app.stream(ask)) console.log(JSON.stringify(update));
            """,
        ),
    ),
)
