"""Picks names that hide none of the user's, and that none of theirs hides."""

import ast
from collections.abc import Callable, Collection, Iterator
from itertools import count

from codemods.python.project import PythonCodebase
from codemods.python.scopes import Binding
from codemods.python.source import Module


def spellings(name: str, prefix: str) -> Iterator[str]:
    """Yield `name`, then stand-ins in its case: `prefix_name`, `PrefixName` or `PREFIX_NAME`."""
    yield name
    bare = name.lstrip("_")
    if bare.isupper():
        other = f"{prefix.upper()}_{bare}"
    else:
        other = f"{prefix.title()}{bare}" if bare[0].isupper() else f"{prefix}_{bare}"
    other = name.removesuffix(bare) + other
    yield other
    yield from (f"{other}_{number}" for number in count(2))


class Names:
    """Chooses names for new code in one file.

    `places` are where that code will read them. Without any, it may be anywhere.
    """

    def __init__(
        self, project: PythonCodebase, module: Module, places: Collection[ast.AST]
    ) -> None:
        self._project, self._module = project, module
        self._scopes = {module.tree, *(n for place in places for n in module.ancestors(place))}
        self._anywhere = not places
        self._chosen: dict[object, str] = {}
        self._used: set[str] = set()
        self._variables: dict[tuple[ast.AST, str], Iterator[str]] = {}
        self._variable_names: set[str] = set()

    def choose(
        self, meaning: object, name: str, prefix: str, same: Callable[[Binding], bool] | None = None
    ) -> str:
        """Choose this file's name for `meaning`. A binding that is the `same` may share it."""
        if meaning not in self._chosen:
            free = (
                spelling
                for spelling in spellings(name, prefix)
                if spelling not in self._used and spelling not in self._variable_names
                if not self._is_taken(spelling, same)
            )
            self._chosen[meaning] = next(free)
            self._used.add(self._chosen[meaning])
        return self._chosen[meaning]

    def variable(self, name: str, prefix: str, at: ast.AST) -> str:
        """Name a new variable in the scope of `at`. Other functions may have a namesake."""
        scopes = self._module.scopes
        remaining = self._variables.setdefault(
            (scopes.enclosing(at), name), spellings(name, prefix)
        )
        free = next(
            spelling
            for spelling in remaining
            if spelling not in self._used and not scopes.visible(spelling, at)
            if not scopes.unbound(spelling) and not self._project.starred_in(self._module, spelling)
        )
        self._variable_names.add(free)
        return free

    def _is_taken(self, name: str, same: Callable[[Binding], bool] | None) -> bool:
        scopes = self._module.scopes
        rivals = [b for b in scopes.everywhere(name) if self._anywhere or b.scope in self._scopes]
        if rivals:
            return not (same and all(map(same, rivals)))
        return bool(scopes.unbound(name)) or self._project.starred_in(self._module, name)
