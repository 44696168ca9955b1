"""Finds the calls that make a supervisor, and the ways of getting the app to reach them."""

import re
from collections.abc import Iterator

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from equivalence.discovery.node.project import ScriptFiles
from equivalence.language import Entry, Site
from equivalence.settings import Side

MAX_IMPORTERS = 6
RENAMED = re.compile(rb"\bcreateSupervisor(?:\s+as\s+|\s*:\s*)([\w$]+)")
MAIN_GUARD = re.compile(rb"require\.main\b|module\.parent\b|import\.meta\.main\b|argv\[1\]")
FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")
GENERATORS = ("generator_function", "generator_function_declaration")


def find_sites(side: Side) -> list[Site]:
    project = ScriptFiles(side)
    served = [Entry(graph.path, graph.variable) for graph in side.imports.served()]
    sites = []
    for file in _reached_by_library(project):
        callees = {b"createSupervisor", *RENAMED.findall(project.sources[file])}
        for call in _calls(project, file, callees):
            lines = (call.start_point.row + 1, call.end_point.row + 1)
            is_served = any(entry.file == file for entry in served)
            alone = not is_served and not project.importers(file)
            sites.append(
                Site(file, lines, _attempts(project, served, file, call), stands_alone=alone)
            )
    return sites or [
        Site(file, None, _attempts(project, served, file, call), certain=False)
        for file in project.looking_migrated()
        for call in _calls(project, file, {b"createAgent", b"supervisorGraph"})
        if _factory(call)[0] != "supervisorGraphArguments"
    ]


def _reached_by_library(project: ScriptFiles) -> list[str]:
    """List the files that import the library, or a file that exports it again."""
    files = project.using_library()
    for file in project.using_library():
        if re.search(rb"export\s*(\*|\{[^}]*\bcreateSupervisor\b)", project.sources[file]):
            files += project.importers(file)
    return list(dict.fromkeys(files))


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def awaits_at_top_level(file: str, source: bytes) -> bool:
    pending = [_parsed(file, source)]
    while pending:
        node = pending.pop()
        if node.type == "await":
            return True
        if node.type not in (*FUNCTIONS, *GENERATORS):
            pending.extend(node.children)
    return False


def _parsed(file: str, source: bytes) -> Node:
    if file.endswith((".ts", ".mts", ".cts")):
        grammar = tree_sitter_typescript.language_typescript()
    else:
        grammar = tree_sitter_typescript.language_tsx()
    return Parser(Language(grammar)).parse(source).root_node


def _calls(project: ScriptFiles, file: str, names: set[bytes]) -> Iterator[Node]:
    pending = [_parsed(file, project.sources[file])]
    while pending:
        node = pending.pop()
        pending.extend(reversed(node.named_children))
        callee = node.child_by_field_name("function") if node.type == "call_expression" else None
        if callee and (callee.child_by_field_name("property") or callee).text in names:
            yield node


def _factory(call: Node) -> tuple[str, bool]:
    """Name the outermost function around a call, and say whether it needs arguments."""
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


def _attempts(
    project: ScriptFiles, served: list[Entry], file: str, call: Node
) -> tuple[Entry, ...]:
    """List the entries to try, from the one that runs least of the app to one that guesses most."""
    importers = project.importers(file)
    name, needs_arguments = _factory(call)
    factories = [Entry(file, name)] if name else []
    served = [entry for entry in served if entry.file in (file, *importers)]
    attempts = [Entry(file), *served, *([] if needs_arguments else factories)]
    for script in (file, *importers[:MAX_IMPORTERS]):
        attempts.append(Entry(script, main=bool(MAIN_GUARD.search(project.sources[script]))))
    return tuple(dict.fromkeys([*attempts, *factories]))
