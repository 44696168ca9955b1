"""Writes helpers into a file that exists: a helper module, or one of the app's own files."""

import ast
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from codemods.knowledge.helpers import CREDIT, Helper
from codemods.python.editing.file_editor import FileEditor
from codemods.python.editing.imports import Import, ImportStatement, import_block, import_of
from codemods.python.emit.existing import ExistingHelpers
from codemods.python.emit.features import Feature
from codemods.python.emit.parts import Part, closure, joined
from codemods.python.emit.written import marked_spans

BEGIN = f"# --- Helpers for a supervisor. {CREDIT}. ---"
END = "# --- End of the helpers. ---"


class Spot(NamedTuple):
    """Where new helpers go, and the text around them."""

    offset: int
    before: str
    after: str
    last_import_above: ImportStatement | None


class InFileWriter:
    """Raises `ValueError` where a helper would have to change that holds the owner's work."""

    def __init__(
        self,
        editor: FileEditor,
        existing: ExistingHelpers | None,
        local_name: Callable[[str], str],
        spot: Spot,
    ) -> None:
        self._editor, self._module = editor, editor.module
        self._existing, self._local_name, self._spot = existing, local_name, spot
        self._local_imports: dict[str, str] = {}
        # Helpers below the spot come too late for the code that needs them now.
        earlier = existing.written.helpers if existing else ()
        self._present = {helper.name: helper for helper in earlier if helper.start < spot.offset}

    def write(
        self, names: Collection[str], features: Collection[Feature], aliases: Mapping[str, str]
    ) -> None:
        """Define the named helpers. `aliases` maps further names for them to their local ones."""
        existing = self._existing
        assignments = [f"{alias} = {name}" for alias, name in aliases.items() if alias != name]
        if not (existing and self._present):
            self._add(closure(names, features), {}, assignments)
            return

        parts = existing.parts_with(names, features)
        if not existing.is_current:
            self._replace_older(existing, parts, assignments)
            return
        as_written = existing.parts_with((), ())
        changed = [part for part in parts if part not in as_written]
        missing = [part for part in parts if part.name not in self._present]
        outgrown = [part for part in changed if part.name in self._present]
        if existing.is_wholly_ours and (missing or outgrown):
            self._replace_file(existing.module_of(parts, []))
        else:
            self._add(missing, self._replacements(outgrown, missing), assignments)

    def _replace_file(self, content: bytes) -> None:
        self._editor.replace(0, len(self._module.text), content.decode())

    def _replace_older(
        self, existing: ExistingHelpers, parts: list[Part], assignments: list[str]
    ) -> None:
        if existing.is_wholly_ours:
            self._replace_file(existing.module_of(parts, existing.kept_as_they_are))
            return
        module = self._module
        going = [h for h in self._present.values() if h not in existing.kept_as_they_are]
        for helper in going:
            self._editor.replace(len(module.text[: helper.start].rstrip()), helper.end, "")
        for start, _ in marked_spans(module):
            self._editor.replace(start, module.line_end(start), BEGIN)
        self._remove_imports_used_only_by(going, parts)
        self._add(parts, {}, assignments)

    def _remove_imports_used_only_by(self, going: list[Helper], coming: list[Part]) -> None:
        module = self._module
        still_used = {
            name.id
            for name in module.nodes(ast.Name)
            if not any(helper.start <= module.start(name) < helper.end for helper in going)
        }
        needed = {entry for part in coming for entry in part.imports}
        spans = marked_spans(module)
        for statement in module.tree.body:
            is_ours = any(start <= module.start(statement) < end for start, end in spans)
            if not (is_ours and isinstance(statement, ImportStatement)):
                continue
            for alias in statement.names:
                entry = import_of(statement, alias)
                if entry.local not in still_used and entry not in needed:
                    self._editor.imports.removed.add(alias)

    def _replacements(self, outgrown: list[Part], missing: list[Part]) -> dict[Helper, list[Part]]:
        """Pair each outgrown helper with the new variant, after the parts that must precede it.

        Those are taken out of `missing`.
        """
        replacements = {}
        for part in sorted(outgrown, key=lambda part: self._present[part.name].start):
            old = self._present[part.name]
            if not old.is_untouched:
                raise ValueError(f"`{part.name}` was edited, and lacks what is needed now")
            replacements[old] = self._with_forerunners(part, old, missing)
        return replacements

    def _with_forerunners(self, part: Part, old: Helper, missing: list[Part]) -> list[Part]:
        forerunners = []
        for name in part.needs_on_import:
            if name in self._present and self._present[name].start > old.start:
                raise ValueError(f"`{name}` stands below `{old.name}`, which now needs it")
            if other := next((other for other in missing if other.name == name), None):
                missing.remove(other)
                forerunners += self._with_forerunners(other, old, missing)
        return [*forerunners, part]

    def _add(
        self, parts: list[Part], replacements: dict[Helper, list[Part]], assignments: list[str]
    ) -> None:
        editor, spot = self._editor, self._spot
        in_place = [part for group in replacements.values() for part in group]
        imports = self._import_for([*parts, *in_place])
        for old, group in replacements.items():
            editor.replace(old.start, old.end, self._text_of(group))

        text = import_block(imports, editor.style)
        if text and parts:
            text += "\n\n" if parts[0].is_assignment else "\n\n\n"
        sections = filter(None, [text + self._text_of(parts), "\n".join(assignments)])
        if text := "\n\n\n".join(sections):
            editor.replace(spot.offset, spot.offset, spot.before + text + spot.after)

    def _text_of(self, parts: list[Part]) -> str:
        def local(name: str) -> str:
            return self._local_imports.get(name) or self._local_name(name)

        return self._editor.style.with_indent(joined(parts, local))

    def _import_for(self, parts: list[Part]) -> list[Import]:
        """Import what the parts need beside earlier helpers' imports, or return what is lacking."""
        editor, module, anchor = self._editor, self._module, self._spot.last_import_above
        needed = {entry for part in parts for entry in part.imports}
        for name in {name for part in parts for name in part.builtins}:
            if module.scopes.bound_in(module.tree, name):
                needed.add(Import("builtins", name, name))
            else:
                self._local_imports[name] = name

        lacking = []
        for entry in sorted(needed, key=lambda entry: (entry.source, entry.name)):
            new = Import(entry.source, entry.name, editor.import_name(entry.source, entry.name))
            self._local_imports[entry.local] = new.local
            if anchor and self._present:
                editor.import_as(new, anchor)
            elif not (anchor and editor.has_import(new, anchor)):
                lacking.append(new)
        return lacking
