"""What the user asked of a migration."""

from dataclasses import dataclass
from typing import Literal

from codemods.model.findings import Location

RULES = {
    "supervisor": "rewrite supervisors, and the other names imported from the library",
    "react-workers": "turn create_react_agent into create_agent where that is the same",
    "moved-imports": "follow the imports that LangChain 1.x moved",
    "deprecations": "rewrite what LangGraph 1.x warns about, and name what must stay",
    "changed-defaults": "keep or report the defaults that LangGraph 1.x changed",
    "manifests": "drop the library from manifests, and lift the pins that block the new code",
}


@dataclass(frozen=True)
class Options:
    target: Literal["auto", "tools", "graph"] = "auto"
    context: Literal["conversation", "task"] = "conversation"
    # Whether workers that become tools leave their own messages in the conversation.
    keep: Literal["auto", "on", "off"] = "auto"
    rules: frozenset[str] = frozenset(RULES)
    # Files and folders whose supervisors to migrate; empty means all. Readers are sought anywhere.
    selected: tuple[str, ...] = ()
    # Supervisors to leave as they are. Any choice must leave a working project.
    declined: frozenset[Location] = frozenset()
    # Take each migrated supervisor to the smallest form that is safe.
    simplify: bool = False
    # Take `keep=` from those that have it. The flag `--keep off` does; the setting doesn't.
    drops_keep: bool = False
    # Report on the supervisors that have tools already, even if they stay as they are.
    lists_migrated: bool = False
    # List even those that have the plain pattern, and so need nothing more.
    lists_plain: bool = False
    # Recognising swarms and routers parses more files, and only `scan` shows them.
    find_neighbours: bool = False

    def attempts(self, site: Location) -> bool:
        """Whether the supervisor at this place may be rewritten."""
        return "supervisor" in self.rules and site not in self.declined

    def selects(self, path: str) -> bool:
        return not self.selected or any(
            path == chosen or path.startswith(f"{chosen}/") for chosen in self.selected
        )
