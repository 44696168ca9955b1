"""Code that takes the answer from a stream's last update, under the supervisor's name."""

from codemods.model.facts import Comparison, Fact, Kind, Team, Use
from codemods.model.files import PYTHON_ENDINGS
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM225",
    "last-update",
    "note",
    "This takes the answer from the last update of a stream, whose node now has another name.",
    "Nothing: `apply` writes `model` here, or `model_request` in TypeScript.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    stream, name = fact.value.stream, team.supervisor_name
    if not fact.is_about(Kind.UPDATE) or stream is None or not stream.is_last or not name:
        return None
    # A tool of its own may end the run, and a hook adds a step after the model's.
    ends_with_the_model = team.has_plain_steps and not team.has_own_tools
    if not ends_with_the_model or stream.graph is None:
        return None
    is_python = fact.place.location.path.endswith(PYTHON_ENDINGS)
    node = "model" if is_python else "model_request"
    if _key_asked_for(fact) == node:
        return Verdict(Need.NOTHING)
    code = fact.place.source.quote(fact.place.at)
    if _key_asked_for(fact) == name and not fact.is_open and _is_plain(code, name):
        return Verdict(Need.NOTHING, f"finds the answer under `{node}` now", rename=(name, node))
    return None


def _is_plain(code: str, name: str) -> bool:
    """Whether the name can be replaced by its position in the text of the code."""
    return code.isascii() and code.count(name) == 1


def _key_asked_for(fact: Fact) -> object:
    if fact.use is Use.READ:
        return fact.key
    if fact.how is Comparison.CONTAINS and len(fact.texts) == 1:
        return min(fact.texts)
    return None


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "tools",
            """
            for last in app.stream(ask):
                pass
            send(last["supervisor"]["messages"][-1].content)
            """,
            """
            let last;
            for await (const update of await app.stream(ask)) last = update;
            send(last.supervisor.messages.at(-1).content);
            """,
        ),
    ),
)
