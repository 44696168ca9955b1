"""Finds the supervisors in Python source, and the ways to make the app build each one."""

import ast
import re
import shutil
import warnings
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from posixpath import commonpath

from equivalence.discovery.python_project import SUFFIXES, PythonFiles
from equivalence.discovery.sources import TEST_FILE, source_files
from equivalence.errors import CheckError
from equivalence.language import Entry, Language, Launch, Site
from equivalence.probes.python.notebook import read_source
from equivalence.settings import Side

LIBRARY, FUNCTION = "langgraph_supervisor", "create_supervisor"
EMITTED_HELPERS = re.compile(
    r"subagent_tool|task_tool|handoff_tools|SupervisorMiddleware|supervisor_\w+\(|transfer_to_"
)
HAND_WRITTEN = re.compile(rb"transfer_to_|supervisor|sub_?agent", re.IGNORECASE)
MAX_IMPORTERS = 4
BOOT = Path(__file__).parents[1] / "probes" / "python" / "boot.py"

Function = ast.FunctionDef | ast.AsyncFunctionDef


class PythonFile:
    """A file, parsed when first needed."""

    def __init__(self, folder: Path, file: Path) -> None:
        self.file, self.data = file, file.read_bytes()
        self.path = file.relative_to(folder).as_posix()

    @cached_property
    def tree(self) -> ast.Module | None:
        """The syntax, or None if this Python cannot read it. The app's interpreter may."""
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return ast.parse(read_source(str(self.file)))
        except (SyntaxError, ValueError, RecursionError):
            return None

    def nodes(self) -> Iterator[ast.AST]:
        if self.tree:
            yield from ast.walk(self.tree)

    @cached_property
    def functions(self) -> dict[str, Function]:
        """Top-level functions and methods, by the name that an entry point gives them."""
        found: dict[str, Function] = {}
        if self.tree is None:
            return found
        for node in self.tree.body:
            if isinstance(node, Function):
                found[node.name] = node
            elif isinstance(node, ast.ClassDef):
                for member in node.body:
                    if isinstance(member, Function):
                        found[f"{node.name}.{member.name}".removesuffix(".__init__")] = member
        return found

    def function_at(self, line: int) -> str | None:
        """Name the top-level function or method that holds a line."""
        for name, function in self.functions.items():
            if function.lineno <= line <= (function.end_lineno or function.lineno):
                return name
        return None

    def callers_of(self, function: str) -> list[str]:
        """List the functions that use this one and need no arguments."""
        wanted = function.rpartition(".")[2]
        callers = []
        for name, node in self.functions.items():
            if name == function or _needs_arguments(node):
                continue
            if any(_last_name(inner) == wanted for inner in ast.walk(node)):
                callers.append(name)
        return callers

    @property
    def is_script(self) -> bool:
        return b"__main__" in self.data and self.path.endswith(".py")


class SiteSearch:
    """Looks for supervisors in some of a side's files."""

    def __init__(self, side: Side, files: list[PythonFile]) -> None:
        self._imports = side.imports
        self._files = {file.path: file for file in files}
        self._served = [Entry(graph.path, graph.variable) for graph in side.imports.served()]

    def sites(self) -> list[Site]:
        """List the library's calls and our own. Failing the former, guess at hand-written ones."""
        files = self._files.values()
        is_library_used = any(LIBRARY.encode() in file.data for file in files)
        sites: list[Site] = []
        for file in files:
            sites += self._sites_in(file, is_library_used)
        if any(site.certain for site in sites):
            return sites
        searched = {site.file for site in sites}
        for file in files:
            if file.path not in searched and HAND_WRITTEN.search(file.data):
                for call in _calls_of(file, "create_agent"):
                    attempts = self._attempts(file, call.lineno, may_guess=False)
                    sites.append(Site(file.path, None, attempts, certain=False))
        return sites

    def _sites_in(self, file: PythonFile, is_library_used: bool) -> Iterator[Site]:
        calls = list(_library_calls(file)) if is_library_used else []
        served = tuple(entry for entry in self._served if entry.file == file.path)
        guesses = [(call, False) for call in _migrated_calls(file)]
        for call, certain in calls + guesses:
            lines = None
            if certain:
                lines = call.lineno, call.end_lineno or call.lineno
            attempts = self._attempts(file, call.lineno)
            stands_alone = not served and not self._importers([file])
            yield Site(file.path, lines, attempts, certain, served, stands_alone)
        if not calls and self._may_pass_the_function_on(file):
            yield Site(file.path, None, self._attempts(file, 0), certain=file.tree is None)

    def _may_pass_the_function_on(self, file: PythonFile) -> bool:
        """Whether a file that does not call the library's function may let other code call it."""
        if LIBRARY.encode() not in file.data or FUNCTION.encode() not in file.data:
            return False
        return file.tree is None or _uses_the_function(file) or bool(self._importers([file]))

    def _importers(self, files: list[PythonFile]) -> list[PythonFile]:
        paths: set[str] = set()
        for imported in files:
            paths.update(self._imports.importers(imported.path))
        return [file for path, file in self._files.items() if path in paths]

    def _attempts(self, file: PythonFile, line: int, may_guess: bool = True) -> tuple[Entry, ...]:
        """List the ways to build a supervisor: the app's own first, made-up arguments last."""
        users = self._users(file)
        factory = file.function_at(line)
        attempts = [Entry(file.path)]
        user_paths = {user.path for user in users}
        attempts += [entry for entry in self._served if entry.file in user_paths]
        if factory and not _needs_arguments(file.functions[factory]):
            attempts.append(Entry(file.path, factory))
        for user in users:
            attempts.append(Entry(user.path))
            if user.is_script:
                attempts.append(Entry(user.path, main=True))
            attempts += [Entry(user.path, name) for name in user.callers_of(factory or "")]
        if factory and may_guess:
            attempts.append(Entry(file.path, factory))
        return tuple(dict.fromkeys(attempts))

    def _users(self, file: PythonFile) -> list[PythonFile]:
        """List the file, its nearest importers, and theirs."""

        def nearest(files: list[PythonFile]) -> list[PythonFile]:
            files.sort(key=lambda other: -len(commonpath([file.path, other.path])))
            return files[:MAX_IMPORTERS]

        users = [file, *nearest(self._importers([file]))]
        return users + nearest([one for one in self._importers(users[1:]) if one not in users])


