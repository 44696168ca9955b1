"""Turns createReactAgent workers into createAgent, where that is provably the same."""

from collections.abc import Iterator

from tree_sitter import Node

from codemods.knowledge.codes.upgrade import REACT_WORKER_LEFT, VERSIONS_KEPT
from codemods.model.findings import Finding
from codemods.model.sites import Site
from codemods.typescript.calls import Call, worker_makers
from codemods.typescript.editing.lists import (
    Item,
    inner_comments,
    put_together,
    renamed,
    take_apart,
)
from codemods.typescript.kinds import ends_after_spread, is_list, is_text
from codemods.typescript.project import Expr, Project
from codemods.typescript.scopes import binding_of
from codemods.typescript.supervisor.features import may_reach
from codemods.typescript.supervisor.files import File, Files
from codemods.typescript.syntax import (
    FUNCTIONS,
    arguments,
    callee,
    enclosing,
    entry_name,
    entry_value,
    field,
    member_name,
    member_of,
    outermost,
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
    "checkpointer": "checkpointer",
    "checkpointSaver": "checkpointer",
    "store": "store",
}
# What may be read of a worker without meeting the names of its nodes.
SHAPELESS = ("name", "description", "invoke", "batch")
BINDING = (".bind(", ".bindTools(", ".withConfig(", ".withFallbacks(", ".withRetry(", ".pipe(")
TEMPLATES = ("PromptTemplate", "RunnableLambda", "/hub")
RENAMED = "the node `agent` would be named `model_request`"
REMEDY = "Move it to `createAgent` by hand, and compare the two with `migrate check`."


def convert_workers(
    values: Values, files: Files, teams: list[tuple[Site, Call]]
) -> Iterator[Finding]:
    """Run this before the supervisors are rewritten: a worker may stand inside one's call."""
    members: dict[Expr, list[Site]] = {}
    for site, call in teams:
        agents = call.value("agents")
        for worker in values.elements(agents) if agents else []:
            for maker in worker_makers(values, worker):
                if values.project.called(maker) == "createReactAgent":
                    members.setdefault(maker, []).append(site)
    for maker, sites in members.items():
        is_held = any(c.code == VERSIONS_KEPT for site in sites for c in site.couplings)
        if is_held or not any(site.target for site in sites):
            continue
        why = _call_differs(values, maker) or _use_differs(values, maker) or _site_differs(sites)
        if why:
            message = f"This worker stays on `createReactAgent`, which still works: {why}."
            yield REACT_WORKER_LEFT.at(maker.location, message, remedy=REMEDY)
        else:
            _convert(files.of(maker.source), maker.node, may_reach(values, "returnDirect", maker))


def _site_differs(sites: list[Site]) -> str:
    for site in sites:
        if site.reads_inner_nodes:
            return f"a reader of its supervisor names a node inside it, and {RENAMED}"
        if site.target != "tools":
            return f"its supervisor keeps its nodes ({site.reason.rstrip('.')}), and {RENAMED}"
        # `migrate threads` converts only Python's.
        if site.threads_stored_at:
            return f"{site.threads_stored_at} stores threads, in which {RENAMED}"
    return ""


def _use_differs(values: Values, maker: Expr) -> str:
    project = values.project
    if maker.source.path in project.unreadable:
        return "its file has a syntax error"
    holder = outermost(maker.node).parent
    returns = holder and holder.type in ("return_statement", "arrow_function")
    function = enclosing(maker.node, FUNCTIONS) if returns else None
    is_typed = field(function, "return_type") or field(holder, "type")
    if is_typed or (maker.source.typed and holder and holder.type == "assignment_expression"):
        return "it is given a declared type, which that of `createAgent` differs from"
    for made in values.calls_of(maker.at(function)) if function else [maker]:
        declarator = outermost(made.node).parent
        declarator = (
            declarator.parent
            if declarator and declarator.type == "await_expression"
            else declarator
        )
        name = field(declarator, "name") if declarator and "declarator" in declarator.type else None
        binding = binding_of(made.source, name) if name else None
        for use in project.references(binding) if binding else [made]:
            member = member_of(use.node)
            if member and member_name(member) not in SHAPELESS:
                return f"{use.location} reads its `{member_name(member)}`, where {RENAMED}"
        file_name = made.source.path.rpartition("/")[2]
        entry = f"{file_name}:{text(name)}".encode()
        if name and (served := project.tree.containing([entry], ("langgraph.json",))):
            return f"{served[0]} serves it, and {RENAMED}"
    return ""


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
    if not (model and tools):
        return "its options are not written out"
    models = [one for one in values.candidates(model) if not _is_plain_model(project, one)]
    if source := _source(project, models, BINDING):
        return f"its model {source}, and `createAgent` takes none with tools or settings bound"
    if source := _source(project, [] if is_list(project, tools) else [tools], ("ToolNode",)):
        return f"its tools {source}, and `createAgent` takes no `ToolNode`"
    behind = values.nodes_behind([tools], lambda _: False)
    names = (string_value(entry_value(e.node)) for e in behind if entry_name(e.node) == "name")
    if any(name and name.startswith("extract-") for name in names):
        return "one of its tools has a name that `createAgent` reserves"
    if maker.source.typed and ends_after_spread(tools.node):
        return "the types of `createAgent` reject a tool that follows a spread"
    if prompt and string_value(prompt.node) == "":
        return "its prompt is empty, and `createAgent` would not send it"
    prompts = values.candidates(prompt) if prompt and not is_text(project, prompt) else []
    if source := _source(project, [p for p in prompts if not is_text(project, p)], TEMPLATES):
        return f"its prompt {source}, and `createAgent` takes only text"
    return ""


def _is_plain_model(project: Project, model: Expr) -> bool:
    is_new = model.node.type == "new_expression"
    return is_new and (project.called(model) or "").startswith(("Chat", "AzureChat"))


def _source(project: Project, doubtful: list[Expr], makers: tuple[str, ...]) -> str:
    """A value that cannot be followed counts if the project makes one of the wrong kind at all."""
    for value in doubtful:
        if value.node.type in FUNCTIONS:
            return f"is the function at {value.location}"
    naming = set(project.mentioning("langchain")) if doubtful else set()
    paths = [path for path in project.mentioning(*makers) if path in naming] if naming else []
    return f"can be made in {paths[0]}" if paths else ""


def _convert(file: File, call: Node, may_return_direct: bool) -> None:
    editor, style = file.editor, file.editor.style
    near = callee(call) or call
    layout = take_apart(editor, arguments(call)[0])
    entries = [
        item.with_code(renamed(editor, entry, KEYS[entry_name(entry) or ""])).with_comments_of(
            inner_comments(editor, entry)
        )
        for entry, item in layout.items.items()
    ]
    middleware = ["alwaysReturnDirect"] * may_return_direct + ["workerMiddleware"]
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
