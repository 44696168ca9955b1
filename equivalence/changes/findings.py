"""Decides, for each edit, whether a run or a comparison covered it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from equivalence.changes.edits import Edits
from equivalence.changes.roles import Roles
from equivalence.changes.statements import TOOL_PREFIX, Statement, inner_scope


class Why(Enum):
    """Why an edit is not covered. Each value follows the name of what changed."""

    IN_A_TOOL = "changed"
    NOT_RUN = "changed, in code that did not run"
    SKIPPED = "is new, and has a branch that no run took"
    CONDITION = "changed in a condition, a limit or a use of the environment"
    FLOWS_ON = "changed, and is used in a condition or in code that did not run"
    HELPER = "is a helper that was edited"
    NOT_READ = "changed, and cannot be compared line by line"
    VARIABLE = "has another value in .env, which the app does not get under `check`"


@dataclass(frozen=True)
class Finding:
    """An edit that the scenarios, scripts and routes do not vouch for."""

    file: str
    subject: str
    """The function, class or variable that changed. Empty for the file as a whole."""
    line: int
    why: Why
    tool: str = ""
    """The tool that reaches it, if `why` is IN_A_TOOL."""


class EditJudge:
    """Judges edits by the part that their statements play on the new side.

    A tool never runs, so any edit that it reaches is a difference. New functions and the wiring
    are the migration's own work, which the scenarios judge, as long as they take each branch and no
    limit is out of their reach. Other code may be edited only where it ran, and with its conditions
    as they were, since a run takes one path of many.
    """

    def __init__(self, roles: Roles, edits: Edits) -> None:
        self._roles, self._references, self._edits = roles, roles.references, edits
        self._old_names: set[str] = set()
        for statement in edits.old:
            self._old_names.update(inner_scope(statement.scope, name) for name in statement.binds)
        self._lost_choices = _choices(edits.removed) - _choices(edits.added)
        self._gained_choices = _choices(edits.added) - _choices(edits.removed)
        self._added_names: set[str] = set()
        for statement in edits.added:
            self._added_names.update(statement.names)
        self._lost_numbers = _numbers(edits.removed) - _numbers(edits.added)
        self._gained_numbers = _numbers(edits.added) - _numbers(edits.removed)

    def findings(self) -> Iterator[Finding]:
        for statement in self._edits.added:
            if statement in self._roles.relevant:
                yield from self._added(statement)
        for statement in self._edits.removed:
            yield from self._removed(statement)

    def changed_input(self, reader: Statement) -> tuple[Why, str] | None:
        """Judge a change to a file that the statement reads. Gives the tool's name too."""
        if reader not in self._roles.relevant:
            return None
        if tool := self._tool_reaching(reader):
            return Why.IN_A_TOOL, tool
        if not self._roles.ran(reader) or reader.has_callback or reader.choices:
            if self._roles.is_driven(reader):
                return None
            return Why.NOT_RUN, ""
        if self._flows_on(reader, is_limit=True):
            return Why.FLOWS_ON, ""
        return None

    def _added(self, statement: Statement) -> Iterator[Finding]:
        if self._is_new_definition(statement) and not self._is_wiring(statement):
            why = self._why_new(statement)
        elif tool := self._tool_reaching(statement):
            yield _finding(statement, Why.IN_A_TOOL, tool=tool)
            return
        else:
            why = self._why_edited(statement)
        if why:
            yield _finding(statement, why)

    def _why_new(self, statement: Statement) -> Why | None:
        head = self._references.function_at(statement)
        if head and not self._roles.function_ran(head):
            return Why.NOT_RUN
        if self._gains_a_switch(statement):
            return Why.CONDITION
        if self._roles.is_driven(statement):
            return None
        if self._roles.has_skipped_branch(statement):
            return Why.SKIPPED
        if not (statement.has_large_number and self._gained_numbers[statement.numbers]):
            return None
        if self._limits_a_run(statement):
            return Why.CONDITION
        if self._flows_on(statement, is_limit=True):
            return Why.FLOWS_ON
        return None

    def _why_edited(self, statement: Statement) -> Why | None:
        roles = self._roles
        head = self._references.function_at(statement)
        if head and self._is_new_name(head):  # A method or an inner function.
            return self._why_new(statement)
        if self._gains_a_switch(statement):
            return Why.CONDITION
        if roles.is_driven(statement):
            is_shared = head is None and not statement.has_callback
            if is_shared and self._flows_on(statement, is_limit=False):
                return Why.FLOWS_ON
            return None
        is_wiring = self._is_wiring(statement)
        if not roles.ran(statement) or (statement.has_callback and not is_wiring):
            return Why.NOT_RUN
        has_new_function = any(self._gained_choices[one] for one in statement.callback_choices)
        if has_new_function and roles.has_skipped_branch(statement):
            return Why.SKIPPED
        is_limit = bool(self._gained_numbers[statement.numbers])
        if self._gains_a_choice(statement):
            return Why.CONDITION
        if is_limit and self._limits_a_run(statement):
            return Why.CONDITION
        if not is_wiring and self._flows_on(statement, is_limit=is_limit):
            return Why.FLOWS_ON
        return None

    def _removed(self, gone: Statement) -> Iterator[Finding]:
        """Judge a removal at the statements whose behaviour it alters."""
        roles = self._roles
        for anchor in self._anchors(gone):
            if anchor not in roles.relevant:
                continue
            if tool := self._tool_reaching(anchor):
                yield _finding(anchor, Why.IN_A_TOOL, tool=tool)
            elif why := self._why_removed(gone, anchor):
                yield _finding(anchor, why)

    def _why_removed(self, gone: Statement, anchor: Statement) -> Why | None:
        roles = self._roles
        if roles.is_driven(anchor):
            return None
        if not roles.ran(anchor) or gone.kind == "function" or not self._block_ran(gone):
            return Why.NOT_RUN
        is_limit = bool(self._lost_numbers[gone.numbers])
        if self._loses_a_choice(gone) or self._drops_a_setting(gone):
            return Why.CONDITION
        if is_limit and gone.scope and self._runs_on_input(anchor):
            return Why.CONDITION
        is_plain_code = anchor.kind == "plain" and not self._is_wiring(anchor)
        if is_plain_code and self._flows_on(anchor, is_limit=is_limit):
            return Why.FLOWS_ON
        return None

    def _anchors(self, gone: Statement) -> list[Statement]:
        """Find what stands for a removed statement on the new side.

        That is the function or class that held it. In code that sets the app up, it is what now
        gives a value to the names that it bound or altered.
        """
        references = self._references
        head = references.head(gone.file, gone.scope)
        if gone.scope and head is None:
            return []  # Its whole function is gone, which shows where that was called.
        if gone.kind in ("function", "class"):
            is_override = head is not None and head.kind == "class" and bool(head.names)
            if head and is_override:
                return [head]
            return []
        if head and head not in self._roles.builders:
            return [head]
        names = (*gone.binds, *gone.mutates)
        givers = self._givers(names, gone)
        is_guard = not names and gone.kind == "plain" and bool(gone.block or gone.choices)
        is_switch = gone.reads_environment and self._loses_a_choice(gone) and not givers
        if gone.builds_graph or ((is_guard or is_switch) and not gone.is_under_main_guard):
            wiring = [one for one in self._roles.wiring if one.file == gone.file]
            givers += sorted(wiring, key=lambda one: (one.scope != gone.scope, one.line))[:1]
        if gone.is_under_main_guard:
            return [one for one in givers if one.is_under_main_guard]
        return [giver for giver in givers if giver.kind != "import"]

    def _givers(self, names: Iterable[str], user: Statement) -> list[Statement]:
        """List the statements that give these names their values, as `user` sees them."""
        givers: list[Statement] = []
        for name in names:
            givers += self._references.givers(name, user)
        return givers

    def _block_ran(self, gone: Statement) -> bool:
        """Whether the new side ran the block from which a statement was removed."""
        if not gone.block:
            return True
        neighbours = self._references.body(gone.file, gone.scope)
        return any(one.block == gone.block and self._roles.ran(one) for one in neighbours)

    def _flows_on(self, changed: Statement, *, is_limit: bool) -> bool:
        """Whether a changed value is used where the runs do not show all of its effect."""
        roles, references = self._roles, self._references
        affected, seen = [changed], {changed}
        for statement in affected:
            for user in references.users_of(statement):
                if user in seen or user in roles.builders or user not in roles.relevant:
                    continue
                if user.kind != "import" and roles.is_driven(user):
                    continue
                if user.kind in ("plain", "test"):
                    decides = statement in self._givers(user.deciding_names, user)
                    if decides or not roles.ran(user) or (is_limit and self._runs_on_input(user)):
                        return True
                if not self._is_wiring(user):
                    affected.append(user)
                    seen.add(user)
        return False

    def _loses_a_choice(self, gone: Statement) -> bool:
        return any(self._lost_choices[choice] for choice in gone.choices)

    def _drops_a_setting(self, gone: Statement) -> bool:
        """Whether it used a value that depends on the environment, and nothing took that over."""
        references = self._references
        dropped = {name for name in gone.names if not name.startswith(".")} - self._added_names
        givers = self._givers(dropped, gone)
        unused = references.reach(set(givers) - self._roles.team, barriers=self._roles.team)
        deciders = [statement for statement in unused if statement.choices]
        return any(one.reads_environment for one in references.reach(deciders))

    def _gains_a_switch(self, statement: Statement) -> bool:
        """Whether it has a new choice that the environment decides, which no run can vary."""
        if not self._gains_a_choice(statement):
            return False
        references = self._references
        names = (name for name in statement.deciding_names if not name.startswith("."))
        givers = self._givers(names, statement)
        # A model or an agent reads the environment for its key, and decides nothing by that.
        deciders = references.reach(set(givers) - self._objects, barriers=self._objects)
        return statement.reads_environment or any(one.reads_environment for one in deciders)

    @cached_property
    def _objects(self) -> set[Statement]:
        """The statements that build a graph or a model."""
        statements = self._references.statements
        return {one for one in statements if one.builds_graph or one.builds_model}

    def _gains_a_choice(self, statement: Statement) -> bool:
        choices = set(statement.choices)
        if self._is_wiring(statement):  # Its anonymous functions are new functions like any other.
            choices -= set(statement.callback_choices)
        return any(self._gained_choices[choice] for choice in choices)

    def _is_wiring(self, statement: Statement) -> bool:
        roles = self._roles
        return statement in roles.wiring or (statement.builds_graph and statement in roles.team)

    def _limits_a_run(self, statement: Statement) -> bool:
        """Whether its numbers are used during a run, where they may cut or cap a long one."""
        return statement.has_large_number_in_callback or self._runs_on_input(statement)

    def _runs_on_input(self, statement: Statement) -> bool:
        """Whether it is in a function that does more than set the app up."""
        head = self._references.function_at(statement)
        if head is None or head in self._roles.builders:
            return False
        body = self._references.body(head.file, head.opens or "")
        return not any(inner.builds_graph for inner in body)

    def _is_new_definition(self, statement: Statement) -> bool:
        """Whether it belongs to a top-level definition that the old side lacked."""
        if statement.scope:
            return statement.scope.partition(".")[0] not in self._old_names
        return bool(statement.binds) and self._is_new_name(statement)

    def _is_new_name(self, statement: Statement) -> bool:
        names = (inner_scope(statement.scope, name) for name in statement.binds)
        return self._old_names.isdisjoint(names)

    def _tool_reaching(self, statement: Statement) -> str:
        """Name the first tool whose code reaches the statement. Empty if none does."""
        for name, code in self._roles.tools.items():
            if statement in code:
                return name
        return ""


def top_level_names(statement: Statement) -> Sequence[str]:
    """Name the top-level definitions that a statement belongs to."""
    if statement.scope:
        return [statement.scope.partition(".")[0]]
    return statement.binds


def _finding(statement: Statement, why: Why, tool: str = "") -> Finding:
    subject = statement.opens or statement.scope
    names = (*statement.binds, *statement.mutates)
    if not subject and names:
        subject = names[0].lstrip(".")
    return Finding(statement.file, subject.removeprefix(TOOL_PREFIX), statement.line, why, tool)


def _choices(statements: Iterable[Statement]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for statement in statements:
        counts.update(statement.choices)
    return counts


def _numbers(statements: Iterable[Statement]) -> Counter[str]:
    return Counter(statement.numbers for statement in statements if statement.numbers)
