"""What a call of `create_supervisor` says, as far as that can be read from the source."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from codemods.model.forms import Form
from codemods.python.project import External, Origin, PythonCodebase, Ref
from codemods.python.source import Module
from codemods.python.values import (
    MAX_DEPTH,
    constant_text,
    keyword,
    may_be_mutated,
    possible_values,
)


@dataclass(frozen=True)
class WorkerSource:
    """One worker: how it is written, and each call that may have made it.

    Such a call is `create_react_agent(...)`, `builder.compile(...)` or any other that cannot be
    followed further. For a functional workflow, the reference is its decorated definition.
    """

    expression: Ref
    made_by: tuple[Ref, ...]
    name: str | None


@dataclass(frozen=True, eq=False)
class SupervisorCall:
    module: Module
    node: ast.Call
    # By name, `agents` too, with those of a `**mapping` that is written out somewhere.
    options: dict[str, Ref]
    # Whether `*values` or `**mapping` may bring options that `options` lacks.
    open_ended: bool
    supervisor_name: str | None
    workers: tuple[WorkerSource, ...]
    all_workers_known: bool
    # In the graph form, `node` makes the builder.
    current: Form = Form.LIBRARY
    # Its calls and statements, the supervisor's own call first. `options` lie inside them.
    form: tuple[ast.AST, ...] = ()
    # The owner's change that keeps it from becoming tools.
    obstacle: str = ""
    reports_tool_errors: bool = False


def describe_call(project: PythonCodebase, module: Module, node: ast.Call) -> SupervisorCall:
    options: dict[str, Ref] = {}
    open_ended = any(isinstance(argument, ast.Starred) for argument in node.args)
    if node.args and not open_ended:
        options["agents"] = Ref(module, node.args[0])
    for argument in node.keywords:
        if argument.arg:
            options[argument.arg] = Ref(module, argument.value)
        else:
            entries, complete = mapping_entries(project, module, argument.value)
            options |= entries
            open_ended |= not complete
    return describe_options(project, module, node, options, open_ended)


def describe_options(
    project: PythonCodebase,
    module: Module,
    node: ast.Call,
    options: dict[str, Ref],
    open_ended: bool,
) -> SupervisorCall:
    name: str | None = None if open_ended else "supervisor"
    if named := options.get("supervisor_name"):
        name = constant_text(project, named.module, named.node)
    elements: list[Ref] = []
    complete = False
    if "agents" in options:
        elements, complete = list_elements(project, options["agents"])
    workers = tuple(describe_worker(project, element) for element in elements)
    known = complete and all(worker.name for worker in workers)
    return SupervisorCall(module, node, options, open_ended, name, workers, known)


def mapping_entries(
    project: PythonCodebase, module: Module, node: ast.expr
) -> tuple[dict[str, Ref], bool]:
    """Return the entries that a mapping is seen to have, and whether it has just those."""
    entries: dict[str, Ref] = {}
    origins = project.origins(module, node)
    complete = len(origins) == 1
    for origin in origins:
        pairs = _written_pairs(origin.node) if isinstance(origin, Ref) else None
        if pairs is None or not isinstance(origin, Ref):
            complete = False
            continue
        entries |= {key: Ref(origin.module, value) for key, value in pairs if key}
        complete &= all(key for key, _ in pairs)
        complete &= not may_be_mutated(project, origin.module, origin.node, node)
    if not complete:
        entries |= _stored_entries(project, module, origins)
    return entries, complete


def _stored_entries(
    project: PythonCodebase, module: Module, origins: Sequence[Origin]
) -> dict[str, Ref]:
    """Find the file's statements `mapping["key"] = value`, for the mapping with these origins."""
    entries = {}
    for store in module.nodes(ast.Subscript):
        assignment, key = module.parents[store], store.slice
        if not (isinstance(assignment, ast.Assign) and isinstance(store.ctx, ast.Store)):
            continue
        if isinstance(key, ast.Constant) and project.origins(module, store.value) == origins:
            entries[str(key.value)] = Ref(module, assignment.value)
    return entries


def _literal_key(key: ast.expr | None) -> str | None:
    if isinstance(key, ast.Constant) and isinstance(key.value, str):
        return key.value
    return None


def _written_pairs(node: ast.AST) -> list[tuple[str | None, ast.expr]] | None:
    """List the entries of `{...}` or `dict(...)`. A key that is not a plain text is None."""
    if isinstance(node, ast.Dict):
        return list(zip(map(_literal_key, node.keys), node.values, strict=True))
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "dict" and not node.args:
        return [(argument.arg, argument.value) for argument in node.keywords]
    return None


