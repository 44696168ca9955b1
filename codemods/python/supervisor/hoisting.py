"""Evaluates arguments into variables first, where the new call would reorder or repeat them."""

import ast
from collections.abc import Callable
from dataclasses import replace

from codemods.model.tree import UnreadableFile
from codemods.python.editing.file_editor import FileEditor
from codemods.python.editing.layout import Copied, Part, printed
from codemods.python.supervisor.arguments import NEVER_TOOK_EFFECT, Argument, Arguments
from codemods.python.supervisor.evaluation import (
    Purity,
    can_hoist_from,
    is_faithful,
    purity,
    repeated_unknown_names,
)
from codemods.python.syntax import parse

Draft = Callable[[list[Argument]], list[Part]]


def to_hoist(
    editor: FileEditor, call: ast.Call, arguments: list[Argument], draft: Draft, is_graph: bool
) -> list[Argument] | None:
    """The fewest leading arguments that will do, and those that should not stand twice."""
    module, may_hoist = editor.module, can_hoist_from(editor.module, call)
    # What the library ignored, and does nothing by itself, is not evaluated at all.
    varying = [a for a in arguments if purity(module, a.value.node) > a.is_ignored]
    # `:=` may not stand in a comprehension, so it goes first.
    assigning = [
        a for a in varying if any(isinstance(n, ast.NamedExpr) for n in ast.walk(a.value.node))
    ]
    least = varying.index(assigning[-1]) + 1 if assigning else 0
    most = len(varying) if may_hoist else 0
    choices = [[argument] for argument in varying[:most] if not least]
    for chosen in [varying[:least], *choices, *(varying[:n] for n in range(least + 1, most + 1))]:
        trial = [_as_variable(a, a.name) if a in chosen else a for a in arguments]
        parts = [*(argument.value for argument in chosen), *draft(trial)]
        if len(chosen) <= most and is_faithful(module, parts, [a.value.node for a in arguments]):
            unknown = repeated_unknown_names(module, parts)
            more = [a for a in arguments if a.value.node in unknown or (is_graph and _is_list(a))]
            return [*chosen, *(a for a in more if may_hoist and a not in chosen)]
    return None


def hoist(editor: FileEditor, call: ast.Call, argument: Argument) -> list[str]:
    """The lines that evaluate the argument, which from now on is its variable."""
    module, value = editor.module, argument.value
    indent = module.indent_at(module.start(module.statement(call)))
    parts: list[Part] = [value] if _stands_alone(value.text) else ["(", value, ")"]
    if "\n" in value.text or len(f"{indent}{argument.name} = {value.text}") > editor.style.width:
        elements = Arguments(editor, [argument]).elements(argument.name)
        parts = [elements] if elements else parts
    code = printed(parts, editor.style, indent, editor.style.width) + argument.beside
    comments, argument.above, argument.beside = list(filter(None, argument.above)), [], ""
    argument.is_hoisted = True
    if argument.is_ignored:
        assert purity(module, value.node) is Purity.ACTS
        return [*comments, NEVER_TOOK_EFFECT.replace("This", f"As `{argument.name}=`, this"), code]
    name = "middleware" if argument.name.startswith("+middleware") else argument.name.split()[-1]
    variable = editor.names.variable(name, "supervisor", call)
    argument.value = _as_variable(argument, variable).value
    return [*comments, f"{variable} = {code}"]


def _is_list(argument: Argument) -> bool:
    """A graph names its workers more than once, and copies of a list would drift apart."""
    return argument.name == "agents" and isinstance(argument.value.node, ast.List | ast.Tuple)


def _as_variable(argument: Argument, variable: str) -> Argument:
    return replace(argument, value=Copied(ast.Name(variable), variable), is_hoisted=True)


def _stands_alone(code: str) -> bool:
    """Whether the expression can stand on its own, outside the brackets of the call."""
    try:
        parse(f"_ = {code}")
    except UnreadableFile:
        return False
    return True
