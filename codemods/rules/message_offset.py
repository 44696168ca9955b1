"""Code that finds a message by its position, or expects a number of them."""

from codemods.knowledge import shapes
from codemods.model.facts import Comparison, Fact, Kind, Team, Use, View
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM204",
    "message-offset",
    "note",
    "This finds a message by its position, which the library's notices are part of.",
    "Read the last message, or search for the one that you need by its name or type.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    # Without the notices of a hand-back, `keep=` stores just what the library did.
    reason = _reason(fact) if team.hands_back else None
    return Verdict(Need.GRAPH, reason) if reason else None


def _reason(fact: Fact) -> str | None:
    if fact.value.newest and fact.value.view is View.HOOK and fact.use is not Use.SHOW:
        return "reads the last message, which after a worker is the library's notice"
    if fact.is_about(Kind.COUNT, Kind.INDEX) and fact.use is Use.COMPARE:
        # A larger limit is a window, which now only starts later.
        largest = shapes.TURN_LENGTH if fact.how is Comparison.ORDER else float("inf")
        return "counts messages" if any(2 < n <= largest for n in fact.numbers) else None
    if not fact.is_about(Kind.MESSAGES):
        return None
    position = abs(fact.key) if isinstance(fact.key, int) else 0
    if fact.use is Use.SLICE:
        return "takes a few messages by position" if 1 < position <= shapes.TURN_LENGTH else None
    if position > 1 or fact.key == 1 or fact.use in (Use.NEIGHBOUR, Use.REMOVE):
        return "reads a message by its position"
    return None


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "graph",
            'send(app.invoke(ask)["messages"][-4])',
            "send((await app.invoke(ask)).messages.at(-4));",
        ),
        Example(
            "graph",
            'send(app.invoke(ask)["messages"][-3:])',
            "send((await app.invoke(ask)).messages.slice(-3));",
        ),
        Example(
            "graph",
            'send(len(app.invoke(ask)["messages"]) == 7)',
            "send((await app.invoke(ask)).messages.length === 7);",
        ),
        Example(
            "graph",
            """
            said = [m.text for m in app.invoke(ask)["messages"] if m.type == "ai"]
            send(said[-3])
            """,
            """
            const said = (await app.invoke(ask)).messages
              .filter((m) => m.type === "ai")
              .map((m) => m.text);
            send(said[said.length - 3]);
            """,
        ),
        Example(
            "graph",
            """
            found = app.invoke(ask)["messages"]
            for i, m in enumerate(found):
                send(found[i + 1])
            """,
            """
            const found = (await app.invoke(ask)).messages;
            found.forEach((m, i) => send(found[i + 1]));
            """,
        ),
    ),
)
