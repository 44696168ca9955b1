"""What is certain of a supervisor's workers. Edits rely on these answers."""

import re
from dataclasses import dataclass

from codemods.typescript.calls import Call
from codemods.typescript.project import Expr, ScriptCodebase
from codemods.typescript.supervisor.features import may_reach
from codemods.typescript.syntax import (
    Script,
    arguments,
    callee,
    entry_name,
    entry_value,
    field,
    member_name,
    parts,
    string_value,
    text,
)
from codemods.typescript.values import Values

AGENT_MAKERS = ("createAgent", "createReactAgent")


@dataclass(frozen=True)
class LocalWorker:
    """A graph of this project, held in a constant."""

    variable: str
    name: str
    is_described: bool


def local_workers(project: ScriptCodebase, call: Call) -> list[LocalWorker] | None:
    """The workers, if the call lists them and the code spells out the name of each."""
    option = call.options.get("agents")
    if option is None or option.through or option.value.node.type != "array":
        return None
    found = [local_worker(project, option.value.at(node)) for node in parts(option.value.node)]
    return [worker for worker in found if worker] if found and all(found) else None


def local_worker(project: ScriptCodebase, worker: Expr) -> LocalWorker | None:
    if not re.fullmatch(r"[\w$]+(\.graph)?", text(worker.node)):
        return None
    maker = project.definition(worker)
    if member_name(maker.node) == "graph" and (agent := field(maker.node, "object")):
        maker = project.definition(maker.at(agent))
    if not makes_local_graph(project, maker):
        return None
    options = next((given for given in arguments(maker.node) if given.type == "object"), None)
    entries = {entry_name(entry): entry_value(entry) for entry in parts(options)}
    name = string_value(entries.get("name")) or ""
    may_be_renamed = worker.source.derived(_renames) or maker.source.derived(_renames)
    if None in entries or may_be_renamed or not re.fullmatch(r"\w([\w -]*\w)?", name):
        return None
    return LocalWorker(text(worker.node), name, "description" in entries)


def may_have_remote_workers(values: Values, call: Call) -> bool:
    """Tell whether a `RemoteGraph` of the project may be among the workers."""
    given = [agents] if (agents := call.value("agents")) else call.agents
    return any(may_reach(values, "RemoteGraph", workers) for workers in given)


def makes_local_graph(project: ScriptCodebase, maker: Expr) -> bool:
    function = callee(maker.node) if maker.node.type == "call_expression" else None
    is_compiled = function is not None and member_name(function) == "compile"
    return is_compiled or project.called(maker) in AGENT_MAKERS


def _renames(source: Script) -> bool:
    return bool(re.search(rb"(?<!this)\.(name|description)\s*=(?![=>])", source.data))
