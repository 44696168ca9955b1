"""The text of a helper module. One from an earlier run only gains what it lacks."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import groupby

from codemods.typescript.editing.editor import Editor
from codemods.typescript.editing.imports import REQUIRE, STATIC, import_statement
from codemods.typescript.editing.style import Style, style_of
from codemods.typescript.emit.definitions import Definition, closure, definitions, restyled
from codemods.typescript.emit.placement import HEADER, Placement
from codemods.typescript.links import exports
from codemods.typescript.scopes import Scopes
from codemods.typescript.syntax import TYPED_ENDINGS, Source, encode, parts

# Where a package that keeps its versions finds the same names.
IF_HELD = {"@langchain/core/utils/uuid": "uuid"}
# The owner may switch from one to the other.
RETURNS = {"fullHistory", "lastMessage"}
# As wide as the templates are.
WIDTH = 120


def helper_module(
    place: Placement, wanted: set[str], style: Style, earlier: Source | None
) -> bytes:
    typed = place.path.endswith(TYPED_ENDINGS)
    style = replace(earlier.derived(style_of) if earlier else style, width=WIDTH)
    present = frozenset(Scopes.of(earlier).declared_in(earlier.root) if earlier else ())
    known = definitions(typed)
    if wanted & RETURNS:
        wanted = wanted | RETURNS
    added = {name: known[name] for name in closure(sorted(wanted), typed, present)}
    blocks = [
        f"{found.comment}{'export ' * (place.is_module and name in wanted)}{found.code}"
        for name, found in added.items()
    ]
    hidden = sorted(wanted - set(earlier.derived(exports) if earlier else ()))
    if place.is_module:
        hidden = [f"{'type ' * known[n].is_type}{n}" for n in hidden if n not in added]
        blocks += [f"export {{ {', '.join(hidden)} }};"] if hidden else []
    elif earlier:
        blocks += [f"module.exports.{name} = {name};" for name in hidden]
    else:
        blocks.append(f"module.exports = {{ {', '.join(hidden)} }};")
    body = restyled("".join(f"\n{block}\n" for block in blocks), style)
    imports = _imports(list(added.values()), present, style, place)
    if earlier is None:
        head = "".join(f"{line}\n" for line in (HEADER, *imports))
        return encode((head + body).replace("\n", style.newline))
    editor = Editor(earlier)
    editor.insert_before(parts(earlier.root)[0], imports)
    editor.splice(len(earlier.data), len(earlier.data), body)
    return editor.result()


def _imports(
    added: list[Definition], present: frozenset[str], style: Style, place: Placement
) -> list[str]:
    # A name that one definition uses as a value is not imported as a type for another.
    by_module: dict[str, dict[tuple[str, str], bool]] = defaultdict(dict)
    for external in (external for found in added for external in found.externals):
        if external.local not in present:
            names, key = by_module[external.specifier], (external.name, external.local)
            names[key] = names.get(key, True) and external.is_type
    lines: list[str] = []
    for specifier, found in sorted(by_module.items()):
        module = IF_HELD.get(specifier, specifier) if place.is_held else specifier
        statement = partial(import_statement, style, STATIC if place.is_module else REQUIRE, module)
        entries = sorted(((*key, is_type) for key, is_type in found.items()), key=_types_last)
        # Types get a statement of their own where one line cannot hold all.
        by_kind = [list(group) for _, group in groupby(entries, key=lambda entry: entry[2])]
        lines += map(statement, by_kind if "\n" in statement(entries) else [entries])
    return lines


def _types_last(entry: tuple[str, str, bool]) -> tuple[bool, str]:
    return entry[2], entry[0].lower()
