"""Finds every use of the library in the project, by resolving imports."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from tree_sitter import Node

from codemods.knowledge.codes import sites as codes
from codemods.model.findings import Finding, Location
from codemods.typescript import syntax
from codemods.typescript.library import EXPORTS, FUNCTION, LIBRARY
from codemods.typescript.links import NOTHING, WHOLE, Link, exports, links
from codemods.typescript.project import Export, Expr, ScriptCodebase
from codemods.typescript.scopes import Binding, binding_of
from codemods.typescript.syntax import (
    ancestors,
    arguments,
    brief,
    call_of,
    callee,
    member_name,
    member_of,
    outermost,
    string_value,
    text,
    unwrap,
)

MOCKERS = re.compile(r"mock|^(spyOn|stub|spy|replace|expect|require(Actual)|importActual)$", re.I)
# Formats that hold scripts among other things, which are not rewritten.
COMPONENT_ENDINGS = (".vue", ".svelte", ".astro")
MOCK_REMEDY = (
    "Mock `createAgent` from langchain and the helper module instead, or give the real supervisor "
    "a fake model, and change what the test expects of the call."
)


@dataclass
class Uses:
    """The uses of the library, sorted by what can be done about each."""

    calls: list[Expr] = field(default_factory=list)
    # Uses of the other exports, and of the type of `createSupervisor`, each with the export's name.
    others: list[tuple[str, Expr]] = field(default_factory=list)
    mocks: list[Finding] = field(default_factory=list)
    # The strings by which tests name the library to replace it whole. Each is among `mocks`.
    module_mocks: list[Expr] = field(default_factory=list)
    blockers: list[Finding] = field(default_factory=list)
    # Strings that name the package for a bundler or the like.
    mentions: list[Location] = field(default_factory=list)
    files: set[str] = field(default_factory=set)


def find_uses(project: ScriptCodebase) -> Uses:
    uses = Uses()
    for name in sorted(EXPORTS):
        for use in dict.fromkeys(real_uses(project, project.uses(Export(LIBRARY, name)))):
            uses.files.add(use.source.path)
            if name != FUNCTION or _is_type_query(use.node):
                uses.others.append((name, use))
            elif (call := call_of(use.node)) and call.type == "call_expression":
                uses.calls.append(use.at(call))
            else:
                _report_unfollowed(uses, use, f"`{FUNCTION}` is passed on, and not called here")
    for link in project.links_to(LIBRARY):
        uses.files.add(link.source.path)
        _check_link(project, link, uses)
    for source in project.sources(project.mentioning(LIBRARY)):
        _check_strings(source, uses)
    _report_unreadable(project, uses)
    return uses


def real_uses(project: ScriptCodebase, uses: Iterator[Expr]) -> Iterator[Expr]:
    """Follow uses through constant aliases and exports, to the code that does something."""
    for use in uses:
        if alias := _constant_alias(use):
            yield from real_uses(project, project.references(alias))
        elif use.node not in map(unwrap, use.source.derived(exports).values()):
            yield use


def _constant_alias(use: Expr) -> Binding | None:
    """Find the `alias` of `const alias = use`, unless it has a type or is assigned again."""
    holder = outermost(use.node).parent
    if holder is None or "declarator" not in holder.type or syntax.field(holder, "type"):
        return None
    name = syntax.field(holder, "name")
    alias = binding_of(use.source, name) if name else None
    return alias if alias and not alias.assignments else None


def _is_type_query(use: Node) -> bool:
    """Tell whether a use is `typeof name` or `typeof module.name`, in a type."""
    return any(above.type == "type_query" for above in islice(ancestors(use), 2))


def _check_link(project: ScriptCodebase, link: Link, uses: Uses) -> None:
    """Report an import of a private name, or of a module that is then used as a whole."""
    where = link.source.location(link.node)
    if link.name not in (*EXPORTS, WHOLE, NOTHING, "default"):
        uses.blockers.append(codes.PRIVATE_NAME.at(where, f"`{link.name}` has no replacement."))
    elif link.exported_as == WHOLE:
        return
    elif link.name in (WHOLE, "default"):
        for use in project.link_uses(link):
            if not _picks_export(use):
                _report_unfollowed(uses, use, "The library's module is used as a whole")


def _picks_export(module: Expr) -> bool:
    """Tell whether a use of the whole module only takes public names from it."""
    holder, member = outermost(module.node).parent, member_of(module.node)
    if member or holder is None:
        return member is not None and member_name(member) in EXPORTS
    name = syntax.field(holder, "name")
    if holder.type == "variable_declarator" and name and name.type == "object_pattern":
        return all(syntax.entry_name(entry) in EXPORTS for entry in syntax.parts(name))
    return holder.type in ("nested_type_identifier", "export_specifier")


def _report_unfollowed(uses: Uses, use: Expr, why: str) -> None:
    """Record a use that cannot be rewritten: as a test's mock, or else as a blocker."""
    member = member_of(use.node)
    holder = outermost(use.node).parent
    is_mocked = bool(member and MOCKERS.search(member_name(member) or ""))
    if is_mocked or _is_mocker(holder) or "Mock" in text(outermost(use.node)):
        message = f"This test replaces or inspects `{FUNCTION}`, which the app no longer calls."
        uses.mocks.append(codes.PATCHED_IN_TESTS.at(use.location, message, remedy=MOCK_REMEDY))
    else:
        code = brief(holder or use.node)
        uses.blockers.append(codes.INDIRECT_USE.at(use.location, f"{why}: `{code}`."))


