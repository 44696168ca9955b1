"""What one search has found, before it is known which team that matters to."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from codemods.model.findings import Code
from codemods.python.couplings.shapes import Kind, Value
from codemods.python.project import Ref
from codemods.python.scopes import FUNCTIONS


class Needs(Enum):
    """What must be true of a team for a reading to be evidence."""

    NOTHING = auto()
    NODE_NAME = auto()  # `against` names one of its nodes
    AUTHOR_NAME = auto()  # `against` names an author whose messages change
    OTHER_AUTHOR = auto()  # the same, but picking the supervisor's own messages is harmless
    WORDING = auto()  # `against` is a part of a handoff message
    WORKER_STEPS = auto()  # the history held the workers' tool calls
    SEVERAL_WORKERS = auto()
    NO_HAND_BACK = auto()  # a worker's answer was the last message of its step
    HOOK_NODES = auto()  # as tools, it has nodes whose updates hold no messages


@dataclass(frozen=True)
class Reading:
    """Code that looks at a value. `phrase` goes on from a quotation of `ref`."""

    code: Code
    ref: Ref
    phrase: str
    value: Value
    needs: Needs = Needs.NOTHING
    against: Ref | None = None
    loose: bool = False


Readings = Iterator[Reading]
Rule = Callable[[Ref, Value], Readings]


@dataclass
class Trail:
    readings: list[Reading] = field(default_factory=list)
    kinds: dict[ast.AST, set[Kind]] = field(default_factory=lambda: defaultdict(set))
    # The functions and top-level statements that messages or chunks reach.
    blocks: set[ast.AST] = field(default_factory=set)
    compiles: list[Ref] = field(default_factory=list)
    runs: set[ast.AST] = field(default_factory=set)
    # Whether one of them is more than a demonstration under `if __name__ == "__main__"`.
    is_run: bool = False
    # Where the value is handed to a library.
    exits: list[tuple[Ref, Value]] = field(default_factory=list)
    # The supervisors that it is given to: the call, whether among the agents, and the value.
    arrivals: list[tuple[ast.Call, bool, Value]] = field(default_factory=list)
    # The nodes of the graphs that hold the team.
    outer_nodes: set[str] = field(default_factory=set)
    # Whether it became a part of some graph other than a supervisor's.
    taken_in: bool = False
    # Whether results or chunks are handed to a library, from which they may come back anywhere.
    leaks: bool = False
    # Whether the compiled graph is given a name afterwards.
    renamed: bool = False
    cut_short: bool = False

    @property
    def is_lost(self) -> bool:
        """Whether the graph may be run by code that the search did not reach."""
        return not self.is_run or bool(self.exits)


def block_of(ref: Ref) -> ast.AST:
    """The function, or else the top-level statement, that holds the node."""
    lineage = [ref.node, *ref.module.ancestors(ref.node)]
    return next((node for node in lineage if isinstance(node, FUNCTIONS)), lineage[-2])
