"""Picks names that hide none of the user's, and that none of theirs hides."""

import ast
from collections.abc import Callable, Collection, Iterator
from itertools import count

from codemods.python.project import Project
from codemods.python.scopes import Binding
from codemods.python.source import Module


def spellings(name: str, prefix: str) -> Iterator[str]:
    """`name`, then stand-ins in the same case: `prefix_name`, `PrefixName`, `PREFIX_NAME`."""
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
    """`places` are where new code will read the names; without any, it may be anywhere."""

    def __init__(self, project: Project, module: Module, places: Collection[ast.AST]) -> None:
        self._project, self._module = project, module
        self._scopes = {module.tree, *(n for place in places for n in module.ancestors(place))}
        self._anywhere = not places
        self._chosen: dict[object, str] = {}

    def choose(
        self, meaning: object, name: str, prefix: str, same: Callable[[Binding], bool] | None = None
    ) -> str:
        """The one name for `meaning` in this file. A binding that is the `same` may share it."""
        if meaning not in self._chosen:
            free = (
                spelling
                for spelling in spellings(name, prefix)
                if spelling not in self._chosen.values() and not self._is_taken(spelling, same)
            )
            self._chosen[meaning] = next(free)
        return self._chosen[meaning]

    def _is_taken(self, name: str, same: Callable[[Binding], bool] | None) -> bool:
        scopes = self._module.scopes
        rivals = [b for b in scopes.everywhere(name) if self._anywhere or b.scope in self._scopes]
        if rivals:
            return not (same and all(map(same, rivals)))
        return bool(scopes.unbound(name)) or self._project.starred_in(self._module, name)
