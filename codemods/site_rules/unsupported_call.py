"""A call on which the library would raise an error."""

from collections import Counter
from collections.abc import Iterator

from codemods.knowledge.options import OPTIONS
from codemods.model.facts import Team
from codemods.model.findings import Code, Finding
from codemods.model.forms import Form
from codemods.model.sites import Site
from codemods.site_rules.rule import Example, SiteRule

CODE = Code(
    "SM103",
    "unsupported-call",
    "blocker",
    "The library would reject this call, so there is no behaviour to keep.",
    "Correct the arguments, then run `migrate apply` again.",
)


def judge(site: Site, team: Team) -> Iterator[Finding]:
    if site.current is not Form.LIBRARY:
        return
    for fault in (*_faults_in_options(site), *_faults_in_workers(site)):
        yield CODE.at(site.location, fault)


def _faults_in_options(site: Site) -> Iterator[str]:
    call = site.call
    if call.has_options_by_position:
        yield "The library takes only `agents` by position, so this call raises an error."
        return
    for option in OPTIONS:
        given, spelling = call.options.get(option.name), option.spelling(site.language)
        if given is None and option.is_required and call.has_all_options:
            yield f"This call has no `{spelling}`, so it raises an error."
        elif given and given.text and option.choices and given.text not in option.choices:
            yield f"The library knows no `{spelling}` named {given.text!r}, and raises an error."


def _faults_in_workers(site: Site) -> Iterator[str]:
    for name, count in Counter(site.call.certain_workers).items():
        if count > 1:
            yield f"Two workers are named `{name}`, so the library raises an error."


RULE = SiteRule(
    CODE,
    judge,
    (
        Example(
            "create_supervisor([math])  # no model",
            "createSupervisor({ agents: [math] }); // no model",
        ),
        Example(
            'create_supervisor([math], model=model, include_agent_name="xml")',
            'createSupervisor({ agents: [math], llm, includeAgentName: "xml" });',
        ),
        Example(
            """
            team = [math, create_agent(model, [], name="math")]
            create_supervisor(team, model=model)
            """,
            """
            const team = [math, createAgent({ model: llm, name: "math" }).graph];
            createSupervisor({ agents: team, llm });
            """,
        ),
    ),
)
