"""The vocabulary of the table of summaries.

A row is a list of effects, and an effect names its values by terms. This is the row of Python's
`sorted(values, key=...)`, which decides by what `key` makes of each item, and lists the items:

    decides_by(result_of(keyword("key"), items(SUBJECT))), returns(list_of(items(SUBJECT)))
"""

from enum import Enum, auto
from typing import NamedTuple

from codemods.model.facts import Comparison
from codemods.model.ir import Scalar

# These stand where a row has its module, for what no module provides.
GLOBALS = "<globals>"
# The methods of lists, mappings, strings and messages.
DATA_METHODS = "<methods of data>"
# The methods that have one meaning on any object that is not the app's own, such as `logger.info`.
FOREIGN_METHODS = "<methods of foreign objects>"
# The methods of promises. The analysis does not tell a promise from its value.
PROMISE_METHODS = "<methods of promises>"
# The methods of what a test's `expect(subject)` gives.
MATCHERS = "<matchers>"


class Op(Enum):
    """The kinds of term. The function of the same name, below, says what each means."""

    SUBJECT = auto()
    OTHER = auto()
    OTHERS = auto()
    LAST = auto()
    ARGUMENTS = auto()
    KEYWORD = auto()
    RESULT = auto()
    UNKNOWN = auto()
    THREAD_BOUND = auto()
    CONSTANT = auto()
    FUNCTION = auto()
    EITHER = auto()
    IF_GIVEN = auto()
    TAINTED = auto()
    ITEMS = auto()
    POSITIONS = auto()
    AT = auto()
    VALUES = auto()
    ENTERED = auto()
    FIRST = auto()
    COPY_OF = auto()
    BACKWARDS = auto()
    FILTERED = auto()
    MAPPED = auto()
    ZIPPED = auto()
    PART = auto()
    COUNT = auto()
    TEXT = auto()
    TYPE_OF = auto()
    TRUTH = auto()
    COMPARED = auto()
    LIST_OF = auto()
    PAIR = auto()
    MAPPING_OF = auto()
    RESULT_OF = auto()
    FORWARDED = auto()
    INJECTED = auto()
    GETTER = auto()
    EXPECTATION = auto()


class Term(NamedTuple):
    """The values that a call is given, or can make from those."""

    op: Op
    operands: tuple["Term", ...] = ()
    literal: Scalar = None


class Action(Enum):
    """The kinds of effect. The function of the same name, below, says what each means."""

    RETURNS = auto()
    STORES = auto()
    ADDS = auto()
    MERGES = auto()
    REMOVES_FROM = auto()
    DECIDES_BY = auto()
    SHOWS = auto()
    WRITES = auto()


class Effect(NamedTuple):
    """One thing that a call does."""

    action: Action
    operands: tuple[Term, ...]


Summary = tuple[Effect, ...]
# By module, the names that share a summary, with spaces between them.
Rows = dict[str, dict[str, Summary]]

# The receiver of a method, or the first argument of a function.
SUBJECT = Term(Op.SUBJECT)
# The positional arguments besides the subject, and the last of them.
OTHERS = Term(Op.OTHERS)
LAST = Term(Op.LAST)
# Every argument, with the keywords. A method's receiver is none.
ARGUMENTS = Term(Op.ARGUMENTS)
# What the call returns.
RESULT = Term(Op.RESULT)
# Any value that has nothing to do with a supervisor.
UNKNOWN = Term(Op.UNKNOWN)
# An object that works only on the thread that made it, or that differs from thread to thread.
THREAD_BOUND = Term(Op.THREAD_BOUND)
NOTHING = Term(Op.EITHER)


def other(position: int) -> Term:
    """One of the positional arguments besides the subject, counted from 0."""
    return Term(Op.OTHER, literal=position)


def keyword(name: str) -> Term:
    """The argument with this name."""
    return Term(Op.KEYWORD, literal=name)


def constant(value: Scalar) -> Term:
    """This very value."""
    return Term(Op.CONSTANT, literal=value)


def function(module: str, name: str) -> Term:
    """The function that has this row in the table."""
    return Term(Op.FUNCTION, (constant(module), constant(name)))


def either(*terms: Term) -> Term:
    """Any of these."""
    return Term(Op.EITHER, terms)


def if_given(argument: Term, then: Term, otherwise: Term) -> Term:
    """`then` in a call that has this argument, and `otherwise` in one that lacks it."""
    return Term(Op.IF_GIVEN, (argument, then, otherwise))


def tainted(values: Term) -> Term:
    """Those of the values that come out of a supervisor."""
    return Term(Op.TAINTED, (values,))


def items(values: Term) -> Term:
    """What a loop over the values gives."""
    return Term(Op.ITEMS, (values,))


def positions(lists: Term) -> Term:
    """The positions of the lists' items."""
    return Term(Op.POSITIONS, (lists,))


