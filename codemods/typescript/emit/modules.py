"""Writes a helper module: a new one, or one from an earlier run with what it lacks."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from codemods.knowledge.helpers import CREDIT, HELPERS_VERSION
from codemods.typescript.editing.editor import Editor
from codemods.typescript.editing.imports import REQUIRE, STATIC, import_statement
from codemods.typescript.editing.style import Style, style_of
from codemods.typescript.emit.definitions import (
    NEED_KEEP,
    PLAIN_TOOL,
    Definition,
    definitions,
    definitions_in,
    needed_for,
)
from codemods.typescript.emit.dialects import TEMPLATE_WIDTH, restyled
from codemods.typescript.emit.earlier import IF_HELD, takes_keep
from codemods.typescript.emit.placement import Placement
from codemods.typescript.emit.written import helpers_in
from codemods.typescript.links import exports
from codemods.typescript.scopes import Scopes
from codemods.typescript.syntax import TYPED_ENDINGS, Script, encode, parts

HEADER = f"// Lets a supervisor call other agents.\n// {CREDIT}, and yours to edit."


def helper_module(
    place: Placement, wanted: set[str], style: Style, earlier: Script | None
) -> bytes:
    """Return the module at `place`, exporting at least `wanted`. `earlier` is what is there now."""
    if earlier is None:
        return _whole_module(place, wanted, style, needed_for(wanted, typed=_is_typed(place)))
    if earlier.derived(helpers_in).version == HELPERS_VERSION:
        return _extended(place, wanted, earlier)
    return rewritten(place, wanted | set(earlier.derived(exports)), earlier, takes_keep(earlier))


def rewritten(place: Placement, exported: set[str], earlier: Script, keep: bool) -> bytes:
    """Write an earlier release's unedited module anew, from today's templates.

    Its `byAgent` stays as it is, since that serves more stream modes than today's.
    """
    streaming = earlier.derived(helpers_in).needed_by(exported & {"byAgent"})
    old = {helper.name for helper in streaming}
    today = needed_for(exported - old, typed=_is_typed(place), keep=keep)
    old -= {definition.name for definition in today}
    unchanged = [definition for definition in definitions_in(earlier) if definition.name in old]
    return _whole_module(place, exported, earlier.derived(style_of), today, unchanged)


def _whole_module(
    place: Placement,
    exported: set[str],
    style: Style,
    from_templates: list[Definition],
    unchanged: Collection[Definition] = (),
) -> bytes:
    imports = _import_lines([*from_templates, *unchanged], (), style, place)
    body = restyled(_blocks(from_templates, exported, place), style)
    body += _blocks(unchanged, exported, place).replace("\r\n", "\n")
    if not place.is_module:
        body += restyled(f"\n{commonjs_exports(exported)}\n", style)
    code = "\n".join([HEADER, "", *imports, body])
    return encode(code.replace("\n", style.newline))


def _extended(place: Placement, wanted: set[str], module: Script) -> bytes:
    """Add what one of today's modules lacks. All that it has stays as the owner left it."""
    style = module.derived(style_of)
    present = set(Scopes.of(module).declared_in(module.root))
    added = needed_for(wanted, typed=_is_typed(place), present=present)
    needs_keep = any(definition.name in NEED_KEEP for definition in added)
    if needs_keep and PLAIN_TOOL in present and not takes_keep(module):
        return _extended(place, wanted, with_tool_variant(place, module, keep=True))

    editor = Editor(module)
    body = _blocks(added, wanted, place)
    hidden = sorted(wanted - set(module.derived(exports)))
    if not place.is_module:
        body += "".join(f"\nmodule.exports.{name} = {name};\n" for name in hidden)
    elif private := [name for name in hidden if name in present]:
        body += f"\n{_export_list(private)}\n"
    editor.insert_before(parts(module.root)[0], _import_lines(added, present, style, place))
    editor.splice(len(module.data), len(module.data), restyled(body, style))
    return editor.result()


def with_tool_variant(place: Placement, module: Script, *, keep: bool) -> Script:
    """Swap the module's unedited `subagentTool` for the variant with or without `keep`."""
    old = module.derived(helpers_in).named(PLAIN_TOOL)
    assert old and old.is_untouched
    style = module.derived(style_of)
    present = set(Scopes.of(module).declared_in(module.root)) - {PLAIN_TOOL}
    added = needed_for([PLAIN_TOOL], typed=_is_typed(place), keep=keep, present=present)
    code = restyled(_blocks(added, set(module.derived(exports)), place), style)
    editor = Editor(module)
    editor.insert_before(parts(module.root)[0], _import_lines(added, present, style, place))
    editor.splice(old.start, old.end, code.strip("\n"))
    return Script(module.path, editor.result())


def commonjs_exports(names: Collection[str]) -> str:
    """Write the statement that exports the names from a CommonJS module."""
    flat = f"module.exports = {{ {', '.join(sorted(names))} }};"
    if len(flat) <= TEMPLATE_WIDTH:
        return flat
    return "module.exports = {\n" + "".join(f"  {name},\n" for name in sorted(names)) + "};"


def _export_list(names: list[str]) -> str:
    known = definitions(True)
    entries = [f"type {name}" if known[name].is_type else name for name in names]
    return f"export {{ {', '.join(entries)} }};"


def _blocks(written: Collection[Definition], exported: set[str], place: Placement) -> str:
    """Write each definition with its comment, and a blank line above."""
    code = ""
    for definition in written:
        keyword = "export " if place.is_module and definition.name in exported else ""
        code += f"\n{definition.comment}{keyword}{definition.code}\n"
    return code


def _import_lines(
    added: list[Definition], present: Collection[str], style: Style, place: Placement
) -> list[str]:
    """Write one statement for each package that the added definitions take new names from."""
    is_type_by_package: dict[str, dict[tuple[str, str], bool]] = defaultdict(dict)
    for definition in added:
        for external in definition.externals:
            if external.local in present:
                continue
            is_type = is_type_by_package[external.specifier]
            key = (external.name, external.local)
            # One use as a value is enough to rule out a type-only import.
            is_type[key] = is_type.get(key, True) and external.is_type

    style = replace(style, width=TEMPLATE_WIDTH)
    form = STATIC if place.is_module else REQUIRE
    lines = []
    for package, is_type in sorted(is_type_by_package.items()):
        entries = [(name, local, is_type[name, local]) for name, local in is_type]
        specifier = IF_HELD.get(package, package) if place.is_held else package
        lines.append(import_statement(style, form, specifier, sorted(entries, key=_types_last)))
    return lines


def _types_last(entry: tuple[str, str, bool]) -> tuple[bool, str]:
    name, _, is_type = entry
    return is_type, name.lower()


def _is_typed(place: Placement) -> bool:
    return place.path.endswith(TYPED_ENDINGS)
