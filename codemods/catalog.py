"""Every kind of finding, from the rules and from the front ends."""

import sys

from codemods.knowledge.codes import files, sites, typescript, upgrade
from codemods.model.findings import Code
from codemods.rules import stream_by_node
from codemods.rules.order import RULES
from codemods.site_rules.order import SITE_RULES

_HOMES = (sites, upgrade, typescript, files, *(sys.modules[r.judge.__module__] for r in RULES))
ALL_CODES = sorted(
    {value for home in _HOMES for value in vars(home).values() if isinstance(value, Code)}
    | {rule.code for rule in SITE_RULES},
    key=lambda code: code.id,
)


def examples_of(code: Code) -> list[tuple[str, str]]:
    """Code that has this finding, with the name of its language."""
    owner = stream_by_node.CODE if code == stream_by_node.REWRITTEN else code
    for rule in RULES:
        if rule.code == owner:
            form = "graph" if code == stream_by_node.CODE else rule.examples[0].form
            first = next(example for example in rule.examples if example.form == form)
            snippets = {"python": first.python, "typescript": first.typescript}
            return [(language, text) for language, text in snippets.items() if text]
    for site_rule in SITE_RULES:
        if site_rule.code == code:
            return list(site_rule.examples[0]._asdict().items())
    if code.typescript_example:
        return [("python", code.example), ("typescript", code.typescript_example)]
    return [("", code.example)] if code.example else []
