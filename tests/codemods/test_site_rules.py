"""The rules on sites give one answer in both languages."""

import json

import pytest

from codemods.site_rules import order
from tests.codemods.rules.apps import files_of
from tests.support import codes_of, migrated

IMPORTS = {
    "python": "import operator\nfrom typing import Annotated\n"
    "from langchain.agents import AgentState\n"
    "from langgraph.checkpoint.memory import MemorySaver\n",
    "typescript": 'import { z } from "zod";\n'
    'import { Annotation, MemorySaver, MessagesAnnotation } from "@langchain/langgraph";\n',
}
EXAMPLES = [
    pytest.param(rule, example, id=f"{rule.code.name}-{number}")
    for rule in order.SITE_RULES
    for number, example in enumerate(rule.examples)
]
both_languages = pytest.mark.parametrize("language", IMPORTS)


def codes_for(language, snippet, others=(), **options):
    files = files_of(language, snippet) | dict(others)
    main = next(iter(files))
    files[main] = IMPORTS[language] + files[main]
    return codes_of(migrated(files, **options)[0])


@both_languages
@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_an_example_has_its_finding_only_through_its_rule(rule, example, language, monkeypatch):
    snippet = getattr(example, language)
    assert rule.code.id in codes_for(language, snippet)
    monkeypatch.setattr(order, "SITE_RULES", [r for r in order.SITE_RULES if r is not rule])
    assert rule.code.id not in codes_for(language, snippet)


@both_languages
def test_a_plain_call_has_no_finding_of_these_rules(language):
    assert not {rule.code.id for rule in order.SITE_RULES} & set(codes_for(language, ""))


@pytest.mark.parametrize(
    ("language", "snippet"),
    [
        ("python", "# langgraph.checkpoint.sqlite"),
        ("python", "(lambda saver: workflow.compile(checkpointer=saver))(MemorySaver())"),
        ("typescript", "// @langchain/langgraph-checkpoint-sqlite"),
        (
            "typescript",
            "((s) => workflow.compile({ checkpointer: s }))(new MemorySaver());",
        ),
    ],
)
def test_threads_in_memory_are_not_stored(language, snippet):
    assert "SM114" not in codes_for(language, snippet)


@pytest.mark.parametrize("target", ["auto", "graph"])
@pytest.mark.parametrize(
    ("language", "entry", "others"),
    [
        ("python", "./main.py:app", {}),
        ("python", "main:app", {}),
        ("python", "./serve.py:app", {"serve.py": "from main import app\n"}),
        ("typescript", "./serve.ts:app", {"serve.ts": 'export { app } from "./main.js";\n'}),
    ],
)
def test_a_server_stores_threads(language, entry, others, target):
    settings = {"langgraph.json": json.dumps({"graphs": {"desk": entry}})}
    snippet = "export { app };" if language == "typescript" else ""
    assert "SM114" in codes_for(language, snippet, others | settings, target=target)


def test_a_nested_team_shares_the_store_of_the_team_around_it():
    snippet = """
    inner = create_supervisor([math], model=model).compile(name="inner")
    create_supervisor([inner], model=model).compile(checkpointer=load())
    """
    inner, outer = migrated(files_of("python", snippet))[0].sites
    assert inner.threads_stored_at == outer.threads_stored_at == outer.location


def test_workers_that_exclude_each_other_may_share_a_name():
    snippet = """
    const other = createAgent({ model: llm, name: "math" }).graph;
    createSupervisor({ agents: guarded ? [math] : [other], llm });
    """
    assert "SM103" not in codes_for("typescript", snippet)
