"""The languages that can be checked."""

from equivalence.discovery.loading import parse_entry, site_for
from equivalence.discovery.node import NODE
from equivalence.discovery.python_sites import PYTHON
from equivalence.language import Language, Site
from equivalence.settings import Settings, Side


def languages() -> tuple[Language, ...]:
    return PYTHON, NODE


def sites_of(language: Language, side: Side, settings: Settings) -> list[Site]:
    """List the entry points that the settings give for this language, or else the sites found."""
    if not settings.entry:
        return language.find_sites(side)
    entries = map(parse_entry, settings.entry)
    return [site_for(entry) for entry in entries if _language_of(entry.file) is language]


def _language_of(file: str) -> Language:
    return next((one for one in languages() if file.endswith(one.suffixes)), PYTHON)
