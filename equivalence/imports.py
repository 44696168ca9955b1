"""How a side's files import each other. The caller knows: the engine resolves no imports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Served:
    """A graph that a server's settings name."""

    id: str
    path: str
    variable: str
    settings: str
    """The file that names it, such as langgraph.json."""


class Imports(Protocol):
    """Paths start from the side's folder, with forward slashes."""

    def imports(self, file: str) -> Sequence[str]:
        """List the project's files that `file` imports directly."""

    def importers(self, file: str) -> Sequence[str]:
        """List the project's files that import `file` directly."""

    def is_own(self, file: str, module: str) -> bool:
        """Whether a module, as an import in `file` spells it, is the project's and no package's."""

    def served(self) -> Sequence[Served]:
        """List the graphs that a server loads."""
