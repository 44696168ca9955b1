"""Adds to a result each change beyond the migration that no run and no comparison covered."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from equivalence.analysis import Analysis
from equivalence.changes.edits import Edits, edits_between
from equivalence.changes.findings import EditJudge, Finding, Why, top_level_names
from equivalence.changes.inputs import Mentions, changed_variables
from equivalence.changes.references import References
from equivalence.changes.roles import Evidence, Roles
from equivalence.changes.statements import Statement
from equivalence.changes.versions import (
    Changed,
    SideFiles,
    changed_between,
    changed_since,
    outline_of,
)
from equivalence.compare.differences import difference, parts_of, slug
from equivalence.discovery.loading import App
from equivalence.outline_record import Outline
from equivalence.process import ProbeEnded
from equivalence.protocol import GraphInfo
from equivalence.recording import Recording, Traces
from equivalence.results import CheckResult, Difference, NotChecked, SupervisorResult, Verdict
from equivalence.settings import Settings
from equivalence.sides import Job

NO_OUTLINE = (
    "This baseline has no outline of the app's files, so other edits than those to tools, hooks "
    "and helpers were not looked for. Record it again."
)
UNRELATED = "Files that changed, and that no agent or caller is seen to use."
ADVICE = {
    Why.HELPER: "Review the edit: the scenarios try only some of what a helper does.",
    Why.SKIPPED: "Review that branch, or add a scenario that takes it.",
    Why.VARIABLE: "Give it a harmless value under `env`, to run both sides with it.",
}
USUAL_ADVICE = "Review the edit, or make it apart from the migration."


@dataclass(frozen=True)
class Coverage:
    """What loading and the scenarios ran of a side's code. `Evidence` explains the fields."""

    functions: frozenset[str] = frozenset()
    skipped_lines: frozenset[str] = frozenset()


def with_outline(old: Recording, coverage: Coverage, job: Job) -> Recording:
    """Add what a baseline needs in order to tell later which files were edited."""
    analysis = job.options.analysis
    if analysis is None or not old.subjects:
        return old
    starts = {subject.file for subject in old.subjects} | _files_in(coverage.functions)
    return replace(old, outline=outline_of(analysis, SideFiles(analysis, "old", sorted(starts))))


def account_for_changes(
    result: CheckResult,
    old: Recording,
    app: App,
    played: tuple[Mapping[str, GraphInfo], Traces],
    coverage: Coverage,
    job: Job,
) -> CheckResult:
    """Judge the edits by what the new side, `app`, did in its scenarios and at its edge."""
    analysis, (graphs, traces) = job.options.analysis, played
    if analysis is None or not graphs or not _may_have_edits(analysis):
        return result
    tools = _shared_tools(old.traces, traces)
    evidence = Evidence(
        supervisors=[(graph["file"], graph["line"]) for graph in graphs.values()],
        graphs=[(graph["file"], graph["line"]) for graph in app.graphs.by_id.values()],
        executed=coverage.functions,
        skipped_lines=coverage.skipped_lines,
        driven=result.edge_ran,
        tools={tool for _, _, tool in tools},
        changed_hooks=_changed_hooks(result),
    )
    findings, gaps = find_uncovered(analysis, old.outline, evidence, job.settings)
    supervisors = [
        _with_tool_changes(one, findings, tools, job.settings) for one in result.supervisors
    ]
    gaps += _gaps([one for one in findings if not one.tool], job.settings)
    return replace(result, supervisors=tuple(supervisors), not_checked=(*result.not_checked, *gaps))


def find_uncovered(
    analysis: Analysis,
    outline: Outline | None,
    evidence: Evidence,
    settings: Settings,
) -> tuple[list[Finding], list[NotChecked]]:
    """List the edits that are not covered, and the remarks that do not bear on the verdict."""
    starts = {file for file, _ in evidence.supervisors} | _files_in(evidence.executed)
    files = SideFiles(analysis, "new", sorted(filter(None, starts)))
    edits = analysis.edits()
    if edits is not None:
        changed = changed_between(analysis, edits, files)
    elif outline is not None:
        changed = changed_since(outline, analysis, files)
    else:
        edited = _edited_helpers(files.all_statements(), analysis)
        return list(edited), [NotChecked("baseline", NO_OUTLINE)]
    found = edits_between(changed.old, changed.new)
    if not (found.added or found.removed or changed.has_other_changes):
        return [], []
    roles = Roles(References(files.statements, files.imports), evidence)
    own = Edits(
        _less_helpers(found.added, analysis), _less_helpers(found.removed, analysis), found.old
    )
    judge = EditJudge(roles, own)
    mentions = Mentions(one for one in files.all_statements() if one in roles.relevant)
    findings = [
        *_edited_helpers([*found.added, *found.removed], analysis),
        *judge.findings(),
        *_changed_inputs(changed, mentions, judge, settings),
    ]
    unnamed = [path for path in changed.data if not _readers(path, mentions)]
    unnamed += [path for path in changed.programs if not mentions.starting_program(path)]
    return findings, [NotChecked("changes", UNRELATED, tuple(unnamed))] if unnamed else []


def coverage_for_edits(app: App, job: Job) -> Coverage:
    """Get the new side's coverage, unless there is no edit to judge by it. Node is slow to tell."""
    analysis = job.options.analysis
    return coverage_of(app) if analysis and _may_have_edits(analysis) else Coverage()


