"""The summaries of Python's built-ins, its standard library and common packages.

A module goes by its top-level package. https://docs.python.org/3/library/ is the source.
"""

from codemods.knowledge.summaries import common as c
from codemods.knowledge.summaries import terms as t
from codemods.knowledge.summaries.terms import ARGUMENTS, NOTHING, OTHERS, SUBJECT, UNKNOWN
from codemods.model.facts import Comparison
from codemods.model.ir import SYNTAX

_PRINT = (
    t.shows(t.if_given(t.keyword("file"), NOTHING, ARGUMENTS)),
    t.writes(t.if_given(t.keyword("file"), ARGUMENTS, NOTHING)),
)
# `@cache` gives the function, and `@lru_cache(maxsize=1)` gives a decorator that does.
_TRANSPARENT_DECORATOR = (t.returns(t.if_given(SUBJECT, SUBJECT, t.function(SYNTAX, "same"))),)
# `@wraps(function)` and `@cached(cache)` always give a decorator.
_MAKES_TRANSPARENT_DECORATOR = (t.returns(t.function(SYNTAX, "same")),)
_SORT_KEYS = t.if_given(t.keyword("key"), t.result_of(t.keyword("key"), c.ITEMS), c.ITEMS)
_ANY_ITEM = t.at(t.list_of(c.ITEMS), UNKNOWN)
_CALLS_THE_FIRST = (t.returns(t.forwarded(SUBJECT)),)
# With a length, a deque keeps its items by their positions.
_MAXLEN = t.either(t.keyword("maxlen"), t.other(0))
_WITHIN_MAXLEN = t.compared(t.positions(SUBJECT), Comparison.ORDER, _MAXLEN)
_DEQUE = (t.decides_by(_WITHIN_MAXLEN), *c.SAME_ITEMS)

_THREAD_BOUND = (t.returns(t.THREAD_BOUND),)
# Whoever passes `check_same_thread` turns it off.
_SQLITE_CONNECTION = t.if_given(t.keyword("check_same_thread"), UNKNOWN, t.THREAD_BOUND)
# All that these packages do depends on the thread: Django's connections and transactions, and
# the session of a Streamlit script.
THREAD_BOUND_PACKAGES = frozenset({"django.db", "streamlit"})

