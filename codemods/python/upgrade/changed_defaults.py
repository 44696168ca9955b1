"""The rule `changed-defaults`, but for tool errors: what else differs between 0.3 and 1.x."""

import ast
import re
from collections.abc import Iterator

from codemods.knowledge.codes import upgrade as codes
from codemods.knowledge.packages.python_changes import (
    DEFAULTS,
    REMOVED_METHODS,
    REMOVED_SWITCHES,
    RENAMED_METHODS,
)
from codemods.model.findings import Finding
from codemods.python.editor import Editors
from codemods.python.project import PythonCodebase, Ref
from codemods.python.source import Module
from codemods.python.upgrade.call_edits import CallRewrite, calls_of, is_open_ended, rename_keyword
from codemods.python.upgrade.react_calls import REACT_AGENT
from codemods.python.upgrade.worker_values import is_chat_model

_WORDS = [
    *(
        word
        for d in DEFAULTS
        for word in d.matters_with or [c.rpartition(".")[0] for c in d.callees]
    ),
    *(f".{method}(" for method in REMOVED_METHODS),
    *(f"langchain.{switch}" for switch in REMOVED_SWITCHES),
    "state_modifier",
]
MAY_BE_AFFECTED = re.compile("|".join(map(re.escape, _WORDS)).encode())


def follow_changes(
    project: PythonCodebase, editors: Editors, module: Module, *, has_own_retriever: bool
) -> Iterator[Finding]:
    """Keep a file's old defaults, follow its renamed methods, and report what was removed.

    `has_own_retriever` says that the project defines a method named as a renamed one is.
    """
    yield from _changed_defaults(project, editors, module)
    yield from _switches(project, module)
    for call in module.nodes(ast.Call):
        method = call.func
        if not isinstance(method, ast.Attribute) or method.attr not in REMOVED_METHODS:
            continue
        if method.attr in RENAMED_METHODS and not has_own_retriever and _only_queries(call):
            editor, end = editors.of(module), module.end(method)
            editor.replace(end - len(method.attr), end, RENAMED_METHODS[method.attr])
            for argument in call.keywords:
                rename_keyword(editor, module, argument, "input")
        # Every other kind of model has a `predict` too, and the old chains still have theirs.
        elif not method.attr.endswith("predict") or is_chat_model(
            project, Ref(module, method.value)
        ):
            message = f"1.x removed the method `{method.attr}`."
            remedy = f"If this one is LangChain's, call `{REMOVED_METHODS[method.attr]}`."
            yield codes.API_REMOVED.at(module.location(call), message, remedy=remedy)
    for call in calls_of(project, module, REACT_AGENT):
        for argument in call.keywords:
            if argument.arg == "state_modifier":
                rename_keyword(editors.of(module), module, argument, "prompt")


def _changed_defaults(
    project: PythonCodebase, editors: Editors, module: Module
) -> Iterator[Finding]:
    for default in DEFAULTS:
        for call in calls_of(project, module, frozenset(default.callees)):
            given = {argument.arg for argument in call.keywords}
            matters = not default.matters_with or given.intersection(default.matters_with)
            if not matters or given.intersection(default.set_by):
                continue
            argument = f"{default.set_by[0]}={default.old_value}"
            remedy = f"Pass `{argument}` to keep that as it was."
            if not (default.was_unsafe or is_open_ended(call)):
                rewrite = CallRewrite(editors.of(module), call)
                rewrite.append(argument)
                rewrite.write()
                remedy = f"`{argument}` was added to keep it as it was. Remove that if you like."
            yield codes.DEFAULT_CHANGED.at(module.location(call), default.change, remedy=remedy)


def _switches(project: PythonCodebase, module: Module) -> Iterator[Finding]:
    for switch in module.nodes(ast.Attribute):
        is_switch = switch.attr in REMOVED_SWITCHES
        if is_switch and project.qualified_names(module, switch.value) == {"langchain"}:
            message = f"`langchain.{switch.attr}` has no effect on 1.x."
            remedy = f"Call `langchain_core.globals.set_{switch.attr}`."
            yield codes.API_REMOVED.at(module.location(switch), message, remedy=remedy)


def _only_queries(call: ast.Call) -> bool:
    if call.keywords:
        return not call.args and [argument.arg for argument in call.keywords] == ["query"]
    return len(call.args) == 1 and not isinstance(call.args[0], ast.Starred)
