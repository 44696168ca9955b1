"""Works out what a request must hold from the keys that its handler reads, in either language."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from equivalence.protocol import Json

Part = Literal["json", "form", "query", "header"]
REQUEST = r"\b(?:req|request|_?r|ctx\.request|self\.request|c\.req)"
# How each framework hands over each part of a request.
SOURCES: dict[Part, str] = {
    "json": (
        r"(?:json\.loads|JSON\.parse)\((?=[^\n]{0,40}(?:body|raw|data|chunks|req))"
        r"(?:[^()]|\([^()]*\))*\)"
        rf"|{REQUEST}\.(?:(?:get_)?json\b(?:\([^()]*\))?|body\b(?!\()|data\b)"
    ),
    "form": rf"{REQUEST}\.(?:form(?:Data)?\b(?:\(\))?|POST\b|values\b)",
    "query": (
        rf"{REQUEST}\.(?:args|GET|query|query_params)\b"
        r"|(?:(?:[\w.]+|new URL\([^()]*\))\.)?\bsearchParams\b"
    ),
    "header": rf"{REQUEST}\.headers\b",
}
# A cast or a fallback may stand between the source and the key: `(req.body as Ask).text`.
CLOSING = r"(?:\s*(?:as\s+[^()]+|(?:or|\?\?|\|\|)\s*\{\})?\s*\))?!?"
QUOTED = r"""["'`](?P<key>[\w-]+)["'`]"""
# Each pattern that reads a key, and whether that read fails without the key.
READS = (
    (rf"(?:\?\.)?\[\s*{QUOTED}\s*\]", True),
    (rf"\??\.(?:get|getlist|pop)\(\s*{QUOTED}", False),
    (r"\??\.(?P<key>[A-Za-z_]\w*)\b(?!\s*\()", False),
)
WRAPPER = r"(?:await\s+|\(|[\w.]+\.(?:safeParse|parse|parseAsync|model_validate)\()*\s*"
ANNOTATION = r"(?:\s*:\s*(?:\{[^{}]*\}|[^=\n;{}]+))?"
VALIDATES = re.compile(r"\.(?:safeParse|parse|parseAsync|model_validate\w*)\(|\(\*\*|\(data=")
SCHEMA_FIELD = re.compile(
    r"(?:^\s+|[{,]\s*)(\w+)\s*(?::\s*(?:z\s*\.)?|=\s*(?:serializers|forms)\.)(\w+)(.*?)(?=,\s*\w+:|$)",
    re.MULTILINE,
)
OPTIONAL = re.compile(r"optional|nullish|default|required=False|^[^(]*=", re.IGNORECASE)
TYPES = {"bool": "boolean", "int": "integer", "num": "number", "arr": "array", "list": "array"}


def keys_read(code: str, part: Part, variables: Sequence[str] = ()) -> Json:
    """Describe as a JSON schema the keys that the code reads from one part of the request.

    `variables` are those that the framework is known to give that part.
    """
    source = f"(?:{SOURCES[part]})"
    names = [*variables, *_variables(code, source)]
    holders = [source, *(rf"(?<![\w.]){re.escape(name)}\b" for name in names)]
    properties: Json = {}
    required = []
    for holder in holders:
        for pattern, is_required in READS:
            for read in re.finditer(holder + CLOSING + pattern, code):
                properties[read["key"]] = {}
                if is_required:
                    required.append(read["key"])
        for key in _destructured(code, holder):
            properties[key] = {}
    return {"type": "object", "properties": properties, "required": required}


def fields_of(schema_source: str) -> Json:
    """Describe as a JSON schema a zod object, a serializer or a model that a handler applies."""
    properties: Json = {}
    required = []
    for key, kind, rest in SCHEMA_FIELD.findall(schema_source):
        known = [name for start, name in TYPES.items() if kind.lower().startswith(start)]
        properties[key] = {"type": known[0]} if known else {}
        if not OPTIONAL.search(kind + rest):
            required.append(key)
    return {"type": "object", "properties": properties, "required": required}


def _variables(code: str, source: str) -> list[str]:
    """List the variables that are given a whole part of the request."""
    ends_there = rf"(?={CLOSING}\s*(?:;|$|#|//|as\b|or\b|if\b|\?\?|\|\||\.catch\b|\)))"
    assignment = rf"(\w+){ANNOTATION}\s*=\s*{WRAPPER}{source}{ends_there}"
    return list(dict.fromkeys(re.findall(assignment, code, re.MULTILINE)))


def _destructured(code: str, holder: str) -> Iterator[str]:
    pattern = (
        rf"(?:const|let|var)\s*\{{((?:[^{{}}]|\{{\}})*)\}}{ANNOTATION}\s*=\s*{WRAPPER}{holder}"
    )
    for names in re.findall(pattern, code):
        yield from re.findall(r"(?:^|,)\s*(\w+)", names)
