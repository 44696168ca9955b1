"""Turns createReactAgent workers into createAgent, where that is provably the same."""

from collections.abc import Iterator

from tree_sitter import Node

from codemods.knowledge.codes import sites as site_codes
from codemods.knowledge.codes.typescript import VERSIONS_KEPT
from codemods.knowledge.codes.upgrade import REACT_WORKER_LEFT
from codemods.model.findings import Finding
from codemods.model.sites import Site
from codemods.typescript.calls import Call, worker_makers
from codemods.typescript.couplings.makers import extraction_tool
from codemods.typescript.editing.lists import (
    Item,
    inner_comments,
    put_together,
    renamed,
    take_apart,
)
from codemods.typescript.kinds import ends_after_spread, is_list, is_text
from codemods.typescript.project import Expr
from codemods.typescript.scopes import binding_of
from codemods.typescript.supervisor.files import File, Files
from codemods.typescript.syntax import (
    arguments,
    callee,
    entry_name,
    entry_value,
    field,
    parts,
    string_value,
    text,
)
from codemods.typescript.values import Values

KEYS = {
    "llm": "model",
    "tools": "tools",
    "prompt": "systemPrompt",
    "name": "name",
    "description": "description",
}
REMEDY = "Move it to `createAgent` by hand, and compare the two with `migrate check`."


def convert_workers(
    values: Values, files: Files, teams: list[tuple[Site, Call]]
) -> Iterator[Finding]:
    """Run this before the supervisors are rewritten: a worker may stand inside one's call."""
    members: dict[Expr, list[tuple[Site, Expr]]] = {}
    for site, call in teams:
        agents = call.value("agents")
        for worker in values.elements(agents) if agents else []:
            for maker in worker_makers(values, worker):
                if values.project.called(maker) == "createReactAgent":
                    members.setdefault(maker, []).append((site, worker))
    for maker, places in members.items():
        sites = [site for site, _ in places]
        is_held = any(c.code == VERSIONS_KEPT for site in sites for c in site.couplings)
        if is_held or not any(site.target for site in sites):
            continue
        workers = {worker for _, worker in places}
        why = (
            _site_differs(sites)
            or _use_differs(values, maker, workers)
            or _call_differs(values, maker)
        )
        if why:
            message = f"This worker stays on `createReactAgent`, which still works: {why}."
            yield REACT_WORKER_LEFT.at(maker.location, message, remedy=REMEDY)
        else:
            _convert(files.of(maker.source), maker.node)


def _site_differs(sites: list[Site]) -> str:
    for site in sites:
        if site.target != "tools" or site.couplings:
            return "its supervisor's readers may know its node `agent`, which would be renamed"
        if any(note.code == site_codes.STORED_THREADS for note in site.tool_notes):
            return "a stored thread may be paused at its node `agent`, which would be renamed"
    return ""


def _use_differs(values: Values, maker: Expr, workers: set[Expr]) -> str:
    project, holder = values.project, maker.node.parent
    if maker.source.path in project.unreadable:
        return "its file has a syntax error"
    if maker in workers:
        return ""
    name = field(holder, "name") if holder and holder.type == "variable_declarator" else None
    binding = binding_of(maker.source, name) if name else None
    if binding is None or field(holder, "type"):
        return "other code may use it too"
    uses = [use for use in project.references(binding) if not _only_exports(use.node)]
    file_name = maker.source.path.rpartition("/")[2].encode()
    is_served = project.tree.containing(
        [file_name + b":" + (binding.name.text or b"")], ("langgraph.json",)
    )
    return "other code uses it too" if is_served or not workers.issuperset(uses) else ""


def _only_exports(use: Node) -> bool:
    return bool(use.parent and use.parent.type in ("export_specifier", "export_statement"))


def _call_differs(values: Values, maker: Expr) -> str:
    given = arguments(maker.node)
    if len(given) != 1 or given[0].type != "object" or field(maker.node, "type_arguments"):
        return "its options are not written out"
    options = {entry_name(entry): maker.at(entry_value(entry)) for entry in parts(given[0])}
    if others := [name for name in options if name not in KEYS]:
        return (
            f"`{others[0]}` works differently" if others[0] else "its options are not written out"
        )
    project = values.project
    model, tools, prompt = options.get("llm"), options.get("tools"), options.get("prompt")
    made = project.definition(model) if model else None
    if not (
        made
        and made.node.type == "new_expression"
        and (project.called(made) or "").startswith(("Chat", "AzureChat"))
    ):
        return "its model may have tools or settings bound"
    if not (tools and is_list(project, tools)) or extraction_tool(values, tools):
        return "its tools may be a `ToolNode`, or have a name that `createAgent` reserves"
    if maker.source.typed and ends_after_spread(tools.node):
        return "the types of `createAgent` reject a tool that follows a spread"
    if prompt and (not is_text(project, prompt) or string_value(prompt.node) == ""):
        return "its prompt may not be text"
    return ""


def _convert(file: File, call: Node) -> None:
    editor, style = file.editor, file.editor.style
    near = callee(call) or call
    layout = take_apart(editor, arguments(call)[0])
    entries = [
        item.with_code(renamed(editor, entry, KEYS[entry_name(entry) or ""])).with_comments_of(
            inner_comments(editor, entry)
        )
        for entry, item in layout.items.items()
    ]
    middleware = ["alwaysReturnDirect"] * file.app_mentions("returnDirect") + ["workerMiddleware"]
    made = ", ".join(f"{file.helper(name, near)}()" for name in middleware)
    entries.append(Item(f"middleware: [{made}]"))
    if not any(text(entry_value(entry)) == "[]" for entry in layout.items):
        # Calls made together then run in one step, as they did.
        entries.append(Item(f"version: {style.quoted('v1')}"))
    room = style.width - call.start_point[1] - len("createAgent().graph;")
    argument = put_together("{}", entries, layout, room, style.padding)
    editor.replace(arguments(call)[0], argument)
    editor.replace(near, file.imports.name("langchain", "createAgent", near))
    editor.splice(call.end_byte - 1, call.end_byte, ").graph")
