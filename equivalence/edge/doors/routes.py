"""Picks the routes that reach a graph, and works out what each one does and takes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from equivalence.edge.doors.code import READS_GRAPH, RUNS_GRAPH, CodeIndex, Definition
from equivalence.edge.doors.keys import VALIDATES, Part, fields_of, keys_read
from equivalence.edge.doors.protocol import ANY_PATH, RouteInfo
from equivalence.protocol import Json

PARTS: tuple[Part, ...] = ("json", "form", "query", "header")
BODIES = ("json", "form", "multipart")
PATH_VALUE = re.compile(r"\{(\w+)\}")
PATH_IN_CODE = re.compile(r"""["'`](/[\w/.-]*\w)["'`?]""")
RESUMES = re.compile(r"\bCommand\b[^;]{0,120}?\bresume\b|(?:invoke|stream\w*)\(\s*(?:None|null)\b")
MAX_GUESSED_PATHS = 8


@dataclass(frozen=True)
class Route:
    """One method on one path."""

    method: str
    path: str
    """With `{name}` for each value in it."""
    schemas: dict[str, Json]
    """The JSON schema of each part of a request: `path`, `query`, `header`, and the body's kind."""
    handlers: tuple[Definition, ...]
    code: tuple[Definition, ...]
    """The handlers, and all that they name."""
    is_certain: bool
    """The analysis followed a supervisor to here. Otherwise its code only runs something."""
    is_guess: bool = False
    """The path is one of several that a handler of all paths mentions."""

    @property
    def name(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def source(self) -> str:
        return _joined(self.code)

    @property
    def only_reads(self) -> bool:
        """Whether it looks at a conversation without running the graph."""
        own = _joined(self.handlers)
        if READS_GRAPH.search(own) and not RUNS_GRAPH.search(own) and self.method == "GET":
            return True
        return bool(READS_GRAPH.search(self.source)) and not RUNS_GRAPH.search(self.source)

    @property
    def can_resume(self) -> bool:
        return bool(RESUMES.search(self.source))

    @property
    def resumes_itself(self) -> bool:
        """Whether the handler itself resumes a run, and not only something that it calls."""
        return bool(RESUMES.search(_joined(self.handlers)))

    def matches(self, method: str, path: str) -> bool:
        pattern = "[^/]+".join(map(re.escape, PATH_VALUE.split(self.path)[::2]))
        return method == self.method and bool(re.fullmatch(pattern, path.partition("?")[0]))


def described(
    infos: Sequence[RouteInfo], index: CodeIndex, users: Sequence[Definition]
) -> list[Route]:
    """Describe all of an app's own routes. `users` are the functions that reach a supervisor."""
    routes: dict[str, Route] = {}
    for info in infos:
        found = (index.starting_at(place["file"], place["line"]) for place in info["handlers"])
        handlers = tuple(dict.fromkeys(one for one in found if one))
        code = tuple(index.reached_from(handlers))
        is_certain = any(one.holds(u.path, u.first_line) for one in handlers for u in users)
        schemas = _schemas(info, code)
        method = info["method"] or _likely_method(schemas, _joined(handlers))
        route = Route(method, info["path"], schemas, handlers, code, is_certain)
        for one in _with_paths(route):
            routes.setdefault(one.name, one)
    return list(routes.values())


def reaching_a_graph(routes: Sequence[Route], *, analysis_sees_all: bool) -> list[Route]:
    """Keep the routes that the analysis names, and if it may be blind, any that runs a thing."""
    certain = [route for route in routes if route.is_certain]
    if certain and analysis_sees_all:
        return certain
    return [
        route
        for route in routes
        if route.is_certain or RUNS_GRAPH.search(route.source) or READS_GRAPH.search(route.source)
    ]


def _schemas(info: RouteInfo, code: Sequence[Definition]) -> dict[str, Json]:
    """Take each part's schema from the framework, or else from the keys that the code reads."""
    declared = dict(info.get("schemas", {}))
    read = _schemas_from_code(info["path"], code)
    if info["method"] == "GET" or declared.keys() & set(BODIES):
        read = {part: schema for part, schema in read.items() if part not in BODIES}
    body = declared.get("json", {})
    if body.get("type") == "object" and not body.get("properties"):  # As for `payload: dict`.
        declared["json"] = keys_read(_joined(code[:1]), "json", body.get("variables", ()))
    return {**read, **declared}


def _schemas_from_code(path: str, code: Sequence[Definition]) -> dict[str, Json]:
    source = _joined([one for one in code if one.is_function])
    names = PATH_VALUE.findall(path)
    schemas: dict[str, Json] = {part: keys_read(source, part) for part in PARTS}
    schemas["path"] = {"properties": {name: {} for name in names}, "required": names}
    if code and VALIDATES.search(code[0].text):
        body = schemas["json"]
        for one in code:
            if not one.is_function and re.search(rf"\b{one.name}(\.|\((\*\*|data=))", code[0].text):
                fields = fields_of(one.text)
                body["properties"].update(fields["properties"])
                body["required"] += fields["required"]
    return {part: schema for part, schema in schemas.items() if schema["properties"]}


def _likely_method(schemas: dict[str, Json], handler: str) -> str:
    """Choose a method for a handler that takes any."""
    return "POST" if "POST" in handler or schemas.keys() & {"json", "form"} else "GET"


def _with_paths(route: Route) -> Iterator[Route]:
    """Give a handler that does its own routing each path that it mentions."""
    if route.path != ANY_PATH:
        yield route
        return
    paths = list(dict.fromkeys(PATH_IN_CODE.findall(_joined(route.handlers)))) or ["/"]
    for path in paths[:MAX_GUESSED_PATHS]:
        yield replace(route, path=path, is_guess=len(paths) > 1)


def _joined(definitions: Sequence[Definition]) -> str:
    return "\n".join(one.text for one in definitions)
