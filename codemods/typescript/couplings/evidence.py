"""What is known of one supervisor while its couplings are sought, and what has been found."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from codemods.knowledge.codes import couplings as codes
from codemods.model.findings import Code, Location
from codemods.model.sites import Coupling
from codemods.typescript.calls import Call
from codemods.typescript.library import INNER_NODES
from codemods.typescript.project import Expr, Project
from codemods.typescript.syntax import brief, string_value
from codemods.typescript.values import Values

# The shared codes give their remedies in Python's names.
REMEDIES = {
    codes.STREAM_BY_NODE: "As tools, updates come from the nodes `model_request` and `tools`. Tell "
    "workers apart by the name of the tool message.",
    codes.UPDATE_AS_NODE: "Update the state without naming a node, or name `model_request` or "
    "`tools`.",
    codes.INNER_NODE: "`createAgent` calls the node `agent` `model_request`. Accept that name too, "
    "or test the message's type.",
    codes.WORKER_MESSAGES: "As tools, a worker adds one tool message. Read that, have the worker "
    "write what you need to a state key, or stream with `subgraphs: true`.",
    codes.GRAPH_NAME: "Give the graph a name in `compile({ name })`, and use that name here.",
}


class Evidence:
    def __init__(self, values: Values, call: Call, supervisor_name: str | None) -> None:
        self.values = values
        self.call = call
        project = values.project
        self._importing = _reach(project, {call.expr.source.path}, project.importers)
        # The files that import the supervisor's, however indirectly, and all that those import.
        self.program = _reach(project, set(self._importing), project.imported_by)
        self.worker_names = {worker.name for worker in call.workers if worker.name}
        self.node_names = self.worker_names | {supervisor_name or "supervisor"}
        self.knows_all_names = all([supervisor_name, call.workers, *(w.name for w in call.workers)])
        mode = call.value("outputMode")
        self.keeps_history = mode is not None and string_value(mode.node) != "last_message"
        self.has_subgraph_stream = False
        self.is_handed_over = False
        self.streams: list[Expr] = []
        # Streams that show the nodes inside the supervisor too.
        self.deep_streams: list[Expr] = []
        # Streams of messages that do not ask for those of subgraphs.
        self.token_streams: list[Expr] = []
        # Code that shows or hands on the whole history, or draws the graph.
        self.displays: list[Expr] = []
        self.savers: list[Expr] = []
        # The code behind each coupling's location.
        self.readers: dict[Location, Expr] = {}
        names = [path.rpartition("/")[2].encode() for path in self._importing]
        self.is_served = bool(values.project.tree.containing(names, ("langgraph.json",)))
        self._couplings: dict[tuple[str, int, str], Coupling] = {}

    @property
    def couplings(self) -> list[Coupling]:
        return [coupling for _, coupling in sorted(self._couplings.items())]

    def add(self, code: Code, at: Expr, what: str, *, quote: bool = True) -> None:
        where = at.location
        self.readers[where] = at
        said = f"`{brief(at.node)}` {what}" if quote else f"This {what}"
        code = replace(code, remedy=REMEDIES.get(code, code.remedy))
        self._couplings.setdefault((where.path, where.line, code.id), Coupling(code, where, said))

    def names_any(self, texts: set[str]) -> bool:
        """Whether a text is a node's name, or a namespace that starts with one."""
        return any(re.split("[:|]", text)[0] in self.node_names for text in texts)

    def check_inner_nodes(self, texts: set[str], at: Expr) -> bool:
        """Report a reader of the supervisor's inner nodes, unless its file knows the new names."""
        old = sorted(texts & (INNER_NODES.keys() - self.node_names))
        gone = [name for name in old if INNER_NODES[name].encode() not in at.source.data]
        for name in gone:
            self.add(codes.INNER_NODE, at, f"names the node `{name}` inside an agent")
        return bool(gone)


def _reach(
    project: Project, found: set[str], neighbours: Callable[[str], Iterable[str]]
) -> frozenset[str]:
    waiting = list(found)
    while waiting:
        more = {p for p in neighbours(waiting.pop()) if p not in found and project.is_file(p)}
        found |= more
        waiting += more
    return frozenset(found)
