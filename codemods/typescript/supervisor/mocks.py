"""Moves a test's stand-in for createSupervisor to supervisorGraph, which also gives a builder."""

import posixpath
import re

from tree_sitter import Node

from codemods.model.sites import Site
from codemods.typescript.calls import Call
from codemods.typescript.editing.lists import add_items
from codemods.typescript.library import FUNCTION, LIBRARY
from codemods.typescript.project import Expr
from codemods.typescript.supervisor.files import Files
from codemods.typescript.syntax import (
    FUNCTIONS,
    arguments,
    callee,
    entry_name,
    entry_value,
    field,
    has_token,
    parameters,
    parts,
    text,
    unwrap,
)

# The real helpers and the real createAgent need these.
MOCKS_LANGCHAIN = re.compile(
    rb"""[mM]ock\(\s*["'](langchain|@langchain/langgraph|@langchain/core/[\w/]+)["']"""
)


def move_mock(files: Files, specifier: Expr, teams: list[tuple[Site, Call]]) -> bool:
    """Point a test's mock of the library at the helpers, and return whether that was possible.

    `teams` are the package's supervisors.
    """
    source, holder = specifier.source, specifier.node.parent
    mock = holder.parent if holder else None
    entry = _stand_in(mock) if mock else None
    if (
        not (mock and entry)
        or source.data.count(LIBRARY.encode()) > _comments_naming(specifier) + 1
    ):
        return False
    if MOCKS_LANGCHAIN.search(source.data):
        return False
    if not all(site.target == "graph" and call.is_static for site, call in teams):
        return False
    places = [place for _, call in teams if (place := files.of(call.expr.source).placement)]
    if len({place.path for place in places}) != 1:
        return False
    stem, ending = posixpath.splitext(places[0].path)[0], posixpath.splitext(places[0].specifier)[1]
    path = posixpath.relpath(f"/{stem}", f"/{posixpath.dirname(source.path)}") + ending
    editor = files.of(source).editor
    module = editor.style.quoted(path if path.startswith("../") else f"./{path}")
    if text(callee(mock)) == "vi.mock":
        original = f"...(await importOriginal{'<object>' * source.typed}())"
        editor.replace(parts(arguments(mock)[1])[0], "async (importOriginal)")
    else:
        original = f"...jest.requireActual({module})"
    editor.replace(specifier.node, module)
    # Such a test's workers are stand-ins too, and have no names.
    add_items(editor, entry.parent or entry, [original, "handoffTool: () => ({})"], entry)
    editor.replace(parts(entry)[0], "supervisorGraph")
    return True


def _comments_naming(specifier: Expr) -> int:
    return sum(node.type == "comment" for node in specifier.source.words(LIBRARY))


def _stand_in(mock: Node) -> Node | None:
    """The entry in `mock(library, () => ({ createSupervisor: f }))`, if `f` ignores options."""
    given = arguments(mock)
    if text(callee(mock)) not in ("vi.mock", "jest.mock") or len(given) != 2:
        return None
    factory, body = given[1], field(given[1], "body")
    is_plain = factory.type == "arrow_function" and not has_token(factory, "async")
    entries = parts(unwrap(body)) if is_plain and body and not parameters(factory) else []
    if len(entries) != 1 or entries[0].type != "pair" or entry_name(entries[0]) != FUNCTION:
        return None
    return entries[0] if _ignores_options(entry_value(entries[0])) else None


def _ignores_options(function: Node) -> bool:
    """Whether it is written in place, where no test can ask how it was called."""
    if function.type in FUNCTIONS:
        return not parameters(function)
    maker = callee(function) if function.type == "call_expression" else None
    if maker is None:
        return False
    blind = all(a.type == "object" or _ignores_options(a) for a in arguments(function))
    is_new = text(maker) in ("vi.fn", "jest.fn")
    return blind and (is_new or _ignores_options(field(maker, "object") or maker))
