"""Tells which statements of an app use which, by their names alone. It errs towards a use."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from equivalence.changes.statements import Statement, enclosing_scopes
from equivalence.discovery.sources import reached_from

ScopeKey = tuple[str, str]
"""A file and the dotted name of a scope in it."""


class References:
    """The statements of one side, with links from each use of a name to what gives it its value."""

    def __init__(
        self, files: Mapping[str, Sequence[Statement]], imports: Callable[[str], Iterable[str]]
    ) -> None:
        self.statements = [statement for held in files.values() for statement in held]
        self._imports = imports
        self._visible: dict[str, set[str]] = {}
        self._bodies: dict[ScopeKey, list[Statement]] = defaultdict(list)
        self._heads: dict[ScopeKey, Statement] = {}
        self._givers: dict[tuple[str, str, str], list[Statement]] = defaultdict(list)
        self._top_level: dict[str, set[str]] = defaultdict(set)
        self._members: dict[str, list[Statement]] = defaultdict(list)
        self._used: dict[Statement, list[Statement]] = {}
        for statement in self.statements:
            self._index(statement)
        for statement in self.statements:
            self._index_mutations(statement)

    def body(self, file: str, scope: str) -> Sequence[Statement]:
        return self._bodies.get((file, scope), ())

    def head(self, file: str, scope: str) -> Statement | None:
        """Find the statement that defines a scope. A file's own scope has none."""
        return self._heads.get((file, scope))

    def function_of(self, statement: Statement) -> Statement | None:
        """Find the head of the function in which a statement runs. None if it runs on import."""
        heads = (self.head(statement.file, scope) for scope in enclosing_scopes(statement.scope))
        return next((head for head in heads if head and head.kind == "function"), None)

    def function_at(self, statement: Statement) -> Statement | None:
        """Find the function that a statement is the head of, or else the one in which it runs."""
        return statement if statement.kind == "function" else self.function_of(statement)

    def tests_around(self, statement: Statement) -> list[Statement]:
        """List the conditions that may decide whether a statement runs."""
        neighbours = self.body(statement.file, statement.scope) if statement.block else ()
        tests = (one for one in neighbours if one.kind == "test" and one is not statement)
        earlier = [test for test in tests if test.line <= statement.line]
        if statement.is_under_main_guard:
            return [test for test in earlier if test.is_under_main_guard]
        outermost = max((at for at, one in enumerate(earlier) if not one.block), default=0)
        return earlier[outermost:]

    def givers(self, name: str, user: Statement) -> list[Statement]:
        """List the statements that may give its value to a name that `user` mentions."""
        if name.startswith("."):
            return self._attribute_givers(name, user)
        if user.kind == "import":
            return self._in_imported_files(name, user.file)
        scope = self._scope_declaring(name, user)
        if scope is None:  # A built-in, or a name from `import *`.
            return self._in_imported_files(name, user.file)
        return self._givers[user.file, scope, name]

    def used_by(self, statement: Statement) -> list[Statement]:
        """List what a statement needs. A definition needs what it holds."""
        if statement not in self._used:
            names = dict.fromkeys((*statement.names, *statement.annotation_names))
            used = [giver for name in names for giver in self.givers(name, statement)]
            if statement.kind == "import" and statement.names == ("default",):
                used += self._in_imported_files(statement.binds[0], statement.file)
            self._used[statement] = [
                *used,
                *self.tests_around(statement),
                *self._held_by(statement),
            ]
        return self._used[statement]

    def users_of(self, statement: Statement) -> list[Statement]:
        return self._users.get(statement, [])

    def reach(
        self, starts: Iterable[Statement], barriers: Collection[Statement] = ()
    ) -> set[Statement]:
        """Collect the starts and all that they need, directly or not, short of the barriers."""
        return _closure(starts, self.used_by, barriers)

    def dependents(
        self, starts: Iterable[Statement], barriers: Collection[Statement] = ()
    ) -> set[Statement]:
        """Collect the starts and all that needs them, directly or not, short of the barriers."""
        return _closure(starts, self.users_of, barriers)

    @cached_property
    def _users(self) -> dict[Statement, list[Statement]]:
        users = defaultdict(list)
        for statement in self.statements:
            for used in self.used_by(statement):
                users[used].append(statement)
        return users

    def _index(self, statement: Statement) -> None:
        file, scope = statement.file, statement.scope
        self._bodies[file, scope].append(statement)
        if statement.opens:
            self._heads[file, statement.opens] = statement
        for name in statement.binds:
            self._givers[file, scope, name].append(statement)
            if not scope:
                self._top_level[name].add(file)
            elif self._is_class(file, scope):
                self._members[f".{name}"].append(statement)

    def _index_mutations(self, statement: Statement) -> None:
        for name in statement.mutates:
            if name.startswith("."):
                self._members[name].append(statement)
            elif (scope := self._scope_declaring(name, statement)) is not None:
                self._givers[statement.file, scope, name].append(statement)
                for file in self._files_behind_import(name, statement.file, scope):
                    self._givers[file, "", name].append(statement)

    def _files_behind_import(self, name: str, file: str, scope: str) -> set[str]:
        is_imported = self._givers[file, scope, name][0].kind == "import"
        return self._top_level[name] & self._visible_from(file) if is_imported else set()

    def _scope_declaring(self, name: str, user: Statement) -> str | None:
        for scope in enclosing_scopes(user.scope):
            is_hidden = scope != user.scope and self._is_class(user.file, scope)
            if not is_hidden and self._givers.get((user.file, scope, name)):
                return scope
        return None

    def _attribute_givers(self, attribute: str, user: Statement) -> list[Statement]:
        members = self._members.get(attribute, [])
        visible = self._visible_from(user.file)
        givers = [one for one in members if one.file == user.file or one.file in visible]
        if self._mentions_an_import(user):  # Such as `limits.APPROVAL`.
            givers += self._in_imported_files(attribute[1:], user.file)
        return givers

    def _mentions_an_import(self, user: Statement) -> bool:
        variables = (name for name in user.names if not name.startswith("."))
        givers = (giver for name in variables for giver in self.givers(name, user))
        return any(giver.kind == "import" for giver in givers)

    def _in_imported_files(self, name: str, file: str) -> list[Statement]:
        """Find a top-level name in the files that `file` imports, or else in those behind them."""
        files = self._top_level.get(name, set()) - {file}
        if not files:
            return []
        near = files.intersection(self._imports(file)) or files & self._visible_from(file)
        return [giver for other in sorted(near) for giver in self._givers[other, "", name]]

    def _visible_from(self, file: str) -> set[str]:
        if file not in self._visible:
            self._visible[file] = set(reached_from(file, self._imports))
        return self._visible[file]

    def _held_by(self, head: Statement) -> Iterator[Statement]:
        """Yield a function's body, or those members of a class that work without being named."""
        for statement in self.body(head.file, head.opens) if head.opens else ():
            if head.kind == "function" or statement.kind != "function":
                yield statement
                continue
            name = statement.binds[0]
            is_special = name.startswith("__") or name == "constructor"
            # A base class or a decorator may call the method.
            if is_special or head.names or statement.names:
                yield statement

    def _is_class(self, file: str, scope: str) -> bool:
        head = self.head(file, scope)
        return head is not None and head.kind == "class"


def _closure(
    starts: Iterable[Statement],
    neighbours: Callable[[Statement], Iterable[Statement]],
    barriers: Collection[Statement],
) -> set[Statement]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        for statement in neighbours(waiting.pop()):
            if statement not in found and statement not in barriers:
                found.add(statement)
                waiting.append(statement)
    return found
