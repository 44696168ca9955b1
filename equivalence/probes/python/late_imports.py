"""The app's code that a function imports only when it is called. It is read, and never run."""

import ast
import os
import sys
from collections.abc import Iterator
from types import CodeType

from .place import AppFolder
from .syntax import BUILDERS, Syntax, bound_in, functions_of, syntax_of_block, tree_of

Import = ast.Import | ast.ImportFrom


def imported_late(code: CodeType, app: AppFolder) -> Syntax | None:
    """Read the top-level statements that make what a function imports, and what those need."""
    used: list[tuple[str, ast.AST]] = [(code.co_filename, one) for one in functions_of(code)]
    unused: list[tuple[str, ast.stmt]] = []
    opened, words, found = set[str](), set[str](), list[ast.stmt]()
    for file, node in used:
        words.update(_words_in(node))
        for other in (f for f in _files_imported(file, node, app) if f not in opened):
            opened.add(other)
            if BUILDERS.isdisjoint(_words_in(tree_of(other))):
                unused += [(other, statement) for statement in tree_of(other).body]
        wanted = [pair for pair in unused if not words.isdisjoint(_names_made(pair[1]))]
        unused = [pair for pair in unused if pair not in wanted]
        used += wanted
        found += [statement for _, statement in wanted if not isinstance(statement, Import)]
    return syntax_of_block(found) if found else None


def _words_in(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.alias):
            yield node.name


def _names_made(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {statement.name}
    aliases = (node for node in ast.walk(statement) if isinstance(node, ast.alias))
    return bound_in(statement) | {(a.asname or a.name).partition(".")[0] for a in aliases}


def _files_imported(file: str, tree: ast.AST, app: AppFolder) -> Iterator[str]:
    for node in (node for node in ast.walk(tree) if isinstance(node, Import)):
        level, package = getattr(node, "level", 0), getattr(node, "module", None) or ""
        roots = [os.path.join(file, *[os.pardir] * level)] if level else sys.path
        for module in (package, *(f"{package}.{alias.name}" for alias in node.names)):
            stems = (os.path.abspath(os.path.join(root, *module.split("."))) for root in roots)
            paths = (path for stem in stems for path in (f"{stem}/__init__.py", f"{stem}.py"))
            yield from [path for path in paths if app.holds(path) and os.path.isfile(path)][:1]
