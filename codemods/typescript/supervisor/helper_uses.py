"""Finds where a project calls the helpers that an earlier run wrote, and which were edited."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from tree_sitter import Node

from codemods.knowledge.codes import sites as codes
from codemods.knowledge.helpers import SIGNATURE
from codemods.model.findings import Finding, Location
from codemods.typescript.emit.placement import is_helper_module
from codemods.typescript.emit.written import helpers_in
from codemods.typescript.links import WHOLE, links
from codemods.typescript.project import Export, Expr, ScriptCodebase
from codemods.typescript.syntax import Script, call_of, callee, member_name, member_of


class HelperUses:
    def __init__(self, project: ScriptCodebase) -> None:
        self.project = project
        self._named_in = cache(self._find_named)

    def users(self, *names: str) -> Iterator[Script]:
        """Yield the app's own files that may call one of these helpers."""
        for source in self.project.sources(self.project.mentioning(*names)):
            if not source.derived(is_helper_module) and not source.error_line:
                yield source

    def homes_for(self, is_wanted: Callable[[str], bool]) -> list[str]:
        """Return the paths of the helper modules that the wanted files import."""
        project = self.project
        modules = filter(is_helper_module, project.sources(project.mentioning(SIGNATURE)))
        return [m.path for m in modules if any(map(is_wanted, project.importers(m.path)))]

    def calls_in(self, source: Script) -> dict[Node, str]:
        """Map each call of a helper in the file to the helper's name."""
        named = self._named_in(source)
        return {call: helper.name for use, helper in named.items() if (call := call_of(use))}

    def calls(self, *names: str) -> Iterator[Expr]:
        """Yield the app's own calls of these helpers."""
        for source in self.users(*names):
            for call, name in self.calls_in(source).items():
                if name in names:
                    yield Expr(source, call)

    def named(self, expression: Expr) -> str:
        """Return the name of the helper that an expression stands for, or ""."""
        helper = self._named_in(expression.source).get(expression.node)
        return helper.name if helper else ""

    def called(self, call: Expr) -> str:
        """Return the name of the helper that is called, or "" for any other expression."""
        function = callee(call.node)
        return self.named(call.at(function)) if function else ""

    def edits_behind(self, code: Iterable[Expr]) -> list[Finding]:
        """Make a finding for each edited helper that these expressions name, however indirectly."""
        names_by_module: dict[str, set[str]] = {}
        for expression in code:
            if helper := self._named_in(expression.source).get(expression.node):
                names_by_module.setdefault(helper.module, set()).add(helper.name)
        findings = []
        for module in self.project.sources(names_by_module):
            written, names = module.derived(helpers_in), names_by_module[module.path]
            lines = {h.name: h.line for h in written.needed_by(names) if h.is_edited}
            # One that is not recognised at all was rewritten.
            lines |= {name: 1 for name in sorted(names) if not written.named(name)}
            findings += [
                codes.helper_edited(n, Location(module.path, at)) for n, at in lines.items()
            ]
        return findings

    def _find_named(self, source: Script) -> dict[Node, Export]:
        """Map each expression in the file that stands for an imported helper to that helper."""
        project, found = self.project, {}
        for link in source.derived(links):
            path = project.module_of(link)
            module = project.source(path) if project.is_file(path) else None
            if module is None or not module.derived(is_helper_module):
                continue
            for use in project.link_uses(link):
                if use.source is not source:
                    continue
                if link.name != WHOLE:
                    found[use.node] = Export(path, link.name)
                elif (member := member_of(use.node)) and (name := member_name(member)):
                    found[member] = Export(path, name)
        return found
