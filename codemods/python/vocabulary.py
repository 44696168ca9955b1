"""The names that an app's code uses. Comments, prose and our own helpers do not count."""

import ast
from functools import cache, cached_property

from codemods.model.files import bytes_of
from codemods.python.emit.written import marked_spans
from codemods.python.project import PythonCodebase
from codemods.python.source import Module

# The field that holds the name, for each kind of node that has one.
_NAME_FIELDS = {
    ast.Name: "id",
    ast.Attribute: "attr",
    ast.keyword: "arg",
    ast.alias: "name",
    ast.ImportFrom: "module",
    ast.Constant: "value",
}


class Vocabulary:
    """Answers what the analysis of values cannot: whether code out of its sight may do a thing."""

    def __init__(self, project: PythonCodebase) -> None:
        self._project = project
        self._names_in = cache(_names_in)
        self._has = cache(self._search)

    def has(self, *fragments: str) -> bool:
        """Tell whether a name, a keyword, an import or a key in the app holds any of these."""
        return any(map(self._has, fragments))

    def has_in(self, module: Module, *fragments: str) -> bool:
        present = [fragment for fragment in fragments if fragment in module.text]
        return any(fragment in name for fragment in present for name in self._names_in(module))

    def has_at(self, path: str, *fragments: str) -> bool:
        """Tell whether one file has any of these. One that cannot be parsed may."""
        module = self._project.module(path)
        return module is None or self.has_in(module, *fragments)

    def _search(self, fragment: str) -> bool:
        paths = (path for path, data in self._app_files.items() if fragment.encode() in data)
        return any(self.has_at(path, fragment) for path in paths)

    @cached_property
    def _app_files(self) -> dict[str, bytes]:
        return {path: bytes_of(self._project.tree, path) for path in self._project.app_paths()}


def _names_in(module: Module) -> set[str]:
    spans = marked_spans(module)
    names = set()
    for node in module.parents:
        field = _NAME_FIELDS.get(type(node))
        name = getattr(node, field) if field else None
        if not isinstance(name, str) or _is_prose(node, name) or _is_our_limit(node):
            continue
        assert isinstance(node, ast.expr | ast.stmt | ast.keyword | ast.alias)
        if not any(start <= module.start(node) < end for start, end in spans):
            names.add(name)
    return names


def _is_prose(node: ast.AST, text: str) -> bool:
    return isinstance(node, ast.Constant) and not text.isidentifier()


def _is_our_limit(node: ast.AST) -> bool:
    """Tell whether this is the `recursion_limit=RECURSION_LIMIT` that an earlier run wrote."""
    return isinstance(node, ast.keyword) and getattr(node.value, "id", "") == "RECURSION_LIMIT"
