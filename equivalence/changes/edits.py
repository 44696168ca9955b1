"""Finds the statements that were added and removed, less renames and moves."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from equivalence.changes.outline import by_scope
from equivalence.changes.statements import Statement, inner_scope

Files = Mapping[str, Sequence[Statement]]


@dataclass(frozen=True)
class Edits:
    """What differs between two versions of some files. All names are the new version's."""

    added: list[Statement]
    removed: list[Statement]
    old: list[Statement]
    """Every statement of the old version."""


def closest(versions: Sequence[list[Statement]], new: Sequence[Statement]) -> list[Statement]:
    """Pick the version of a file from which the new one differs least."""

    def distance(version: Sequence[Statement]) -> int:
        before, after = (Counter((s.scope, s.form) for s in one) for one in (version, new))
        return (before - after).total() + (after - before).total()

    return min(versions, key=distance)


def edits_between(old: Files, new: Files) -> Edits:
    """Compare files by their paths, which must be the same in both."""
    renames: dict[str, str] = {}
    for file in old:
        renames |= _renames(by_scope(old[file]), by_scope(new[file]), "", "")
    spelling = _Spelling(renames)
    added: list[Statement] = []
    removed: list[Statement] = []
    everything: list[Statement] = []
    for file in old:
        scopes = by_scope(new[file])
        before = [spelling.updated(statement, scopes) for statement in old[file]]
        everything += before
        old_scopes = by_scope(before)
        for scope in {**old_scopes, **scopes}:
            lost, gained = _differing(old_scopes.get(scope, []), scopes.get(scope, []), spelling)
            removed += lost
            added += gained
    now = [statement for statements in new.values() for statement in statements]
    return _without_moves(Edits(added, removed, everything), now, spelling)


class _Spelling:
    """Reads an old name and the name that replaced it as one."""

    def __init__(self, renames: Mapping[str, str]) -> None:
        self._renames = {**renames, **{f".{old}": f".{new}" for old, new in renames.items()}}

    def key(self, statement: Statement) -> Hashable:
        """Make a value that is equal for two statements that do the same."""
        names = (self._final(name) for name in (*statement.names, "", *statement.binds))
        return statement.form, statement.kind, statement.block, tuple(names)

    def updated(self, old: Statement, new_scopes: Mapping[str, object]) -> Statement:
        """Put an old statement into the scope that its own has been renamed to."""
        if old.scope in new_scopes or not old.scope:
            return old
        scope = ""
        for name in old.scope.split("."):
            kept = inner_scope(scope, name)
            scope = kept if kept in new_scopes else inner_scope(scope, self._final(name))
        return replace(old, scope=scope)

    def _final(self, name: str) -> str:
        for _ in self._renames:
            if name not in self._renames:
                break
            name = self._renames[name]
        return name


def _renames(
    old: Mapping[str, list[Statement]],
    new: Mapping[str, list[Statement]],
    old_scope: str,
    new_scope: str,
) -> dict[str, str]:
    """Pair each name that a scope lost with a name that it gained for a like definition."""
    before, after = _definitions(old, old_scope), _definitions(new, new_scope)
    gained = [name for name in after if name not in before]
    renames: dict[str, str] = {}
    for name in before:
        twins = [other for other in gained if after[other] == before[name]]
        if name not in after and twins:
            gained.remove(twins[0])
            renames[name] = twins[0]
    found = {name.lstrip("."): twin.lstrip(".") for name, twin in renames.items()}
    for name in before:
        inner = inner_scope(old_scope, name), inner_scope(new_scope, renames.get(name, name))
        if inner[0] in old and inner[1] in new:
            found |= _renames(old, new, *inner)
    return found


def _definitions(scopes: Mapping[str, list[Statement]], scope: str) -> dict[str, Hashable]:
    """Describe how each name of a scope is first given its value, with no name in it."""
    found: dict[str, Hashable] = {}
    for statement in scopes.get(scope, ()):
        body = scopes.get(statement.opens, ()) if statement.opens else ()
        fields = [name for name in statement.mutates if name.startswith(".")]
        for position, name in enumerate((*statement.binds, *fields)):
            found.setdefault(name, (statement.form, position, tuple(one.form for one in body)))
    return found


def _differing(
    old: Sequence[Statement], new: Sequence[Statement], spelling: _Spelling
) -> tuple[list[Statement], list[Statement]]:
    """List the statements of one scope that were removed, and those that were added."""
    before, after = list(map(spelling.key, old)), list(map(spelling.key, new))
    removed: list[Statement] = []
    added: list[Statement] = []
    if before == after:
        return removed, added
    for action, start, end, new_start, new_end in SequenceMatcher(
        None, before, after, autojunk=False
    ).get_opcodes():
        if action != "equal":
            removed += old[start:end]
            added += new[new_start:new_end]
    return removed, added


def _without_moves(edits: Edits, new: Sequence[Statement], spelling: _Spelling) -> Edits:
    """Drop the statements that only changed their place.

    A function may go to another file. Code that sets the app up may also be put in another order,
    or into a function that builds a graph.
    """
    setting_up = {(one.file, one.scope) for one in (*edits.old, *new) if one.builds_graph}

    def home(statement: Statement) -> str:
        is_setup = (statement.file, statement.scope) in setting_up
        is_definition = statement.kind in ("function", "class", "import")
        return "" if is_setup or is_definition else statement.scope.rpartition(".")[2]

    def is_move(old: Statement, now: Statement) -> bool:
        return not home(old) or (old.file, old.scope) != (now.file, now.scope)

    waiting: dict[Hashable, list[Statement]] = {}
    for statement in edits.removed:
        waiting.setdefault((home(statement), spelling.key(statement)), []).append(statement)
    added, moved_names = [], set[str]()
    for statement in edits.added:
        twins = waiting.get((home(statement), spelling.key(statement)), [])
        if twins and is_move(twins[0], statement):
            twins.pop(0)
            moved_names.update(statement.binds if statement.kind != "import" else ())
        else:
            added.append(statement)
    removed = [statement for twins in waiting.values() for statement in twins]
    return Edits(
        list(_without_harmless_imports(added, removed, moved_names)),
        [statement for statement in removed if statement.kind != "import"],
        edits.old,
    )


def _without_harmless_imports(
    added: Sequence[Statement], removed: Sequence[Statement], moved_names: set[str]
) -> Iterator[Statement]:
    """Keep an import only if it gives another meaning to a name that the file had."""
    had = {(one.file, name) for one in removed for name in one.binds}
    for statement in added:
        is_import = statement.kind == "import"
        name = statement.binds[0] if is_import else ""
        if not is_import or ((statement.file, name) in had and name not in moved_names):
            yield statement
