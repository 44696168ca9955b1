"""The rule `moved-imports`: follow the names that LangChain 1.x moved."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from codemods.knowledge.codes import upgrade as codes
from codemods.knowledge.packages.python_moves import Move, is_removed, move_of, successor
from codemods.model.findings import Finding
from codemods.python.editor import Editors
from codemods.python.project import External, Project
from codemods.python.source import Module, Positioned
from codemods.python.upgrade.call_edits import import_of, root_name

_PACKAGE = rb"lang(?:chain|chain_core|graph)\b[\w.]*"
_FROM_IMPORT = re.compile(rb"from[ \t]+(%b)[ \t]+import\b(\s*\([^)]*|(?:\\\r?\n|.)*)" % _PACKAGE)
_OTHER_WAY = re.compile(rb"""import[ \t][\w., ]*?\b%b|["']langchain\.\w""" % _PACKAGE)
_NAMES_A_MODULE = ("patch", "import_module", "__import__", "setattr", "importorskip")


def may_import_moved(data: bytes) -> bool:
    """A search of the bytes, so that few files are parsed."""
    for found in _FROM_IMPORT.finditer(data):
        module, names = found[1].decode(), re.findall(rb"\w+", found[2])
        if is_removed(module) or any(move_of(module, name.decode()) for name in names):
            return True
        # A name that is a module may lead on to moved ones, and a comment may hide the rest.
        if module in ("langchain", "langgraph") or b"#" in found[2]:
            return True
    return bool(_OTHER_WAY.search(data))


def relies_on_removed_path(project: Project, module: Module) -> bool:
    """Whether the file fails to import on 1.x."""
    return any(
        _runs_unconditionally(module, alias) for alias, _, _ in _moved_aliases(project, module)
    )


class MovedImports:
    """One file's. `packages` collects the distributions that the new homes are in."""

    def __init__(self, project: Project, editors: Editors, module: Module) -> None:
        self._project, self._editors, self._module = project, editors, module
        self.findings: list[Finding] = []
        self.packages: set[str] = set()

    def follow(self) -> None:
        for alias, old, move in _moved_aliases(self._project, self._module):
            if not move.module:
                self._drop_or_report(alias, old)
            elif isinstance(self._module.parents[alias], ast.Import):
                self._move_plain_import(alias, move.module)
            else:
                self._move_name(alias, move.module, move.name)
            self._need(move)
        for attribute in self._module.nodes(ast.Attribute):
            self._follow_attribute(attribute)
        for call in self._module.nodes(ast.Call):
            self._report_path_in_string(call)

    def _need(self, move: Move) -> None:
        package = (move.module or "").partition(".")[0]
        # `langchain` brings the others.
        if package in ("langchain_classic", "langchain_community", "langchain_text_splitters"):
            self.packages.add(package.replace("_", "-"))

    def _move_name(self, alias: ast.alias, source: str, name: str) -> None:
        editor = self._editors.of(self._module)
        uses = self._only_uses(alias) if name != alias.name and not alias.asname else None
        if uses is None:
            editor.move_import(alias, source, name)
            return
        editor.imports.removed.add(alias)
        for use in uses:
            editor.replace_node(use, editor.imported(source, name, near=alias))

    def _only_uses(self, alias: ast.alias) -> list[ast.Name] | None:
        """None where a string, a comment or another file may use the imported name as well."""
        module, binding = self._module, self._module.scopes.binding_at(alias)
        if not binding or alias.name == "*" or module.path.endswith("__init__.py"):
            return None
        uses = module.scopes.uses(binding)
        is_all = len(re.findall(rf"\b{binding.name}\b", module.text)) == len(uses) + 1
        return (
            uses if is_all and len(self._project.references(module, binding)) == len(uses) else None
        )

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

    def _follow_attribute(self, attribute: ast.Attribute) -> None:
        """`agents.AgentExecutor`, where the module `agents` is still there and the name is not."""
        module, name = self._module, root_name(attribute)
        alias = import_of(module, attribute) if name else None
        if not alias or not name or not isinstance(attribute.ctx, ast.Load):
            return
        owners = self._project.qualified_names(module, attribute.value)
        owner = owners.pop() if len(owners) == 1 else ""
        move = None if is_removed(owner) else move_of(owner, attribute.attr)
        old = f"{owner}.{attribute.attr}"
        if not move or any(f"{a.name}.".startswith(f"{old}.") for a in module.nodes(ast.alias)):
            return
        if not move.module:
            self.findings.append(codes.NO_NEW_HOME.at(module.location(attribute), _gone(old)))
            return
        editor = self._editors.of(module)
        editor.replace_node(attribute, editor.imported(move.module, move.name, near=alias))
        editor.release(name)
        self._need(move)

    def _drop_or_report(self, alias: ast.alias, old: str) -> None:
        if self._only_uses(alias) == [] and _runs_unconditionally(self._module, alias):
            self._editors.of(self._module).imports.removed.add(alias)
            return
        finding = codes.NO_NEW_HOME.at(self._module.location(alias), _gone(old))
        if old.endswith(".Graph"):
            finding = replace(finding, remedy="Build a `StateGraph` in its place.")
        is_fatal = _runs_unconditionally(self._module, alias)
        self.findings.append(finding if is_fatal else replace(finding, severity="note"))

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


def _moved_aliases(project: Project, module: Module) -> Iterator[tuple[ast.alias, str, Move]]:
    """With the old dotted name. For `import a.b`, the move's module is the whole new path."""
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
