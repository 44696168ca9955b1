"""The rule `moved-imports`: follow the names that LangChain 1.x moved."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from codemods.knowledge.codes import upgrade as codes
from codemods.knowledge.packages.python_moves import Move, is_removed, move_of, successor
from codemods.model.findings import Finding
from codemods.python.editor import Editors
from codemods.python.project import External, PythonCodebase
from codemods.python.source import Module, Positioned
from codemods.python.upgrade.call_edits import import_of, root_name

_PACKAGE = rb"lang(?:chain|chain_core|graph)\b[\w.]*"
_FROM_IMPORT = re.compile(rb"from[ \t]+(%b)[ \t]+import\b(\s*\([^)]*|(?:\\\r?\n|.)*)" % _PACKAGE)
_OTHER_WAY = re.compile(rb"""import[ \t][\w., ]*?\b%b|["']langchain\.\w""" % _PACKAGE)
_NAMES_A_MODULE = ("patch", "import_module", "__import__", "setattr", "importorskip")


def may_import_moved(data: bytes) -> bool:
    """Tell from its bytes whether a file may import what moved, so that few files are parsed."""
    for found in _FROM_IMPORT.finditer(data):
        module, names = found[1].decode(), re.findall(rb"\w+", found[2])
        if is_removed(module) or any(move_of(module, name.decode()) for name in names):
            return True
        # A name that is a module may lead on to moved ones, and a comment may hide the rest.
        if module in ("langchain", "langgraph") or b"#" in found[2]:
            return True
    return bool(_OTHER_WAY.search(data))


def relies_on_removed_path(project: PythonCodebase, module: Module) -> bool:
    """Whether the file fails to import on 1.x."""
    return any(
        _runs_unconditionally(module, alias) for alias, _, _ in _moved_aliases(project, module)
    )


def names_without_home(project: PythonCodebase, module: Module) -> Iterator[Finding]:
    """Yield the file's uses of names that 1.x removed and that no package took over."""
    for alias, old, move in _moved_aliases(project, module):
        if move.module or _is_needless(project, module, alias):
            continue
        remedy = "Build a `StateGraph` in its place." if old.endswith(".Graph") else ""
        finding = codes.NO_NEW_HOME.at(module.location(alias), _gone(old), remedy=remedy)
        is_fatal = _runs_unconditionally(module, alias)
        yield finding if is_fatal else replace(finding, severity="note")
    for attribute, old, move in _moved_attributes(project, module):
        if not move.module:
            yield codes.NO_NEW_HOME.at(module.location(attribute), _gone(old))


class MovedImports:
    """Rewrites one file's moved imports.

    `packages` collects the distributions that the new homes are in.
    """

    def __init__(self, project: PythonCodebase, editors: Editors, module: Module) -> None:
        self._project, self._editors, self._module = project, editors, module
        self.findings: list[Finding] = []
        self.packages: set[str] = set()

    def follow(self) -> None:
        project, module = self._project, self._module
        self.findings += names_without_home(project, module)
        for alias, _, move in _moved_aliases(project, module):
            if not move.module:
                if _is_needless(project, module, alias):
                    self._editors.of(module).imports.removed.add(alias)
            elif isinstance(module.parents[alias], ast.Import):
                self._move_plain_import(alias, move.module)
            else:
                self._move_name(alias, move.module, move.name)
            self._need(move)
        for attribute, _, move in _moved_attributes(project, module):
            if move.module:
                self._move_attribute(attribute, move.module, move.name)
                self._need(move)
        for call in self._module.nodes(ast.Call):
            self._report_path_in_string(call)

    def _need(self, move: Move) -> None:
        package = (move.module or "").partition(".")[0]
        # `langchain` brings the others.
        if package in ("langchain_classic", "langchain_community", "langchain_text_splitters"):
            self.packages.add(package.replace("_", "-"))

    def _move_name(self, alias: ast.alias, source: str, name: str) -> None:
        editor = self._editors.of(self._module)
        is_renamed = name != alias.name and not alias.asname
        uses = _only_uses(self._project, self._module, alias) if is_renamed else None
        if uses is None:
            editor.move_import(alias, source, name)
            return
        editor.imports.removed.add(alias)
        for use in uses:
            editor.replace_node(use, editor.imported(source, name, near=alias))

    def _move_plain_import(self, alias: ast.alias, new: str) -> None:
        module, editor = self._module, self._editors.of(self._module)
        if alias.asname:
            editor.replace_node(alias, f"{new} as {alias.asname}")
            return
        package, still_used = alias.name.partition(".")[0], False
        dotted = (a for a in module.nodes(ast.Attribute) if root_name(a) and import_of(module, a))
        uses = [attribute for attribute in dotted if ast.unparse(attribute) == alias.name]
        is_first = alias is next(a for a in module.nodes(ast.alias) if a.name == alias.name)
        for use in uses if is_first else ():
            editor.replace_node(use, new)
        for name in module.nodes(ast.Name):
            path = _longest_path(module, name) if name.id == package else ""
            parts = path.split(".")
            still_used |= bool(path) and not is_removed(
                ".".join(parts[: alias.name.count(".") + 1])
            )
        editor.replace_node(alias, f"{package}, {new}" if still_used else new)

    def _move_attribute(self, attribute: ast.Attribute, source: str, name: str) -> None:
        editor, root = self._editors.of(self._module), root_name(attribute)
        near = import_of(self._module, attribute)
        assert root and near
        editor.replace_node(attribute, editor.imported(source, name, near=near))
        editor.release(root)

    def _report_path_in_string(self, call: ast.Call) -> None:
        path = call.args[0] if call.args else None
        if not isinstance(path, ast.Constant) or not str(path.value).startswith("langchain."):
            return
        parts = str(path.value).split(".")
        moves = (move_of(".".join(parts[:n]), parts[n]) for n in range(len(parts) - 1, 0, -1))
        move = next(filter(None, moves), None)
        if move and ast.unparse(call.func).endswith(_NAMES_A_MODULE):
            message = f"LangChain 1.x has no `{path.value!s}`."
            remedy = f"`{move.name}` is now in `{move.module}`." if move.module else ""
            location = self._module.location(path)
            self.findings.append(codes.OLD_PATH_NOT_FOLLOWED.at(location, message, remedy=remedy))


