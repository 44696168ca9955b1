"""What can be read from a state schema."""

from collections.abc import Iterator

from codemods.typescript.project import Expr
from codemods.typescript.syntax import arguments, callee, entry_name, field, member_name, parts
from codemods.typescript.values import Values

DEFAULT_STATES = {"MessagesAnnotation", "MessagesZodState"}
MAX_DEPTH = 8


def is_default_state(values: Values, schema: Expr) -> bool:
    origin = values.project.origin(schema)
    return origin is not None and origin.name in DEFAULT_STATES


def state_keys(values: Values, schema: Expr, depth: int = 0) -> Iterator[Expr | None]:
    """The entry that declares each key, and None for a part that cannot be read."""
    for found in values.candidates(schema):
        node = found.node
        function = callee(node) if node.type in ("call_expression", "new_expression") else None
        inner = [found.at(given) for given in arguments(node)[:1]]
        if function and member_name(function) in ("extend", "merge"):
            inner.append(found.at(parts(function)[0]))
        elif member_name(node) in ("spec", "shape", "fields") and (owner := field(node, "object")):
            inner = [found.at(owner)]
        elif node.type == "object":
            spreads = [entry for entry in parts(node) if entry.type == "spread_element"]
            inner = [found.at(parts(spread)[0]) for spread in spreads]
            yield from (found.at(entry) for entry in parts(node) if entry not in spreads)
        if depth < MAX_DEPTH and (inner or node.type == "object"):
            for part in inner:
                yield from state_keys(values, part, depth + 1)
        elif not is_default_state(values, found):
            yield None


def has_private_keys(values: Values, schema: Expr) -> bool:
    """Whether a key may start with an underscore."""
    names = (key and entry_name(key.node) for key in state_keys(values, schema))
    return any(not name or name.startswith("_") for name in names)
