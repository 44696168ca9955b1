"""Follows the imports that LangChain 1.x moved, and reports what it removed."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from codemods.knowledge.codes import upgrade as codes
from codemods.knowledge.packages.npm import REMOVED_METHODS
from codemods.knowledge.packages.script_moves import (
    GONE,
    is_removed,
    moved_names,
    new_home,
    old_specifiers,
)
from codemods.model.findings import Finding
from codemods.typescript.editing.editor import Editor
from codemods.typescript.editing.removal import remove_entries
from codemods.typescript.links import NOTHING, WHOLE, Link, links
from codemods.typescript.project import Expr, ScriptCodebase
from codemods.typescript.syntax import (
    Script,
    arguments,
    call_of,
    field,
    member_name,
    member_of,
    statement_of,
    text,
)
from codemods.typescript.values import Values

# These names are LangChain's alone. The other removed methods count only on a model.
ON_ANY_OBJECT = {"getRelevantDocuments", "predictMessages"}


def _names_taken(project: ScriptCodebase, link: Link) -> list[str]:
    """Return the exports that an import stands for."""
    if link.name not in (WHOLE, NOTHING):
        return [link.name]
    members = [member_of(use.node) for use in project.link_uses(link)] if link.name == WHOLE else []
    names = [member_name(member) if member else None for member in members]
    if names and None not in names:
        return [name for name in names if name]
    homes = moved_names(link.module)
    moved = [name for home, names in homes.items() if home for name in names]
    return (moved or [WHOLE]) if is_removed(link.module) else []


def _home_of(project: ScriptCodebase, link: Link) -> str:
    homes = {new_home(link.module, name) for name in _names_taken(project, link)} or {link.module}
    if len(homes) > 1 and GONE not in homes:
        # One namespace cannot be split, but @langchain/classic passes the other names on.
        return next((home for home in homes if home.startswith("@langchain/classic")), GONE)
    return homes.pop() if len(homes) == 1 else GONE


def _affected(project: ScriptCodebase, source: Script) -> Iterator[tuple[Link, str]]:
    for link in source.derived(links):
        is_listed = link.module in old_specifiers()
        is_installed = is_listed and project.module_of(link) == link.module
        if is_installed and (home := _home_of(project, link)) != link.module:
            yield link, home


def _is_unused(project: ScriptCodebase, link: Link) -> bool:
    return link.local is not None and not any(project.link_uses(link))


def removed_names(project: ScriptCodebase, source: Script) -> Iterator[Finding]:
    for link, home in _affected(project, source):
        if home == GONE and not _is_unused(project, link):
            what = (
                link.module if link.name in (WHOLE, NOTHING) else f"`{link.name}` of {link.module}"
            )
            yield codes.NO_NEW_HOME.at(
                source.location(link.node),
                f"LangChain 1.x removed {what}, and no package has it under that name.",
                remedy="Move to its successor, often in the provider's own @langchain package, or "
                "copy what you need of it into the project.",
            )


def removed_methods(values: Values, source: Script) -> Iterator[Finding]:
    for name, successors in REMOVED_METHODS.items():
        successor = "` or `".join(successors)
        for word in source.words(name):
            member = word.parent
            owner = field(member, "object") if field(member, "property") == word else None
            call = call_of(member) if member and owner else None
            if (
                call
                and owner
                and (name in ON_ANY_OBJECT or _is_model_call(values, Expr(source, owner), call))
            ):
                message = f"LangChain 1.x removed the method `{name}`."
                yield codes.API_REMOVED.at(
                    source.location(word), message, remedy=f"Use `{successor}`."
                )


def _is_model_call(values: Values, owner: Expr, call: Node) -> bool:
    made = (values.project.called(found) or "" for found in values.candidates(owner))
    takes_tools = any(
        re.match(r"\{\s*(tools|functions)\b", text(given)) for given in arguments(call)
    )
    return takes_tools or any(re.search("Chat|OpenAI|Ollama", name) for name in made)


def move_imports(project: ScriptCodebase, editor: Editor) -> set[str]:
    """Edit the file's imports, and return the specifiers that it has gained."""
    affected = dict(_affected(project, editor.source))
    dropped = [
        link for link, home in affected.items() if home == GONE and _is_unused(project, link)
    ]
    statements: dict[Node, dict[str, list[Link]]] = defaultdict(lambda: defaultdict(list))
    for link in editor.source.derived(links):
        if link not in dropped:
            statements[link.specifier][affected.get(link) or link.module].append(link)
    removed = [link.node for link in dropped]
    for specifier, by_home in statements.items():
        old = text(specifier)[1:-1]
        first = old if old in by_home else next(iter(by_home))
        for home, moved in by_home.items():
            if home != first:
                editor.insert_before(statement_of(specifier), [_split_off(editor, moved, home)])
                removed += [link.node for link in moved]
        if first != old:
            editor.splice(specifier.start_byte + 1, specifier.end_byte - 1, first)
    remove_entries(editor, removed)
    return set(affected.values()) - {GONE}


def _split_off(editor: Editor, moved: list[Link], home: str) -> str:
    """Write a statement of the old one's form that takes only these names from `home`."""
    source, style = editor.source, editor.style
    braces, specifier = moved[0].node.parent or moved[0].node, moved[0].specifier
    statement = statement_of(specifier)
    names = f"{{{style.padding}{', '.join(text(link.node) for link in moved)}{style.padding}}}"
    middle = source.slice(braces.end_byte, specifier.start_byte)
    if statement.type in ("import_statement", "export_statement"):
        start = " ".join(
            text(word) for word in statement.children if word.type in ("import", "export", "type")
        )
        return f"{start} {names} from {style.quoted(home)}{style.semicolon}"
    load = "await import" if "import" in middle else "require"
    return f"const {names} = {load}({style.quoted(home)}){style.semicolon}"
