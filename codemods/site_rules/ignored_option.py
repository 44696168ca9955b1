"""An option that the library passes over without a word."""

from collections.abc import Iterator

from codemods.knowledge.options import options_in
from codemods.model.facts import Team
from codemods.model.findings import Code, Finding
from codemods.model.sites import Site
from codemods.site_rules.rule import Example, SiteRule

CODE = Code(
    "SM111",
    "ignored-option",
    "note",
    "The library ignores this option, so it is left as a comment: the new agent might obey it.",
    "If it was meant to take effect, pass it to the new agent as a change of its own.",
)


def judge(site: Site, team: Team) -> Iterator[Finding]:
    known = options_in(site.language)
    for option in site.call.ignored:
        who = "The library"
        if option.spelling in known:
            who = f"Release {site.call.release} of the library"
        message = f"{who} ignores `{option.spelling}`, so it never took effect, and still has none."
        yield CODE.at(option.location, message)


RULE = SiteRule(
    CODE,
    judge,
    (
        Example(
            'create_supervisor([math], model=model, system_prompt="Be brief.")',
            'createSupervisor({ agents: [math], llm, systemPrompt: "Be brief." });',
        ),
    ),
)
