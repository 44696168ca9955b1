"""Spells out the options that a function passes on to createSupervisor for its callers.

In `function lead(options) { createSupervisor({ agents, llm, ...options }) }`, the callers may be
seen to pass only `prompt`. The new call then reads `options.prompt`, and needs no helper that
translates every option at run time.
"""

import re
from dataclasses import replace

from tree_sitter import Node

from codemods.typescript.calls import Call, Option
from codemods.typescript.project import Expr, ScriptCodebase
from codemods.typescript.scopes import Binding, binding_of
from codemods.typescript.syntax import (
    arguments,
    call_of,
    entry_name,
    entry_value,
    field,
    outermost,
    parameters,
    parts,
    text,
    unwrap,
)

# The compiler would not let the new code read a key of a parameter with such a type.
_OPAQUE_TYPE = re.compile(r"\b(object|unknown|undefined|null)\b|\{\s*\}|\|\s*\{")
# The new call depends on these options' values, and not only on whether they are given.
_JUDGED_BY_VALUE = frozenset({"addHandoffMessages", "stateSchema", "contextSchema"})


def spelled_out(project: ScriptCodebase, call: Call) -> Call | None:
    """Return the call with an option for each key that callers pass. None if any is unknown.

    Such an option's value is the parameter itself, so that nothing is assumed about it.
    """
    if call.is_static or call.graph or call.argument is None:
        return None
    literal = unwrap(call.argument)
    options: dict[str, Option] = {}
    for entry in parts(literal) if literal.type == "object" else [call.argument]:
        given = _options_in(project, call, entry)
        if given is None or any(option.name in options for option in given):
            return None
        options.update((option.name, option) for option in given)
    if not {"agents", "llm"} <= options.keys() or not all(map(call.takes, options)):
        return None
    return replace(call, options=options, is_static=True)


def _options_in(project: ScriptCodebase, call: Call, entry: Node) -> list[Option] | None:
    if entry.type == "spread_element" and entry != call.argument:
        holder = parts(entry)[0]
    elif entry == call.argument:
        holder = entry
    elif (name := entry_name(entry)) and entry.type != "method_definition":
        return [Option(name, call.expr.at(entry_value(entry)), entry)]
    else:
        return None
    binding = binding_of(call.expr.source, holder)
    keys = _keys_passed_for(project, binding) if binding else None
    if keys is None or _JUDGED_BY_VALUE.intersection(keys):
        return None
    return [Option(key, call.expr.at(holder), entry, through=holder) for key in keys]


def _keys_passed_for(project: ScriptCodebase, parameter: Binding) -> list[str] | None:
    """List the keys that any caller passes for a parameter, or for the rest of its pattern."""
    # Any second use of the parameter might add a key.
    if not parameter.is_parameter or len(parameter.references) != 1:
        return None
    function = parameter.declaration
    pattern, taken = parameter.name, set()
    if pattern.parent and pattern.parent.type == "rest_pattern" and pattern.parent.parent:
        pattern = pattern.parent.parent
        taken = {entry_name(entry) for entry in parts(pattern)}
    declared = [_without_default(node) for node in parameters(function)]
    if pattern not in declared or not _has_readable_type(function, pattern):
        return None

    calls = _all_calls(project, Expr(parameter.source, function))
    if not calls:
        return None
    keys = []
    for call in calls:
        given = _object_passed(call, declared.index(pattern), _default_of(pattern))
        if given is None:
            return None
        keys += [entry_name(entry) for entry in parts(given)]
    if None in keys:
        return None
    return [key for key in dict.fromkeys(keys) if key and key not in taken]


def _all_calls(project: ScriptCodebase, function: Expr) -> list[Node]:
    """List the calls of a function. There are none if it is also used in any other way."""
    name = field(function.node, "name") or field(outermost(function.node).parent, "name")
    binding = binding_of(function.source, name) if name else None
    calls = []
    for use in project.references(binding) if binding else []:
        if call := call_of(use.node):
            calls.append(call)
        elif not _is_exported(use.node):
            return []
    return calls


def _is_exported(name: Node) -> bool:
    return name.parent is not None and name.parent.type in ("export_specifier", "export_statement")


def _object_passed(call: Node, position: int, default: Node | None) -> Node | None:
    given = arguments(call)[: position + 1]
    if any(argument.type == "spread_element" for argument in given):
        return None
    value = given[position] if position < len(given) else default
    return unwrap(value) if value and unwrap(value).type == "object" else None


def _without_default(parameter: Node) -> Node:
    is_defaulted = parameter.type == "assignment_pattern"
    return parts(parameter)[0] if is_defaulted else parameter


def _default_of(pattern: Node) -> Node | None:
    """Find a parameter's default. JavaScript's grammar and TypeScript's name it differently."""
    return field(pattern.parent, "right") or field(pattern.parent, "value")


def _has_readable_type(function: Node, pattern: Node) -> bool:
    if field(function, "type_parameters") or pattern.parent is None:
        return False
    annotation = field(pattern.parent, "type")
    if pattern.parent.type == "required_parameter":
        return annotation is not None and not _OPAQUE_TYPE.search(text(annotation))
    return pattern.parent.type != "optional_parameter"