def find_sites(side: Side) -> list[Site]:
    """Find a side's supervisors. Tests are left out, unless they are all there is."""
    everything = [PythonFile(side.folder, path) for path in source_files(side.folder, SUFFIXES)]
    outside_tests = [file for file in everything if not TEST_FILE.search(file.path)]
    return SiteSearch(side, outside_tests).sites() or SiteSearch(side, everything).sites()


def _uses_the_function(source: PythonFile) -> bool:
    """Whether the file names the library's function anywhere but in an import."""
    names = {FUNCTION}
    for node in source.nodes():
        if isinstance(node, ast.alias) and node.name == FUNCTION and node.asname:
            names.add(node.asname)
    return any(_last_name(node) in names or _is_text(node, FUNCTION) for node in source.nodes())


def _is_text(node: ast.AST, text: str) -> bool:
    return isinstance(node, ast.Constant) and node.value == text


def _library_calls(source: PythonFile) -> Iterator[tuple[ast.Call, bool]]:
    """Yield the library's calls, each with whether that is certain: a module may pass it on."""
    if FUNCTION.encode() not in source.data:
        return
    functions = _names_of_the_function(source)
    prefixes = _prefixes_of_the_library(source)
    calls = (node for node in source.nodes() if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda node: node.lineno):
        if isinstance(call.func, ast.Name) and call.func.id in functions:
            yield call, functions[call.func.id]
        elif isinstance(call.func, ast.Attribute) and call.func.attr == FUNCTION:
            yield call, ast.unparse(call.func).startswith(prefixes)


def _names_of_the_function(source: PythonFile) -> dict[str, bool]:
    """Find the names that imports give `create_supervisor`, and whether each is the library's."""
    names: dict[str, bool] = {}
    for node in source.nodes():
        if not isinstance(node, ast.ImportFrom):
            continue
        is_from_library = (node.module or "").partition(".")[0] == LIBRARY
        for alias in node.names:
            if alias.name == FUNCTION or (is_from_library and alias.name == "*"):
                names[alias.asname or FUNCTION] = is_from_library
    return names


def _prefixes_of_the_library(source: PythonFile) -> tuple[str, ...]:
    """List the names under which the library's modules are imported, each followed by a dot."""
    prefixes = []
    for node in source.nodes():
        if not isinstance(node, ast.Import):
            continue
        for alias in node.names:
            if alias.name.partition(".")[0] == LIBRARY:
                prefixes.append(f"{alias.asname or alias.name}.")
    return tuple(prefixes)


def _migrated_calls(source: PythonFile) -> list[ast.Call]:
    calls = _calls_of(source, "create_agent")
    return [call for call in calls if EMITTED_HELPERS.search(ast.unparse(call))]


def _calls_of(source: PythonFile, function: str) -> list[ast.Call]:
    if function.encode() not in source.data:
        return []
    calls = (node for node in source.nodes() if isinstance(node, ast.Call))
    return [call for call in calls if function in (_last_name(call.func) or "")]


def _needs_arguments(function: Function) -> bool:
    arguments = function.args
    positional = [*arguments.posonlyargs, *arguments.args]
    required = positional[: len(positional) - len(arguments.defaults)]
    needs_a_keyword = None in arguments.kw_defaults
    return needs_a_keyword or any(argument.arg not in ("self", "cls") for argument in required)


def _last_name(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute):
        return node.attr
    return None


def _launch(side: Side) -> Launch:
    python = shutil.which(side.python)
    if python is None:
        raise CheckError(f"There is no Python interpreter at {side.python}.")
    env = {"PYTHONPATH": str(side.first_on_path)} if side.first_on_path else {}
    return Launch([str(Path(python).absolute()), str(BOOT)], env)


PYTHON = Language("python", SUFFIXES, find_sites, _launch, PythonFiles)