def at(owners: Term, keys: Term) -> Term:
    """The field or the item under a key."""
    return Term(Op.AT, (owners, keys))


def values_of(owners: Term) -> Term:
    """The field or the item under any key."""
    return Term(Op.VALUES, (owners,))


def entered(managers: Term) -> Term:
    """What a `with` statement gives: the context manager, or what its generator yields."""
    return Term(Op.ENTERED, (managers,))


def first(iterators: Term) -> Term:
    """The first item, which the call also takes out."""
    return Term(Op.FIRST, (iterators,))


def copy_of(lists: Term) -> Term:
    """A list of the same items in the same order."""
    return Term(Op.COPY_OF, (lists,))


def backwards(lists: Term) -> Term:
    """A list of the same items in the opposite order."""
    return Term(Op.BACKWARDS, (lists,))


def filtered(lists: Term, tests: Term) -> Term:
    """A list of the items that pass a callback, which gets each item, its position and the list."""
    return Term(Op.FILTERED, (lists, tests))


def mapped(lists: Term, callbacks: Term) -> Term:
    """A list of what a callback makes of each item. It is called as that of `filtered` is."""
    return Term(Op.MAPPED, (lists, callbacks))


def zipped(lists: Term) -> Term:
    """A tuple with an item of the subject and of each other argument. `lists` names them all."""
    return Term(Op.ZIPPED, (lists,))


def part(lists: Term) -> Term:
    """A slice, whose bounds are the call's other arguments."""
    return Term(Op.PART, (lists,))


def count(values: Term) -> Term:
    """The length."""
    return Term(Op.COUNT, (values,))


def text(values: Term) -> Term:
    """A string that spells out the values, and all that they hold."""
    return Term(Op.TEXT, (values,))


def type_of(values: Term) -> Term:
    """The class, or the answer to a question about it."""
    return Term(Op.TYPE_OF, (values,))


def truth(values: Term) -> Term:
    """Whether the values count as true."""
    return Term(Op.TRUTH, (values,))


def compared(left: Term, how: Comparison, right: Term) -> Term:
    """The result of a comparison. A search with a pattern counts as `CONTAINS`."""
    return Term(Op.COMPARED, (left, right), how.value)


def list_of(values: Term) -> Term:
    """A new list of the values, in any order and number."""
    return Term(Op.LIST_OF, (values,))


def pair(first: Term, second: Term) -> Term:
    """A new tuple of two."""
    return Term(Op.PAIR, (first, second))


def mapping_of(sources: Term) -> Term:
    """A new mapping, filled as `dict()` fills one: from mappings, pairs and the call's keywords."""
    return Term(Op.MAPPING_OF, (sources,))


def result_of(callbacks: Term, *arguments: Term) -> Term:
    """What the callbacks return when they are called with these arguments."""
    return Term(Op.RESULT_OF, (callbacks, *arguments))


def forwarded(callbacks: Term, skipped: int = 0) -> Term:
    """What the callbacks return for the call's keywords and `OTHERS`, less the first few."""
    return Term(Op.FORWARDED, (callbacks,), skipped)


def injected(providers: Term) -> Term:
    """What the providers return when a framework calls them with arguments of its own."""
    return Term(Op.INJECTED, (providers,))


def getter(keys: Term) -> Term:
    """A function that reads the key from its argument."""
    return Term(Op.GETTER, (keys,))


def expectation(subjects: Term) -> Term:
    """An object whose methods are the rows under `MATCHERS`, applied to the subjects."""
    return Term(Op.EXPECTATION, (subjects,))


def returns(*values: Term) -> Effect:
    """The call's result may be any of these."""
    return Effect(Action.RETURNS, values)


def stores(owners: Term, keys: Term, values: Term) -> Effect:
    """The call puts values under a key."""
    return Effect(Action.STORES, (owners, keys, values))


def adds(lists: Term, values: Term) -> Effect:
    """The call puts values into a list, a set or a queue."""
    return Effect(Action.ADDS, (lists, values))


def merges(mappings: Term, sources: Term) -> Effect:
    """The call fills mappings as `mapping_of` fills a new one."""
    return Effect(Action.MERGES, (mappings, sources))


def removes_from(lists: Term) -> Effect:
    """The call takes an item out of the list itself."""
    return Effect(Action.REMOVES_FROM, (lists,))


def decides_by(tests: Term) -> Effect:
    """The call picks, orders or fails by these values."""
    return Effect(Action.DECIDES_BY, (tests,))


def shows(values: Term) -> Effect:
    """The call prints or logs the values."""
    return Effect(Action.SHOWS, (values,))


def writes(values: Term) -> Effect:
    """The call writes the values to a file, where a program may read them."""
    return Effect(Action.WRITES, (values,))
