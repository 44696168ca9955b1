"""Each variant of the helpers, as it ships: linted, typed, and run beside the library."""

import random
import subprocess
import sys

import pytest
from langchain.agents import create_agent

from codemods.knowledge.helpers import HELPERS_VERSION
from codemods.python.editing.style import Style
from codemods.python.emit.existing import ExistingHelpers
from codemods.python.emit.features import VARIANTS, Feature
from codemods.python.emit.parts import closure, new_module
from codemods.python.source import Module
from tests.codemods.python.runtime.kit import PUBLIC_NAMES, Side, ask, assembled, markers

TOOLS = ["subagent_tool", "SupervisorMiddleware"]
GRAPH = ["AgentNode", "handoff_tools", "SupervisorMiddleware"]
FEATURES = [feature for feature in Feature if feature is not Feature.NODES_ONLY]
EACH_VARIANT = {name: VARIANTS[name] - {Feature.NODES_ONLY} for name in VARIANTS}
RULES = "E,F,W,I,B,UP,SIM,RET,N,C90"


def choices():
    """Every variant, every public helper, and some mixtures."""
    chance = random.Random(21)
    yield from (([*TOOLS, "react_supervisor"], features) for features in EACH_VARIANT.values())
    yield from (([name], ()) for name in PUBLIC_NAMES)
    yield from ((GRAPH, ()), (PUBLIC_NAMES, FEATURES))
    for _ in range(10):
        yield chance.sample(PUBLIC_NAMES, 4), chance.sample(FEATURES, 3)


def text_of(names, features):
    return new_module(frozenset(names), frozenset(features), Style())


def run(tool, folder, *arguments):
    command = [sys.executable, "-m", tool, *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_they_pass_ruff_its_formatter_and_strict_mypy(tmp_path, pytestconfig):
    pytest.importorskip("mypy")
    for number, choice in enumerate(choices()):
        (tmp_path / f"helpers_{number}.py").write_bytes(text_of(*choice))
    run("ruff", tmp_path, "check", "--isolated", "--no-cache", "--select", RULES)
    run("ruff", tmp_path, "format", "--isolated", "--no-cache", "--diff")
    cache = pytestconfig.cache.mkdir("mypy")
    run("mypy", tmp_path, "--strict", f"--cache-dir={cache}", ".")


def test_a_later_run_reads_the_same_helpers_back():
    for names, features in choices():
        existing = ExistingHelpers(Module("subagents.py", text_of(names, features)))
        assert existing.written.version == HELPERS_VERSION
        assert existing.is_wholly_ours
        again = {part.name: part for part in existing.parts_with((), ())}
        assert again == {part.name: part for part in closure(names, features)}, names


@pytest.mark.parametrize("style", ["sync", "async"])
@pytest.mark.parametrize("features", [(), *EACH_VARIANT.values()], ids=["plain", *EACH_VARIANT])
def test_models_see_what_they_saw_on_the_library(features, style):
    old, new = Side("library", style), Side("tools", style)
    module = assembled(TOOLS, *features)
    keep = {"keep": "steps"} if Feature.KEEP in features else {}
    tools = [module.subagent_tool(new.worker(n), returns=module.full_history, **keep) for n in "ab"]
    middleware = [module.SupervisorMiddleware()]
    app = create_agent(new.model("boss", "to_a to_b"), tools, middleware=middleware)
    team = old.team([old.worker(name) for name in "ab"], "to_a to_b", output_mode="full_history")
    assert new.answer(app, ask()) == old.answer(team, ask())
    assert new.views(markers) == old.views(markers)


def test_the_graph_on_create_react_agent_needs_no_langchain_package():
    names = ["react_supervisor_graph_from", "create_forward_message_tool", "with_agent_name"]
    sources = {entry.source for part in closure(names, FEATURES) for entry in part.imports}
    assert not [source for source in sources if source.partition(".")[0] == "langchain"]
