"""Finds out whether a rare feature, such as `returnDirect`, can reach an option of a supervisor.

Each feature needs a helper of its own. A wrong "no" would change the app, so the answer is "no"
only where the app's code never names the feature, or the option is made in plain sight without it.
"""

from tree_sitter import Node

from codemods.typescript.emit.placement import is_helper_module
from codemods.typescript.project import Expr, ScriptCodebase
from codemods.typescript.scopes import NAMES, binding_of
from codemods.typescript.syntax import call_of, callee, field, outermost, string_value, text
from codemods.typescript.values import Values

_COLLECTIONS = ("Array", "Map", "Set")
_RUNTIME_GLOBALS = ("console", "fetch", "process", "setTimeout", "undefined")


def may_reach(values: Values, feature: str, option: Expr | None) -> bool:
    """Tell whether a property or class named `feature` may have a part in the option's value."""
    uses = set(uses_in_code(values.project, feature))
    if not uses or option is None:
        return False
    if any(_may_act_later(use.node) for use in uses):
        return True
    behind = set()
    for part in values.nodes_behind([option]):
        if part in uses or _is_dynamic(part.node):
            return True
        behind.add(part)
    return not all(_is_in_sight(values.project, part, behind) for part in behind)


def uses_in_code(project: ScriptCodebase, *names: str) -> list[Expr]:
    """Find the names in the app's code: not in comments, prose or helper modules."""
    uses = []
    for source in project.sources(project.mentioning(*names)):
        if source.derived(is_helper_module):
            continue
        for name in names:
            uses += [Expr(source, node) for node in source.words(name) if _is_code(node, name)]
    return uses


def _is_code(node: Node, name: str) -> bool:
    if node.type.endswith(("identifier", "identifier_pattern")):
        return True
    # A string that holds nothing else may be a key.
    return node.type == "string_fragment" and string_value(node.parent) == name


def _is_dynamic(node: Node) -> bool:
    return node.type in ("this", "import") or text(callee(node)) == "require"


def _is_in_sight(project: ScriptCodebase, part: Expr, behind: set[Expr]) -> bool:
    """Tell whether all that gives this part its value is among the nodes `behind` the option."""
    binding = binding_of(*part)
    if binding is None:
        return not _is_global_variable(part.node)
    if binding.is_parameter:
        return part.at(binding.declaration) in behind
    if binding.assignments:
        return False
    if project.link_of(binding) and project.origin(part) is None:
        # An import from the project that could not be followed.
        return project.definition(part) != part
    if _is_collection(binding.initial_value):
        # Any other code that holds the collection may fill it.
        return all(use in behind for use in project.references(binding))
    return True


def _is_global_variable(node: Node) -> bool:
    """Tell an undeclared name that any code may set from one of the runtime's own."""
    name = text(node)
    return node.type in NAMES and not name[:1].isupper() and name not in _RUNTIME_GLOBALS


def _is_collection(value: Node | None) -> bool:
    if value is None:
        return False
    inner = [value, *value.named_children[:1]]  # The first child is what a cast holds.
    return any(n.type in ("array", "object") or text(callee(n)) in _COLLECTIONS for n in inner)


def _may_act_later(use: Node) -> bool:
    """Tell whether a use may set the feature on something that was made elsewhere."""
    holder = use.parent
    if holder is None or holder.type == "import_specifier":
        # Under another name, the feature's uses are not found.
        return field(holder, "alias") is not None
    if call_of(use):
        return False
    if holder.type == "pair" and holder.parent:
        given = outermost(holder.parent).parent
        if given and given.type == "arguments" and given.parent:
            return text(callee(given.parent)).startswith(("Object.", "Reflect."))
    return True
