"""TypeScript and JavaScript apps."""

from equivalence.discovery.node.launcher import launch
from equivalence.discovery.node.project import SUFFIXES, ScriptFiles
from equivalence.language import Language, Site
from equivalence.settings import Side


def _find_sites(side: Side) -> list[Site]:
    # Imported here, so that checking a Python app never loads the parser.
    from equivalence.discovery.node.sites import find_sites

    return find_sites(side)


NODE = Language("typescript", SUFFIXES, _find_sites, launch, ScriptFiles)
