"""Finds the files that make a web app or a page around the supervisors."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from equivalence.discovery.sources import TEST_FILE
from equivalence.language import SourceFiles

Kind = Literal["app", "django", "handlers", "page"]
MAKES_APP = re.compile(
    rb"^(?![ \t]*(?:#|//|\*)).*"
    rb"(?:\b(?:FastAPI|Starlette|Flask|express|[Ff]astify|createServer)|[\"'](?:express|fastify)[\"']\))\(",
    re.MULTILINE,
)
ADDS_ROUTES = re.compile(
    rb"^\s*(?:from|import) (?:fastapi|starlette|flask)\b|[\"'](?:express|fastify)[\"']"
    rb"|^\s*@\w+\.(?:get|post|route)\(|\.(?:include_router|register_blueprint|listen)\(",
    re.MULTILINE,
)
DJANGO_ROUTES = re.compile(rb"^urlpatterns\b", re.MULTILINE)
STREAMLIT = re.compile(rb"^\s*(?:import|from) streamlit\b", re.MULTILINE)
# Next.js finds a handler by the path of its file.
HANDLER_FILE = re.compile(
    r"(?P<root>(?:.*/)?(?:app|pages(?=/api/)))/"
    r"(?:(?<=app/)(?:.*/)?route|(?<=pages/).*)\.[cm]?[jt]sx?"
)


@dataclass(frozen=True)
class Door:
    """One web app or page, and how the probe opens it."""

    name: str
    kind: Kind
    files: tuple[str, ...]
    """What to import, in this order."""


def doors_among(users: Sequence[str], project: SourceFiles) -> list[Door]:
    """Find the doors. `users` are the files that import a supervisor, directly or not."""
    sources = [file for file in users if not file.endswith(".ipynb")]
    return [
        *_apps(sources, project),
        *_django_projects(sources, project),
        *_handler_folders(sources),
        *_pages(sources, project),
    ]


def _apps(users: Sequence[str], project: SourceFiles) -> list[Door]:
    """Find where apps are made. Routes may be added in other files, which import the app."""
    with_routes = [file for file in users if ADDS_ROUTES.search(project.sources[file])]
    makers = [file for file in users if MAKES_APP.search(project.sources[file])]
    if makers or not with_routes:
        return [
            Door(file, "app", (file, *_importing(file, with_routes, project))) for file in makers
        ]
    doors = []
    for file, source in project.sources.items():
        if MAKES_APP.search(source) and not (TEST_FILE.search(file) or file.endswith(".ipynb")):
            doors.append(Door(file, "app", (file, *_importing(file, with_routes, project))))
    # An app that no file of routes imports may still find them by itself, as plug-ins.
    return [door for door in doors if door.files[1:]] or doors[:1]


def _importing(file: str, candidates: Sequence[str], project: SourceFiles) -> list[str]:
    return [importer for importer in project.importers(file) if importer in candidates]


def _django_projects(users: Sequence[str], project: SourceFiles) -> list[Door]:
    managers = [file for file in project.sources if posixpath.basename(file) == "manage.py"]
    urls = [file for file in users if DJANGO_ROUTES.search(project.sources[file])]
    doors = []
    for manager in managers:
        folder = manager.removesuffix("manage.py")
        if own := tuple(file for file in urls if file.startswith(folder)):
            doors.append(Door(manager, "django", own))
    return doors


def _handler_folders(users: Sequence[str]) -> list[Door]:
    by_folder: dict[str, list[str]] = {}
    for file in users:
        if found := HANDLER_FILE.fullmatch(file):
            by_folder.setdefault(found["root"], []).append(file)
    return [Door(folder, "handlers", tuple(files)) for folder, files in by_folder.items()]


def _pages(users: Sequence[str], project: SourceFiles) -> list[Door]:
    """Find Streamlit's pages: the files that use it, less the parts that a page imports."""
    files = [file for file in users if STREAMLIT.search(project.sources[file])]
    return [Door(file, "page", (file,)) for file in files if not _importing(file, files, project)]
