"""Couplings in a supervisor's workers and tools."""

from codemods.knowledge.codes import couplings as codes
from codemods.typescript.couplings.evidence import Evidence
from codemods.typescript.project import Expr
from codemods.typescript.supervisor.limits import nodes_behind
from codemods.typescript.syntax import entry_name, entry_value, member_name, string_value, text
from codemods.typescript.values import Values


def find_in_makers(evidence: Evidence) -> None:
    call, values = evidence.call, evidence.values
    for found in nodes_behind(values, call.value("agents"), stop_at_teams=True):
        if _jumps(values, found):
            evidence.add(codes.WORKER_JUMPS, found, "leaves a worker for the supervisor's graph")
        elif entry_name(found.node) == "checkpointer" and text(entry_value(found.node)) == "true":
            evidence.add(codes.WORKER_MEMORY, found, "gives a worker checkpoints of its own")
    for found in nodes_behind(values, call.value("tools"), stop_at_teams=True):
        if _jumps(values, found):
            evidence.add(codes.HAND_WRITTEN_HANDOFF, found, "jumps to a node")


def _jumps(values: Values, expr: Expr) -> bool:
    node = expr.node
    if node.type == "call_expression":
        return values.project.called(expr) == "createHandoffTool"
    return member_name(node) == "PARENT" or string_value(node) == "__parent__"
