"""Says what would mend a failure to load, and which settings if any would."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence

from equivalence.discovery.distributions import distribution_of, provided_module
from equivalence.discovery.node.project import SUFFIXES as SCRIPT_SUFFIXES
from equivalence.discovery.python_imports import PRIVATE_NAMES
from equivalence.language import Entry, Site
from equivalence.probes.python.environment import dummy_value
from equivalence.protocol import Json
from equivalence.results import LoadFailure, SideName, Verdict

MOVED_IN_VERSION_1 = re.compile(r"(module named|from) '(langchain|langgraph)[.']")
# These may hold the app's model or its schemas.
MUST_BE_REAL = re.compile(r"langchain|langgraph|@langchain/|email.validator|pydantic|zod")
REFUSED = re.compile(
    r"migrate check stopped|Connection ?(Error|refused)|Connect\w*Error|Max retries", re.IGNORECASE
)
# These compile or load the app, so an error inside one is the source's own.
BUILD_TOOLS = re.compile(r"(esbuild|@esbuild/.+|tsx|typescript|get-tsconfig)$")
ABOUT_AN_IMPORT = re.compile(r"ImportError|ModuleNotFoundError|Error: Cannot find (module|package)")
Remedy = tuple[str, tuple[str, ...]]


def explain(
    side: SideName, entry: Entry, failure: Json, verdict: Verdict, missing: Sequence[str] = ()
) -> LoadFailure:
    """Describe a failure to load, with advice. `missing` are all the modules that the app lacks."""
    is_new = verdict is Verdict.DIFFERENT
    advice, settings = _for_new_side(failure) if is_new else _remedy(side, entry, failure, missing)
    where = failure.get("where") or entry.file
    return LoadFailure(side, str(entry), where, failure["why"], advice, settings, verdict)


def never_built(site: Site, made_up: Mapping[Entry, Sequence[str]]) -> LoadFailure:
    """Describe a site that no try built. `made_up` has the stand-ins that each factory got."""
    tried = ", ".join(dict.fromkeys(map(str, site.attempts)))
    why = f"Running {tried} did not build this supervisor."
    where = f"{site.file}:{site.lines[0]}" if site.lines else site.file
    factory = next((one for one in reversed(site.attempts) if made_up.get(one)), None)
    advice, settings = (
        _with_arguments(factory, made_up[factory])
        if factory
        else ("The code takes a way past it. Choose the other way with `env` or `setup`.", ())
    )
    return LoadFailure("old", site.file, where, why, advice, settings)


def setting(key: str, values: Iterable[str]) -> str:
    return f"{key} = {json.dumps(list(values), ensure_ascii=False)}"


def _for_new_side(failure: Json) -> Remedy:
    if MOVED_IN_VERSION_1.search(failure["why"]) and not _lacks_package(failure):
        return _another_langchain("new"), ()
    install = (
        f", or install {_package(failure['module'], failure)}" if _lacks_package(failure) else ""
    )
    return f"The old app gets past this. Mend the new code{install}.", ()


def _remedy(side: SideName, entry: Entry, failure: Json, missing: Sequence[str]) -> Remedy:
    why, culprit = failure["why"], failure.get("culprit")
    if culprit and BUILD_TOOLS.match(culprit):
        return "This does not compile with tsx. Mend the file, or its tsconfig.json.", ()
    if culprit and ":" not in culprit and MUST_BE_REAL.match(culprit):
        culprit = None  # A stub would take the app's models or schemas with it.
    if ABOUT_AN_IMPORT.match(why) and (remedy := _for_import(side, failure, missing)):
        return remedy
    if "stopped after" in why:
        return _for_timeout(entry, failure)
    if REFUSED.search(why):
        advice = "The app needs a service while it loads."
        if not culprit:
            return f"{advice} Make that call in a function, which `stub` can replace.", ()
        return f"{advice} Stub {culprit}, which calls it.", (setting("stub", [culprit]),)
    if why.startswith("SyntaxError"):
        if entry.file.endswith(SCRIPT_SUFFIXES):
            return "Mend the file, or install the versions that the app was written for.", ()
        return "Mend the file, or give the interpreter that it was written for with --python.", ()
    if variable := failure.get("env"):
        advice = f"Give {variable} a value that the app accepts."
        return advice, (_variables({variable: failure.get("env_value") or "VALUE"}),)
    if failure.get("made_up") and why.startswith(("TypeError", "AttributeError")):
        return _with_arguments(entry, failure["made_up"])
    if refused := [name for name in entry.dummies if dummy_value(name) in why]:
        advice = "The app reads these variables, and dummy values did not do. Give it better ones."
        return advice, (_variables(dict.fromkeys(refused, "VALUE")),)
    if culprit:
        advice = f"Stub {culprit} if no model needs it, or prepare what it lacks in `setup`."
        return advice, (setting("stub", [culprit]),)
    return "Mend the app, or prepare what it lacks in `setup`, which is code that runs first.", ()


def _for_import(side: SideName, failure: Json, missing: Sequence[str]) -> Remedy | None:
    why, module = failure["why"], failure.get("module")
    if module and not _is_public(failure):
        advice = f"The project has no module {module}. It may be left out of git, or generated."
        named = not module.startswith((".", "/"))
        return advice, (setting("stub", [module]),) if named else ()
    # Of `google.genai`, Python names only the first part that it lacks.
    named_in_full = any(f"{one}.".startswith(f"{module}.") for one in missing)
    lacked = [str(module)] if _lacks_package(failure) and not named_in_full else []
    if MOVED_IN_VERSION_1.search(why) and not _lacks_package(failure):
        return _another_langchain(side), ()
    # What else is missing is worth naming, but may not be why this failed.
    if _lacks_package(failure) or any(f"'{one.partition('.')[0]}'" in why for one in missing):
        return _install([*lacked, *missing], failure)
    if module or not failure.get("culprit"):
        also = f" {_install(missing, failure)[0]}" if missing else ""
        return f"Mend the import, or install the versions that the app was written for.{also}", ()
    return None


def _install(modules: Sequence[str], failure: Json) -> Remedy:
    advice = f"Install {', '.join(dict.fromkeys(_package(one, failure) for one in modules))}"
    if others := [module for module in modules if not MUST_BE_REAL.match(module)]:
        return f"{advice}, or stub what no model needs.", (setting("stub", dict.fromkeys(others)),)
    return f"{advice}.", ()


def _for_timeout(entry: Entry, failure: Json) -> Remedy:
    if failure.get("importing") or not failure.get("where"):
        slow = " Packages without bytecode load slowly: uv needs --compile-bytecode."
        return f"Allow more time.{slow * entry.file.endswith(('.py', '.ipynb'))}", (
            "timeout = 300",
        )
    if culprit := failure.get("culprit"):
        return f"Stub {culprit}, which does not return.", (setting("stub", [culprit]),)
    return "This code does not end. Have it run only when its file is the script.", ()


def _with_arguments(factory: Entry, parameters: Sequence[str]) -> Remedy:
    call = f"{factory.name.partition('(')[0]}({', '.join(map(str.upper, parameters))})"
    advice = f"Stand-ins for {', '.join(parameters)} did not do. Give the app's own values."
    return advice, (setting("entry", [f"{factory.file}:{call}"]),)


def _another_langchain(side: SideName) -> str:
    flag = "--old-python" if side == "old" else "--python"
    return (
        "The code is written for another version of LangChain. Mend the import or the requirement, "
        f"or give an interpreter that has that version with {flag}."
    )


def _is_public(failure: Json) -> bool:
    return not failure.get("own") and failure["module"].partition(".")[0] not in PRIVATE_NAMES


def _lacks_package(failure: Json) -> bool:
    """Whether a whole package is missing, and not just one module of the installed version."""
    module = failure.get("module")
    if not module or not _is_public(failure):
        return False
    return bool(failure.get("npm") or module == provided_module(module))


def _package(module: str, failure: Json) -> str:
    """Name the package that provides a module. In Node, that is the module's own name."""
    return module if failure.get("npm") else distribution_of(module)


def _variables(values: dict[str, str]) -> str:
    return "env = { " + ", ".join(f"{k} = {json.dumps(v)}" for k, v in values.items()) + " }"
