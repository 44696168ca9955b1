"""The options that a factory passes on as `**options`, read from the factory's callers."""

import ast
from dataclasses import dataclass

from codemods.python.calls import SupervisorCall, mapping_entries
from codemods.python.project import PythonCodebase, Ref
from codemods.python.supervisor.library import OPTIONS


@dataclass(frozen=True)
class PassedOn:
    # The factory's `**` parameter, where the supervisor's call unpacks it.
    mapping: ast.Name
    # For each of the library's options that some caller gives, all the values given.
    values: dict[str, list[Ref]]
    caller_count: int

    def comment(self) -> list[str]:
        """Tell the owner that a new key would now be passed over."""
        return [f"# Only the keys that callers give are read from `{self.mapping.id}`."]

    def lookup(self, option: str, quote: str) -> str:
        """Write the expression that reads an option from the mapping, with its default."""
        key = f"{quote}{option}{quote}"
        if len(self.values[option]) == self.caller_count:
            return f"{self.mapping.id}[{key}]"
        default = "supervisor" if option == "supervisor_name" else OPTIONS[option].default
        if default is None:
            return f"{self.mapping.id}.get({key})"
        written = f"{quote}{default}{quote}" if isinstance(default, str) else repr(default)
        return f"{self.mapping.id}.get({key}, {written})"


def passed_on_options(project: PythonCodebase, call: SupervisorCall) -> PassedOn | None:
    """Find which options reach the call, if that is certain."""
    unpacked = [argument.value for argument in call.node.keywords if argument.arg is None]
    has_starred = any(isinstance(argument, ast.Starred) for argument in call.node.args)
    if has_starred or len(unpacked) != 1 or not isinstance(unpacked[0], ast.Name):
        return None
    mapping = unpacked[0]
    factory = _factory_that_only_passes_on(call, mapping)
    callers = _callers(project, call, factory) if factory else None
    if not (factory and callers):
        return None

    own_parameters = {p.arg for p in [*factory.args.args, *factory.args.kwonlyargs]}
    values: dict[str, list[Ref]] = {}
    for keywords in callers:
        for option, value in keywords.items():
            if option in OPTIONS and option not in own_parameters:
                values.setdefault(option, []).append(value)
    # A graph cannot be built on a schema of None.
    has_optional_schema = 0 < len(values.get("state_schema", ())) < len(callers)
    lacks_required = not {"agents", "model"} <= values.keys() | call.options.keys()
    if has_optional_schema or lacks_required or values.keys() & call.options.keys():
        return None
    return PassedOn(mapping, values, len(callers))


def _factory_that_only_passes_on(
    call: SupervisorCall, mapping: ast.Name
) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    """Return the function whose `**` parameter this is, if it does nothing else with it."""
    scopes = call.module.scopes
    factory = scopes.enclosing(mapping)
    if not isinstance(factory, ast.FunctionDef | ast.AsyncFunctionDef) or factory.decorator_list:
        return None
    bindings = scopes.visible(mapping.id, mapping)
    if len(bindings) != 1 or bindings[0].node is not factory.args.kwarg:
        return None
    return factory if list(scopes.uses(bindings[0])) == [mapping] else None


def _callers(
    project: PythonCodebase, call: SupervisorCall, factory: ast.FunctionDef | ast.AsyncFunctionDef
) -> list[dict[str, Ref]] | None:
    """Return the keywords of each call of the factory. None if others may reach it too."""
    module = call.module
    binding = module.scopes.binding_at(factory)
    if binding is None or isinstance(binding.scope, ast.ClassDef):
        return None
    callers = []
    for use in project.references(module, binding):
        caller = use.module.parents[use.node]
        if not (isinstance(caller, ast.Call) and caller.func is use.node):
            return None
        keywords: dict[str, Ref] = {}
        for argument in caller.keywords:
            if argument.arg:
                keywords[argument.arg] = Ref(use.module, argument.value)
                continue
            entries, is_complete = mapping_entries(project, use.module, argument.value)
            if not is_complete:
                return None
            keywords |= entries
        callers.append(keywords)
    return callers