def list_elements(project: PythonCodebase, listing: Ref, depth: int = 0) -> tuple[list[Ref], bool]:
    """Return the elements that a list may have, and whether it always has just those."""
    elements: list[Ref] = []
    values = possible_values(project, listing.module, listing.node)
    complete = len(values) == 1
    for value in values:
        if not isinstance(value, Ref) or depth > MAX_DEPTH:
            complete = False
            continue
        own, inner, exact = _written_elements(value.node)
        elements += [Ref(value.module, element) for element in own]
        for part in inner:
            more, whole = list_elements(project, Ref(value.module, part), depth + 1)
            elements += more
            exact &= whole
        if exact and may_be_mutated(project, value.module, value.node, listing.node):
            exact = False
        if not exact:
            elements += _appended(project, value)
        complete &= exact
    return list(dict.fromkeys(elements)), complete


def _written_elements(node: ast.AST) -> tuple[list[ast.expr], list[ast.expr], bool]:
    """Return a list's elements, the lists whose elements count too, and whether that is all."""
    if isinstance(node, ast.List | ast.Tuple):
        starred = [element.value for element in node.elts if isinstance(element, ast.Starred)]
        return [e for e in node.elts if not isinstance(e, ast.Starred)], starred, True
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return [], [node.left, node.right], True
    if isinstance(node, ast.ListComp | ast.GeneratorExp):
        return [node.elt], [], False
    if isinstance(node, ast.Call) and ast.unparse(node.func) in ("list", "tuple") and node.args:
        return [], [node.args[0]], True
    return [], [], False


def _appended(project: PythonCodebase, listing: Ref) -> list[Ref]:
    """List what the list's own file appends to it."""
    module, appended = listing.module, []
    for call in module.nodes(ast.Call):
        match call:
            case ast.Call(func=ast.Attribute(value=owner, attr="append"), args=[element, *_]):
                if listing in possible_values(project, module, owner):
                    appended.append(Ref(module, element))
    return appended


def _is_literal(value: Origin) -> bool:
    return isinstance(value, Ref) and isinstance(value.node, ast.Constant)


def describe_worker(project: PythonCodebase, element: Ref) -> WorkerSource:
    """Find the calls that may have made a worker, and its name if they all give the same one."""
    values = possible_values(project, element.module, element.node)
    values = [value for value in values if not _is_literal(value)]
    makers = (ast.Call, ast.FunctionDef, ast.AsyncFunctionDef)
    made_by = tuple(v for v in values if isinstance(v, Ref) and isinstance(v.node, makers))
    names = {_graph_name(project, maker, element) for maker in made_by}
    is_certain = len(names) == 1 and len(made_by) == len(values)
    name = names.pop() if is_certain else None
    return WorkerSource(element, made_by, name)


def _graph_name(project: PythonCodebase, maker: Ref, element: Ref) -> str | None:
    """Read the `name=` that is given to `.compile()`, or to a library's function."""
    if not isinstance(maker.node, ast.Call):
        return None
    function = maker.node.func
    compiled = isinstance(function, ast.Attribute) and function.attr == "compile"
    from_library = all(isinstance(o, External) for o in project.origins(maker.module, function))
    name = keyword(maker.node, "name")
    if name is None or not (compiled or from_library):
        return None
    return constant_text(project, maker.module, name) or _passed_text(project, maker, name, element)


def _passed_text(project: PythonCodebase, maker: Ref, name: ast.expr, element: Ref) -> str | None:
    """Find the name that a factory hands on: `make("math")`, with `def make(name)`."""
    origins = project.origins(maker.module, name)
    calls = project.origins(element.module, element.node)
    if len(origins) != 1 or len(calls) != 1:
        return None
    (parameter,), (call,) = origins, calls
    if not (isinstance(parameter, Ref) and isinstance(parameter.node, ast.arg)):
        return None
    if not (isinstance(call, Ref) and isinstance(call.node, ast.Call)):
        return None
    signature = parameter.module.parents[parameter.node]
    factory = Ref(parameter.module, parameter.module.parents[signature])
    if project.origins(call.module, call.node.func) != [factory]:
        return None
    assert isinstance(signature, ast.arguments)
    positional = dict(zip([*signature.posonlyargs, *signature.args], call.node.args, strict=False))
    passed = positional.get(parameter.node) or keyword(call.node, parameter.node.arg)
    return constant_text(project, call.module, passed) if passed else None
