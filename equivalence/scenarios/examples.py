"""Makes up a value that fits a JSON schema."""

from typing import Any

MAX_DEPTH = 6
FORMATS = {
    "date": "2020-01-02",
    "date-time": "2020-01-02T03:04:05Z",
    "email": "someone@example.invalid",
    "time": "03:04:05",
    "uri": "https://example.invalid/",
    "uuid": "00000000-0000-4000-8000-000000000000",
}


def example(schema: Any, text: str, root: Any = None, depth: int = 0) -> Any:
    """Make a value that fits a schema, in which each free string is `text`."""
    if not isinstance(schema, dict) or depth > MAX_DEPTH:
        return text if depth <= MAX_DEPTH else None
    root = root or schema
    if "$ref" in schema:
        return example(resolved(schema, root), text, root, depth + 1)
    if "const" in schema or schema.get("enum"):
        return schema["const"] if "const" in schema else schema["enum"][0]
    for choice in schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf") or ():
        if choice.get("type") != "null":
            return example(choice, text, root, depth + 1)
    kind = schema.get("type") or ("object" if "properties" in schema else "string")
    kind = str(kind[0] if isinstance(kind, list) else kind).lower()
    if kind == "object":
        fields = schema.get("properties") or {}
        return {name: example(field, text, root, depth + 1) for name, field in fields.items()}
    if kind == "array":
        item = example(schema.get("items", {}), text, root, depth + 1)
        return [] if item is None else [item] * min(max(1, schema.get("minItems", 1)), 100)
    if kind in ("integer", "number"):
        return _number(schema, whole=kind == "integer")
    if kind == "string":
        padded = text.ljust(min(schema.get("minLength", 0), 10_000), ".")
        return FORMATS.get(schema.get("format", ""), padded[: schema.get("maxLength")])
    return True if kind == "boolean" else None


def resolved(schema: Any, root: Any) -> Any:
    """Follow a schema's reference into `root`, if it has one."""
    definitions = root.get("$defs") or root.get("definitions") or {}
    return definitions.get(schema["$ref"].rpartition("/")[2], {}) if "$ref" in schema else schema


def _number(schema: dict[str, Any], *, whole: bool) -> float:
    low = schema.get("minimum", schema.get("exclusiveMinimum"))
    high = schema.get("maximum", schema.get("exclusiveMaximum"))
    if low is not None and high is not None:
        value: float = (low + high) / 2
    else:
        value = low + 1 if low is not None else high - 1 if high is not None else 1
    return int(value) if whole else value
