"""Replaces the uses of the library's other exports, and of the type of createSupervisor."""

from tree_sitter import Node

from codemods.typescript.emit.definitions import definitions
from codemods.typescript.library import FROM_PREBUILT, FUNCTION, PREBUILT
from codemods.typescript.project import Expr, ScriptCodebase
from codemods.typescript.scopes import binding_of
from codemods.typescript.supervisor.files import File
from codemods.typescript.syntax import enclosing, parts, text


def replace_export(project: ScriptCodebase, file: File, name: str, use: Expr) -> None:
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
    """Replace `typeof createSupervisor`, with as much of the type around it as has a name."""
    query = enclosing(use, frozenset({"type_query"})) or use
    if query.parent and query.parent.type == "instantiation_expression":
        query = query.parent
    options = file.helper("CreateSupervisorParams", use)
    builder = file.helper("TeamBuilder", use)

    if returned := _utility_around(query, "ReturnType"):
        compile_method = _lookup_in(returned, "compile")
        if compile_method and (graph := _utility_around(compile_method, "ReturnType")):
            file.editor.replace(graph, file.helper("TeamGraph", use))
        else:
            file.editor.replace(returned, builder)
    elif parameters := _utility_around(query, "Parameters"):
        if first := _lookup_in(parameters, "0"):
            file.editor.replace(first, options)
        else:
            file.editor.replace(parameters, f"[{options}]")
    else:
        file.editor.replace(query, f"((options: {options}) => {builder})")


def _utility_around(argument: Node, name: str) -> Node | None:
    """Find the type `name<argument>`, if the node is used that way."""
    generic = argument.parent.parent if argument.parent else None
    if generic and generic.type == "generic_type" and text(parts(generic)[0]) == name:
        return generic
    return None


def _lookup_in(owner: Node, key: str) -> Node | None:
    """Find the type `owner[key]`, if the node is used that way."""
    lookup = owner.parent
    if lookup and lookup.type == "lookup_type" and text(parts(lookup)[1]).strip("\"'") == key:
        return lookup
    return None
