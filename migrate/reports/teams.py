"""Each supervisor as a tree of its workers, and the patterns that stay."""

from collections.abc import Sequence

from codemods.model.findings import Location
from codemods.model.sites import Neighbour, Site, Worker
from migrate.reports.output import Output, Span

MAX_VALUE_LENGTH = 48
TARGET_STYLES = {"tools": "bold green", "graph": "bold blue", None: "bold red"}


class TeamPrinter:
    def __init__(self, output: Output, sites: Sequence[Site]) -> None:
        self._output = output
        self._sites = sites
        self._undrawn = {site.location: site for site in sites}
        self._strokes = ("├── ", "└── ", "│   ") if output.is_unicode else ("|-- ", "`-- ", "|   ")

    def print_all(self) -> None:
        nested = {worker.team for site in self._sites for worker in site.workers}
        for site in sorted(self._sites, key=lambda site: site.location in nested):
            if site.location in self._undrawn:
                self._output.section()
                self._print_team(site, lead="", indent="")

    def _print_team(self, site: Site, lead: str, indent: str, role: str | None = None) -> None:
        del self._undrawn[site.location]
        middle, last, upright = self._strokes
        name = role or site.supervisor_name or "supervisor"
        self._output.line((name, "bold"), f" at {site.location}", lead=lead, hang=indent)
        inside = indent + (upright if site.workers else "    ")
        self._print_detail("target:  ", inside, *outcome(site))
        if site.options:
            options = ", ".join(f"{key}={_brief(value)}" for key, value in site.options.items())
            self._print_detail("options: ", inside, options)
        for number, worker in enumerate(site.workers, 1):
            stroke, below = (last, "    ") if number == len(site.workers) else (middle, upright)
            if worker.team in self._undrawn:
                team = self._undrawn[worker.team]
                self._print_team(team, indent + stroke, indent + below, _title(worker))
            else:
                spans = (_title(worker), (_aside(worker), "dim"))
                self._output.line(*spans, lead=indent + stroke, hang=indent + below)

    def _print_detail(self, name: str, indent: str, *spans: Span) -> None:
        self._output.line(*spans, lead=indent + name, hang=indent + " " * len(name))


def outcome(site: Site) -> tuple[Span, ...]:
    return (site.target or "none", TARGET_STYLES[site.target]), f" ({site.reason.rstrip('.')})"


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


def _title(worker: Worker) -> str:
    return worker.name or _brief(worker.expression)


def _aside(worker: Worker) -> str:
    if worker.team:
        return f" (the team at {worker.team})"
    return "" if worker.name else " (named at run time)"


def _brief(code: str) -> str:
    flat = " ".join(code.split())
    return flat if len(flat) <= MAX_VALUE_LENGTH else f"{flat[: MAX_VALUE_LENGTH - 3]}..."
