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
    if not team.hands_back:
        return None  # Without the notices of a hand-back, `keep=` stores just what the library did.
    if fact.value.newest and fact.value.view is View.HOOK and fact.use is not Use.SHOW:
        reason = "reads the last message, which after a worker is the library's notice"
        return Verdict(Need.GRAPH, reason)
    if fact.is_about(Kind.COUNT, Kind.INDEX) and _expects_a_number(fact):
        return Verdict(Need.GRAPH, "counts messages")
    if fact.is_about(Kind.MESSAGES) and _cuts_within_a_turn(fact):
        return Verdict(Need.GRAPH, "takes a few messages by position")
    if fact.is_about(Kind.MESSAGES) and _reads_by_position(fact):
        return Verdict(Need.GRAPH, "reads a message by its position")
    return None


def _expects_a_number(fact: Fact) -> bool:
    if fact.how is Comparison.ORDER:
        # A limit that is longer than a turn is a window, which now only starts later.
        return any(2 < number <= shapes.TURN_LENGTH for number in fact.numbers)
    return any(number > 2 for number in fact.numbers)


def _cuts_within_a_turn(fact: Fact) -> bool:
    if fact.use is not Use.SLICE or not isinstance(fact.key, int):
        return False
    return 1 < abs(fact.key) <= shapes.TURN_LENGTH


def _reads_by_position(fact: Fact) -> bool:
    if fact.use is Use.READ:
        return isinstance(fact.key, int) and fact.key not in (0, -1)
    return fact.use in (Use.NEIGHBOUR, Use.REMOVE)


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
