"""Finds the calls that make a supervisor, and the ways of getting the app to reach them."""

import re
from collections.abc import Iterator
from pathlib import Path

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from equivalence.discovery.node.project import Project
from equivalence.language import Entry, Site

MAX_IMPORTERS = 6
RENAMED = re.compile(rb"\bcreateSupervisor(?:\s+as\s+|\s*:\s*)([\w$]+)")
MAIN_GUARD = re.compile(rb"require\.main\b|module\.parent\b|import\.meta\.main\b|argv\[1\]")
FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")


def find_sites(folder: Path) -> list[Site]:
    project = Project(folder)
    sites = []
    for file in _reached_by_library(project):
        callees = {b"createSupervisor", *RENAMED.findall(project.sources[file])}
        for call in _calls(project, file, callees):
            lines = (call.start_point.row + 1, call.end_point.row + 1)
            is_served = any(path == file for path, _ in project.served_graphs(file))
            alone = not is_served and not project.importers(file)
            sites.append(Site(file, lines, _attempts(project, file, call), stands_alone=alone))
    return sites or [
        Site(file, None, _attempts(project, file, call), certain=False)
        for file in project.looking_migrated()
        for call in _calls(project, file, {b"createAgent", b"supervisorGraph"})
        if _factory(call)[0] != "supervisorGraphArguments"
    ]


def _reached_by_library(project: Project) -> list[str]:
    """Files that import the library, or a file that exports it again."""
    files = project.using_library()
    for file in project.using_library():
        if re.search(rb"export\s*(\*|\{[^}]*\bcreateSupervisor\b)", project.sources[file]):
            files += project.importers(file)
    return list(dict.fromkeys(files))


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _calls(project: Project, file: str, names: set[bytes]) -> Iterator[Node]:
    plain = file.endswith((".ts", ".mts", ".cts"))
    grammar = (
        tree_sitter_typescript.language_typescript if plain else tree_sitter_typescript.language_tsx
    )
    pending = [Parser(Language(grammar())).parse(project.sources[file]).root_node]
    while pending:
        node = pending.pop()
        pending.extend(reversed(node.named_children))
        callee = node.child_by_field_name("function") if node.type == "call_expression" else None
        if callee and (callee.child_by_field_name("property") or callee).text in names:
            yield node


def _factory(call: Node) -> tuple[str, bool]:
    """An expression for the outermost function around a call, and whether it needs arguments."""
    function = None
    node = call.parent
    while node:
        function = node if node.type in FUNCTIONS else function
        node = node.parent
    if function is None or function.parent is None:
        return "", False
    holder = function.parent
    parameters = function.child_by_field_name("parameters") or function
    needs_arguments = function.child_by_field_name("parameter") is not None or any(
        each.type == "required_parameter" and not each.child_by_field_name("value")
        for each in parameters.named_children
    )
    if any(child.type == "default" for child in holder.children):
        return "default", needs_arguments
    name = _text(function.child_by_field_name("name") or holder.child_by_field_name("name"))
    if holder.type != "class_body" or holder.parent is None:
        return name, needs_arguments
    owner = _text(holder.parent.child_by_field_name("name"))
    if any(child.type == "static" for child in function.children):
        return f"{owner}.{name}()", needs_arguments
    return f"new {owner}()" + ("" if name == "constructor" else f".{name}()"), needs_arguments


def _attempts(project: Project, file: str, call: Node) -> tuple[Entry, ...]:
    """From the entry that runs least of the app to the one that guesses most."""
    importers = project.importers(file)
    name, needs_arguments = _factory(call)
    factories = [Entry(file, name)] if name else []
    served = [
        Entry(*graph) for graph in project.served_graphs(file) if graph[0] in (file, *importers)
    ]
    attempts = [Entry(file), *served, *([] if needs_arguments else factories)]
    for script in (file, *importers[:MAX_IMPORTERS]):
        attempts.append(Entry(script, main=bool(MAIN_GUARD.search(project.sources[script]))))
    return tuple(dict.fromkeys([*attempts, *factories]))
