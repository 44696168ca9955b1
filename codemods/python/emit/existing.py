"""The helpers that a file has from an earlier run, and whether more can be added to them."""

import ast
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from codemods.knowledge.helpers import HELPERS_VERSION, Helper
from codemods.python.editing.style import Style
from codemods.python.emit.features import Feature
from codemods.python.emit.parts import Part, closure, helper_names, module_of, part_of
from codemods.python.emit.written import defined_name, helpers_in, words_in
from codemods.python.project import PythonCodebase
from codemods.python.source import Module

# An argument of a helper, and the feature that provides it.
_FEATURE_OF_ARGUMENT = {
    ("subagent_tool", "keep"): Feature.KEEP,
    ("subagent_tool", "name"): Feature.TOOL_OPTIONS,
    ("subagent_tool", "prefix"): Feature.TOOL_OPTIONS,
    ("subagent_tool", "state"): Feature.TOOL_OPTIONS,
    ("subagent_tool", "handoff_messages"): Feature.HIDDEN_CALLS,
    ("react_supervisor", "tool_node"): Feature.REACT_OPTIONS,
}
# A word that shows a feature, and the helpers that have held it in some release.
_TELLTALES = {
    Feature.REMOTE_AGENTS: ("RemoteGraph", ("_config_for", "_config", "_with_own_thread")),
    Feature.BOUND_MODEL: ("_has_bound_tools", ("_with_parallel_setting", "SupervisorMiddleware")),
    Feature.COMPILED_LATER: ("get_config", ("_pass_limit_on", "SupervisorMiddleware")),
    Feature.CLAUDE: ("_without_signed_thinking", ("_conversation_for",)),
    Feature.CUSTOM_AGENTS: ("add_messages", ("_added_messages",)),
    Feature.OWN_LIMITS: ("_config_for", ("_run_config",)),
    Feature.PARALLEL_CALLS: ("__init__", ("SupervisorMiddleware",)),
    Feature.RECORDED_ANSWERS: ("model_dump", ("_result",)),
    Feature.WRITTEN_REQUESTS: ("'__task'", ("_conversation_for",)),
    Feature.LIMIT_OF_25: ("'25'", ("RECURSION_LIMIT",)),
    Feature.REWRITES: ("'messages'", ("_rewritten_messages", "_Subagent")),
    Feature.UNHANDLED_ARGUMENTS: (
        "ToolInvocationError",
        ("_marked_as_agent_failure", "subagent_tool", "_Subagent"),
    ),
}
# The first release stored other things in a thread than today's helpers of these names read,
# and its `task_tool` had another argument.
_CHANGED_SINCE_FIRST_RELEASE = frozenset(
    {"EndOnForward", "InlineAgentNames", "ModelInput", "PostModelHook", "PreModelHook"}
    | {"task_tool", "with_subagents"}
)


