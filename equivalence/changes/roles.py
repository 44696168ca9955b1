"""Sorts the new side's statements by their part in the app, and tells which of them ran."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

from equivalence.changes.references import References
from equivalence.changes.statements import TOOL_PREFIX, Statement
from equivalence.discovery.python_project import SUFFIXES as PYTHON_SUFFIXES

Place = tuple[str, int]
GRAPH_CALL = re.compile(r"\.a?(invoke|stream|batch|get_?[sS]tate|update_?[sS]tate)\w*")
NOT_A_GRAPH = re.compile(r"llm|model|chain$|tool|prompt|retriever|parser", re.IGNORECASE)
TOOL_MAKER = re.compile(r".*[tT]ool|\.from_function")
NODE_ADDERS = {".add_node", ".addNode"}


@dataclass(frozen=True)
class Evidence:
    """What the runs showed of the new side."""

    supervisors: Collection[Place] = ()
    """Where the graphs that the scenarios played were built."""
    graphs: Collection[Place] = ()
    """Where any graph was built."""
    executed: Collection[str] = ()
    """The functions that ran on loading or in a scenario, as `path:name` or `path:line`."""
    driven: Collection[str] = ()
    """Those that ran in a script, a command or a route. A module is given as `path:`."""
    tools: Collection[str] = ()
    """The names of the tools that both sides have, other than those that lead to workers."""
    changed_hooks: Collection[str] = ()
    """The names of the hooks and middleware that were found to differ."""
    skipped_lines: Collection[str] = ()
    """The branches that neither loading nor any scenario took, as `path:line`."""


class Roles:
    """The wiring builds a supervisor, the team is all that it is built from, and callers use it."""

    def __init__(self, references: References, evidence: Evidence) -> None:
        self.references, self._evidence = references, evidence

    @cached_property
    def wiring(self) -> set[Statement]:
        """The statements that build a supervisor, compile it, or call a function that does."""
        references = self.references
        found = self._at(self._evidence.supervisors)
        if not found:
            files = {file for file, _ in self._evidence.supervisors}
            found = {one for one in references.statements if one.file in files and one.builds_graph}
        waiting = list(found)
        while waiting:
            for user in self._next_in_wiring(waiting.pop()):
                if user not in found:
                    found.add(user)
                    waiting.append(user)
        return found

    @cached_property
    def builders(self) -> set[Statement]:
        """The heads of the functions that hold wiring."""
        return set(filter(None, map(self.references.function_of, self.wiring)))

    @cached_property
    def team(self) -> set[Statement]:
        return self.references.reach(self.wiring, barriers=self.builders)

    @cached_property
    def callers(self) -> set[Statement]:
        """The statements that use a supervisor, directly or not, and those that run any graph."""
        team = self.team
        outside = (one for one in self.references.statements if one not in team)
        starts = [*self.wiring, *filter(_may_run_a_graph, outside)]
        building = [
            statement for head in self.builders for statement in self._body_without_runs(head)
        ]
        return self.references.dependents(starts) - team - self.builders - set(building)

    @cached_property
    def relevant(self) -> set[Statement]:
        """All that an agent or its caller reaches."""
        statements = self.references.statements
        team_files = {statement.file for statement in self.team}
        effects = [one for one in statements if one.file in team_files and _is_effect(one)]
        ran = [one for one in statements if one.kind == "function" and self._was_executed(one)]
        tools = [statement for reached in self.tools.values() for statement in reached]
        return self.references.reach([*self.team, *self.callers, *effects, *ran, *tools])

    @cached_property
    def tools(self) -> Mapping[str, set[Statement]]:
        """What each tool reaches, by its name. A hook that is known to differ counts as one."""
        barriers = self.wiring | self.builders
        starts: dict[str, list[Statement]] = {name: [] for name in sorted(self._evidence.tools)}
        for statement in self.references.statements:
            for name, start in self._tools_defined_by(statement):
                if name in starts and start not in barriers:
                    starts[name].append(start)
        for name in sorted(self._evidence.changed_hooks):
            starts.setdefault(name, []).extend(one for one in self.team if name in one.binds)
        return {name: self.references.reach(found, barriers) for name, found in starts.items()}

    def function_ran(self, head: Statement) -> bool:
        return self._was_executed(head) or self._was_driven(head)

    def ran(self, statement: Statement) -> bool:
        """Whether a statement ran where its effect was compared."""
        if self.is_driven(statement):
            return True
        if statement in self.callers:  # Loading stops where a script first runs a graph.
            return False
        return self._ran_in_probe(statement)

    def has_skipped_branch(self, statement: Statement) -> bool:
        """Whether it is, or holds, a branch that no scenario took."""
        lines = range(statement.line, statement.last_line + 1)
        return any(f"{statement.file}:{line}" in self._evidence.skipped_lines for line in lines)

    def is_driven(self, statement: Statement) -> bool:
        """Whether it is a caller's code that ran in a script or a route whose output was judged."""
        if statement in self.team:
            return False
        head = self.references.function_at(statement)
        if head:
            return self._was_driven(head)
        file = statement.file
        if statement.has_callback and not file.endswith(PYTHON_SUFFIXES):  # Such as a handler.
            lines = range(statement.line, statement.last_line + 1)
            return any(f"{file}:{line}" in self._evidence.driven for line in lines)
        return file in self._driven_files

    @cached_property
    def _driven_files(self) -> set[str]:
        return {note.rpartition(":")[0] for note in self._evidence.driven}

    def _body_without_runs(self, builder: Statement) -> list[Statement]:
        """List a builder's statements up to where it first runs a graph."""
        body = self.references.body(builder.file, builder.opens or "")
        before = takewhile(lambda one: not _may_run_a_graph(one), body)
        return [statement for statement in before if statement.kind != "function"]

    def _ran_in_probe(self, statement: Statement) -> bool:
        """Under a condition, only a block in which a graph was built is known to have run."""
        if statement.kind == "function":
            return self._was_executed(statement)
        if (statement.file, statement.scope, statement.block) in self._blocks_with_graphs:
            return True
        head = self.references.function_of(statement)
        return not statement.block and (head is None or self._was_executed(head))

    def _was_driven(self, head: Statement) -> bool:
        return any(name in self._evidence.driven for name in self._spellings(head))

    def _was_executed(self, head: Statement) -> bool:
        return any(name in self._evidence.executed for name in self._spellings(head))

    def _spellings(self, head: Statement) -> list[str]:
        """List the ways in which a probe may name a function."""
        owner = self.references.head(head.file, head.scope)
        prefix = f"{owner.binds[0]}." if owner and owner.kind == "class" else ""
        return [f"{head.file}:{prefix}{head.binds[0]}", head.place]

    @cached_property
    def _blocks_with_graphs(self) -> set[tuple[str, str, str]]:
        return {(one.file, one.scope, one.block) for one in self._at(self._evidence.graphs)}

    def _at(self, places: Collection[Place]) -> set[Statement]:
        lines: dict[str, list[int]] = {}
        for file, line in places:
            lines.setdefault(file, []).append(line)
        return {
            statement
            for statement in self.references.statements
            for line in lines.get(statement.file, ())
            if statement.kind == "plain" and statement.line <= line <= statement.last_line
        }

    def _next_in_wiring(self, statement: Statement) -> Iterator[Statement]:
        users = list(filter(_finishes_a_graph, self._plain_users(statement)))
        if builder := self.references.function_of(statement):
            users += self._plain_users(builder)
        return (one for one in users if self._ran_in_probe(one) and not _may_run_a_graph(one))

    def _plain_users(self, statement: Statement) -> list[Statement]:
        """List the simple statements that use a value, in its own file or through imports."""
        sources, users = [statement], []
        for source in sources:
            for user in self.references.users_of(source):
                if user.kind == "plain":
                    users.append(user)
                elif user.kind == "import" and user not in sources:
                    sources.append(user)
        return users

    def _tools_defined_by(self, statement: Statement) -> Iterator[tuple[str, Statement]]:
        """Yield each name that the statement may give to a tool, with where the tool starts."""
        makes_tool = any(TOOL_MAKER.fullmatch(name) for name in statement.names)
        if makes_tool and not statement.builds_graph:
            yield from ((text, statement) for text in statement.texts)
        for name in statement.binds:
            if name.startswith(TOOL_PREFIX):
                yield name.removeprefix(TOOL_PREFIX), statement
            elif statement.kind == "function" and (makes_tool or statement in self.team):
                yield name, statement
        owner = self.references.head(statement.file, statement.scope)
        if statement.binds == ("name",) and owner and owner.kind == "class":
            yield from ((text, owner) for text in statement.texts)


def _may_run_a_graph(statement: Statement) -> bool:
    calls = pairwise(("", *statement.names))
    return any(GRAPH_CALL.fullmatch(name) and not NOT_A_GRAPH.search(on) for on, name in calls)


def _finishes_a_graph(statement: Statement) -> bool:
    """Whether it compiles a graph, makes it a node of another, or only gives it a new name."""
    variables = [name for name in statement.names if not name.startswith(".")]
    is_alias = len(set(variables) - set(statement.binds)) <= 1 and bool(statement.binds)
    return statement.builds_graph or is_alias or not NODE_ADDERS.isdisjoint(statement.names)


def _is_effect(statement: Statement) -> bool:
    """Whether it runs on import for its effect alone, as a call of `set_llm_cache` does."""
    has_value = bool(statement.binds) or statement.kind != "plain"
    return not (statement.scope or has_value) and not statement.is_under_main_guard
