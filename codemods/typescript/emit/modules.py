"""The text of a helper module. One from an earlier run only gains what it lacks."""

from collections import defaultdict

from codemods.typescript.editing.editor import Editor
from codemods.typescript.editing.imports import REQUIRE, STATIC, import_statement
from codemods.typescript.editing.style import Style, style_of
from codemods.typescript.emit.definitions import Definition, closure, definitions, restyled
from codemods.typescript.emit.placement import SIGNATURE, Placement
from codemods.typescript.links import exports
from codemods.typescript.scopes import Scopes
from codemods.typescript.syntax import TYPED_ENDINGS, Source, encode, parts

HEADER = (
    "// Helpers for running agents as a supervisor's subagents.\n"
    f"// {SIGNATURE}, and yours to change.\n"
)
# Where a package that keeps its versions finds the same names.
IF_HELD = {"@langchain/core/utils/uuid": "uuid", "zod/v4": "zod"}


def helper_module(
    place: Placement, wanted: set[str], style: Style, earlier: Source | None
) -> bytes:
    typed = place.path.endswith(TYPED_ENDINGS)
    style = earlier.derived(style_of) if earlier else style
    present = frozenset(Scopes.of(earlier).declared_in(earlier.root) if earlier else ())
    known = definitions(typed)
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
        head = HEADER + "".join(f"\n{line}" for line in imports) + "\n" * bool(imports)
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
    return [
        import_statement(
            style,
            STATIC if place.is_module else REQUIRE,
            IF_HELD.get(specifier, specifier) if place.is_held else specifier,
            sorted(
                ((*key, is_type) for key, is_type in names.items()),
                key=lambda n: (n[2], n[0].lower()),
            ),
        )
        for specifier, names in sorted(by_module.items())
    ]
