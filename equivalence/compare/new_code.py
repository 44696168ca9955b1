"""Answers what a comparison needs to know about the new side's source."""

from dataclasses import dataclass
from pathlib import Path

from equivalence.analysis import Analysis
from equivalence.discovery.sources import defines_function, reached_from
from equivalence.probes.python.syntax import top_level_holders, tree_of


@dataclass(frozen=True)
class NewCode:
    """The new side's files. Without an analysis, no helper is recognised."""

    folder: Path
    analysis: Analysis | None = None

    def has_own_function(self, function: str) -> bool:
        """Whether `file:name` is still written there, and is not part of a helper."""
        if not defines_function(self.folder, function):
            return False
        file, _, name = function.partition(":")
        helpers = self.analysis.helpers(file) if self.analysis else {}
        if not helpers:
            return True
        holders = top_level_holders(tree_of(str(self.folder / file)), name.partition(".")[0])
        return not holders <= helpers.keys()

    def is_helper(self, supervisor_file: str, name: str) -> bool:
        """Whether a supervisor's file has, or imports, an unedited helper of this name.

        In TypeScript, the middleware `Example` is made by a helper named `example`.
        """
        analysis = self.analysis
        if analysis is None:
            return False
        imported = reached_from(supervisor_file, lambda file: analysis.imports("new", file))
        return any(
            helper.lower() == name.lower() and not is_edited
            for file in (supervisor_file, *imported)
            for helper, is_edited in analysis.helpers(file).items()
        )
