"""The summaries of JavaScript's built-ins, Node's modules and common packages.

https://developer.mozilla.org/docs/Web/JavaScript/Reference/Global_Objects is the source.
"""

from codemods.knowledge.summaries import common as c
from codemods.knowledge.summaries import terms as t
from codemods.knowledge.summaries.terms import RESULT, SUBJECT
from codemods.model.facts import Comparison
from codemods.model.ir import DEFAULT

# An array's callbacks get the item, its position and the array.
_APPLIED_TO_ITEMS = t.result_of(t.other(0), c.ITEMS, t.positions(SUBJECT), SUBJECT)
_MAPPED = t.mapped(SUBJECT, t.other(0))
_PASSING = t.filtered(SUBJECT, t.other(0))
_ACCUMULATED = t.if_given(t.other(1), t.either(t.other(1), RESULT), t.either(c.ITEMS, RESULT))
_SORT_KEYS = t.if_given(t.other(0), t.result_of(t.other(0), c.ITEMS, c.ITEMS), c.ITEMS)
_HAS_KEY = t.compared(SUBJECT, Comparison.CONTAINS, t.other(0))
_IS_EQUAL = t.compared(SUBJECT, Comparison.EQUAL, t.UNKNOWN)
_EXPECT: dict[str, t.Summary] = {"expect": (t.returns(t.expectation(SUBJECT)),)}
_ASSERTIONS = {
    f"{DEFAULT} ok": c.ASSERT,
    "equal notEqual strictEqual deepEqual deepStrictEqual": c.EQUAL,
}

ROWS: t.Rows = {
    t.GLOBALS: {
        "structuredClone RegExp": c.SAME,
        "Set": c.SAME_ITEMS,
        "Map": c.MAPPING,
        "String": c.TEXT,
        "Boolean": c.TRUTH,
        **_EXPECT,
    },
    t.DATA_METHODS: {
        "toJSON toDict": c.SAME,
        "toString json join format": c.TEXT,
        "shift": c.SHIFT,
        "reverse toReversed": c.BACKWARDS,
        "concat flat": c.SAME_ITEMS,
        "toSorted": (t.decides_by(_SORT_KEYS), t.returns(t.list_of(c.ITEMS))),
        "get at": c.LOOK_UP,
        "pop": c.POP,
        "set": c.STORE,
        "keys": c.KEYS,
        "values": c.VALUES,
        "entries": c.ENTRIES,
        "push unshift add append": c.ADD,
        "includes has hasOwnProperty startsWith endsWith test match search": c.MATCH,
        "slice": (t.returns(t.part(SUBJECT)),),
        "map": (t.returns(_MAPPED),),
        "reduce": (t.returns(_ACCUMULATED, t.result_of(t.other(0), _ACCUMULATED, c.ITEMS)),),
        "flatMap forEach": (t.returns(t.list_of(_APPLIED_TO_ITEMS)),),
        "some every": (t.returns(t.truth(_APPLIED_TO_ITEMS)),),
        "filter": (t.returns(_PASSING),),
        "find": (t.returns(t.at(_PASSING, t.constant(0))),),
        "findLast": (t.returns(t.at(_PASSING, t.constant(-1))),),
        "findIndex findLastIndex": (
            t.decides_by(_APPLIED_TO_ITEMS),
            t.returns(t.positions(SUBJECT)),
        ),
    },
    t.PROMISE_METHODS: {
        "then": (t.returns(t.result_of(t.other(0), SUBJECT)),),
        "catch finally": c.SAME,
    },
    t.MATCHERS: {
        "toBeDefined toBeUndefined toBeNull toBeTruthy toBeFalsy": c.ASSERT,
        "toBeInstanceOf": c.ASSERT_TYPE,
        "toContain toMatch": c.MATCH,
        "toBe toEqual toStrictEqual": c.EQUAL,
        "toBeGreaterThan toBeGreaterThanOrEqual toBeLessThan toBeLessThanOrEqual": c.ORDER,
        # With a second argument, it compares the property too.
        "toHaveProperty": (t.returns(t.if_given(t.other(1), _IS_EQUAL, _HAS_KEY)),),
        "toHaveLength": (t.returns(t.compared(t.count(SUBJECT), Comparison.EQUAL, t.other(0))),),
    },
    "@jest/globals": _EXPECT,
    "assert": _ASSERTIONS,
    "assert/strict": _ASSERTIONS,
    "vitest": _EXPECT,
    "Array": {
        "from": (t.returns(t.if_given(t.other(0), _MAPPED, t.copy_of(SUBJECT))),),
        "isArray": c.TYPE,
    },
    "JSON": {"stringify": c.TEXT},
    "Object": {
        "freeze": c.SAME,
        "assign fromEntries": c.MAPPING,
        "keys": c.KEYS,
        "values": c.VALUES,
        "entries": c.ENTRIES,
        "hasOwn": c.MATCH,
    },
    "Promise": {"resolve": c.SAME, "all any race": c.ITEM_OR_ALL},
    "console": {"dir table": c.SHOW},
    "util": {"inspect format": c.TEXT},
}
