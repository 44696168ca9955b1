"""Code that prints every message or update, with a label or without, or their number."""

from codemods.model.facts import Extent, Fact, Kind, Stream, Team, Use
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
    Kind.CHECKPOINT,
    Kind.UPDATE,
    Kind.SNAPSHOT,
    Kind.EVENT,
    Kind.METADATA,
)
_LOOKING = (Use.SHOW, Use.TEST, Use.COMPARE, Use.ITERATE)
_MODES_OF_STATES = ("updates", "values", "checkpoints")


def judge(fact: Fact, team: Team) -> Verdict | None:
    if fact.use is Use.SHOW and fact.is_about(Kind.COUNT):
        return Verdict(Need.NOTHING, "prints a number of messages, which is now smaller")
    if _hands_on_the_size(fact) and team.hands_back:
        # `keep=` would not preserve it, since the notices of a hand-back go in any case.
        return Verdict(Need.NOTHING, "hands on the number of messages, which is now smaller")
    if _is_part_of_a_dump(fact, team):
        return Verdict(Need.NOTHING, "prints whatever arrives, which is now less")
    return None


def _hands_on_the_size(fact: Fact) -> bool:
    is_of_a_result = fact.value.extent is Extent.WHOLE and not fact.value.is_mid_run
    return fact.is_about(Kind.COUNT) and fact.use is Use.ESCAPE and is_of_a_result


def _is_part_of_a_dump(fact: Fact, team: Team) -> bool:
    value, stream, frame = fact.value, fact.value.stream, fact.place.frame
    if value.extent > Extent.RECENT or fact.use not in _LOOKING:
        return False
    # Tokens are what users watch, and the last update is a way to the whole history.
    is_no_dump = stream is not None and (stream.mode not in _MODES_OF_STATES or stream.is_last)
    if is_no_dump and fact.is_about(Kind.MESSAGES, Kind.MESSAGE, Kind.FIELD, Kind.NODE):
        return False
    if fact.is_about(Kind.MESSAGE, Kind.FIELD) and frame is not None and frame.is_in_dump:
        return True
    if fact.use is not Use.SHOW:
        return False
    if value.origin in ("name", "type") or (fact.is_about(Kind.NODE) and _labels_updates(stream)):
        return stream in team.shown_texts
    if fact.is_about(Kind.MESSAGES, Kind.MESSAGE, Kind.FIELD):
        return value.origin in ("", "content")
    is_debug_chunk = fact.is_about(Kind.INTERNALS) and stream is not None
    return is_debug_chunk or fact.is_about(*_WHOLES)


def _labels_updates(stream: Stream | None) -> bool:
    return stream is not None and stream.mode != "checkpoints"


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
        Example(
            "tools",
            """
            for m in app.invoke(ask)["messages"]:
                print("You" if m.type == "human" else m.name, m.content)
            """,
            """
            for (const m of (await app.invoke(ask)).messages)
              console.log(m.type === "human" ? "You" : m.name, m.content);
            """,
        ),
        Example(
            "tools",
            'print(len(app.invoke(ask)["messages"]))',
            "console.log((await app.invoke(ask)).messages.length);",
        ),
    ),
)
