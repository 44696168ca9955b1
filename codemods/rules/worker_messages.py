"""Any other use of the messages. Nothing has shown it to be harmless."""

from codemods.model.facts import Fact, Team
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM213",
    "worker-messages",
    "note",
    "This reads messages other than the final answer.",
    "Without `keep=`, a worker adds one tool message. Read that, or have the worker write what "
    "you need to a state key, and delete `keep=`.",
)


def judge(fact: Fact, team: Team) -> Verdict:
    return Verdict(Need.KEEP, "reads the messages")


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
