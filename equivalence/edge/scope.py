"""The code around one language's supervisors, and what the analysis knows about it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from equivalence.analysis import Analysis, Reader, Span
from equivalence.edge import places
from equivalence.edge.doors.code import CodeIndex, Definition, definitions_in
from equivalence.edge.doors.finding import Door, doors_among
from equivalence.edge_record import Unreached
from equivalence.language import Project
from equivalence.settings import Settings


@dataclass(frozen=True)
class Scope:
    """The old side's code or, against a baseline, the new side's."""

    project: Project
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
    def graph_users(self) -> Sequence[Span]:
        """The functions that the analysis followed a supervisor through."""
        return self.analysis.graph_users("old") if self.analysis else ()

    @cached_property
    def readers(self) -> list[Reader]:
        """The places that read these supervisors' output."""
        found = self.analysis.readers() if self.analysis else ()
        return [reader for reader in found if reader.supervisor in self.supervisors]

    @cached_property
    def graph_calls(self) -> list[tuple[str, int]]:
        """The calls that may run or read a supervisor. Without the analysis, any call may."""
        calls = places.calls_in(self.users, self.project)
        known = [call for call in calls if any(_holds(span, *call) for span in self.graph_users)]
        return known if self.graph_users else calls

    @property
    def analysis_sees_all(self) -> bool:
        """Whether each call that runs anything is one that the analysis knows of."""
        return self.graph_calls == places.calls_in(self.users, self.project)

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


def _holds(span: Span, path: str, line: int) -> bool:
    return span.path == path and span.first_line <= line <= span.last_line


def _bare(definition: Definition) -> str:
    """Give a definition's text without its layout and its lines of comment."""
    return "".join(places.COMMENT.sub("", definition.text).split())
