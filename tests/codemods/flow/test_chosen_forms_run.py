"""Random carriers and readers, run before and after: the chosen form never changes what is read."""

import random
import warnings

import pytest

from tests.codemods.python.runtime.kit import Side, ask
from tests.codemods.rules.apps import form_of
from tests.support import migrated

START = """\
import copy, json, queue
from concurrent.futures import Future, ThreadPoolExecutor
from operator import itemgetter
from langchain_core.messages import AIMessage, HumanMessage
from langgraph_supervisor import create_supervisor

app = create_supervisor([research, math], model=llm, output_mode={mode!r}).compile()
"""
WORKERS = """\
from langchain.agents import create_agent
research = create_agent(models[0], [], name="research")
math = create_agent(models[1], [], name="math")
"""
# Each gives the state at the end of a run as `x`.
SOURCES = [
    "x = app.invoke(question)",
    "x = app.batch([question])[0]",
    "for x in app.stream(question, stream_mode='values'):\n    pass",
    "for last in app.stream(question):\n    pass\nx = last['supervisor']",
    "x = (app | (lambda state: state)).invoke(question)",
]
# Each hands `x` on unchanged. N makes a name unique.
CARRIERS = [
    "x = {'it': [x]}['it'][0]",
    "x = (lambda value: value)(x)",
    "x = copy.deepcopy(x)",
    "x = itemgetter('it')({'it': x})",
    "(_, x), = zip([1], [x])",
    "x = sorted([(1, x)], key=lambda pair: pair[0])[0][1]",
    "lineN = queue.Queue()\nlineN.put(x)\nx = lineN.get()",
    "laterN = Future()\nlaterN.set_result(x)\nx = laterN.result()",
    "x = ThreadPoolExecutor().submit(lambda value: value, x).result()",
    "heardN, busN = [], Emitter()\nbusN.on(lambda it: heardN.append(it))\nbusN.emit(x)\n"
    "x = heardN[0]",
    "x = unknown(x)",
]
# Each makes another list of the messages in `x`.
RESHAPERS = [
    "x = list(x)",
    "x = x[::-1]",
    "x = list(reversed(x))",
    "x = x[1:]",
    "x = [m for m in x if isinstance(m, AIMessage)]",
    "x = [m for m in x if m.type != 'tool']",
]
READERS = [
    "read(x[-1].text)",
    "read(x[0].text)",
    "read(x[-2].text)",
    "read(x.pop().text)",
    "x.pop()\nread(x[-1].text)",
    "read(x[:-1][-1].text)",
    "read([m.text for m in x[-1:]])",
    "read(len(x) > 1)",
    "read(len(x) == 12)",
    "read(next(m.text for m in reversed(x) if m.type == 'ai'))",
    "read([m.text for m in x if isinstance(m, HumanMessage)])",
    "read([m.text for m in x if m.name == 'math' and not m.tool_calls])",
    "for m in reversed(x):\n    if m.type == 'ai':\n        read(m.text)\n        break",
    "for m in x:\n    if m.type == 'ai':\n        said = m.text\nread(said)",
]


class Emitter:
    def on(self, listener):
        self.listener = listener

    def emit(self, value):
        self.listener(value)


def generated(chance):
    steps = [
        chance.choice(SOURCES),
        *chance.choices(CARRIERS, k=chance.randrange(2)),
        "x = x['messages']",
        *chance.choices(CARRIERS, k=chance.randrange(2)),
        *chance.choices(RESHAPERS, k=chance.randrange(3)),
        chance.choice(READERS),
    ]
    numbered = [step.replace("N", str(number)) for number, step in enumerate(steps)]
    mode = chance.choice(["last_message", "full_history"])
    return WORKERS + START.format(mode=mode) + "\n".join(numbered) + "\n"


def what_is_read(source):
    side, read = Side("library"), []
    scope = {
        "models": [side.model("research"), side.model("math")],
        "llm": side.model("boss", "research math"),
        "question": ask(),
        "read": read.append,
        "unknown": lambda value: value,
        "Emitter": Emitter,
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec(source, scope)
    return read


@pytest.mark.parametrize("seed", range(40))
def test_the_chosen_form_does_not_change_what_is_read(seed):
    old = generated(random.Random(seed))
    # A file that is shipped alone gets its helpers inline.
    plan, files = migrated({"scripts/app.py": old, "Dockerfile": "COPY scripts/app.py .\n"})
    assert not plan.blockers
    form = form_of(plan.sites[0])
    assert what_is_read(files["scripts/app.py"]) == what_is_read(old), f"{form}:\n{old}"