class ExistingHelpers:
    """A file's helpers from an earlier run.

    Adding to an older release's helpers replaces them all, since they work together.
    """

    def __init__(self, module: Module) -> None:
        self._module = module
        self.written = helpers_in(module)
        self.is_current = self.written.version == HELPERS_VERSION or not self.written

    @property
    def is_wholly_ours(self) -> bool:
        """Whether the file is a helper module that holds none of the owner's work."""
        written = self.written
        is_untouched = all(helper.is_untouched for helper in written.helpers)
        return written.is_helper_module and is_untouched and not written.has_own_code

    def can_be_added_to(self, project: PythonCodebase) -> bool:
        written = self.written
        if self.is_current:
            return True
        if (written.version or 0) > HELPERS_VERSION or (
            written.is_helper_module and written.has_own_code
        ):
            return False
        if not all(helper.is_untouched for helper in written.helpers):
            return False
        return self._todays_helpers_serve([self._module, *project.importers(self._module.path)])

    def _todays_helpers_serve(self, users: list[Module]) -> bool:
        """Tell whether the code that uses an older release's helpers works with today's."""
        words = {word for user in users for word in self._words_of_the_owner(user)}
        private = {h.local_name for h in self.written.helpers if h.name not in self.public_names}
        if words & (private - {helper.local_name for helper in self.kept_as_they_are}):
            return False
        if self.written.version != 1:
            return True
        return "handoff_messages" not in words and not (
            self.public_names & _CHANGED_SINCE_FIRST_RELEASE
        )

    def _words_of_the_owner(self, user: Module) -> set[str]:
        """Return the names and keywords in a file, outside our helpers."""
        statements = [s for s in user.tree.body if s not in self._statements.values()]
        return {word for statement in statements for word in words_in(user, statement)}

    @cached_property
    def public_names(self) -> frozenset[str]:
        """The helpers that the app may call, and that today's templates define."""
        names = {helper.name for helper in self.written.helpers}
        kept = {helper.name for helper in self.kept_as_they_are}
        return frozenset(n for n in names - kept if n in helper_names() and not n.startswith("_"))

    @cached_property
    def kept_as_they_are(self) -> list[Helper]:
        """An older `by_agent` served more kinds of stream than today's, so it stays."""
        if self.is_current:
            return []
        by_agent = [h.local_name for h in self.written.helpers if h.name == "by_agent"]
        return self.written.needed_by(by_agent)

    @cached_property
    def features(self) -> frozenset[Feature]:
        """What these helpers can do, which those that replace them must do too."""
        found = set()
        for (name, argument), feature in _FEATURE_OF_ARGUMENT.items():
            function = self._statements.get(name)
            arguments = function.args.kwonlyargs if isinstance(function, ast.FunctionDef) else []
            if argument in [parameter.arg for parameter in arguments]:
                found.add(feature)
        for feature, (word, holders) in _TELLTALES.items():
            statements = [self._statements[name] for name in holders if name in self._statements]
            if any(word in words_in(self._module, statement) for statement in statements):
                found.add(feature)
        if not self.is_current:  # The older helpers did these for every app.
            found |= {Feature.CLAUDE, Feature.CUSTOM_AGENTS, Feature.OWN_LIMITS}
        if "_edited" in self._statements:
            found.add(Feature.REWRITES)
        if self.written.version == 1:  # It had every argument. No call gives this one.
            found.discard(Feature.HIDDEN_CALLS)
        return frozenset(found)

    def parts_with(self, names: Collection[str], features: Collection[Feature]) -> list[Part]:
        """Return today's parts for all that the file has, and for these names and features."""
        kept = {helper.name for helper in self.kept_as_they_are}
        added = set(features)
        if "RECURSION_LIMIT" in self._statements:  # Earlier sites go on with the limit they have.
            added.discard(Feature.LIMIT_OF_25)
        return closure((self.public_names | set(names)) - kept, self.features | added)

    def module_of(self, parts: list[Part], kept: list[Helper]) -> bytes:
        """Write the whole module again, with these parts and then the `kept` helpers."""
        style = Style.of(self._module)
        for helper in kept:
            part = part_of(self._module, self._statements[helper.name])
            plain_text = part.text.replace(style.newline, "\n").replace(style.indent, "    ")
            parts = [*parts, replace(part, text=plain_text, mentions=())]
        return module_of(parts, style)

    @cached_property
    def _statements(self) -> dict[str, ast.stmt]:
        """Each helper's definition, by our name for it."""
        by_local_name = {defined_name(statement): statement for statement in self._module.tree.body}
        return {helper.name: by_local_name[helper.local_name] for helper in self.written.helpers}


def rewritten_module(module: Module, names: Collection[str], keep: bool) -> bytes | None:
    """Write a helper module again with only these helpers, and with `keep=` only if asked.

    Returns None where that would lose the owner's work, or change what an older helper does.
    """
    existing = ExistingHelpers(module)
    kept = existing.kept_as_they_are if "by_agent" in names else []
    wanted = set(names) - {helper.name for helper in kept}
    if not (existing.is_wholly_ours and wanted and wanted <= existing.public_names):
        return None
    if existing.written.version == 1:  # It had no `keep=`.
        return None
    features = existing.features if keep else existing.features - {Feature.KEEP}
    return existing.module_of(closure(wanted, features), kept)
