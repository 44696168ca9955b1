"""Reads the state schemas of a supervisor and its workers."""

import ast
import re
from collections.abc import Iterator

from codemods.knowledge.codes import sites as codes
from codemods.model.calls import Schema, StateKey
from codemods.model.sites import Coupling
from codemods.python.calls import SupervisorCall, WorkerSource
from codemods.python.kinds import is_call_of
from codemods.python.project import External, PythonCodebase, Ref
from codemods.python.values import MAX_DEPTH, keyword, possible_values

Keys = dict[str, Ref]

_KNOWN_BASES = ("typing", "typing_extensions", "pydantic", "langgraph", "langchain")
_PLAIN_SEQUENCES = {"list", "List", "Sequence"}


def unusual_state(project: PythonCodebase, call: SupervisorCall) -> Iterator[Coupling]:
    """Find a schema that `create_agent` would hold differently.

    With it, prompts and hooks get a dict, and messages always accumulate.
    """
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


def state_of(project: PythonCodebase, call: SupervisorCall) -> Schema:
    """Read the keys of the supervisor's own state."""
    return _described(project, _keys(project, call.options.get("state_schema")))


def worker_states(project: PythonCodebase, call: SupervisorCall) -> dict[str, Schema]:
    """Read the keys of each worker's state, by the worker's name or else by its code."""
    states = {}
    for worker in call.workers:
        name = worker.name or ast.unparse(worker.expression.node)
        states[name] = _described(project, _worker_keys(project, worker))
    return states


def is_written(project: PythonCodebase, name: str) -> bool:
    """Whether a dict, an assignment or a keyword argument gives a state key a value."""
    key = re.escape(name)
    setting = re.compile(rf"""["']{key}["'](\s*:|\]\s*=[^=])|\b{key}=""")
    return any(setting.search(module.text) for module in project.parsed_modules())


def _described(project: PythonCodebase, keys: Keys | None) -> Schema:
    if keys is None:
        return None
    return {name: _state_key(project, field) for name, field in keys.items()}


def _state_key(project: PythonCodebase, field: Ref) -> StateKey:
    assert isinstance(field.node, ast.AnnAssign)
    parts = ast.walk(field.node.annotation)
    appends = any("operator.add" in project.qualified_names(field.module, part) for part in parts)
    return StateKey(field.module.location(field.node), appends)


def _worker_keys(project: PythonCodebase, worker: WorkerSource) -> Keys | None:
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


def _keys(project: PythonCodebase, schema: Ref | None, depth: int = 0) -> Keys | None:
    """Read a schema's fields, inherited ones too. Returns None if they cannot be known."""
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


def _is_pydantic(project: PythonCodebase, schema: Ref, depth: int = 0) -> bool:
    for origin in project.origins(schema.module, schema.node):
        if isinstance(origin, External):
            if origin.name.startswith("pydantic.") or origin.name.endswith("Pydantic"):
                return True
        elif isinstance(origin, Ref) and isinstance(origin.node, ast.ClassDef):
            bases = (Ref(origin.module, base) for base in origin.node.bases)
            if depth < MAX_DEPTH and any(_is_pydantic(project, b, depth + 1) for b in bases):
                return True
    return False
