"""Replaces the uses of the library's other exports, and of the type of createSupervisor."""

import re

from tree_sitter import Node

from codemods.typescript.emit.definitions import definitions
from codemods.typescript.library import FROM_PREBUILT, FUNCTION, PREBUILT
from codemods.typescript.project import Expr, Project
from codemods.typescript.scopes import binding_of
from codemods.typescript.supervisor.files import File
from codemods.typescript.syntax import enclosing, parts, text


def replace_export(project: Project, file: File, name: str, use: Expr) -> None:
    if name == FUNCTION:
        _replace_type(file, use.node)
        return
    specifier = PREBUILT if name in FROM_PREBUILT else file.helpers
    is_type = name not in FROM_PREBUILT and definitions(True)[name].is_type
    binding = binding_of(*use)
    link = project.link_of(binding) if binding else None
    if link and binding and not binding.is_parameter:
        file.imports.move(specifier, name, use.node, is_type=is_type)
        file.moved_links.append(link.node)
        return
    local = file.imports.name(specifier, name, use.node, is_type=is_type)
    is_shorthand = use.node.type == "shorthand_property_identifier"
    file.editor.replace(use.node, f"{text(use.node)}: {local}" if is_shorthand else local)


def _replace_type(file: File, use: Node) -> None:
    query = enclosing(use, frozenset({"type_query"})) or use
    if query.parent and query.parent.type == "instantiation_expression":
        query = query.parent
    generic = query.parent.parent if query.parent else None
    utility = text(parts(generic)[0]) if generic and generic.type == "generic_type" else ""
    options = file.helper("CreateSupervisorParams", use)
    builder = file.helper("TeamBuilder", use)
    if generic and utility == "ReturnType":
        file.editor.replace(generic, builder)
    elif generic and utility == "Parameters":
        lookup = generic.parent
        is_first = lookup and re.fullmatch(r"\s*\[0\]", text(lookup).removeprefix(text(generic)))
        file.editor.replace(
            lookup if lookup and is_first else generic, options if is_first else f"[{options}]"
        )
    else:
        file.editor.replace(query, f"((options: {options}) => {builder})")
