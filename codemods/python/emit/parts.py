"""The definitions in `templates/python/`, cut apart so that an app gets only those it uses."""

import ast
import builtins
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from codemods.knowledge.helpers import CREDIT
from codemods.python.documents import Splice, spliced
from codemods.python.editing.imports import Import, ImportStatement, import_block, import_of
from codemods.python.editing.style import Style
from codemods.python.emit.features import (
    VARIANTS,
    Feature,
    Features,
    choose_variant,
    with_implied,
)
from codemods.python.emit.written import defined_name, definition_start
from codemods.python.source import Module

HEADER = f'''"""Lets a supervisor delegate to other agents.

{CREDIT}, and yours to edit.
"""'''
_TEMPLATES = Path(__file__).parents[2] / "templates" / "python"
# These templates hold the pattern itself, so their definitions are written first.
_LEADING = ("subagents", "results", "supervisor", "graph", "handoffs", "toolsets")
_DEFINITION = re.compile(r"^(?:(?:async )?def |class )(\w+)|^(\w+)(?::[^=\n]+)? = ", re.MULTILINE)


@dataclass(frozen=True)
class Part:
    """One top-level definition, with the comments above it."""

    name: str
    text: str
    is_assignment: bool
    # Where the text names something at the top level, itself included.
    mentions: tuple[tuple[int, str], ...]
    # The other helpers that it mentions, and those of them that must be defined before it.
    needs: tuple[str, ...]
    needs_on_import: tuple[str, ...]
    imports: tuple[Import, ...]
    builtins: frozenset[str]

    def renamed(self, local: Callable[[str], str]) -> str:
        splices = [Splice(at, at + len(name), local(name)) for at, name in self.mentions]
        return spliced(self.text, splices)


def helper_names() -> Collection[str]:
    return _files_by_name().keys()


def closure(names: Collection[str], features: Collection[Feature] = ()) -> list[Part]:
    """Return the named parts and all that they use, in the order in which they are written."""
    needed = with_implied(names, features)
    pending = list(names)
    if Feature.NODES_ONLY not in needed:
        pending.append("last_message")  # The owner may switch `returns=` to the other function.
    found: dict[str, Part] = {}
    while pending:
        name = pending.pop()
        if name not in found:
            found[name] = _part_in(_file_defining(name, needed), name)
            pending += found[name].needs
    return _in_reading_order(found)


@lru_cache(maxsize=16)  # A monorepo gets many copies.
def new_module(names: frozenset[str], features: Features, style: Style) -> bytes:
    return module_of(closure(names, features), style)


def module_of(parts: list[Part], style: Style) -> bytes:
    imports = {entry for part in parts for entry in part.imports}
    head = "\n\n".join(filter(None, [HEADER, import_block(imports, Style())]))
    gap = "\n\n" if parts[0].is_assignment else "\n\n\n"
    return style.with_line_ends(style.with_indent(f"{head}{gap}{joined(parts)}\n")).encode()


def joined(parts: Iterable[Part], local: Callable[[str], str] = str) -> str:
    """Join the parts' texts with the blank lines that a formatter leaves between them."""
    text = ""
    follows_assignment = False
    for part in parts:
        if text:
            text += "\n" if follows_assignment and part.is_assignment else "\n\n\n"
        text += part.renamed(local)
        follows_assignment = part.is_assignment
    return text


def part_of(module: Module, statement: ast.stmt) -> Part:
    """Cut one definition out of a template, or out of a module that was written from some."""
    name = defined_name(statement)
    assert name is not None
    start = definition_start(module, statement)
    uses = _top_level_names_in(module, statement)
    mentions = [(module.start(use) - start, use.id) for use in uses]
    is_assignment = isinstance(statement, ast.Assign | ast.AnnAssign)
    if not is_assignment:
        mentions.append((module.text.index(f" {name}", module.start(statement)) + 1 - start, name))

    used = dict.fromkeys([*(use.id for use in uses), *_quoted_return_type(statement)])
    imports = _library_imports(module)
    needs = [other for other in used if other in helper_names() and other != name]
    early = {use.id for use in uses if not _is_in_function_body(module, use)}
    return Part(
        name=name,
        text=module.text[start : module.line_end(module.end(statement))],
        is_assignment=is_assignment,
        mentions=tuple(mentions),
        needs=tuple(needs),
        needs_on_import=tuple(other for other in needs if other in early),
        imports=tuple(imports[other] for other in used if other in imports),
        builtins=frozenset(n for n in used if n not in imports and hasattr(builtins, n)),
    )


def _in_reading_order(parts: Mapping[str, Part]) -> list[Part]:
    """Put constants first, then public definitions, unless import time needs another earlier."""
    rank = {name: index for index, name in enumerate(helper_names())}
    ordered: dict[str, Part] = {}

    def place(part: Part) -> None:
        if part.name not in ordered:
            for earlier in part.needs_on_import:
                place(parts[earlier])
            ordered[part.name] = part

    def position(part: Part) -> tuple[bool, bool, int]:
        return not part.is_assignment, part.name.startswith("_"), rank[part.name]

    for part in sorted(parts.values(), key=position):
        place(part)
    return list(ordered.values())


def _file_defining(name: str, features: Features) -> Path:
    plainest, *others = _files_by_name()[name]
    variants = {path.stem: path for path in others}
    chosen = choose_variant(list(variants), features)
    return variants[chosen] if chosen else plainest


@cache
def _files_by_name() -> Mapping[str, list[Path]]:
    """Find the files that define each name by their text, so that only those in use are parsed."""
    leading = [_TEMPLATES / f"{stem}.py" for stem in _LEADING]
    others = sorted(set(_TEMPLATES.glob("*.py")) - set(leading))
    variants = [_TEMPLATES / "variants" / f"{stem}.py" for stem in VARIANTS]
    files: dict[str, list[Path]] = {}
    for path in [*leading, *others, *variants]:
        for match in _DEFINITION.finditer(path.read_text(encoding="utf-8")):
            files.setdefault(match[1] or match[2], []).append(path)
    return files


@cache
def _template(path: Path) -> Module:
    return Module(path.name, path.read_text(encoding="utf-8").encode())


@cache
def _part_in(path: Path, name: str) -> Part:
    module = _template(path)
    return part_of(module, next(s for s in module.tree.body if defined_name(s) == name))


def _library_imports(module: Module) -> dict[str, Import]:
    imports = {}
    for statement in module.tree.body:
        if isinstance(statement, ImportStatement) and not getattr(statement, "level", 0):
            for alias in statement.names:
                entry = import_of(statement, alias)
                imports[entry.local] = entry
    return imports


def _top_level_names_in(module: Module, statement: ast.stmt) -> list[ast.Name]:
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return [n for n in names if all(b.scope is module.tree for b in module.scopes.visible(n.id, n))]


def _is_in_function_body(module: Module, name: ast.Name) -> bool:
    """Tell whether a name is read only on a call, unlike one in a signature or a decorator."""
    above = module.ancestors(module.statement(name))
    return any(isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) for node in above)


def _quoted_return_type(statement: ast.stmt) -> list[str]:
    """Return the names in a return type that is quoted, since LangGraph 0.x cannot evaluate it."""
    returns = getattr(statement, "returns", None)
    if isinstance(returns, ast.Constant) and isinstance(returns.value, str):
        return re.findall(r"\w+", returns.value)
    return []
