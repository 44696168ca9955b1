"""The definitions in `runtime/`, cut apart so that an app gets only those it uses."""

import ast
import builtins
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from codemods.python.documents import Splice, spliced
from codemods.python.editing.imports import Import, ImportStatement, import_of
from codemods.python.source import Module

_RUNTIME = Path(__file__).parents[2] / "templates" / "python"
_DEFINITION = re.compile(r"^(?:(?:async )?def |class )(\w+)|^(\w+)(?::[^=\n]+)? = ", re.MULTILINE)


@dataclass(frozen=True)
class Part:
    name: str
    text: str
    is_assignment: bool
    # Where the text names something at the top level, itself included.
    mentions: tuple[tuple[int, str], ...]
    needs: tuple[str, ...]
    imports: tuple[Import, ...]
    builtins: frozenset[str]

    def renamed(self, local: Callable[[str], str]) -> str:
        splices = [Splice(at, at + len(name), local(name)) for at, name in self.mentions]
        return spliced(self.text, splices)


def closure(names: Iterable[str]) -> list[Part]:
    """The named parts and all they use. Public ones lead, unless import time needs another."""
    found: dict[str, Part] = {}
    pending = list(names)
    while pending:
        if (name := pending.pop()) not in found:
            found[name] = _parts_of(_homes()[name])[name]
            pending += found[name].needs
    rank = {name: index for index, name in enumerate(_homes())}
    ordered: dict[str, Part] = {}

    def place(name: str) -> None:
        if name not in ordered:
            for earlier in _needed_on_import(_homes()[name])[name]:
                place(earlier)
            ordered[name] = found[name]

    for name in sorted(found, key=lambda n: (not found[n].is_assignment, n[0] == "_", rank[n])):
        place(name)
    return list(ordered.values())


def joined(parts: list[Part], local: Callable[[str], str]) -> str:
    text = ""
    for before, part in zip([None, *parts], parts, strict=False):
        if before:
            text += "\n" if before.is_assignment and part.is_assignment else "\n\n\n"
        text += part.renamed(local)
    return text


@cache
def _homes() -> Mapping[str, Path]:
    """Found by a search of the text, so that only the files in use are parsed."""
    files = sorted(_RUNTIME.glob("*.py"), key=lambda path: (path.stem != "subagents", path.stem))
    return {
        match[1] or match[2]: path
        for path in files
        for match in _DEFINITION.finditer(path.read_text(encoding="utf-8"))
    }


@cache
def _module(path: Path) -> Module:
    return Module(path.name, path.read_text(encoding="utf-8").encode())


def _definitions(module: Module) -> dict[str, ast.stmt]:
    found: dict[str, ast.stmt] = {}
    for statement in module.tree.body:
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            found[statement.name] = statement
        elif isinstance(statement, ast.Assign):
            found[ast.unparse(statement.targets[0])] = statement
        elif isinstance(statement, ast.AnnAssign):
            found[ast.unparse(statement.target)] = statement
    return found


def _globals_in(module: Module, statement: ast.stmt) -> list[ast.Name]:
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return [n for n in names if all(b.scope is module.tree for b in module.scopes.visible(n.id, n))]


@cache
def _needed_on_import(path: Path) -> dict[str, list[str]]:
    module = _module(path)
    return {
        name: [
            use.id
            for use in _globals_in(module, statement)
            if use.id != name and use.id in _homes()
            if isinstance(module.scopes.enclosing(use), ast.Module | ast.ClassDef)
        ]
        for name, statement in _definitions(module).items()
    }


@cache
def _parts_of(path: Path) -> dict[str, Part]:
    module = _module(path)
    imports = {
        entry.local: entry
        for statement in module.tree.body
        if isinstance(statement, ImportStatement) and not getattr(statement, "level", 0)
        for entry in (import_of(statement, alias) for alias in statement.names)
    }
    return {name: _part(module, name, node, imports) for name, node in _definitions(module).items()}


def _part(module: Module, name: str, statement: ast.stmt, imports: dict[str, Import]) -> Part:
    lines = module.text.split("\n")
    first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])]) - 1
    while lines[first - 1].startswith("#"):
        first -= 1
    start = module.line_starts[first]
    uses = _globals_in(module, statement)
    mentions = [(module.start(use) - start, use.id) for use in uses]
    is_assignment = isinstance(statement, ast.Assign | ast.AnnAssign)
    if not is_assignment:
        mentions.append((module.text.index(f" {name}", module.start(statement)) + 1 - start, name))
    used = dict.fromkeys(use.id for use in uses)
    return Part(
        name=name,
        text=module.text[start : module.line_end(module.end(statement))],
        is_assignment=is_assignment,
        mentions=tuple(mentions),
        needs=tuple(n for n in used if n in _homes() and n not in imports),
        imports=tuple(imports[n] for n in used if n in imports),
        builtins=frozenset(n for n in used if n not in imports and hasattr(builtins, n)),
    )
