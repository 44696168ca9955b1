"""TypeScript and JavaScript apps."""

from pathlib import Path

from equivalence.discovery.node.launcher import launch
from equivalence.discovery.node.project import SUFFIXES, Project
from equivalence.language import Language, Site


def _find_sites(folder: Path) -> list[Site]:
    # Imported here, so that checking a Python app never loads the parser.
    from equivalence.discovery.node.sites import find_sites

    return find_sites(folder)


NODE = Language("typescript", SUFFIXES, _find_sites, launch, Project)