def _may_have_edits(analysis: Analysis) -> bool:
    edits = analysis.edits()
    return edits is None or bool(edits) or bool(changed_variables(analysis))


def coverage_of(app: App) -> Coverage:
    """Ask the probe what has run of the app's code. One that has ended knows of nothing."""
    with suppress(ProbeEnded):
        reply = app.probe.request({"type": "executed"})
        functions, skipped = reply.get("functions", ()), reply.get("skipped_lines", ())
        return Coverage(frozenset(functions), frozenset(skipped))
    return Coverage()


def _files_in(functions: Iterable[str]) -> set[str]:
    return {function.rpartition(":")[0] for function in functions}


def _shared_tools(old: Traces, new: Traces) -> set[tuple[str, str, str]]:
    """List the tools of both sides, each with its supervisor's label and its agent."""

    def tools_in(traces: Traces) -> set[tuple[str, str, str]]:
        return {
            (key.partition(" | ")[0], agent, tool.name)
            for key, trace in traces.items()
            for agent, definition in trace.definitions.items()
            for tool in definition.tools
        }

    return tools_in(old) & tools_in(new)


def _less_helpers(statements: Iterable[Statement], analysis: Analysis) -> list[Statement]:
    def is_helper(statement: Statement) -> bool:
        return any(name in analysis.helpers(statement.file) for name in top_level_names(statement))

    return [statement for statement in statements if not is_helper(statement)]


def _edited_helpers(statements: Iterable[Statement], analysis: Analysis) -> Iterator[Finding]:
    for statement in statements:
        for name in top_level_names(statement):
            if analysis.helpers(statement.file).get(name):
                yield Finding(statement.file, name, statement.line, Why.HELPER)


def _changed_hooks(result: CheckResult) -> set[str]:
    """Name the hooks and middleware that were found to differ."""
    found = (parts_of(one) for supervisor in result.supervisors for one in supervisor.differences)
    return {subject for _, kind, subject in found if kind == "hook"}


def _changed_inputs(
    changed: Changed, mentions: Mentions, judge: EditJudge, settings: Settings
) -> Iterator[Finding]:
    for path in changed.opaque:
        yield Finding(path, "", 0, Why.NOT_READ)
    for path in filter(mentions.starting_program, changed.programs):
        yield Finding(path, "", 0, Why.NOT_RUN)
    for name in changed.variables:
        if mentions.naming_variable(name) and name not in settings.env:
            yield Finding(".env", name, 0, Why.VARIABLE)
    for path in changed.data:
        is_named = bool(mentions.naming_file(path))
        for why, tool in filter(None, map(judge.changed_input, _readers(path, mentions))):
            if tool and is_named:
                yield Finding(path, "", 0, why, tool)
            else:
                yield Finding(path, "", 0, Why.FLOWS_ON)


def _readers(path: str, mentions: Mentions) -> list[Statement]:
    return mentions.naming_file(path) or mentions.leading_to_file(path)


def _with_tool_changes(
    supervisor: SupervisorResult,
    findings: Sequence[Finding],
    tools: Collection[tuple[str, str, str]],
    settings: Settings,
) -> SupervisorResult:
    """Add a difference for each changed tool, and say where known ones changed."""
    places = {slug(one.tool): _described(one) for one in reversed(findings) if one.tool}
    differences = {one.id: _with_place(one, places) for one in supervisor.differences}
    verdict = supervisor.verdict
    for label, agent, tool in sorted(tools):
        if label != supervisor.label or slug(tool) not in places:
            continue
        text = f"What {agent}'s tool {tool} runs or reads has changed: {places[slug(tool)]}."
        found = difference(agent, "code", tool, text)
        identifier = f"{label}:{found.id}"
        is_accepted = settings.accepts(identifier)
        differences.setdefault(identifier, replace(found, id=identifier, accepted=is_accepted))
        if not is_accepted:
            verdict = Verdict.DIFFERENT
    return replace(supervisor, verdict=verdict, differences=tuple(differences.values()))


def _with_place(found: Difference, places: Mapping[str, str]) -> Difference:
    """Add where the edit is, to a difference that cannot quote it, as against a baseline."""
    _, kind, subject = parts_of(found)
    if kind not in ("code", "hook") or found.old != found.new or subject not in places:
        return found
    return replace(found, text=f"{found.text} See {places[subject]}.")


def _gaps(findings: Iterable[Finding], settings: Settings) -> list[NotChecked]:
    """Make one gap for each function, variable or file, however many of its lines changed."""
    gaps: dict[str, NotChecked] = {}
    for finding in findings:
        identifier = f"{finding.file}:edited:{finding.subject}".removesuffix(":")
        gap = NotChecked(
            "changes",
            f"{_described(finding)} {finding.why.value}.",
            id=identifier,
            blocks=not settings.accepts(identifier),
            advice=ADVICE.get(finding.why, USUAL_ADVICE),
        )
        gaps.setdefault(identifier, gap)
    return list(gaps.values())


def _described(finding: Finding) -> str:
    place = f"{finding.file}:{finding.line}" if finding.line else finding.file
    return f"`{finding.subject}` in {place}" if finding.subject else place
