"""Adds what is known of a supervisor's readers to its site."""

import re
from collections.abc import Iterator

from codemods.knowledge.codes import couplings
from codemods.knowledge.codes import sites as codes
from codemods.model.findings import Finding
from codemods.model.options import Options
from codemods.model.sites import Site
from codemods.typescript.calls import Call
from codemods.typescript.couplings.evidence import Evidence
from codemods.typescript.couplings.search import find_couplings
from codemods.typescript.supervisor.describe import needs_react
from codemods.typescript.syntax import text
from codemods.typescript.values import Values

PERSISTENT_SAVER = re.compile(rb"@langchain/langgraph-checkpoint-\w|extends BaseCheckpointSaver")
STORED_REMEDY = (
    "Let paused threads finish on the old app before you deploy, or use `--target graph`. "
    "`migrate threads` covers only the Python savers."
)


def gather_evidence(values: Values, call: Call) -> Evidence:
    named = call.value("supervisorName")
    evidence = Evidence(values, call, values.string(named) if named else "supervisor")
    find_couplings(evidence)
    return evidence


def add_evidence(site: Site, evidence: Evidence, options: Options) -> None:
    site.couplings += evidence.couplings
    is_graph = options.target != "tools" and (site.couplings or options.target == "graph")
    if is_graph and not needs_react(site):
        site.notes += _inner_output(evidence)
    site.tool_notes += [*_output(evidence), *_history(evidence)]


def _inner_output(evidence: Evidence) -> Iterator[Finding]:
    message = "This stream keeps working. The supervisor's node `agent` is now `model_request`."
    remedy = "If another program reads that name, have it accept both."
    for stream in evidence.deep_streams:
        yield couplings.OUTPUT_CHANGES.at(stream.location, message, remedy=remedy)


def _output(evidence: Evidence) -> Iterator[Finding]:
    message = (
        "This stream keeps working, and what arrives changes: the nodes are `model_request` and "
        "`tools`, and a worker's answer is a tool message."
    )
    for stream in evidence.streams:
        yield couplings.OUTPUT_CHANGES.at(stream.location, message)
    message = "This keeps working, and what it shows changes: workers are now tools."
    for display in evidence.displays:
        yield couplings.OUTPUT_CHANGES.at(display.location, message)
    if evidence.is_served or evidence.is_handed_over:
        yield couplings.OUTSIDE_READERS.at(evidence.call.expr.location)


def _history(evidence: Evidence) -> Iterator[Finding]:
    call, project = evidence.call, evidence.values.project
    where = call.expr.location
    savers = [found for saver in evidence.savers for found in evidence.values.candidates(saver)]
    lasting = [s for s in savers if project.called(s) != "MemorySaver" and text(s.node) != "false"]
    program = project.sources(p for p in project.mentioning("heckpoint") if p in evidence.program)
    if lasting or evidence.is_served or any(PERSISTENT_SAVER.search(s.data) for s in program):
        at = evidence.savers[0].location if lasting else where
        yield codes.STORED_THREADS.at(at, remedy=STORED_REMEDY)
    if savers:
        yield codes.HISTORY_SHRINKS.at(where)
