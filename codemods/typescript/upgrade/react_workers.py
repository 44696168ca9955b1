"""The rule `react-workers`: createReactAgent becomes createAgent where that is the same.

It covers every call in an upgraded package, whether or not that makes a supervisor's worker.
"""

from collections.abc import Callable, Iterator, Mapping

from tree_sitter import Node

from codemods.knowledge.codes.upgrade import REACT_WORKER_LEFT
from codemods.model.agents import AgentSite, AgentUse
from codemods.model.files import holds_helpers
from codemods.model.findings import Finding, Location
from codemods.model.options import Options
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
from codemods.typescript.links import links
from codemods.typescript.project import Expr, ScriptCodebase
from codemods.typescript.supervisor.features import may_reach
from codemods.typescript.supervisor.files import File, Files
from codemods.typescript.syntax import (
    FUNCTIONS,
    Script,
    arguments,
    call_of,
    callee,
    enclosing,
    entry_name,
    entry_value,
    field,
    outermost,
    parts,
    string_value,
    text,
)
from codemods.typescript.upgrade.workspaces import Workspaces
from codemods.typescript.values import Values

FUNCTION = "createReactAgent"
# Its options that createAgent has too, with their names there.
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
BINDING = (".bind(", ".bindTools(", ".withConfig(", ".withFallbacks(", ".withRetry(", ".pipe(")
TEMPLATES = ("PromptTemplate", "RunnableLambda", "/hub")
REMEDY = "Move it to `createAgent` by hand, and compare the two with `migrate check`."


# Runs the flow analysis on these calls.
AnalyseAgents = Callable[[Mapping[Expr, AgentSite]], dict[Expr, AgentUse]]


def convert_agents(
    values: Values,
    files: Files,
    teams: list[tuple[Site, Call]],
    options: Options,
    analyse: AnalyseAgents,
) -> Iterator[Finding]:
    """Convert the agents of the upgraded packages, and yield a finding for each that must stay.

    Run this before the supervisors are rewritten: a worker may stand inside one's call.
    """
    upgraded = [(s, call) for s, call in teams if s.target and not files.holds(s.location.path)]
    candidates = {}
    for maker, supervisors in _find(values, upgraded, options).items():
        if reason := _call_differs(values, maker) or _type_differs(values.project, maker):
            yield _stays(maker, reason)
        elif options.context == "task":
            yield _stays(
                maker, "it needs `workerMiddleware`, and `--context task` writes no helpers"
            )
        else:
            candidates[maker] = AgentSite(maker.location, supervisors)
    uses = analyse(candidates) if candidates else {}
    # From the end, so that a call inside another is written first.
    for maker in sorted(candidates, key=lambda maker: maker.location, reverse=True):
        if reason := uses[maker].objection:
            yield _stays(maker, reason)
        else:
            _convert(files.of(maker.source), maker.node, may_reach(values, "returnDirect", maker))


def _find(
    values: Values, teams: list[tuple[Site, Call]], options: Options
) -> dict[Expr, list[Location]]:
    """Find each call of createReactAgent, with the supervisors that it works for."""
    project, workspaces = values.project, Workspaces(values.project.packages)
    found: dict[Expr, list[Location]] = {}
    for site, call in teams:
        agents = call.value("agents")
        for worker in values.elements(agents) if agents else []:
            for maker in worker_makers(values, worker):
                if project.called(maker) == FUNCTION:
                    found.setdefault(maker, []).append(site.location)
    owners = {workspaces.owner(path) for path in {site.location.path for site, _ in teams}}
    for path in project.mentioning(FUNCTION) if teams else ():
        is_ours = options.selects(path) and workspaces.owner(path) in owners
        source = project.source(path) if is_ours and not holds_helpers(project.tree, path) else None
        for maker in _calls_in(project, source) if source else ():
            found.setdefault(maker, [])
    return found


def _calls_in(project: ScriptCodebase, source: Script) -> Iterator[Expr]:
    names = {
        FUNCTION,
        *(text(link.local) for link in source.derived(links) if link.name == FUNCTION),
    }
    for name in sorted(filter(None, names)):
        for word in source.words(name):
            function = word.parent if field(word.parent, "property") == word else word
            call = call_of(function) if function else None
            if call and project.called(Expr(source, call)) == FUNCTION:
                yield Expr(source, call)


def _stays(maker: Expr, reason: str) -> Finding:
    message = f"This agent stays on the deprecated `createReactAgent`: {reason}."
    return REACT_WORKER_LEFT.at(maker.location, message, remedy=REMEDY)


def _type_differs(project: ScriptCodebase, maker: Expr) -> str:
    """Say so if the code around the call would not compile with `createAgent`, or be edited."""
    if maker.source.path in project.unreadable:
        return "its file has a syntax error"
    holder = outermost(maker.node).parent
    if holder is None:
        return ""
    is_returned = holder.type in ("return_statement", "arrow_function")
    function = enclosing(maker.node, FUNCTIONS) if is_returned else None
    is_declared = field(function, "return_type") or field(holder, "type")
    is_assigned = maker.source.typed and holder.type == "assignment_expression"
    if is_declared or is_assigned:
        return "it is given a declared type, which that of `createAgent` differs from"
    return ""


def _call_differs(values: Values, maker: Expr) -> str:
    """Say which option createAgent would treat differently, if any."""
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


def _is_plain_model(project: ScriptCodebase, model: Expr) -> bool:
    is_new = model.node.type == "new_expression"
    return is_new and (project.called(model) or "").startswith(("Chat", "AzureChat"))


def _source(project: ScriptCodebase, doubtful: list[Expr], makers: tuple[str, ...]) -> str:
    """Say where a value of the wrong kind comes from, if one of these may be one.

    A value that cannot be followed counts if one of `makers` shows that the project makes one.
    """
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