ROWS: t.Rows = {
    t.GLOBALS: {
        "iter aiter staticmethod classmethod": c.SAME,
        "int float round abs": (t.returns(t.tainted(SUBJECT), UNKNOWN),),
        "list tuple": c.COPY,
        "set frozenset": c.SAME_ITEMS,
        "reversed": c.BACKWARDS,
        "next anext": (t.returns(t.first(SUBJECT), OTHERS),),
        "min max": (
            t.decides_by(_SORT_KEYS),
            t.returns(t.if_given(OTHERS, c.EVERYTHING, _ANY_ITEM)),
        ),
        "sorted": (t.decides_by(_SORT_KEYS), t.returns(t.list_of(c.ITEMS))),
        "sum": (t.returns(c.ITEMS, OTHERS, UNKNOWN),),
        "zip": (t.returns(t.list_of(t.zipped(t.either(SUBJECT, OTHERS)))),),
        "any all": (t.returns(t.truth(c.ITEMS)),),
        "dict": c.MAPPING,
        "str repr format": c.TEXT,
        "isinstance type hasattr callable": c.TYPE,
        "bool": c.TRUTH,
        "getattr": c.LOOK_UP,
        "setattr": c.STORE,
        # Notebooks have `display` without an import.
        "print display dir": _PRINT,
        "len": (t.returns(t.count(SUBJECT)),),
        "range": c.NUMBERS,
        "enumerate": (t.returns(t.list_of(t.pair(t.positions(SUBJECT), c.ITEMS))),),
        "filter": (t.returns(t.filtered(OTHERS, SUBJECT)),),
        "map": (t.returns(t.mapped(OTHERS, SUBJECT)),),
    },
    t.DATA_METHODS: {
        # A future stands for its result, and a message's dump for the message.
        "copy model_copy model_dump dict to_json result": c.SAME,
        "pretty_repr json model_dump_json join format": c.TEXT,
        "pretty_print": c.SHOW,
        "popleft get_nowait": c.AN_ITEM,
        "reverse": c.BACKWARDS,
        "get": c.LOOK_UP,
        "pop": c.POP,
        "set setdefault": c.STORE,
        "keys": c.KEYS,
        "values": c.VALUES,
        "items": c.ENTRIES,
        "append appendleft add insert put put_nowait": c.ADD,
        "extend": (t.adds(SUBJECT, t.items(OTHERS)),),
        "update": (t.merges(SUBJECT, OTHERS),),
        "startswith endswith match search fullmatch": c.MATCH,
    },
    t.FOREIGN_METHODS: {
        "run_until_complete": c.SAME,
        "run_in_executor": (t.returns(t.forwarded(t.other(0), skipped=1)),),
    },
    "async_lru": {"alru_cache": _TRANSPARENT_DECORATOR},
    "asyncio": {
        "run wait_for create_task ensure_future shield": c.SAME,
        "as_completed": c.SAME_ITEMS,
        "wait": (t.returns(t.pair(t.list_of(c.ITEMS), t.list_of(c.ITEMS))),),
        "to_thread": _CALLS_THE_FIRST,
        "gather": (t.returns(t.list_of(ARGUMENTS)),),
        "Queue": c.SAME_ITEMS,
    },
    "asgiref": {"Local": _THREAD_BOUND, "sync_to_async async_to_sync": _TRANSPARENT_DECORATOR},
    "cachetools": {"cached cachedmethod": _MAKES_TRANSPARENT_DECORATOR},
    "collections": {"deque": _DEQUE, "OrderedDict defaultdict": c.MAPPING},
    "concurrent": {
        "ThreadPoolExecutor": (t.returns(t.function("concurrent", "executor")),),
        "submit": _CALLS_THE_FIRST,
        "map": (t.returns(t.mapped(OTHERS, SUBJECT)),),
        "as_completed": c.SAME_ITEMS,
    },
    "contextlib": {"contextmanager asynccontextmanager aclosing closing": c.SAME},
    "contextvars": {"ContextVar": c.SAME_ITEMS},
    "copy": {"copy deepcopy": c.SAME},
    "django.db": {"atomic": _TRANSPARENT_DECORATOR},
    "dependency_injector": {"inject": _TRANSPARENT_DECORATOR},
    "fastapi": {
        "Depends Security": (t.returns(t.entered(t.injected(SUBJECT)), UNKNOWN),),
        "run_in_threadpool": _CALLS_THE_FIRST,
    },
    "functools": {"cache lru_cache": _TRANSPARENT_DECORATOR, "wraps": _MAKES_TRANSPARENT_DECORATOR},
    "IPython": {"display": _PRINT},
    "json": {"dumps": c.TEXT},
    "langchain_core": {"convert_to_messages dumpd messages_to_dict": c.SAME},
    "langfuse": {"observe": _TRANSPARENT_DECORATOR},
    "langsmith": {"traceable": _TRANSPARENT_DECORATOR},
    # With several keys, the function gives a tuple. It is then left unknown.
    "operator": {"itemgetter": (t.returns(t.if_given(t.other(0), UNKNOWN, t.getter(SUBJECT))),)},
    "playwright": {"sync_playwright": _THREAD_BOUND},
    "pprint": {"pprint pp": _PRINT, "pformat": c.TEXT},
    "queue": {"Queue SimpleQueue": c.SAME_ITEMS},
    # A compiled pattern stands for its text.
    "re": {"compile escape": c.SAME, "search match fullmatch": c.MATCH},
    "rich": {"print pprint": _PRINT, "inspect": c.TEXT},
    "sqlalchemy": {"scoped_session": _THREAD_BOUND},
    "sqlite3": {"connect Connection": (t.returns(_SQLITE_CONNECTION),)},
    "streamlit": {"cache_resource cache_data cache fragment": _TRANSPARENT_DECORATOR},
    "starlette": {"run_in_threadpool": _CALLS_THE_FIRST},
    "tenacity": {"retry": _TRANSPARENT_DECORATOR},
    "threading": {"local": _THREAD_BOUND},
    "typing": {"cast": (t.returns(OTHERS),)},
    "typing_extensions": {"cast": (t.returns(OTHERS),)},
    "unittest": {
        "assertTrue assertFalse assertIsNone assertIsNotNone": c.ASSERT,
        "assertIsInstance": c.ASSERT_TYPE,
        "assertIn assertNotIn": c.MATCH,
        "assertEqual assertNotEqual": c.EQUAL,
        "assertGreater assertGreaterEqual assertLess assertLessEqual": c.ORDER,
    },
}
