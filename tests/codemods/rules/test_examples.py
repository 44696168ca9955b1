"""Each rule's examples, in both languages."""

import pytest

from codemods.rules import readers, stream_by_node
from codemods.rules.order import RULES
from codemods.rules.rule import Need, Rule, Verdict
from tests.codemods.rules.apps import files_of, form_of
from tests.support import migrated

EXAMPLES = [
    pytest.param(
        rule, number, language, id=f"{rule.judge.__module__.rpartition('.')[2]}-{number}-{language}"
    )
    for rule in RULES
    for number, example in enumerate(rule.examples)
    for language in ("python", "typescript")
    if getattr(example, language)
]


@pytest.mark.parametrize(("rule", "number", "language"), EXAMPLES)
def test_an_example_takes_its_form(rule, number, language):
    example = rule.examples[number]
    plan, files = migrated(files_of(language, getattr(example, language)))
    assert form_of(plan.sites[-1]) == example.form, plan.sites[-1].reason
    assert not plan.blockers
    codes = {finding.code for finding in plan.findings}
    if example.form == "by_agent":
        assert stream_by_node.REWRITTEN in codes
        assert any(
            "by_agent(app" in str(text) or "byAgent(app" in str(text) for text in files.values()
        )
    elif rule.code and (number == 0 or example.form == "graph"):
        assert rule.code in codes
    assert not migrated(files)[0].changes


def outcome(language, example):
    plan, _ = migrated(files_of(language, getattr(example, language)))
    return form_of(plan.sites[-1]), {finding.code for finding in plan.findings}


@pytest.mark.parametrize(("rule", "number", "language"), EXAMPLES)
def test_an_example_fails_without_its_rule(rule, number, language, monkeypatch):
    example = rule.examples[number]
    with_the_rule = outcome(language, example)
    shrug = Rule(None, lambda fact, team: Verdict(Need.NOTHING), ())
    monkeypatch.setattr(readers, "RULES", [*(other for other in RULES if other is not rule), shrug])
    assert outcome(language, example) != with_the_rule
