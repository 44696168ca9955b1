"""The summaries that both languages have, under one name or another."""

from codemods.knowledge.summaries import terms as t
from codemods.knowledge.summaries.terms import ARGUMENTS, LAST, OTHERS, SUBJECT, UNKNOWN
from codemods.model.facts import Comparison
from codemods.model.ir import SYNTAX

EVERYTHING = t.either(SUBJECT, ARGUMENTS)
ITEMS = t.items(SUBJECT)

SAME = (t.returns(SUBJECT),)
SAME_ITEMS = (t.returns(t.list_of(t.items(t.either(SUBJECT, OTHERS)))),)
AN_ITEM = (t.returns(ITEMS, OTHERS),)
ITEM_OR_ALL = (t.returns(ITEMS, SUBJECT),)
KEYS = (t.returns(t.list_of(ITEMS)),)
VALUES = (t.returns(t.list_of(t.values_of(SUBJECT))),)
ENTRIES = (t.returns(t.list_of(t.pair(ITEMS, t.values_of(SUBJECT)))),)
MAPPING = (t.returns(t.mapping_of(t.either(SUBJECT, OTHERS)), t.tainted(SUBJECT)),)
TEXT = (t.returns(t.text(EVERYTHING)),)
TYPE = (t.returns(t.type_of(SUBJECT)),)
TRUTH = (t.returns(t.truth(SUBJECT)),)
MATCH = (t.returns(t.compared(SUBJECT, Comparison.CONTAINS, t.other(0))),)
EQUAL = (t.returns(t.compared(SUBJECT, Comparison.EQUAL, t.other(0))),)
ORDER = (t.returns(t.compared(SUBJECT, Comparison.ORDER, t.other(0))),)
ASSERT = (t.decides_by(SUBJECT), t.returns(UNKNOWN))
ASSERT_TYPE = (t.decides_by(t.type_of(SUBJECT)), t.returns(UNKNOWN))
COPY = (t.returns(t.copy_of(SUBJECT)),)
BACKWARDS = (t.returns(t.backwards(SUBJECT)),)
SHIFT = (t.returns(t.first(SUBJECT)),)
NUMBERS = (t.returns(t.list_of(t.positions(ARGUMENTS))),)
ADD = (t.adds(SUBJECT, ARGUMENTS),)
SHOW = (t.shows(EVERYTHING),)
LOG = (t.shows(ARGUMENTS),)

# `get(key, default)`. The `get()` of a queue or of a context variable has no key.
_KEY = t.if_given(t.other(0), t.other(0), UNKNOWN)
LOOK_UP = (t.returns(t.at(SUBJECT, _KEY), t.other(1)),)
_POPPED_KEY = t.if_given(t.other(0), t.other(0), t.constant(-1))
POP = (t.removes_from(SUBJECT), t.returns(t.at(SUBJECT, _POPPED_KEY), t.other(1)))
# `set(key, value)`, or a context variable's `set(value)`.
_STORED_KEY = t.if_given(t.other(1), t.other(0), UNKNOWN)
STORE = (t.stores(SUBJECT, _STORED_KEY, LAST), t.returns(t.at(SUBJECT, _STORED_KEY)))

ROWS: t.Rows = {
    # The front ends translate some syntax into calls of these.
    SYNTAX: {
        "dict": MAPPING,
        "enter": (t.returns(t.entered(SUBJECT)),),
        "isinstance": TYPE,
        "next": AN_ITEM,
        "range": NUMBERS,
        "same": SAME,
        "show": SHOW,
    },
    t.FOREIGN_METHODS: {"debug info warn warning error exception critical log": LOG},
}
