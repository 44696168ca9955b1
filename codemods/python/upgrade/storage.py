"""Finds the Python savers and stores that are raised past a change of their tables."""

import ast
from collections.abc import Iterator

from packaging.version import Version

from codemods.knowledge.packages.storage import PYTHON_TABLE_CHANGES
from codemods.model.findings import Finding
from codemods.model.tree import SourceTree
from codemods.model.workspace import Workspace
from codemods.python.project import PythonCodebase
from codemods.python.source import Module
from codemods.python.upgrade.subprojects import Subprojects


def setup_steps(old: SourceTree, new: SourceTree) -> Iterator[Finding]:
    """Yield a finding for each project of `new` whose database needs `setup()` to be run."""
    before, after, project = (
        Subprojects(Workspace(old)),
        Subprojects(Workspace(new)),
        PythonCodebase(new),
    )
    for change in PYTHON_TABLE_CHANGES:
        release = Version(change.release)
        for owner, paths in after.users_of(change.name.encode()).items():
            pins = [d for d in owner.declarations if d.name == change.package]
            was_before = before.owner(paths[0]).installs_below(change.package, release)
            is_raised = was_before and not owner.installs_below(change.package, release)
            if pins and is_raised and not _sets_up(project, paths, change.name):
                yield change.finding(pins[0].location)


def _sets_up(project: PythonCodebase, paths: list[str], name: str) -> bool:
    """Tell whether these files make the class, and call `setup()` on every one that they make."""
    made = []
    for path in paths:
        module = project.module(path)
        if module is None:
            return False
        made += [(module, call) for call in module.nodes(ast.Call) if _makes(call, name)]
    return bool(made) and all(_is_set_up(module, call) for module, call in made)


def _makes(call: ast.Call, name: str) -> bool:
    """Tell whether this calls the class or its async twin, directly or by `from_conn_string`."""
    return ast.unparse(call.func).removesuffix(".from_conn_string").endswith(name)


def _is_set_up(module: Module, made: ast.Call) -> bool:
    """Tell whether `setup()` is called on the new object, under no further condition."""
    holders = _holders(module, made)
    around_maker = set(module.ancestors(made))
    for call in module.nodes(ast.Call):
        method = call.func
        if not isinstance(method, ast.Attribute) or method.attr != "setup":
            continue
        conditions = {node for node in module.ancestors(call) if isinstance(node, ast.If)}
        same_function = module.scopes.enclosing(call) is module.scopes.enclosing(made)
        if ast.unparse(method.value) in holders and same_function and conditions <= around_maker:
            return True
    return False


def _holders(module: Module, made: ast.Call) -> set[str]:
    """Return the code of the variables that get the new object, by `=` or by `with ... as`."""
    for node in module.ancestors(made):
        if isinstance(node, ast.withitem):
            return {ast.unparse(node.optional_vars)} if node.optional_vars else set()
        if isinstance(node, ast.Assign):
            return set(map(ast.unparse, node.targets))
        if isinstance(node, ast.AnnAssign):
            return {ast.unparse(node.target)}
        if isinstance(node, ast.stmt):
            break
    return set()
