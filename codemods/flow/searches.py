"""Works out from the source which messages a loop, a filter or a callback can depend on.

Two answers matter, since those messages are the same in every form: the last AI message, and the
user's own messages.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto

from codemods.flow.message_tests import (
    ANY_AI,
    ANY_TOOL,
    Sample,
    Subject,
    outcome,
    outcome_of_library_test,
    projected_field,
)
from codemods.flow.values import Function, Library
from codemods.model import ir


class Choice(Enum):
    """The messages that a filter lets through."""

    EVERY_AI_MESSAGE = auto()  # and perhaps others
    USER_MESSAGES = auto()  # no AI message and no tool's
    UNKNOWN = auto()


class _Ending(Enum):
    """How a run of some statements in a loop's body may end."""

    GOES_ON = auto()
    NEXT_ITEM = auto()
    LEAVES_LOOP = auto()


def choice_of_test(test: ir.Node, subject: Subject) -> Choice:
    return _choice(outcome(test, subject, ANY_AI), outcome(test, subject, ANY_TOOL))


def choice_of_callback(callback: object) -> Choice:
    if isinstance(callback, Library):
        name = callback.name
        return _choice(*(outcome_of_library_test(name, one) for one in (ANY_AI, ANY_TOOL)))
    if expression := _as_expression(callback):
        return choice_of_test(*expression)
    return Choice.UNKNOWN


def _choice(passes_ai: bool | None, passes_tool: bool | None) -> Choice:
    if passes_ai and passes_tool is not None:
        return Choice.EVERY_AI_MESSAGE
    if passes_ai is False and passes_tool is False:
        return Choice.USER_MESSAGES
    return Choice.UNKNOWN


def field_of_callback(callback: object) -> str | None:
    """The field of its argument that a callback such as `(m) => m.content` gives."""
    expression = _as_expression(callback)
    return projected_field(*expression) if expression else None


def _as_expression(callback: object) -> tuple[ir.Node, Subject] | None:
    """The result and the parameter of a function that has one of each, and does nothing else."""
    if not isinstance(callback, Function):
        return None
    match callback.node.parameters, callback.node.body().body:
        case [ir.Parameter(target=ir.Name(name=name))], [ir.Exit(value=ir.Node() as result)]:
            return result, Subject([name])
    return None


def stops_at_an_ai_message(body: Sequence[ir.Node], subject: Subject) -> bool:
    """Whether a loop with this body surely ends at the first AI message, and skips a tool's."""
    body, subject = _past_alias(body, subject)
    if _endings(body, subject, ANY_AI) != {_Ending.LEAVES_LOOP}:
        return False
    return _ignores(body, subject, ANY_TOOL) or _endings(body, subject, ANY_TOOL) == {
        _Ending.LEAVES_LOOP
    }


def sees_only_user_messages(body: Sequence[ir.Node], subject: Subject) -> bool:
    """Whether a loop with this body does nothing at all for an AI message, or for a tool's."""
    return _ignores(body, subject, ANY_AI) and _ignores(body, subject, ANY_TOOL)


def keeps_the_last_ai_message(body: Sequence[ir.Node], subject: Subject) -> bool:
    """Whether the body only notes parts of each AI message, over those of the one before."""
    match body:
        case [ir.If(test=test, then=then, otherwise=[])]:
            if choice_of_test(test, subject) is not Choice.EVERY_AI_MESSAGE:
                return False
            return len(list(notes_of(then, subject))) == len(then)
    return False


def notes_of(body: Sequence[ir.Node], subject: Subject) -> Iterator[ir.Assign]:
    """The statements that set a variable to a part of the subject."""
    for node in body:
        if not isinstance(node, ir.Assign) or not isinstance(node.target, ir.Name):
            continue
        if projected_field(node.value, subject) is not None:
            yield node


def _past_alias(body: Sequence[ir.Node], subject: Subject) -> tuple[Sequence[ir.Node], Subject]:
    """Leave out a first statement such as `message = messages[i]`, and note the new name."""
    match body:
        case [ir.Block(body=[first]), *rest] | [first, *rest]:
            if isinstance(first, ir.Assign) and subject.is_(first.value):
                return rest, subject._replace(names=[*subject.names, ir.last_name(first.target)])
    return body, subject


def _ignores(body: Sequence[ir.Node], subject: Subject, sample: Sample) -> bool:
    """Whether the body surely does nothing for such a message, and the loop goes on."""
    waiting = list(body)
    while waiting:
        match waiting.pop(0):
            case ir.Exit(how="continue"):
                return True
            case ir.Block(body=inner):
                waiting[:0] = inner
            case ir.If(test=test, then=then, otherwise=otherwise):
                holds = outcome(test, subject, sample)
                if holds is None:
                    return False
                waiting[:0] = then if holds else otherwise
            case ir.Constant():
                pass
            case _:
                return False
    return True


def _endings(body: Sequence[ir.Node], subject: Subject, sample: Sample) -> set[_Ending]:
    """All the ways in which these statements may end for such a message."""
    endings = {_Ending.GOES_ON}
    for node in body:
        if _Ending.GOES_ON in endings:
            endings.remove(_Ending.GOES_ON)
            endings |= _endings_of(node, subject, sample)
    return endings


def _endings_of(node: ir.Node, subject: Subject, sample: Sample) -> set[_Ending]:
    match node:
        case ir.Exit(how="break" | "return"):
            return {_Ending.LEAVES_LOOP}
        case ir.Exit(how="continue"):
            return {_Ending.NEXT_ITEM}
        case ir.Block(body=body):
            return _endings(body, subject, sample)
        case ir.If(test=test, then=then, otherwise=otherwise, repeats=False):
            holds = outcome(test, subject, sample)
            if holds is None:
                return _endings(then, subject, sample) | _endings(otherwise, subject, sample)
            return _endings(then if holds else otherwise, subject, sample)
    return {_Ending.GOES_ON}
