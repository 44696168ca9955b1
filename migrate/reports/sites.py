"""One line for each supervisor, and the other patterns, which stay."""

from collections.abc import Sequence

from codemods.model.findings import Location
from codemods.model.forms import Form
from codemods.model.sites import Neighbour, Site
from migrate.reports.output import Output
from migrate.reports.text import counted

TARGET_STYLES = {"tools": "bold green", "graph": "bold blue", None: "bold red"}
FORM_WORDS = {
    Form.PRIVATE: "tools",
    Form.KEEP: "tools, with keep=",
    Form.BY_AGENT: "tools, with keep= and by_agent",
    Form.GRAPH: "graph",
}


def print_sites(output: Output, sites: Sequence[Site]) -> None:
    if sites:
        output.section((counted(len(sites), "supervisor"), "bold"))
    for site in sites:
        print_site(output, site)


def print_site(output: Output, site: Site) -> None:
    form = (_form(site), TARGET_STYLES[site.target])
    output.line(f"{site.location}: ", form, f" ({site.reason.rstrip('.')})", lead="  ", hang="    ")


def _form(site: Site) -> str:
    if site.wanted is None:
        return "left"
    words = FORM_WORDS[site.wanted]
    if site.changes:
        return words
    return "already a graph" if site.wanted is Form.GRAPH else f"already {words}"


def print_neighbours(output: Output, neighbours: Sequence[Neighbour]) -> None:
    if not neighbours:
        return
    output.section(("Other patterns, which stay as they are", "bold"))
    alike: dict[tuple[str, str], list[Location]] = {}
    for neighbour in neighbours:
        alike.setdefault((neighbour.kind, neighbour.reason), []).append(neighbour.location)
    for (kind, reason), locations in alike.items():
        output.line((kind, "cyan"), f" at {', '.join(map(str, locations))}", lead="  ")
        output.line(reason, lead="    ")
