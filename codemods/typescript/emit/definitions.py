"""The top-level definitions of the templates, and which of them a module needs."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from tree_sitter import Node

from codemods.typescript.emit.dialects import without_types
from codemods.typescript.links import Link, links
from codemods.typescript.scopes import Scopes, is_reference
from codemods.typescript.syntax import Script, field, has_token, statement_of, text, walk

# The templates in the order in which they are written: the pattern first, its details last.
TEMPLATES = (
    "subagents",
    "keep",
    "tasks",
    "returns",
    "graph",
    "handoffs",
    "react",
    "middleware",
    "streams",
    "arguments",
    "hooks",
    "prompts",
    "structured",
    "state",
    "models",
    "wrappers",
    "builders",
    "delegation",
    "agents",
    "results",
    "conversation",
    "thinking",
)
# `subagentTool` has two variants. The one that takes `keep` goes with any of these helpers.
PLAIN_TOOL, KEEPING_TOOL = "subagentTool", "subagentTool+keep"
NEED_KEEP = frozenset({"byAgent", "keptAsResults", "withoutHandoffMessages"})


@dataclass(frozen=True)
class External:
    """A name that a definition imports from a package."""

    specifier: str
    name: str
    local: str
    is_type: bool


@dataclass(frozen=True)
class Definition:
    """A function, type or constant. `code` has no `export`, and `needs` names other definitions."""

    name: str
    comment: str
    code: str
    is_type: bool
    needs: tuple[str, ...]
    externals: tuple[External, ...]


@cache
def definitions(typed: bool) -> dict[str, Definition]:
    """Read every definition of the templates, as TypeScript or as JavaScript."""
    found: dict[str, Definition] = {}
    folder = files("codemods.templates").joinpath("typescript")
    for template in TEMPLATES:
        # A checkout on Windows may have changed the line ends.
        data = folder.joinpath(f"{template}.ts").read_bytes().replace(b"\r\n", b"\n")
        source = Script(f"{template}.ts", data)
        for definition in definitions_in(source if typed else without_types(source)):
            is_variant = template == "keep" and definition.name == PLAIN_TOOL
            found[KEEPING_TOOL if is_variant else definition.name] = definition
    return found


def needed_for(
    names: Iterable[str], *, typed: bool, keep: bool = False, present: Collection[str] = ()
) -> list[Definition]:
    """List the named definitions and all that they need, less those `present`, in reading order."""
    known = definitions(typed)
    needed: set[str] = set()
    pending = list(names)
    while pending:
        name = pending.pop()
        keep = keep or name in NEED_KEEP
        if name not in needed and name not in present:
            needed.add(name)
            pending += known[name].needs
        if keep and PLAIN_TOOL in needed and KEEPING_TOOL not in needed:
            pending.append(KEEPING_TOOL)
    if KEEPING_TOOL in needed:
        needed.discard(PLAIN_TOOL)
    return [definition for key, definition in known.items() if key in needed]


def definitions_in(source: Script) -> list[Definition]:
    """Take a template, or a module that was written from templates, apart."""
    imports = {text(link.local): link for link in source.derived(links)}
    packages = {name: link for name, link in imports.items() if not link.module.startswith(".")}
    found = []
    for name, binding in Scopes.of(source).declared_in(source.root).items():
        if name in imports:
            continue
        statement = statement_of(binding.name)
        declaration = field(statement, "declaration") or statement
        used = _top_level_names_in(source, declaration)
        definition = Definition(
            name=name,
            comment=_comments_above(statement),
            code=text(declaration),
            is_type=declaration.type in ("interface_declaration", "type_alias_declaration"),
            needs=tuple(other for other in used if other != name and other not in packages),
            externals=tuple(_external(packages[other]) for other in used if other in packages),
        )
        found.append(definition)
    return found


def _top_level_names_in(source: Script, declaration: Node) -> list[str]:
    scopes = Scopes.of(source)
    names = []
    for node in filter(is_reference, walk(declaration)):
        binding = scopes.lookup(node)
        if binding and binding.scope == source.root and text(node) not in names:
            names.append(text(node))
    return names


def _comments_above(statement: Node) -> str:
    comments = ""
    above = statement.prev_named_sibling
    while above and above.type == "comment":
        comments = f"{text(above)}\n{comments}"
        above = above.prev_named_sibling
    return comments


def _external(link: Link) -> External:
    is_type = has_token(link.node, "type") or has_token(statement_of(link.node), "type")
    return External(link.module, link.name, text(link.local), is_type)
