"""Decides whether a helper module that is already in the project can take more helpers."""

from codemods.knowledge.helpers import HELPERS_VERSION, SIGNATURE, WrittenHelpers
from codemods.typescript.emit.definitions import PLAIN_TOOL, definitions
from codemods.typescript.emit.written import helpers_in
from codemods.typescript.links import exports, links
from codemods.typescript.project import ScriptCodebase
from codemods.typescript.syntax import Script, text

# Where a package that keeps its versions finds the same names.
IF_HELD = {"@langchain/core/utils/uuid": "uuid"}
_TITLE_OF_VERSION_1 = "// Helpers for running agents as a supervisor's subagents."
# The first release's helpers that are called as today's are.
_SAME_SINCE_VERSION_1 = frozenset(
    {"subagentTool", "lastMessage", "fullHistory", "supervisorMiddleware", "workerMiddleware"}
)
# Those helpers served these settings themselves. Today the call site names a helper for each.
_BUILT_INTO_VERSION_1 = ("returnDirect", "tool_choice", "addHandoffMessages")


def can_be_added_to(project: ScriptCodebase, module: Script) -> bool:
    """Tell whether new call sites can use the module, with no edit lost and no old site broken."""
    if module.error_line:
        return False
    written = module.derived(helpers_in)
    if written.version == HELPERS_VERSION:
        # A new site may need the variant of `subagentTool` that takes `keep`.
        tool = written.named(PLAIN_TOOL)
        return tool is None or tool.is_untouched or takes_keep(module)
    if written.version == 1:
        users = set(project.mentioning(*_BUILT_INTO_VERSION_1)) - {module.path}
        if users or not _SAME_SINCE_VERSION_1.issuperset(module.derived(exports)):
            return False
    return can_be_rewritten(module)


def can_be_rewritten(module: Script) -> bool:
    """Tell whether today's templates can replace an earlier release's module, with nothing lost."""
    written = module.derived(helpers_in)
    if not written or written.version is None or written.version >= HELPERS_VERSION:
        return False
    if written.has_own_code or not all(helper.is_untouched for helper in written.helpers):
        return False
    if _has_own_comments(module, written) or _has_own_imports(module):
        return False
    return all(name in definitions(True) for name in module.derived(exports))


def takes_keep(module: Script) -> bool:
    """Tell whether the module's `subagentTool` has the option `keep`."""
    tool = module.derived(helpers_in).named(PLAIN_TOOL)
    if tool is None:
        return False
    return any(tool.start <= word.start_byte < tool.end for word in module.words("keep"))


def _has_own_comments(module: Script, written: WrittenHelpers) -> bool:
    for node in module.root.children:
        if node.type != "comment" or SIGNATURE in text(node) or text(node) == _TITLE_OF_VERSION_1:
            continue
        if not any(helper.start <= node.start_byte < helper.end for helper in written.helpers):
            return True
    return False


def _has_own_imports(module: Script) -> bool:
    ours = {*IF_HELD.values()}
    for definition in definitions(True).values():
        ours.update(external.specifier for external in definition.externals)
    return any(link.module not in ours for link in module.derived(links))
