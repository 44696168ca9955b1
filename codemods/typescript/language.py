"""The TypeScript and JavaScript side of the pipeline."""

from codemods.options import Options
from codemods.plan import SCRIPT_ENDINGS
from codemods.sites import Neighbour, Site
from codemods.workspace import Workspace


class TypeScriptLanguage:
    def __init__(self, workspace: Workspace, options: Options) -> None:
        self._workspace = workspace
        self._options = options

    def find_sites(self) -> list[Site]:
        return []

    def library_users(self) -> list[str]:
        users = self._workspace.tree.containing(
            [b"@langchain/langgraph-supervisor"], SCRIPT_ENDINGS
        )
        return [path for path in users if self._options.selects(path)]

    def find_neighbours(self) -> list[Neighbour]:
        return []

    def rewrite(self, sites: list[Site]) -> None:
        """No site is described yet, so there is nothing to write."""
