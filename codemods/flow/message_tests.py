"""Works out from the source what a condition says about a message of a known type."""

from collections.abc import Collection
from typing import NamedTuple

from codemods.knowledge import shapes
from codemods.model import ir


class Sample(NamedTuple):
    """A message, as far as it is known."""

    type: str
    # It has text, and calls no tool.
    is_answer: bool = False


ANY_AI, ANY_TOOL = Sample("ai"), Sample("tool")


class Subject(NamedTuple):
    """The message that some code is about: the names that hold it, or its position in a list."""

    names: Collection[str]
    position: str | None = None

    def is_(self, node: ir.Node) -> bool:
        match node:
            case ir.Name(name=name):
                return name in self.names
            case ir.Get(key=ir.Name(name=name)):
                return name == self.position
        return False

    def field_in(self, node: ir.Node) -> str | None:
        """The name of the message's field that the node reads, in any of the usual ways."""
        match node:
            case ir.Get(owner=owner, key=ir.Constant(value=str(name))) if self.is_(owner):
                return name
            case ir.Call(callee=ir.Get() as method, arguments=[]):
                return shapes.FIELD_GETTERS.get(self.field_in(method) or "")
            case ir.Call(
                callee=ir.Get() as method,
                arguments=[ir.Entry(value=ir.Constant(value=str(name))), *_],
            ) if self.field_in(method) == "get":
                return name
            case ir.Call(
                callee=ir.Name(name="getattr"),
                arguments=[ir.Entry(value=owner), ir.Entry(value=ir.Constant(value=str(name))), *_],
            ) if self.is_(owner):
                return name
        return None


def outcome(test: ir.Node, subject: Subject, sample: Sample) -> bool | None:
    """Whether the test holds if the subject is such a message, or None if that is not certain.

    Where the outcome is certain, the test has also done nothing but look at the message.
    """
    match test:
        case ir.Block(body=[only]):
            return outcome(only, subject, sample)
        case ir.Operation(operator="not", operands=[operand]):
            inner = outcome(operand, subject, sample)
            return None if inner is None else not inner
        case ir.Operation(operator="and" | "or" as operator, operands=operands):
            goes_on = operator == "and"
            for operand in operands:
                if (result := outcome(operand, subject, sample)) is not goes_on:
                    return result
            return goes_on
        case ir.Operation(operator="==" | "in", operands=[left, right]):
            return _compare_type(left, right, subject, sample)
        case ir.Call(callee=callee, arguments=[first, *others]) if subject.is_(first.value):
            if ir.last_name(callee) != "getattr":
                return _ask(callee, [entry.value for entry in others], sample)
    return _truth(test, subject, sample)


def outcome_of_library_test(name: str, sample: Sample) -> bool | None:
    """The result of a function such as `isAIMessage`."""
    if name.startswith("is"):
        return _is_of_class(name.removeprefix("is"), sample)
    return None


def _is_of_class(name: str, sample: Sample) -> bool | None:
    if name == "BaseMessage":
        return True
    if name in shapes.MESSAGE_CLASSES:
        return shapes.MESSAGE_CLASSES[name] == sample.type
    return None


def _ask(callee: ir.Node, others: list[ir.Node], sample: Sample) -> bool | None:
    """The result of a function whose first argument is the message."""
    match ir.last_name(callee), others:
        case "isinstance", [ir.Container(entries=entries)]:
            answers = [_is_of_class(ir.last_name(entry.value), sample) for entry in entries]
            return None if None in answers else any(answers)
        case "isinstance", [message_class]:
            return _is_of_class(ir.last_name(message_class), sample)
        case "isInstance", [] if isinstance(callee, ir.Get):
            return _is_of_class(ir.last_name(callee.owner), sample)
        case "hasattr", [ir.Constant(value="content" | "type" | "name" | "pretty_print")]:
            return True
        case "hasattr", [ir.Constant(value="tool_calls")]:
            return sample.type == "ai"
        case name, []:
            return outcome_of_library_test(name, sample)
    return None


def _compare_type(left: ir.Node, right: ir.Node, subject: Subject, sample: Sample) -> bool | None:
    """The result of comparing the message's type, or the name of its class, with constants."""
    options = (
        [entry.value for entry in right.entries] if isinstance(right, ir.Container) else [right]
    )
    texts = [option.value for option in options if isinstance(option, ir.Constant)]
    if len(texts) < len(options):
        return None
    if subject.field_in(left) == "type":
        return sample.type in texts
    if _is_class_name(left, subject):
        return any(shapes.MESSAGE_CLASSES.get(str(text)) == sample.type for text in texts)
    return None


def _is_class_name(node: ir.Node, subject: Subject) -> bool:
    match node:
        case ir.Get(
            owner=ir.Call(callee=ir.Name(name="type"), arguments=[only]),
            key=ir.Constant(value="__name__"),
        ):
            return subject.is_(only.value)
        case ir.Get(owner=owner, key=ir.Constant(value="__name__" | "name")):
            return subject.field_in(owner) in ("__class__", "constructor")
    return False


def _truth(node: ir.Node, subject: Subject, sample: Sample) -> bool | None:
    """Whether the message, or one of its fields, counts as true."""
    if subject.is_(node):
        return True
    if not sample.is_answer:
        return None
    match node:
        case ir.Get(owner=owner, key=ir.Constant(value="length")):
            node = owner
        case ir.Call(callee=ir.Get(owner=owner, key=ir.Constant(value="strip" | "trim"))):
            node = owner
    return {"content": True, "text": True, "tool_calls": False}.get(subject.field_in(node) or "")


def projected_field(node: ir.Node, subject: Subject) -> str | None:
    """The field of the subject that the node gives a part of, with no other effect.

    It is the empty string for the subject itself, and None for any other node.
    """
    if subject.is_(node):
        return ""
    if field := subject.field_in(node):
        return field
    match node:
        case ir.Get(owner=inner, key=ir.Constant()) | ir.Block(body=[inner]):
            return projected_field(inner, subject) or None
        case ir.Call(callee=ir.Get(owner=inner, key=ir.Constant(value="strip" | "trim" | "at"))):
            return projected_field(inner, subject) or None
        case ir.Call(callee=ir.Name(name="str" | "String"), arguments=[only]):
            return projected_field(only.value, subject) or None
    return None
