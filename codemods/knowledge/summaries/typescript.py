"""The summaries of JavaScript's built-ins, Node's modules and common packages.

https://developer.mozilla.org/docs/Web/JavaScript/Reference/Global_Objects is the source.
"""

from codemods.knowledge.summaries import common as c
from codemods.knowledge.summaries import terms as t
from codemods.knowledge.summaries.terms import SUBJECT

# An array's callbacks get the item, its position and the array.
_APPLIED_TO_ITEMS = t.result_of(t.other(0), c.ITEMS, t.positions(SUBJECT), SUBJECT)
_PICKS = t.picks_by(_APPLIED_TO_ITEMS)

ROWS: t.Rows = {
    t.GLOBALS: {
        "structuredClone RegExp": c.SAME,
        "Set": c.SAME_ITEMS,
        "Map": c.MAPPING,
        "String": c.TEXT,
        "Boolean": c.TRUTH,
    },
    t.DATA_METHODS: {
        "toJSON toDict": c.SAME,
        "toString json join format": c.TEXT,
        "shift": c.AN_ITEM,
        "reverse toReversed concat flat": c.SAME_ITEMS,
        "get at": c.LOOK_UP,
        "pop": c.POP,
        "set": c.STORE,
        "keys": c.KEYS,
        "values": c.VALUES,
        "entries": c.ENTRIES,
        "push unshift add append": c.ADD,
        "includes has hasOwnProperty startsWith endsWith test match search": c.MATCH,
        "toBe toEqual toContain": c.MATCH,
        "slice": (t.returns(t.part(SUBJECT)),),
        "map flatMap forEach": (t.returns(t.list_of(_APPLIED_TO_ITEMS)),),
        "some every": (t.returns(t.truth(_APPLIED_TO_ITEMS)),),
        "filter": (_PICKS, t.returns(t.list_of(c.ITEMS))),
        "find findLast": (_PICKS, t.returns(c.ITEMS)),
        "findIndex findLastIndex": (_PICKS, t.returns(t.positions(SUBJECT))),
    },
    t.PROMISE_METHODS: {
        "then": (t.returns(t.result_of(t.other(0), SUBJECT)),),
        "catch finally": c.SAME,
    },
    "Array": {"from": c.SAME_ITEMS, "isArray": c.TYPE},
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
