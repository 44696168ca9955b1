"""Readers that give themselves away by their words, where no value can be followed to them.

A stream may reach its reader through an emitter, a queue or HTTP.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from codemods.knowledge.codes import couplings as codes
from codemods.typescript.couplings.decisions import compared_with
from codemods.typescript.couplings.evidence import Evidence
from codemods.typescript.couplings.flow import is_printing
from codemods.typescript.project import Expr
from codemods.typescript.scopes import binding_of
from codemods.typescript.syntax import (
    FUNCTIONS,
    Source,
    ancestors,
    entry_value,
    field,
    member_of,
    outermost,
    text,
)

WORDING = re.compile(
    rb"transfer_back|[Tt]ransferr(?:ing|ed)\W[^\n\"'`]{0,24}back|[Ss]uccessfully transferred to"
    rb"|transfer_to_"
)
HANDOFF_WORDS = ("transfer_", "ransferr")
NODE_KEYS = ("langgraph_node", "langgraph_checkpoint_ns", "checkpoint_ns")
# A file with a graph of its own is read only if it belongs to the supervisor's program.
OWN_GRAPH = re.compile(rb"\b(StateGraph|create(React)?Agent|createSupervisor|createSwarm)\b\s*[(<]")
LONGEST_LITERAL = 70


def find_by_wording(evidence: Evidence) -> None:
    project = evidence.values.project
    nearby = project.packages.manifest_of(evidence.call.expr.source.path)
    words = (*HANDOFF_WORDS, *NODE_KEYS, *evidence.worker_names)
    for source in project.sources(project.mentioning(*words)):
        inside = source.path in evidence.program
        if inside or _may_be_client(evidence, source, nearby):
            _handoff_wording(evidence, source)
            _node_names(evidence, source, inside)
            _authors(evidence, source)


def _may_be_client(evidence: Evidence, source: Source, manifest: str | None) -> bool:
    project = evidence.values.project
    if any(OWN_GRAPH.search(other.data) for other in (source, *_importers(evidence, source))):
        return False
    theirs = project.packages.manifest_of(source.path)
    if theirs == manifest:
        return True
    # Another package is a client if one project holds both: unrelated examples have none above.
    above = project.packages.above
    ours = {*above(manifest or "", "package.json", "langgraph.json", "docker-compose.yml")}
    shared = ours & {*above(source.path, "package.json", "langgraph.json", "docker-compose.yml")}
    return bool(shared) or len(project.packages.manifests) <= 4


def _importers(evidence: Evidence, source: Source) -> list[Source]:
    project = evidence.values.project
    return project.sources(project.importers(source.path))


def _handoff_wording(evidence: Evidence, source: Source) -> None:
    for match in WORDING.finditer(source.data):
        word = source.root.descendant_for_byte_range(*match.span())
        literal = (
            word.parent if word and word.type in ("string_fragment", "regex_pattern") else None
        )
        if literal is None or len(text(literal)) > LONGEST_LITERAL or _is_printed(literal):
            continue
        if any(_is_read(evidence, held) for held in _holders(evidence, Expr(source, literal))):
            evidence.add(codes.HANDOFF_WORDING, Expr(source, literal), "matches handoff messages")


def _is_printed(node: Node) -> bool:
    for parent in ancestors(node):
        if parent.type in FUNCTIONS | {"binary_expression", "member_expression"}:
            return False
        if parent.type == "call_expression":
            return is_printing(parent)
    return False


def _holders(evidence: Evidence, expr: Expr, depth: int = 0) -> Iterator[Expr]:
    """The expression, the list that holds it, and the uses of a variable that is set to it."""
    node = outermost(expr.node)
    yield expr.at(node)
    parent = node.parent
    if parent is None or depth > 3:
        return
    name = field(parent, "name") if parent.type == "variable_declarator" else None
    if name and (binding := binding_of(expr.source, name)):
        for use in evidence.values.project.references(binding):
            yield from _holders(evidence, use, depth + 1)
    elif parent.type == "array":
        yield from _holders(evidence, expr.at(parent), depth + 1)
    elif (made := parent.parent) and text(field(made, "constructor")) in ("Set", "RegExp"):
        yield from _holders(evidence, expr.at(made), depth + 1)


def _is_read(evidence: Evidence, expr: Expr) -> bool:
    """Whether it is matched against something, rather than written into a message or a name."""
    parent = expr.node.parent
    if parent is None or parent.type == "switch_case" or member_of(expr.node):
        return True
    function = text(field(parent.parent, "function")) if parent.type == "arguments" else ""
    matches = re.search(
        r"\.(startsWith|includes|match|replace(All)?|split|indexOf|to[A-Z]\w+)$", function
    )
    return bool(matches) or any(compared_with(evidence.values, expr))


def _read_values(evidence: Evidence, source: Source, key: str) -> Iterator[Expr]:
    """Each expression that holds some object's property `key`."""
    for word in source.words(key):
        parent = word.parent
        if parent and word == field(parent, "property"):
            yield from _holders(evidence, Expr(source, parent))
        elif parent and parent.type in ("object_pattern", "pair_pattern"):
            name = entry_value(parent) if parent.type == "pair_pattern" else word
            binding = binding_of(source, name)
            yield from (Expr(source, use) for use in (binding.references if binding else []))


def _node_names(evidence: Evidence, source: Source, inside: bool) -> None:
    for key in NODE_KEYS:
        for value in _read_values(evidence, source, key):
            for decision, others in compared_with(evidence.values, value):
                is_inner = inside and evidence.check_inner_nodes(others, decision)
                if not is_inner and evidence.names_any(others):
                    evidence.add(codes.STREAM_BY_NODE, decision, "decides by a node's name")


def _authors(evidence: Evidence, source: Source) -> None:
    if not any(name.encode() in source.data for name in evidence.worker_names):
        return
    for value in _read_values(evidence, source, "name"):
        if re.search(r"agent|worker|tool|config", text(field(value.node, "object")), re.I):
            continue
        for decision, others in compared_with(evidence.values, value):
            if others & evidence.worker_names:
                evidence.add(codes.MESSAGE_AUTHOR, decision, "decides by a worker's name")
