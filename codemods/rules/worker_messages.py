"""Any other use of the messages. Nothing has shown it to be harmless."""

from codemods.model.facts import Fact, Team, Use
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM213",
    "worker-messages",
    "note",
    "This reads messages other than the final answer.",
    "Without `keep=`, a worker adds one tool message. Read that, or have the worker write what "
    "you need to a state key, and run `migrate apply --simplify`.",
)
_FIELDS = {"content": "text", "type": "type"}
_REASONS = {
    Use.SHOW: "prints only a part of the messages",
    Use.ESCAPE: "hands on more than the final answer",
}


def judge(fact: Fact, team: Team) -> Verdict:
    if fact.use is Use.PICK_USER:
        return Verdict(Need.KEEP, "picks the user's messages, and a worker may write such too")
    if fact.use in (Use.TEST, Use.COMPARE) and fact.value.origin in _FIELDS:
        return Verdict(Need.KEEP, f"picks messages by their {_FIELDS[fact.value.origin]}")
    return Verdict(Need.KEEP, _REASONS.get(fact.use, "reads the messages"))


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "keep",
            """
            for m in app.invoke(ask)["messages"]:
                if m.type == "ai":
                    print(m.text)
            """,
            """
            for (const m of (await app.invoke(ask)).messages)
              if (m.type === "ai") console.log(m.text);
            """,
        ),
        Example(
            "keep",
            """
            for m in reversed(app.invoke(ask)["messages"]):
                if m.type == "ai" and m.text:
                    print(m.text)
                    break
            """,
            """
            console.log(
              (await app.invoke(ask)).messages.findLast((m) => m.type === "ai" && m.text).text,
            );
            """,
        ),
        Example(
            "keep",
            """
            for _, (token, _) in app.stream(ask, stream_mode="messages", subgraphs=True):
                print(token.text)
            """,
            """
            const options = { streamMode: "messages", subgraphs: true };
            for await (const [, [token]] of await app.stream(ask, options))
              console.log(token.text);
            """,
        ),
    ),
)
