"""The definitions in `templates/python/`, cut apart so that an app gets only those it uses."""

import ast
import builtins
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from codemods.python.documents import Splice, spliced
from codemods.python.editing.imports import Import, ImportStatement, import_block, import_of
from codemods.python.editing.style import Style
from codemods.python.emit.features import Features, implied, with_features
from codemods.python.source import Module

HEADER = '"""Agents under a supervisor. Written by supervisor-migrate, and yours to edit."""'
_TEMPLATES = Path(__file__).parents[2] / "templates" / "python"
_DEFINITION = re.compile(r"^(?:(?:async )?def |class )(\w+)|^(\w+)(?::[^=\n]+)? = ", re.MULTILINE)


@dataclass(frozen=True)
class Part:
    name: str
    text: str
    is_assignment: bool
    # Where the text names something at the top level, itself included.
    mentions: tuple[tuple[int, str], ...]
    needs: tuple[str, ...]
    needs_on_import: tuple[str, ...]
    imports: tuple[Import, ...]
    builtins: frozenset[str]

    def renamed(self, local: Callable[[str], str]) -> str:
        splices = [Splice(at, at + len(name), local(name)) for at, name in self.mentions]
        return spliced(self.text, splices)


def closure(names: Collection[str], features: Features = frozenset()) -> list[Part]:
    """The named parts and all they use. Public ones lead, unless import time needs another."""
    found: dict[str, Part] = {}
    pending, features = list(names), implied(names, features)
    # The owner may switch `returns=` to the other function.
    pending += ["last_message"] if "subagents" in features else []
    while pending:
        if (name := pending.pop()) not in found:
            found[name] = part_named(name, features)
            pending += found[name].needs
    rank = {name: index for index, name in enumerate(_homes())}
    ordered: dict[str, Part] = {}

    def place(name: str) -> None:
        if name not in ordered:
            for earlier in found[name].needs_on_import:
                place(earlier)
            ordered[name] = found[name]

    for name in sorted(found, key=lambda n: (not found[n].is_assignment, n[0] == "_", rank[n])):
        place(name)
    return list(ordered.values())


def part_named(name: str, features: Features) -> Part:
    return _part(with_features(template_of(name), features), name)


def template_of(name: str) -> str:
    """The source of the template that defines `name`, with all its features."""
    return _homes()[name]


@lru_cache(maxsize=16)  # A monorepo gets many copies.
def new_module(names: frozenset[str], features: Features, style: Style) -> bytes:
    parts = closure(names, features)
    imports = {entry for part in parts for entry in part.imports}
    head = "\n\n".join(filter(None, [HEADER, import_block(imports, Style())]))
    gap = "\n\n" if parts[0].is_assignment else "\n\n\n"
    return style.with_line_ends(style.with_indent(f"{head}{gap}{joined(parts, str)}\n")).encode()


def joined(parts: list[Part], local: Callable[[str], str]) -> str:
    text = ""
    for before, part in zip([None, *parts], parts, strict=False):
        if before:
            text += "\n" if before.is_assignment and part.is_assignment else "\n\n\n"
        text += part.renamed(local)
    return text


@cache
def _homes() -> Mapping[str, str]:
    """Found by a search of the text, so that only the files in use are parsed."""
    files = sorted(_TEMPLATES.glob("*.py"), key=lambda path: (path.stem != "subagents", path.stem))
    texts = (path.read_text(encoding="utf-8") for path in files)
    return {match[1] or match[2]: text for text in texts for match in _DEFINITION.finditer(text)}


def definitions(module: Module) -> dict[str, ast.stmt]:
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
def _parsed(template: str) -> tuple[Module, dict[str, Import]]:
    module = Module("template.py", template.encode())
    return module, {
        entry.local: entry
        for statement in module.tree.body
        if isinstance(statement, ImportStatement) and not getattr(statement, "level", 0)
        for entry in (import_of(statement, alias) for alias in statement.names)
    }


@cache
def _part(template: str, name: str) -> Part:
    module, imports = _parsed(template)
    statement = definitions(module)[name]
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
    needs = tuple(n for n in used if n in _homes() and n not in imports and n != name)
    at_once = (ast.Module, ast.ClassDef)
    early = {use.id for use in uses if isinstance(module.scopes.enclosing(use), at_once)}
    return Part(
        name=name,
        text=module.text[start : module.line_end(module.end(statement))],
        is_assignment=is_assignment,
        mentions=tuple(mentions),
        needs=needs,
        needs_on_import=tuple(n for n in needs if n in early),
        imports=tuple(imports[n] for n in used if n in imports),
        builtins=frozenset(n for n in used if n not in imports and hasattr(builtins, n)),
    )
