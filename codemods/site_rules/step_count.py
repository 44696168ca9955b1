"""Work that ran inside the supervisor's one step, and now takes steps of its own."""

from collections.abc import Iterator

from codemods.model.facts import Team
from codemods.model.findings import Code, Finding
from codemods.model.sites import Site
from codemods.site_rules.rule import Example, SiteRule

CODE = Code(
    "SM116",
    "step-count",
    "note",
    "The supervisor's own tool calls now count against the recursion limit.",
    "If you set a tight recursion limit, allow two steps for each of those calls.",
)
_REMEDY_FOR_LOW_DEFAULT = (
    "Raise `recursionLimit`, which is 25 by default, if long runs come near it."
)


def judge(site: Site, team: Team) -> Iterator[Finding]:
    call = site.call
    if site.target != "tools" or site.current.is_tools:
        return
    if not (call.sets_step_limit or call.has_low_default_limit):
        return
    counted = {}
    if call.has_own_tools:
        counted["tools"] = "Each call of the supervisor's own tools now takes two steps"
    if hook := call.options.get("post_model_hook"):
        counted["post_model_hook"] = f"Each run of `{hook.spelling}` now takes a step"
    # This is one step in a whole run, which matters only under a limit that was cut to fit.
    if "response_format" in call.options and call.sets_step_limit:
        counted["response_format"] = "The structured response now takes a step"
    remedy = _REMEDY_FOR_LOW_DEFAULT if call.has_low_default_limit else ""
    for name, what in counted.items():
        yield CODE.at(call.options[name].location, f"{what} of the recursion limit.", remedy=remedy)


RULE = SiteRule(
    CODE,
    judge,
    (
        Example(
            """
            app = create_supervisor([math], model=model, tools=[tidy]).compile()
            app.invoke(ask, {"recursion_limit": 8})
            """,
            """
            const app = createSupervisor({ agents: [math], llm, tools: [tidy] }).compile();
            await app.invoke(ask, { recursionLimit: 8 });
            """,
        ),
        Example(
            """
            app = create_supervisor([math], model=model, response_format=tidy).compile()
            app.invoke(ask, {"recursion_limit": 8})
            """,
            """
            const app = createSupervisor({ agents: [math], llm, responseFormat: tidy }).compile();
            await app.invoke(ask, { recursionLimit: 8 });
            """,
        ),
    ),
)
