"""Code that acts on the library's "Transferring back" notices. Skipping them needs nothing."""

from codemods.model.facts import Fact, Kind, Team
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM203",
    "handoff-wording",
    "note",
    "This acts on the wording or the metadata of the library's handoff notices.",
    "As tools, nothing is transferred back. A worker is done when its answer arrives.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    if not fact.is_about(Kind.NOTICE_TEST):
        return None
    if not team.hands_back:
        return Verdict(Need.NOTHING)
    return Verdict(Need.GRAPH, "acts on a handoff notice")


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "graph",
            """
            for m in app.invoke(ask)["messages"]:
                if m.text.startswith("Transferring back"):
                    send(f"{m.name} is done")
            """,
            """
            for (const m of (await app.invoke(ask)).messages) {
              if (m.text.startsWith("Transferring back")) send(`${m.name} is done`);
            }
            """,
        ),
        Example(
            "graph",
            """
            def is_back(m):
                return m.response_metadata.get("__is_handoff_back")

            send([m.name for m in app.invoke(ask)["messages"] if is_back(m)])
            """,
            """
            const isBack = (m) => m.response_metadata.__is_handoff_back;
            send((await app.invoke(ask)).messages.filter(isBack).map((m) => m.name));
            """,
        ),
    ),
)
