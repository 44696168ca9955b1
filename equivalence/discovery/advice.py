"""Says which settings would mend a failure to load."""

import json
import re
from collections.abc import Iterable

from equivalence.discovery.language import Entry
from equivalence.probes.python.channel import Json
from equivalence.probes.python.environment import dummy_value
from equivalence.results import LoadFailure, SideName, Verdict

MOVED_IN_VERSION_1 = re.compile(r"(module named|from) '(langchain|langgraph)[.']")
MUST_BE_REAL = re.compile(r"langchain|langgraph|@langchain/|email.validator")
REFUSED = re.compile(
    r"migrate check stopped|Connection ?(Error|refused)|Connect\w*Error|Max retries", re.IGNORECASE
)


def explain(side: SideName, entry: Entry, failure: Json, verdict: Verdict) -> LoadFailure:
    advice, settings = _remedy(side, entry, failure, verdict)
    where = failure.get("where") or entry.file
    return LoadFailure(side, str(entry), where, failure["why"], advice, settings, verdict)


def never_built(file: str, line: int, tried: tuple[Entry, ...]) -> LoadFailure:
    why = f"Running {', '.join(dict.fromkeys(map(str, tried)))} did not build this supervisor."
    advice = "Name an expression that builds it, with the arguments that it needs."
    settings = (_line("entry", [f"{file}:FUNCTION(ARGUMENTS)"]),)
    return LoadFailure("old", file, f"{file}:{line}" if line else file, why, advice, settings)


def _remedy(
    side: SideName, entry: Entry, failure: Json, verdict: Verdict
) -> tuple[str, tuple[str, ...]]:
    why = failure["why"]
    if MOVED_IN_VERSION_1.search(why):
        flag = "--old-python" if side == "old" else "--python"
        return f"The code needs another version of LangChain: give its interpreter with {flag}.", ()
    if verdict is Verdict.DIFFERENT:
        modules = failure.get("modules") or filter(None, [failure.get("module")])
        install = "".join(f", or install {module}" for module in modules)
        return f"The old app gets past this. Mend the new code{install}.", ()
    if module := failure.get("module"):
        return _missing(failure.get("modules") or [module])
    if "stopped after" in why:
        advice = "Name an entry point that builds the graph and returns, or allow more time."
        if entry.file.endswith((".py", ".ipynb")):
            advice += " Packages without bytecode load slowly: uv needs --compile-bytecode."
        return advice, (_line("entry", [f"{entry.file}:FUNCTION"]), "timeout = 300")
    if REFUSED.search(why):
        advice = (
            "The app needs a service while it loads. Stub the module or function that calls it."
        )
        return advice, (_line("stub", [failure.get("culprit") or "MODULE:FUNCTION"]),)
    if why.startswith("ImportError") and not failure.get("culprit"):
        return "Mend the import, or install the versions that the app was written for.", ()
    if why.startswith("SyntaxError"):
        return "Mend the file, or give the interpreter that it was written for with --python.", ()
    if variable := failure.get("env"):
        return f"Give {variable} a value that the app accepts.", (_variables([variable]),)
    if entry.name and why.startswith(("TypeError", "AttributeError")):
        advice = "Name an entry point with the arguments that it needs."
        return advice, (
            _line("entry", [f"{entry.file}:{entry.name.partition('(')[0]}(ARGUMENTS)"]),
        )
    if culprit := failure.get("culprit"):
        advice = f"Stub {culprit} if no model needs it, or prepare what it lacks in `setup`."
        return advice, (_line("stub", [culprit]),)
    if entry.dummies and any(dummy_value(name) in why for name in entry.dummies):
        advice = "The app reads these variables, and dummy values did not do. Give it better ones."
        return advice, (_variables(entry.dummies),)
    return "Mend the app, or prepare what it lacks in code that runs first.", ('setup = "CODE"',)


def _missing(modules: list[str]) -> tuple[str, tuple[str, ...]]:
    """A package of LangChain's may hold the app's model, which must be real."""
    others = [module for module in modules if not MUST_BE_REAL.match(module)]
    advice = f"Install {', '.join(modules)} for the app's interpreter"
    if not others:
        return f"{advice}.", ()
    return f"{advice}, or stub what no model needs.", (_line("stub", others),)


def _variables(names: Iterable[str]) -> str:
    return "env = { " + ", ".join(f'{name} = "VALUE"' for name in names) + " }"


def _line(key: str, value: list[str]) -> str:
    return f"{key} = {json.dumps(value, ensure_ascii=False)}"
