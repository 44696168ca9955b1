"""Removes the imports, and plain aliases of them, whose last use a rule has released."""

import ast
from collections.abc import Iterable, Mapping

from codemods.python.editing import statements
from codemods.python.editor import Editors
from codemods.python.emit.written import has_our_header
from codemods.python.project import LocalModule, Ref
from codemods.python.scopes import Binding
from codemods.python.source import Module


def remove_dead_names(
    editors: Editors, unwanted: Iterable[Ref], star_uses: Mapping[ast.AST, list[Ref]]
) -> list[Ref]:
    """Remove the imports that have lost their last use, and return the exports that went with them.

    `unwanted` are aliases that go even if they never had a use.
    """
    remover = _Remover(editors, star_uses)
    for editor in editors.all():
        for use in sorted(editor.released, key=lambda use: (use.lineno, use.col_offset)):  # type: ignore[attr-defined]
            if isinstance(use, ast.Name):
                remover.consider_sources(editor.module, use)
    for alias in unwanted:
        if binding := alias.module.scopes.binding_at(alias.node):
            remover.consider(alias.module, binding)
    remover.keep_side_effects()
    return remover.dropped_exports


class _Remover:
    def __init__(self, editors: Editors, star_uses: Mapping[ast.AST, list[Ref]]) -> None:
        self._star_uses = star_uses
        self._editors, self._project = editors, editors.project
        self._released = {use for editor in editors.all() for use in editor.released}
        self._gone: set[ast.AST] = set()
        self.dropped_exports: list[Ref] = []

    def consider_sources(self, module: Module, use: ast.Name) -> None:
        for binding in module.scopes.reaching(use):
            self.consider(module, binding)

    def consider(self, module: Module, binding: Binding) -> None:
        if binding.node in self._gone or not self._is_removable(module, binding):
            return
        mentions = self._star_uses.get(binding.node) or self._project.mentions(module, binding)
        if any(isinstance(m.node, ast.expr) and m.node not in self._released for m in mentions):
            return
        for dead in [Ref(module, binding.node), *mentions]:
            if isinstance(dead.node, ast.alias) and dead.node not in self._gone:
                self._gone.add(dead.node)
                self._editors.of(dead.module).imports.removed.add(dead.node)
                self._drop_export(dead.module, dead.node)
        if binding.value is not None:
            self._gone.add(binding.node)
            self._editors.of(module).remove_statement(module.statement(binding.node))
            self._released.update(ast.walk(binding.value))
            for name in ast.walk(binding.value):
                if isinstance(name, ast.Name):
                    self.consider_sources(module, name)

    def _is_removable(self, module: Module, binding: Binding) -> bool:
        if isinstance(binding.node, ast.alias):
            if binding.name in self._editors.of(module).relied_on:
                return False
            # Importing one of the project's modules may be wanted for what it does.
            origins = self._project.origins(module, binding.node)
            return not any(isinstance(origin, LocalModule) for origin in origins)
        statement = module.parents[binding.node]
        alone = isinstance(statement, ast.Assign) and len(statement.targets) == 1
        return alone and isinstance(binding.value, ast.Name | ast.Attribute)

    def _drop_export(self, module: Module, alias: ast.alias) -> None:
        for listing in module.scopes.bound_in(module.tree, "__all__"):
            entries = getattr(listing.value, "elts", [])
            for entry in entries:
                if isinstance(entry, ast.Constant) and entry.value == (alias.asname or alias.name):
                    editor = self._editors.of(module)
                    if isinstance(listing.value, ast.Tuple) and len(entries) < 3:
                        rest = "".join(f"{module.source(e)}," for e in entries if e is not entry)
                        editor.replace_node(listing.value, f"({rest})")
                    else:
                        editor.add(statements.without_element(module, entry, entry is entries[-1]))
                    self.dropped_exports.append(Ref(module, entry))

    def keep_side_effects(self) -> None:
        """Go on importing a module of the project that does something when it is imported."""
        for editor in self._editors.all():
            for statement in editor.module.nodes(ast.ImportFrom):
                if not (self._gone.issuperset(statement.names) and statement.module):
                    continue
                source = self._project.imported_module(
                    editor.module, statement.module, statement.level
                )
                if isinstance(source, LocalModule) and self._acts_on_import(source):
                    package, _, last = statement.module.rpartition(".")
                    package = "." * statement.level + package
                    local = editor.names.choose(source, last, "unused")
                    line = f"import {last}" if local == last else f"import {last} as {local}"
                    line = f"from {package} {line}" if package else line
                    editor.imports.add_line(f"{line}  # noqa: F401", statement)

    def _acts_on_import(self, source: LocalModule) -> bool:
        path = self._project.import_paths.file(source.stem)
        module = self._project.module(path) if path else None
        if module is None or has_our_header(module):
            return False
        calls = (
            call for call in module.nodes(ast.Call) if module.scopes.enclosing(call) is module.tree
        )
        stores = (node for node in module.nodes(ast.Subscript) if isinstance(node.ctx, ast.Store))
        return any(calls) or any(stores)
