"""The one reader that can be changed with certainty: the answer in the last update of a stream."""

import ast
from dataclasses import dataclass

from codemods.python.couplings import usage
from codemods.python.couplings.links import Links
from codemods.python.couplings.shapes import Kind, View
from codemods.python.couplings.teams import Team, plain
from codemods.python.couplings.trail import Reading, Trail
from codemods.python.project import Ref
from codemods.python.source import Module


@dataclass(frozen=True)
class Rewrite:
    module: Module
    node: ast.expr
    text: str


def rewrite_of(links: Links, team: Team, trail: Trail, reading: Reading) -> Rewrite | None:
    """For `chunk["supervisor"]["messages"][-1]` after `for chunk in app.stream(...)` has ended.

    That update comes from `model`, unless a hook or a tool of the supervisor's own ends the run.
    """
    module, read, value = reading.ref.module, reading.ref.node, reading.value
    if value.kind is not Kind.UPDATE or value.view is not View.TEAM or value.deep:
        return None
    if team.has_hook_nodes or team.has_own_tools or not isinstance(read, ast.Subscript):
        return None
    if {plain(str(usage.literal_key(read.slice)))} != team.supervisor:
        return None
    messages = usage.access(reading.ref)
    last = messages and usage.access(Ref(module, messages.result))
    if not (messages and last and (messages.literal, last.literal) == ("messages", -1)):
        return None
    graph = _streamed_to_its_end(Ref(module, read.value))
    if not graph or not set(links.sources(graph)) <= set(trail.compiles):
        return None
    quote = "'" if module.source(read.slice).endswith("'") else '"'
    return Rewrite(module, read.slice, f"{quote}model{quote}")


def _streamed_to_its_end(chunk: Ref) -> Ref | None:
    """The graph of the loop that left its last update in this variable."""
    module, name = chunk.module, chunk.node
    bindings = module.scopes.reaching(name) if isinstance(name, ast.Name) else []
    loop = module.parents[bindings[0].node] if len(bindings) == 1 else None
    if not isinstance(loop, ast.For | ast.AsyncFor):
        return None
    block = getattr(module.parents[loop], "body", [])
    after = block[block.index(loop) + 1 :] if loop in block else []
    if set(after).isdisjoint(module.ancestors(name)):
        return None
    if any(isinstance(node, ast.Break) for node in ast.walk(loop)):
        return None
    call = loop.iter
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)):
        return None
    plain_options = all(
        option.arg in ("input", "config", "context")
        or (option.arg == "stream_mode" and usage.literal_key(option.value) == "updates")
        for option in call.keywords
    )
    streams = call.func.attr in ("stream", "astream")
    return Ref(module, call.func.value) if streams and plain_options else None
