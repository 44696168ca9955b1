"""The rule `deprecations`: rewrite what LangGraph 1.x warns about, and name what must stay."""

import ast
import re
from collections.abc import Collection, Iterator

from codemods.knowledge.codes.upgrade import DEPRECATED
from codemods.knowledge.packages import deprecations as known
from codemods.model.findings import Finding
from codemods.python.editor import Editors
from codemods.python.project import PythonCodebase, Ref
from codemods.python.source import Module, Positioned
from codemods.python.upgrade.builders import is_builder
from codemods.python.upgrade.call_edits import import_of, rename_keyword, root_name
from codemods.python.values import keyword, possible_values

_KEYWORDS = {old for renamed in known.RENAMED_KEYWORDS.values() for old in renamed}
_WORDS = [
    *("constants", "pregel", "checkpoint_during", "create_react_agent", "version"),
    *known.NAMES_THAT_STAY,
    *known.ATTRIBUTES_THAT_STAY,
]
MAY_BE_DEPRECATED = re.compile(rf"{'|'.join(_WORDS)}|\b(?:{'|'.join(_KEYWORDS)}) *=".encode())
_RUNS = ("invoke", "ainvoke", "stream", "astream", "stream_events", "astream_events")


class Deprecations:
    """Handles one file. `taken` are the calls that another rule writes anew."""

    def __init__(
        self, project: PythonCodebase, editors: Editors, module: Module, taken: Collection[ast.AST]
    ) -> None:
        self._project, self._editors, self._module, self._taken = project, editors, module, taken

    def follow(self) -> list[Finding]:
        """Make the edits, and return a finding for each deprecated use that stays."""
        found: list[Finding] = []
        for alias in self._module.nodes(ast.alias):
            found += self._follow_import(alias)
        for attribute in self._module.nodes(ast.Attribute):
            found += self._follow_attribute(attribute)
        for call in self._module.nodes(ast.Call):
            if call not in self._taken:
                found += self._rename_keywords(call)
            if getattr(call.func, "attr", "") in _RUNS:
                found += self._follow_run(call)
        return [*found, *self._results_read_as_dicts()]

    def _follow_import(self, alias: ast.alias) -> Iterator[Finding]:
        statement = self._module.parents[alias]
        if not isinstance(statement, ast.ImportFrom) or statement.level:
            if alias.name == "langgraph.pregel.types":
                yield self._stays(alias, alias.name, "the module itself is imported")
            return
        source = statement.module or ""
        if alias.name in known.MOVED_NAMES.get(source, ()):
            self._editors.of(self._module).move_import(alias, known.NEW_HOME)
        elif reason := _why_it_stays(source, alias.name):
            yield self._stays(alias, alias.name, reason)
        elif source.startswith("langgraph.") and alias.name == "create_react_agent":
            yield from self._handed_on(alias)

    def _handed_on(self, alias: ast.alias) -> Iterator[Finding]:
        """Name the uses of `create_react_agent` as a value. Its calls have a rule of their own."""
        binding = self._module.scopes.binding_at(alias)
        for use in self._module.scopes.uses(binding) if binding else ():
            if getattr(self._module.parents[use], "func", None) is not use:
                yield self._stays(use, alias.name, "it is handed on here, and called elsewhere")

    def _follow_attribute(self, attribute: ast.Attribute) -> Iterator[Finding]:
        module, name = self._module, attribute.attr
        if name in known.ATTRIBUTES_THAT_STAY and self._may_be_langgraphs(attribute):
            yield self._stays(attribute, name, known.ATTRIBUTES_THAT_STAY[name])
        near, root = import_of(module, attribute), root_name(attribute)
        if not near or not root:
            return
        for source in self._project.qualified_names(module, attribute.value):
            if source == "langgraph.constants" and name in known.MOVED_NAMES[source]:
                editor = self._editors.of(module)
                editor.replace_node(attribute, editor.imported(known.NEW_HOME, name, near=near))
                editor.release(root)
            elif reason := _why_it_stays(source, name):
                yield self._stays(attribute, name, reason)

    def _may_be_langgraphs(self, attribute: ast.Attribute) -> bool:
        """Tell whether an attribute is used as LangGraph's is: apps have such names too."""
        parent = self._module.parents[attribute]
        owner = ast.unparse(attribute.value).lower()
        if attribute.attr == "interrupt_id":
            return "interrupt" in owner
        if attribute.attr == "step_timeout":
            return isinstance(attribute.ctx, ast.Store) and owner != "self"
        return getattr(parent, "func", None) is attribute

    def _rename_keywords(self, call: ast.Call) -> Iterator[Finding]:
        old = [argument for argument in call.keywords if argument.arg in _KEYWORDS]
        if not old:
            return
        function, is_certain = self._function_called(call)
        for argument in old:
            new = known.RENAMED_KEYWORDS.get(function, {}).get(str(argument.arg))
            if not new:
                continue
            if not is_certain:
                reason = f"it is `{new}=` on a `StateGraph`, but this may be another kind of graph"
                yield self._stays(argument, f"{argument.arg}=", reason)
            elif keyword(call, new):
                yield self._stays(argument, f"{argument.arg}=", f"the call has `{new}=` as well")
            else:
                rename_keyword(self._editors.of(self._module), self._module, argument, new)

    def _function_called(self, call: ast.Call) -> tuple[str, bool]:
        """Return the name of the LangGraph function that may be called, and if it surely is."""
        function = call.func
        if isinstance(function, ast.Attribute) and function.attr == "add_node":
            return "add_node", is_builder(self._project, self._module, function.value)
        if isinstance(function, ast.Subscript):  # `StateGraph[State](...)`
            function = function.value
        for name in self._project.qualified_names(self._module, function):
            if name.startswith("langgraph."):
                return name.rpartition(".")[2], True
        return "", False

    def _follow_run(self, call: ast.Call) -> Iterator[Finding]:
        for argument in call.keywords:
            value = getattr(argument.value, "value", None)
            is_literal = isinstance(argument.value, ast.Constant)
            if argument.arg == "version" and is_literal and value == "v3":
                yield self._stays(argument, 'version="v3"', known.EVENTS_V3)
            if argument.arg != "checkpoint_during":
                continue
            if is_literal and isinstance(value, bool) and not keyword(call, "durability"):
                editor = self._editors.of(self._module)
                start, end = self._module.start(argument), self._module.end(argument)
                editor.replace(start, end, f'durability="{known.DURABILITY[value]}"')
            else:
                yield self._stays(argument, "checkpoint_during=", "its value is not written out")

    def _results_read_as_dicts(self) -> Iterator[Finding]:
        if "v2" not in self._module.text:
            return
        for read in self._module.nodes(ast.Subscript):
            owner = read.value.value if isinstance(read.value, ast.Await) else read.value
            values = possible_values(self._project, self._module, owner)
            if any(isinstance(value, Ref) and _is_v2_result(value.node) for value in values):
                yield self._stays(read, "result[key]", known.RESULT_AS_DICT)

    def _stays(self, node: Positioned, what: str, reason: str) -> Finding:
        message = f"LangGraph 1.x deprecates `{what}`. It stays, since {reason}."
        return DEPRECATED.at(self._module.location(node), message)


def _why_it_stays(source: str, name: str) -> str:
    """Return the reason why a deprecated name of a module is not rewritten, if it is one."""
    if source == "langgraph.constants" and name not in (*known.PUBLIC_CONSTANTS, "*"):
        return "it is now private, and has no public successor"
    if "langgraph.pregel.types" in (source, f"{source}.{name}"):
        return f"only names that are imported one by one are moved to `{known.NEW_HOME}`"
    if source.startswith("langgraph."):
        return known.NAMES_THAT_STAY.get(name, "")
    return ""


def _is_v2_result(node: ast.AST) -> bool:
    call = node.value if isinstance(node, ast.Await) else node
    if not isinstance(call, ast.Call) or getattr(call.func, "attr", "") not in _RUNS[:2]:
        return False
    return getattr(keyword(call, "version"), "value", None) == "v2"
