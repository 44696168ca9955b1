"""The names and the options by which a reader may know one supervisor."""

import ast
from dataclasses import dataclass

from codemods.python.calls import SupervisorCall, list_elements
from codemods.python.couplings.links import Links
from codemods.python.couplings.search import keeps_full_history
from codemods.python.couplings.usage import last_name
from codemods.python.project import Ref
from codemods.python.values import constant, keyword

_HOOK_OPTIONS = ("pre_model_hook", "post_model_hook", "response_format")


def plain(name: str) -> str:
    """Readers change a name's case and separators before they compare it."""
    return "_".join(name.lower().replace("-", " ").strip(" :|'\"").split())


@dataclass
class Team:
    """Names are `plain`. `workers` takes in the members of nested teams."""

    supervisor: set[str]
    workers: set[str]
    all_names_known: bool
    has_several_workers: bool
    has_own_tools: bool
    own_tools: set[str]
    handoff_prefix: str
    full_history: bool
    has_hook_nodes: bool
    # None if it is known only at run time.
    hands_back: bool | None

    def take_in(self, inner: "Team") -> None:
        self.workers |= inner.workers | (inner.supervisor - self.supervisor)
        self.all_names_known &= inner.all_names_known


def describe_team(links: Links, call: SupervisorCall) -> Team:
    options = call.options
    workers = {worker.name for worker in call.workers if worker.name}
    for maker in (m for worker in call.workers if not worker.name for m in worker.made_by):
        if isinstance(maker.node, ast.Call) and (name := keyword(maker.node, "name")):
            workers |= links.texts(Ref(maker.module, name))[0]
    named = options.get("supervisor_name")
    supervisor = links.texts(named)[0] if named else {"supervisor"}
    prefixes = (
        links.texts(options["handoff_tool_prefix"])[0] if "handoff_tool_prefix" in options else ()
    )
    tools = list_elements(links.project, options["tools"])[0] if "tools" in options else []
    made = {
        last_name(source.node.func)
        for tool in tools
        for source in links.sources(tool)
        if isinstance(source, Ref) and isinstance(source.node, ast.Call)
    }
    return Team(
        supervisor={plain(name) for name in supervisor},
        workers={plain(name) for name in workers},
        all_names_known=call.all_workers_known and call.supervisor_name is not None,
        has_several_workers=len(call.workers) > 1 or not call.all_workers_known,
        has_own_tools=call.open_ended or "tools" in options,
        own_tools={plain(last_name(tool.node)) for tool in tools},
        handoff_prefix=plain(min(prefixes, default="transfer_to_")),
        full_history=call.open_ended or keeps_full_history(links, options.get("output_mode")),
        has_hook_nodes="create_forward_message_tool" in made
        or any(name in options and not _is_none(options[name]) for name in _HOOK_OPTIONS),
        hands_back=_hands_back(links, call),
    )


def _hands_back(links: Links, call: SupervisorCall) -> bool | None:
    for name in ("add_handoff_back_messages", "add_handoff_messages"):
        if (option := call.options.get(name)) and not _is_none(option):
            literal = constant(links.project, option.module, option.node)
            return bool(literal.value) if literal and literal.value is not None else None
    return None if call.open_ended else True


def _is_none(option: Ref) -> bool:
    return isinstance(option.node, ast.Constant) and option.node.value is None
