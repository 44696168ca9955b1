"""All the searches for one supervisor's couplings."""

from codemods.typescript.couplings.evidence import Evidence
from codemods.typescript.couplings.flow import Value
from codemods.typescript.couplings.history import find_in_workers
from codemods.typescript.couplings.makers import find_in_makers
from codemods.typescript.couplings.readers import Readers
from codemods.typescript.couplings.wording import find_by_wording
from codemods.typescript.project import Expr

STATE_READERS = ("prompt", "preModelHook", "postModelHook")


def find_couplings(evidence: Evidence) -> None:
    readers = Readers(evidence)
    for option in STATE_READERS:
        if reader := evidence.call.value(option):
            readers.flow.call(reader, Value("state"))
    readers.flow.follow(evidence.call.expr, Value("builder"))
    outer = Readers(evidence, outer=True)
    followed: set[Expr] = set()
    while waiting := {*readers.outer_builders, *outer.outer_builders} - followed:
        followed |= waiting
        for builder in waiting:
            outer.flow.follow(builder, Value("builder"))
    find_in_makers(evidence)
    find_in_workers(evidence)
    find_by_wording(evidence)
