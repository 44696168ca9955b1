"""Says which settings would mend a failure to load."""

import json
import re

from equivalence.language import Entry
from equivalence.probe.channel import Json
from equivalence.results import LoadFailure, SideName, Verdict

MOVED_IN_VERSION_1 = re.compile(r"(module named|from) '(langchain|langgraph)[.']")
REFUSED = re.compile(
    r"migrate check stopped|Connection ?(Error|refused)|ConnectError", re.IGNORECASE
)


def explain(side: SideName, entry: Entry, failure: Json, verdict: Verdict) -> LoadFailure:
    advice, settings = _remedy(side, entry, failure)
    where = failure.get("where") or entry.file
    return LoadFailure(side, str(entry), where, failure["why"], advice, settings, verdict)


def never_built(file: str, line: int, tried: tuple[Entry, ...]) -> LoadFailure:
    why = f"Running {', '.join(dict.fromkeys(map(str, tried)))} did not build this supervisor."
    advice = "Name an expression that builds it, with the arguments that it needs."
    settings = (_line("entry", [f"{file}:FUNCTION(ARGUMENTS)"]),)
    return LoadFailure("old", file, f"{file}:{line}" if line else file, why, advice, settings)


def _remedy(side: SideName, entry: Entry, failure: Json) -> tuple[str, tuple[str, ...]]:
    why = failure["why"]
    if MOVED_IN_VERSION_1.search(why):
        flag = "--old-python" if side == "old" else "--python"
        return f"The code needs another version of LangChain: give its interpreter with {flag}.", ()
    if module := failure.get("module"):
        advice = f"Install {module} for the app's interpreter, or stub it if no model needs it."
        return advice, (_line("stub", [module]),)
    if "stopped after" in why:
        advice = "Name an entry point that builds the graph and returns, or allow more time."
        return advice, (_line("entry", [f"{entry.file}:FUNCTION"]), "timeout = 300")
    if REFUSED.search(why):
        advice = (
            "The app needs a service while it loads. Stub the module or function that calls it."
        )
        return advice, (_line("stub", [failure.get("culprit") or "MODULE:FUNCTION"]),)
    if variable := failure.get("env"):
        return f"Give {variable} a dummy value.", (f'env = {{ {variable} = "dummy" }}',)
    if why.startswith("SyntaxError"):
        return "Mend the file, or give the interpreter that it was written for with --python.", ()
    advice = "Name an entry point with the arguments that it needs, or prepare the app in `setup`."
    return advice, (_line("entry", [f"{entry.file}:{entry.name or 'FUNCTION'}(ARGUMENTS)"]),)


def _line(key: str, value: list[str]) -> str:
    return f"{key} = {json.dumps(value, ensure_ascii=False)}"