def _is_mocker(given: Node | None) -> bool:
    """Tell whether the node is the list of arguments of a call such as `vi.mock(...)`."""
    if given is None or given.type != "arguments" or given.parent is None:
        return False
    function = callee(given.parent)
    if function is None:
        return False
    name = member_name(function) or text(function)
    return bool(MOCKERS.search(name)) or text(function).startswith("mock.")


def _check_strings(source: syntax.Script, uses: Uses) -> None:
    """Sort the strings that name the library: imports by URL, mocks, loaders and settings."""
    specifiers = {link.specifier for link in source.derived(links)}
    for word in source.words(LIBRARY):
        string, value = word.parent, string_value(word.parent) or ""
        if string in specifiers:
            if not value.startswith(LIBRARY):
                _report_foreign_loader(Expr(source, word), uses)
            continue
        is_prose = len(value.split()) > 1
        if string is None or not value or is_prose:
            continue

        use, holder = Expr(source, string), string.parent
        is_esmock_key = holder and holder.type == "pair" and b"esmock" in source.data
        if _is_mocker(holder) or is_esmock_key:
            uses.files.add(source.path)
            uses.module_mocks.append(use)
            message = "This test mocks the library, which the app no longer imports."
            uses.mocks.append(codes.PATCHED_IN_TESTS.at(use.location, message, remedy=MOCK_REMEDY))
        elif _may_be_loaded(use):
            _report_foreign_loader(use, uses)
        else:
            uses.mentions.append(use.location)


def _may_be_loaded(string: Expr) -> bool:
    """Tell whether a string is given to a loader or held in a variable, and is no setting."""
    holder = outermost(string.node).parent
    if holder and holder.type == "arguments" and holder.parent:
        is_only = arguments(holder.parent) == [string.node]
        return is_only and bool(re.search("require|import|load", text(callee(holder.parent)), re.I))
    return bool(holder and holder.type == "variable_declarator")


def _report_foreign_loader(use: Expr, uses: Uses) -> None:
    uses.files.add(use.source.path)
    message = "The library is loaded here by other means than an import of its package."
    uses.blockers.append(codes.INDIRECT_USE.at(use.location, message))


def _report_unreadable(project: ScriptCodebase, uses: Uses) -> None:
    """Report the files that cannot be parsed, if they may use the library."""
    naming = set(project.mentioning(LIBRARY))
    for path, error in project.unreadable.items():
        source = project.source(path)
        only_in_comments = source and all(n.type == "comment" for n in source.words(LIBRARY))
        if path in uses.files or (path in naming and not only_in_comments):
            uses.files.add(path)
            message = f"This file may use the library, but {error}."
            uses.blockers.append(codes.UNREADABLE_FILE.at(Location(path, error.line), message))
    for path in project.tree.containing([LIBRARY.encode()], COMPONENT_ENDINGS):
        uses.files.add(path)
        uses.blockers.append(
            codes.UNREADABLE_FILE.at(
                Location(path),
                "This file names the library, and the scripts in a component are not read.",
                remedy="Move the supervisor to a script file, then run `migrate apply` again.",
            )
        )