def _moved_aliases(
    project: PythonCodebase, module: Module
) -> Iterator[tuple[ast.alias, str, Move]]:
    """Yield each imported name that moved, with its old dotted name and its move.

    For `import a.b`, the move's module is the whole new path.
    """
    for alias in module.nodes(ast.alias):
        statement = module.parents[alias]
        if not isinstance(statement, ast.ImportFrom):
            source = old = alias.name
            move = Move(successor(source), "") if is_removed(source) else None
        else:
            source = "" if statement.level else statement.module or ""
            old, move = f"{source}.{alias.name}", move_of(source, alias.name)
        is_ours = move and isinstance(project.imported_module(module, source), External)
        if move and is_ours and not _has_alternative(module, alias):
            yield alias, old, move


def _moved_attributes(
    project: PythonCodebase, module: Module
) -> Iterator[tuple[ast.Attribute, str, Move]]:
    """Yield each use like `agents.AgentExecutor`, where the name left the module."""
    for attribute in module.nodes(ast.Attribute):
        if not isinstance(attribute.ctx, ast.Load) or not import_of(module, attribute):
            continue
        owners = project.qualified_names(module, attribute.value)
        owner = owners.pop() if len(owners) == 1 else ""
        move = None if is_removed(owner) else move_of(owner, attribute.attr)
        old = f"{owner}.{attribute.attr}"
        if move and not any(f"{a.name}.".startswith(f"{old}.") for a in module.nodes(ast.alias)):
            yield attribute, old, move


def _is_needless(project: PythonCodebase, module: Module, alias: ast.alias) -> bool:
    """Tell whether an import can go: nothing uses it, and no `try` tests whether it works."""
    return _only_uses(project, module, alias) == [] and _runs_unconditionally(module, alias)


def _only_uses(project: PythonCodebase, module: Module, alias: ast.alias) -> list[ast.Name] | None:
    """Return an imported name's uses, or None if a string or another file may use it as well."""
    binding = module.scopes.binding_at(alias)
    if not binding or alias.name == "*" or module.path.endswith("__init__.py"):
        return None
    uses = module.scopes.uses(binding)
    in_text = len(re.findall(rf"\b{binding.name}\b", module.text))
    if in_text != len(uses) + 1 or len(project.references(module, binding)) != len(uses):
        return None
    return uses


def _has_alternative(module: Module, alias: ast.alias) -> bool:
    """Whether a `try` imports the same name from a path that works, to suit both generations."""
    attempts = [node for node in module.ancestors(alias) if isinstance(node, ast.Try)]
    for statement in ast.walk(attempts[-1]) if attempts else ():
        if isinstance(statement, ast.ImportFrom) and statement is not module.parents[alias]:
            for other in statement.names:
                is_same = (other.asname or other.name) == (alias.asname or alias.name)
                if is_same and not move_of(statement.module or "", other.name):
                    return True
    return False


def _runs_unconditionally(module: Module, node: Positioned) -> bool:
    return not any(
        (isinstance(above, ast.If) and "TYPE_CHECKING" in ast.unparse(above.test))
        or (isinstance(above, ast.Try) and any(map(_forgives_import, above.handlers)))
        for above in module.ancestors(node)
    )


def _forgives_import(handler: ast.ExceptHandler) -> bool:
    caught = ast.unparse(handler.type) if handler.type else ""
    names_it = "ImportError" in caught or "ModuleNotFoundError" in caught
    return names_it and not isinstance(handler.body[-1], ast.Raise)


def _longest_path(module: Module, node: ast.AST) -> str:
    while isinstance(parent := module.parents[node], ast.Attribute):
        node = parent
    return ast.unparse(node)


def _gone(old: str) -> str:
    return f"1.x removed `{old}`, and no package has it now."
