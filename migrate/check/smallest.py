"""`check --smallest`: tries the next smaller form of each supervisor, where a run can settle it."""

import os
import shlex
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from codemods.model.forms import Form
from codemods.model.sites import Site
from equivalence import CheckResult, Cost, Verdict
from migrate.check.app import App
from migrate.check.report import Report
from migrate.check.sides import Comparisons, planned_version
from migrate.check.supervisors import plan_on_disk
from migrate.project import ProjectFolder, relative
from migrate.reports.check.report import SmallerForm

# Gaps of these kinds may hide code that reads a supervisor.
HIDING_READERS = ("readers", "routes", "baseline")
Check = Callable[[Comparisons], Report]


def smaller_forms(
    app: App, comparisons: Comparisons, flags: Namespace, report: Report, check: Check
) -> Iterator[SmallerForm]:
    """Try each file's supervisors one form smaller, after `report` has passed.

    A trial is planned with the very command that is then advised.
    """
    sites_by_file: dict[str, list[Site]] = {}
    for site in plan_on_disk(app, flags).sites:
        if Form.PRIVATE < _form_of(site) < Form.LIBRARY:
            sites_by_file.setdefault(site.location.path, []).append(site)
    for file, sites in sites_by_file.items():
        whole_path = os.path.join(app.project.root, file)
        path = relative(whole_path, str(app.root))
        if unseen := _reader_out_of_sight(sites):
            yield SmallerForm(path, why_not=f"not all of its readers can be seen: {unseen}")
            continue
        is_graph = any(_form_of(site) is Form.GRAPH for site in sites)
        step = {"target": "tools"} if is_graph else {"keep": "off"}
        trial_flags = {name: value for name, value in {**vars(flags), **step}.items() if value}
        project = ProjectFolder(app.project.root, (file,), app.project.settings)
        plan = plan_on_disk(replace(app, project=project), Namespace(**trial_flags))
        before = {site.location: _form_of(site) for site in sites}
        if not any(_form_of(s) < before.get(s.location, Form.PRIVATE) for s in plan.sites):
            reasons = (site.reason for site in plan.sites if site.location in before)
            yield SmallerForm(path, why_not=f"it has no smaller form: {next(reasons, '')}")
            continue
        new = planned_version(app, plan)
        pairs = [replace(sides, new=new) for sides in comparisons.pairs]
        trial = check(replace(comparisons, pairs=pairs, plan=plan))
        if why_not := why_not_advised(trial, report):
            yield SmallerForm(path, why_not=why_not)
        else:
            costs = _cost_of(path, report.result), _cost_of(path, trial.result)
            yield SmallerForm(path, _command(whole_path, trial_flags), *costs)


def why_not_advised(trial: Report, report: Report) -> str:
    """Say what keeps a trial from showing that the smaller form is safe. Empty if nothing does."""
    result = trial.result
    accepted_before = {difference.id for difference in report.result.accepted}
    differences = [*result.causes, *(d for d in result.accepted if d.id not in accepted_before)]
    if differences:
        return f"the smaller form differs: {differences[0].text}"
    if result.readers_not_run:
        return f"code that reads it never ran: {', '.join(result.readers_not_run)}"
    for gap in result.not_checked:
        if gap.kind in HIDING_READERS:
            return f"some of its readers were not run: {', '.join(gap.names) or gap.text}"
    if trial.verdict is not Verdict.EQUIVALENT:
        return f"the smaller form did not pass. {trial.summary}"
    return ""


def _form_of(site: Site) -> Form:
    return site.current if site.wanted is None else site.wanted


def _reader_out_of_sight(sites: Sequence[Site]) -> str:
    readers = (reader for site in sites for reader in site.readers if reader.is_out_of_sight)
    return next((f"{reader.location} {reader.evidence}" for reader in readers), "")


def _cost_of(path: str, result: CheckResult) -> Cost:
    """Add up the new side's runs of the supervisors that are made in a file, or use one that is."""
    own = [one for one in result.supervisors if path in (one.path, *dict(one.made_at))]
    return CheckResult(tuple(own)).costs[1]


def _command(file: str, flags: dict[str, str | list[str]]) -> str:
    words = ["migrate", "apply", os.path.relpath(file)]
    for name, value in flags.items():
        words += [f"--{name}", value if isinstance(value, str) else ",".join(value)]
    return shlex.join(words)
