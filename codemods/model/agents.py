"""What the analysis says of an agent on `create_react_agent` or `createReactAgent`."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from codemods.model.findings import Location
from codemods.model.ir import Program


@dataclass
class AgentSite:
    """A call that makes such an agent, and the supervisors that the syntax shows it to work for."""

    location: Location
    supervisors: list[Location] = field(default_factory=list)


@dataclass(frozen=True)
class AgentUse:
    """How an app uses one call that makes such an agent."""

    # Why the app would notice if it became `create_agent`. Empty if it would not.
    objection: str
    # The supervisors that have it as a worker.
    supervisors: tuple[Location, ...]


# A language's own handle on a call.
Call = TypeVar("Call")


class AgentAnalysis(Protocol):
    """Runs the flow analysis with agents as its sources."""

    def __call__(
        self,
        program_with: Callable[[Collection[Call]], Program],
        agents: Mapping[Call, AgentSite],
    ) -> dict[Call, AgentUse]:
        """Judge these agents. `program_with` gives the program in which they are sources."""
