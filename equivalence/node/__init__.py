"""TypeScript and JavaScript apps. The `.mjs` files here are the probe that Node runs."""

from pathlib import Path

from equivalence.language import Language, Site
from equivalence.node.launcher import launch
from equivalence.node.project import SUFFIXES


def _find_sites(folder: Path) -> list[Site]:
    # Imported here, so that checking a Python app never loads the parser.
    from equivalence.node.sites import find_sites

    return find_sites(folder)


NODE = Language("typescript", SUFFIXES, _find_sites, launch)
