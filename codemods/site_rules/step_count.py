"""Work that ran inside the supervisor's one step, and as tools takes steps of its own.

A caller's limit overrides one that is bound to the agent, and middleware cannot raise it. So only
the graph, where the supervisor is one node again, gives a run the same budget as before.
"""

from collections.abc import Iterator

from codemods.model.calls import CallFacts
from codemods.model.facts import Team
from codemods.model.findings import Code, Finding
from codemods.model.sites import Coupling, Site
from codemods.site_rules.rule import Example, SiteRule

CODE = Code(
    "SM116",
    "step-count",
    "note",
    "As tools, the supervisor's own tool calls and hooks count against the recursion limit.",
    "Raise the limit by two steps for each such call, and one for each hook's run. Then "
    "`apply --target tools` is safe. TypeScript's limit is 25 unless you set one.",
)


def couplings(site: Site, team: Team) -> Iterator[Coupling]:
    if site.current.is_tools or not _is_limited(site.call):
        return
    for name, cost in _repeated_steps(site.call, team).items():
        evidence = f"As tools, {cost} of the recursion limit"
        yield Coupling(CODE, site.call.options[name].location, evidence)
    if not site.call.has_all_options:
        evidence = "As tools, any tools or hooks among these options take steps of the limit"
        yield Coupling(CODE, site.location, evidence)


def judge(site: Site, team: Team) -> Iterator[Finding]:
    call = site.call
    if site.target != "tools" or site.current.is_tools or not _is_limited(call):
        return
    costs = _repeated_steps(call, team)
    # This is one step in a whole run, which matters only under a limit that was cut to fit.
    if "response_format" in call.options and call.sets_step_limit:
        costs["response_format"] = "the structured response takes a step"
    for name, cost in costs.items():
        yield CODE.at(call.options[name].location, f"Now {cost} of the recursion limit.")


def _is_limited(call: CallFacts) -> bool:
    return call.sets_step_limit or call.has_low_default_limit


def _repeated_steps(call: CallFacts, team: Team) -> dict[str, str]:
    """Say what each option costs that may take steps again and again in a run."""
    costs = {}
    if "tools" in call.options and team.has_own_tools:
        costs["tools"] = "each call of the supervisor's own tools takes two steps"
    if hook := call.options.get("post_model_hook"):
        costs["post_model_hook"] = f"each run of `{hook.spelling}` takes a step"
    # TypeScript's helper runs this hook inside the model's step.
    hook = call.options.get("pre_model_hook")
    if hook and hook.spelling == "pre_model_hook":
        costs["pre_model_hook"] = f"each run of `{hook.spelling}` takes a step"
    return costs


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
    couplings,
)
