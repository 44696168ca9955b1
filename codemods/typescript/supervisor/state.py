"""Reads the keys of a state schema."""

from collections.abc import Iterator

from tree_sitter import Node

from codemods.typescript.project import Expr
from codemods.typescript.syntax import arguments, callee, entry_name, field, member_name, parts
from codemods.typescript.values import Values

DEFAULT_STATES = {"MessagesAnnotation", "MessagesZodState"}
MAX_DEPTH = 8


def is_default_state(values: Values, schema: Expr) -> bool:
    origin = values.project.origin(schema)
    return origin is not None and origin.name in DEFAULT_STATES


def state_keys(values: Values, schema: Expr, depth: int = 0) -> Iterator[Expr | None]:
    """Yield the entry that declares each key, and None for a part that cannot be read."""
    for found in values.candidates(schema):
        is_literal = found.node.type == "object"
        if is_literal:
            for entry in parts(found.node):
                if entry.type != "spread_element":
                    yield found.at(entry)
        sources = _sources_of_keys(found.node)
        if depth < MAX_DEPTH and (sources or is_literal):
            for source in sources:
                yield from state_keys(values, found.at(source), depth + 1)
        elif not is_default_state(values, found):
            yield None


def _sources_of_keys(schema: Node) -> list[Node]:
    """List the expressions that a schema takes keys from.

    These are `x` in `Annotation.Root(x)`, `x.spec` and `{ ...x }`, and both in `x.extend(y)`.
    """
    if schema.type == "object":
        return [parts(entry)[0] for entry in parts(schema) if entry.type == "spread_element"]
    if member_name(schema) in ("spec", "shape", "fields") and (owner := field(schema, "object")):
        return [owner]
    sources = arguments(schema)[:1]
    function = callee(schema)
    if function and member_name(function) in ("extend", "merge"):
        sources.append(parts(function)[0])
    return sources


def has_private_keys(values: Values, schema: Expr) -> bool:
    """Tell whether a key of the schema may start with an underscore."""
    for key in state_keys(values, schema):
        name = key and entry_name(key.node)
        if not name or name.startswith("_"):
            return True
    return False
