"""Finds the JavaScript savers that are raised past a change of their tables."""

from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from codemods.knowledge.packages.storage import SCRIPT_TABLE_CHANGES
from codemods.model.findings import Finding
from codemods.model.tree import SourceTree
from codemods.typescript.packages import Packages
from codemods.typescript.project import ScriptCodebase
from codemods.typescript.syntax import (
    FUNCTIONS,
    Script,
    call_of,
    contains,
    enclosing,
    field,
    member_of,
    outermost,
    text,
)
from codemods.typescript.upgrade import versions
from codemods.typescript.upgrade.manifest import place_of


def setup_steps(old: SourceTree, new: SourceTree) -> Iterator[Finding]:
    """Yield a finding for each package of `new` whose database needs `setup()` to be run."""
    project, before = ScriptCodebase(new), Packages(old)
    for change in SCRIPT_TABLE_CHANGES:
        release = tuple(map(int, change.release.split(".")))
        users = defaultdict(list)
        for path in project.mentioning(change.name):
            if manifest := versions.declaring(project.packages, path, change.package):
                users[manifest].append(path)
        for manifest, paths in users.items():
            was_before = versions.installs_below(before, manifest, change.package, release)
            is_before = versions.installs_below(project.packages, manifest, change.package, release)
            is_raised = was_before and not is_before
            if is_raised and not _sets_up(project, paths, change.name):
                yield change.finding(place_of(project.packages, manifest, change.package))


def _sets_up(project: ScriptCodebase, paths: list[str], name: str) -> bool:
    """Tell whether these files make the class, and call `setup()` on every one that they make."""
    made = []
    for source in project.sources(paths):
        for word in source.words(name):
            if call := call_of(member_of(word) or word):
                made.append((source, call))
    return bool(made) and all(_is_set_up(source, call) for source, call in made)


def _is_set_up(source: Script, made: Node) -> bool:
    """Tell whether `setup()` is called on the new object, under no further condition."""
    statement = outermost(made).parent
    holder = field(statement, "name") or field(statement, "left")
    for word in source.words("setup") if holder else ():
        method = word.parent
        if not method or not call_of(method) or text(field(method, "object")) != text(holder):
            continue
        same_function = enclosing(word, FUNCTIONS) == enclosing(made, FUNCTIONS)
        condition = enclosing(word, frozenset({"if_statement"}))
        if same_function and (condition is None or contains(condition, made)):
            return True
    return False
