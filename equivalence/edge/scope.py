"""The code around one language's supervisors, and what the analysis knows about it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from equivalence.analysis import Analysis, Reader
from equivalence.edge import places
from equivalence.edge.doors.code import CodeIndex, Definition, definitions_in
from equivalence.edge.doors.finding import Door, doors_among
from equivalence.edge_record import Unreached
from equivalence.language import SourceFiles
from equivalence.settings import Settings


@dataclass(frozen=True)
class Scope:
    """The old side's code or, against a baseline, the new side's."""

    project: SourceFiles
    supervisors: Collection[str]
    """The files that make them."""
    settings: Settings
    analysis: Analysis | None

    @cached_property
    def users(self) -> list[str]:
        """The supervisors' files and those that import them, without tests."""
        return places.users_of(self.project, self.supervisors)

    @cached_property
    def doors(self) -> list[Door]:
        return doors_among(self.users, self.project)

    @cached_property
    def index(self) -> CodeIndex:
        return CodeIndex(self.project.sources, self.users)

    @cached_property
    def graph_users(self) -> list[Definition]:
        """The functions that run or read a supervisor, as the analysis found them."""
        starts = self.analysis.graph_users() if self.analysis else ()
        found = (self.index.starting_at(start.path, start.line) for start in starts)
        return [function for function in found if function]

    @cached_property
    def readers(self) -> list[Reader]:
        """The places that read these supervisors' output."""
        found = self.analysis.readers() if self.analysis else ()
        return [reader for reader in found if reader.supervisor in self.supervisors]

    @cached_property
    def analysis_sees_all(self) -> bool:
        """Whether `graph_users` is whole. Where a graph goes out of sight, there is a reader."""
        places_of_doubt = [(one.path, one.line) for one in self.readers if one.needs != "nothing"]
        return bool(self.graph_users) and all(self._uses_graph(*one) for one in places_of_doubt)

    @cached_property
    def graph_calls(self) -> list[tuple[str, int]]:
        """The calls that may run or read a supervisor, each as its file and line."""
        calls = places.calls_in(self.users, self.project)
        if not self.analysis_sees_all:
            return calls
        return [call for call in calls if self._uses_graph(*call) or not self.index.around(*call)]

    def _uses_graph(self, path: str, line: int) -> bool:
        return any(function.holds(path, line) for function in self.graph_users)

    def was_edited(self, route: Unreached) -> bool:
        """Tell whether the code behind a route differs from what the migration makes of it."""
        edits = self.analysis.edits() if self.analysis else None
        for edit in edits or ():
            if edit.path == route.whole_file:
                return True
            expected = definitions_in(edit.path, edit.expected or b"")
            now = {_bare(one) for one in definitions_in(edit.path, edit.new or b"")}
            names = {one.name for one in route.code if one.path == edit.path}
            own = {_bare(one) for one in route.code if one.path == edit.path}
            for one in expected:
                is_routes = one.name in names if one.name else _bare(one) in own
                if is_routes and _bare(one) not in now:
                    return True
        return False


def _bare(definition: Definition) -> str:
    """Give a definition's text without its layout and its lines of comment."""
    return "".join(places.COMMENT.sub("", definition.text).split())
