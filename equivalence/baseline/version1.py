"""Reads the first format, in which whatever repeats is in one table, under a hash."""

import json

from equivalence.protocol import Json
from equivalence.redaction import without_secrets
from equivalence.scenarios.trace import CHARACTERS_PER_TOKEN


def expanded(content: Json) -> list[Json]:
    """The recordings, as the plain form of today's."""
    table = content["table"]
    return [
        {**one, "traces": {name: _trace(table[key], table) for name, key in one["traces"].items()}}
        for one in content["recordings"]
    ]


def _trace(trace: Json, table: Json) -> Json:
    steps = [_step(table[key], table) for key in trace.get("steps", ())]
    endings = [table[key] for key in trace.get("endings", ())]
    # Its tokens counted the prompts, which are now counted from the steps.
    prompts = sum(len(step["setup"]["prompt"]) for step in steps if "setup" in step)
    cost = trace.get("cost", {})
    return {
        **trace,
        "steps": steps,
        "endings": [
            {**one, "stored": [table[k] for k in one.get("stored", ())]} for one in endings
        ],
        "cost": {**cost, "tokens": cost.get("tokens", 0) - prompts // CHARACTERS_PER_TOKEN},
    }


def _step(step: Json, table: Json) -> Json:
    step = {**step, "seen": [table[key] for key in step.get("seen", ())]}
    if "setup" in step:
        setup = table[step["setup"]]
        settings = {name: _hidden(name, text) for name, text in setup["settings"].items()}
        step["setup"] = {**setup, "settings": settings}
    return step


def _hidden(name: str, text: str) -> str:
    if name.startswith("the run's") or name == "response format":
        return text
    return json.dumps(without_secrets(json.loads(text), name), sort_keys=True, ensure_ascii=False)
