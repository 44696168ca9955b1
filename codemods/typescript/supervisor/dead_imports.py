"""Removes the imports, aliases and re-exports that the rewrite has left without a use."""

from collections.abc import Iterator

from tree_sitter import Node

from codemods.model.workspace import Workspace
from codemods.typescript.editing.editor import Editor
from codemods.typescript.editing.removal import remove_entries
from codemods.typescript.emit.placement import is_helper_module
from codemods.typescript.library import EXPORTS, LIBRARY
from codemods.typescript.links import NOTHING, WHOLE, Link, exports, links
from codemods.typescript.packages import is_langchain
from codemods.typescript.project import Export, Expr, ScriptCodebase
from codemods.typescript.scopes import binding_of
from codemods.typescript.supervisor.files import write_valid
from codemods.typescript.syntax import Script, entry_value, field, parts, statement_of, text, walk

# Each round frees one more link of a chain of re-exports.
MAX_ROUNDS = 12


def remove_dead_imports(original: ScriptCodebase, workspace: Workspace, paths: set[str]) -> None:
    for _ in range(MAX_ROUNDS):
        current = original.reread(workspace.read)
        progress = False
        for source in current.sources(sorted(paths - original.unreadable.keys())):
            if dead := list(dict.fromkeys(_dead(original, current, source))):
                editor = Editor(source)
                remove_entries(editor, dead)
                progress |= write_valid(workspace, editor)
        if not progress:
            return


def _dead(original: ScriptCodebase, project: ScriptCodebase, source: Script) -> Iterator[Node]:
    for link in source.derived(links):
        if link.exported_as:
            if _is_dead_reexport(project, link):
                yield link.node
        elif link.name == NOTHING:
            if project.module_of(link) == LIBRARY:
                yield link.node
        elif (
            link.local and not any(project.link_uses(link)) and not _is_exported(source, link.local)
        ):
            was_used = _is_framework(project, link) and _was_used(original, link)
            if was_used or _is_library(project, Expr(source, link.local)):
                yield link.node
    for declarator in (n for n in walk(source.root) if n.type == "variable_declarator"):
        yield from _dead_aliases(project, Expr(source, declarator))
    for name, node in source.derived(exports).items():
        unwanted = _is_library(project, Expr(source, node)) and not _is_imported(
            project, source, name
        )
        if unwanted and (parent := node.parent) and parent.type != "variable_declarator":
            if parent.type in ("export_specifier", "pair"):
                yield parent
            else:
                yield node if parent.type == "object" else statement_of(node)


def _dead_aliases(project: ScriptCodebase, declarator: Expr) -> Iterator[Node]:
    pattern = field(declarator.node, "name")
    value = field(declarator.node, "value")
    if pattern is None or value is None or not _is_library(project, declarator.at(value)):
        return
    for entry in parts(pattern) if pattern.type == "object_pattern" else [pattern]:
        name = entry_value(entry)
        binding = binding_of(declarator.source, name)
        exported = statement_of(name).type == "export_statement"
        wanted = exported and _is_imported(project, declarator.source, text(name))
        if binding and not binding.references and not wanted:
            yield declarator.node if entry == pattern else entry


def _is_dead_reexport(project: ScriptCodebase, link: Link) -> bool:
    source, public = link.source, link.exported_as or ""
    if link.name == WHOLE:
        names = EXPORTS if public == WHOLE else [public]
        is_library = project.module_of(link) == LIBRARY
        return is_library and not any(_is_imported(project, source, name) for name in names)
    found = project.exported(Export(source.path, public))
    return (
        found is not None and found.module == LIBRARY and not _is_imported(project, source, public)
    )


def _is_framework(project: ScriptCodebase, link: Link) -> bool:
    """Whether it imports LangChain or the helpers, so that no side effect is lost with it."""
    module = project.module_of(link)
    source = project.source(module) if project.is_file(module) else None
    return is_helper_module(source) if source else is_langchain(link.module)


def _is_library(project: ScriptCodebase, expr: Expr) -> bool:
    origin = project.origin(expr)
    return origin is not None and origin.module == LIBRARY


def _is_exported(source: Script, local: Node) -> bool:
    return local in source.derived(exports).values()


def _is_imported(project: ScriptCodebase, source: Script, name: str) -> bool:
    by_name = any(link.name == name for link in project.links_to(source.path))
    return by_name or any(project.uses(Export(source.path, name)))


def _was_used(original: ScriptCodebase, link: Link) -> bool:
    source = original.source(link.source.path)
    same = (
        old
        for old in (source.derived(links) if source else [])
        if text(old.local) == text(link.local)
    )
    return any(any(original.link_uses(old)) for old in same)
