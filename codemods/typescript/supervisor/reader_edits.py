"""Edits the code that reads a supervisor: wraps its streams, renames nodes, and leaves markers."""

import json

from codemods.knowledge.markers import marker_text, readers_to_mark
from codemods.model.files import SCRIPT_ENDINGS
from codemods.model.options import Options
from codemods.model.sites import Coupling, Site, Wrap
from codemods.typescript.supervisor.files import Files
from codemods.typescript.syntax import decode, encode


def edit_readers(files: Files, sites: list[Site], options: Options) -> None:
    """Make each edit once, however many supervisors ask for it."""
    for site in sites:
        for coupling in readers_to_mark(site, options):
            _mark(files, coupling)
    for wrap in dict.fromkeys(wrap for site in sites for wrap in site.wraps):
        _wrap(files, wrap)
    for rename in dict.fromkeys(rename for site in sites for rename in site.renames):
        if source := files.project.source(rename.location.path):
            files.of(source).editor.splice(rename.start, rename.end, rename.text)


def _mark(files: Files, coupling: Coupling) -> None:
    at = coupling.location
    if not at.path.endswith(SCRIPT_ENDINGS):
        return
    source = files.project.source(at.path)
    if source is None or source.error_line:
        return
    line = decode(source.data.split(b"\n")[at.line - 1])
    point = (at.line - 1, len(encode(line[: at.column - 1])))
    if node := source.root.named_descendant_for_point_range(point, point):
        files.of(source).editor.comment_above(node, marker_text(coupling))


def _wrap(files: Files, wrap: Wrap) -> None:
    """Turn `graph` into `byAgent(graph, { ... })`."""
    source = files.project.source(wrap.location.path)
    graph = source and source.root.named_descendant_for_byte_range(wrap.start, wrap.end)
    assert source and graph
    file, settings = files.of(source), []
    if wrap.supervisor_name != "supervisor":
        settings.append(f"name: {json.dumps(wrap.supervisor_name, ensure_ascii=False)}")
    settings += [f"{flag}: true" for flag in wrap.flags]
    closing = ")"
    if settings:
        padding = file.editor.style.padding
        closing = f", {{{padding}{', '.join(settings)}{padding}}})"
    file.editor.splice(wrap.start, wrap.start, f"{file.helper('byAgent', graph)}(")
    file.editor.splice(wrap.end, wrap.end, closing)
