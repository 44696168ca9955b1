"""A supervisor's state: keys that were duplicated or never cross over, and unusual schemas."""

import ast
import re
from collections.abc import Iterator

from codemods.knowledge.codes import sites as codes
from codemods.model.findings import Finding
from codemods.model.sites import Coupling
from codemods.python.calls import SupervisorCall, WorkerSource
from codemods.python.kinds import is_call_of
from codemods.python.project import External, Project, Ref
from codemods.python.values import MAX_DEPTH, keyword, possible_values

Keys = dict[str, Ref]

_BUILT_IN_KEYS = {"messages", "remaining_steps", "is_last_step", "structured_response"}
_KNOWN_BASES = ("typing", "typing_extensions", "pydantic", "langgraph", "langchain")
_PLAIN_SEQUENCES = {"list", "List", "Sequence"}


def unusual_state(project: Project, call: SupervisorCall) -> Iterator[Coupling]:
    """With `create_agent`, prompts and hooks get a dict, and messages always accumulate."""
    schema = call.options.get("state_schema")
    if schema is None or not isinstance(schema.node, ast.expr):
        return
    field = (_keys(project, schema) or {}).get("messages")
    if _is_pydantic(project, schema):
        evidence = "keeps its state in a Pydantic model"
    elif field and _is_plain_sequence(field):
        evidence = "has no reducer on `messages`, so each step replaces the conversation"
    else:
        return
    yield Coupling(codes.UNUSUAL_STATE, schema.module.location(schema.node), evidence)


def duplicated_keys(project: Project, call: SupervisorCall) -> Iterator[Finding]:
    for key, field in (_keys(project, call.options.get("state_schema")) or {}).items():
        assert isinstance(field.node, ast.AnnAssign)
        parts = ast.walk(field.node.annotation)
        if any("operator.add" in project.qualified_names(field.module, part) for part in parts):
            message = f"The library repeated the entries of `{key}` at each handoff. That ends."
            yield codes.REDUCER_DUPLICATES.at(field.module.location(field.node), message)


def vanishing_keys(project: Project, call: SupervisorCall) -> Iterator[Finding]:
    shared = None if call.open_ended else _keys(project, call.options.get("state_schema"))
    if shared is None:
        return
    lacking: dict[str, list[str]] = {}
    for worker in call.workers:
        own = _worker_keys(project, worker)
        if own is None:
            continue
        name = worker.name or ast.unparse(worker.expression.node)
        if lost := _written(project, own.keys() - shared.keys()):
            message = f"The supervisor's schema lacks {lost}, so `{name}` cannot pass that back."
            yield codes.KEY_VANISHES.at(call.module.location(call.node), message)
        if lost := _written(project, shared.keys() - own.keys()):
            lacking.setdefault(lost, []).append(f"`{name}`")
    for lost, names in lacking.items():
        message = f"The schema of {', '.join(names)} lacks {lost}, so that does not arrive."
        yield codes.KEY_VANISHES.at(call.module.location(call.node), message)


def _written(project: Project, keys: set[str]) -> str:
    """Those of the keys that some code gives a value, as a list for a message."""

    def is_written(key: str) -> bool:
        setting = re.compile(rf"""["']{key}["'](\s*:|\]\s*=[^=])|\b{key}=""")
        return any(setting.search(module.text) for module in project.parsed_modules())

    return ", ".join(f"`{key}`" for key in sorted(keys - _BUILT_IN_KEYS) if is_written(key))


def _worker_keys(project: Project, worker: WorkerSource) -> Keys | None:
    if len(worker.made_by) != 1 or not isinstance(worker.made_by[0].node, ast.Call):
        return None
    maker, call = worker.made_by[0], worker.made_by[0].node
    if is_call_of(project, maker, "create_react_agent", "create_agent"):
        if keyword(call, "middleware") or any(argument.arg is None for argument in call.keywords):
            return None
        schema = keyword(call, "state_schema")
        return _keys(project, Ref(maker.module, schema) if schema else None)
    builder: ast.expr = call
    while isinstance(builder, ast.Call) and isinstance(builder.func, ast.Attribute):
        builder = builder.func.value
    for value in possible_values(project, maker.module, builder):
        if (
            isinstance(value, Ref)
            and isinstance(value.node, ast.Call)
            and is_call_of(project, value, "StateGraph")
        ):
            schema = value.node.args[0] if value.node.args else keyword(value.node, "state_schema")
            return _keys(project, Ref(value.module, schema)) if schema else None
    return None


def _keys(project: Project, schema: Ref | None, depth: int = 0) -> Keys | None:
    """The fields that the project declares, inherited ones too. None if they cannot be known."""
    if schema is None:
        return {}
    (origin, *others) = project.origins(schema.module, schema.node)
    if isinstance(origin, External) and not others:
        return {} if origin.name.startswith(_KNOWN_BASES) else None
    if (
        others
        or depth > MAX_DEPTH
        or not (isinstance(origin, Ref) and isinstance(origin.node, ast.ClassDef))
    ):
        return None
    keys: Keys = {}
    for base in origin.node.bases:
        inherited = _keys(project, Ref(origin.module, base), depth + 1)
        if inherited is None:
            return None
        keys |= inherited
    fields = (statement for statement in origin.node.body if isinstance(statement, ast.AnnAssign))
    return keys | {ast.unparse(field.target): Ref(origin.module, field) for field in fields}


def _is_plain_sequence(field: Ref) -> bool:
    assert isinstance(field.node, ast.AnnAssign)
    hint = field.node.annotation
    outer = hint.value if isinstance(hint, ast.Subscript) else hint
    return ast.unparse(outer).rpartition(".")[2] in _PLAIN_SEQUENCES


def _is_pydantic(project: Project, schema: Ref, depth: int = 0) -> bool:
    for origin in project.origins(schema.module, schema.node):
        if isinstance(origin, External):
            if origin.name.startswith("pydantic.") or origin.name.endswith("Pydantic"):
                return True
        elif isinstance(origin, Ref) and isinstance(origin.node, ast.ClassDef):
            bases = (Ref(origin.module, base) for base in origin.node.bases)
            if depth < MAX_DEPTH and any(_is_pydantic(project, b, depth + 1) for b in bases):
                return True
    return False
