"""Finds the supervisors in Python source, and the ways to make the app build each one."""

import ast
import json
import re
import shutil
import warnings
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath
from posixpath import commonpath

from equivalence.discovery.python_project import SUFFIXES, PythonProject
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


class Source:
    """A file, parsed when first needed."""

    def __init__(self, folder: Path, file: Path) -> None:
        self.file, self.data = file, file.read_bytes()
        self.path = file.relative_to(folder).as_posix()

    @cached_property
    def tree(self) -> ast.Module | None:
        """None for a file that this Python cannot read. The app's interpreter may."""
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return ast.parse(read_source(str(self.file)))
        except (SyntaxError, ValueError, RecursionError):
            return None

    def nodes(self) -> Iterator[ast.AST]:
        return ast.walk(self.tree) if self.tree else iter(())

    @cached_property
    def functions(self) -> dict[str, Function]:
        """Top-level functions and methods, by the name that an entry point gives them."""
        found: dict[str, Function] = {}
        for node in self.tree.body if self.tree else ():
            if isinstance(node, Function):
                found[node.name] = node
            elif isinstance(node, ast.ClassDef):
                for method in (one for one in node.body if isinstance(one, Function)):
                    found[f"{node.name}.{method.name}".removesuffix(".__init__")] = method
        return found

    def function_at(self, line: int) -> str | None:
        spans = ((n, f.lineno, f.end_lineno or f.lineno) for n, f in self.functions.items())
        return next((name for name, first, last in spans if first <= line <= last), None)

    def callers_of(self, function: str) -> list[str]:
        """Functions that use this one and need no arguments."""
        wanted = function.rpartition(".")[2]
        return [
            name
            for name, node in self.functions.items()
            if name != function
            and not _needs_arguments(node)
            and any(_last_name(inner) == wanted for inner in ast.walk(node))
        ]

    def imports(self, other: "Source") -> bool:
        file = PurePosixPath(other.path)
        module = file.parent.name if file.stem == "__init__" else file.stem
        if self is other or file.suffix != ".py" or module.encode() not in self.data:
            return False
        for node in self.nodes():
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", None) or "", *(one.name for one in node.names)]
                if any(name.rpartition(".")[2] == module for name in names):
                    return True
        return False

    @property
    def is_script(self) -> bool:
        return b"__main__" in self.data and self.path.endswith(".py")


def find_sites(folder: Path) -> list[Site]:
    """Tests are left out, unless they are all there is."""
    everything = [Source(folder, file) for file in source_files(folder, SUFFIXES)]
    served = list(_served_graphs(folder))
    outside_tests = [source for source in everything if not TEST_FILE.search(source.path)]
    return _sites(outside_tests, served) or _sites(everything, served)


def _sites(sources: list[Source], served: list[Entry]) -> list[Site]:
    library_used = any(LIBRARY.encode() in source.data for source in sources)
    sites = []
    for source in sources:
        calls = list(_library_calls(source)) if library_used else []
        for call, certain in [*calls, *((call, False) for call in _migrated_calls(source))]:
            lines = (call.lineno, call.end_lineno or call.lineno) if certain else None
            attempts = _attempts(source, call.lineno, sources, served)
            own = tuple(entry for entry in served if entry.file == source.path)
            alone = not own and not any(other.imports(source) for other in sources)
            sites.append(Site(source.path, lines, attempts, certain, own, alone))
        if not calls and _may_pass_the_function_on(source, sources):
            attempts = _attempts(source, 0, sources, served)
            sites.append(Site(source.path, None, attempts, certain=source.tree is None))
    if any(site.certain for site in sites):
        return sites
    return sites + [
        Site(source.path, None, _attempts(source, call.lineno, sources, served, False), False)
        for source in sources
        if HAND_WRITTEN.search(source.data) and all(site.file != source.path for site in sites)
        for call in _calls_of(source, "create_agent")
    ]


def _may_pass_the_function_on(source: Source, sources: list[Source]) -> bool:
    """Whether a file that does not call the library's function may let other code call it."""
    if LIBRARY.encode() not in source.data or FUNCTION.encode() not in source.data:
        return False
    if source.tree is None or any(other.imports(source) for other in sources):
        return True
    aliases = (node for node in source.nodes() if isinstance(node, ast.alias))
    names = {FUNCTION, *(alias.asname for alias in aliases if alias.name == FUNCTION)} - {None}
    return any(_last_name(node) in names or _is_text(node, FUNCTION) for node in source.nodes())


def _is_text(node: ast.AST, text: str) -> bool:
    return isinstance(node, ast.Constant) and node.value == text


def _library_calls(source: Source) -> Iterator[tuple[ast.Call, bool]]:
    """Calls of the library, and whether that is certain: another module may pass it on."""
    if FUNCTION.encode() not in source.data:
        return
    functions: dict[str, bool] = {}
    for node in source.nodes():
        if isinstance(node, ast.ImportFrom):
            direct = (node.module or "").partition(".")[0] == LIBRARY
            for alias in node.names:
                if alias.name == FUNCTION or (direct and alias.name == "*"):
                    functions[alias.asname or FUNCTION] = direct
    modules = tuple(
        f"{alias.asname or alias.name}."
        for node in source.nodes()
        if isinstance(node, ast.Import)
        for alias in node.names
        if alias.name.partition(".")[0] == LIBRARY
    )
    calls = (node for node in source.nodes() if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda node: node.lineno):
        if isinstance(call.func, ast.Name) and call.func.id in functions:
            yield call, functions[call.func.id]
        elif isinstance(call.func, ast.Attribute) and call.func.attr == FUNCTION:
            yield call, ast.unparse(call.func).startswith(modules)


def _migrated_calls(source: Source) -> list[ast.Call]:
    calls = _calls_of(source, "create_agent")
    return [call for call in calls if EMITTED_HELPERS.search(ast.unparse(call))]


def _calls_of(source: Source, function: str) -> list[ast.Call]:
    if function.encode() not in source.data:
        return []
    calls = (node for node in source.nodes() if isinstance(node, ast.Call))
    return [call for call in calls if function in (_last_name(call.func) or "")]


def _attempts(
    source: Source, line: int, sources: list[Source], served: list[Entry], guess: bool = True
) -> tuple[Entry, ...]:
    """The app's own ways first; a factory with made-up arguments last."""
    sources = sorted(sources, key=lambda other: -len(commonpath([source.path, other.path])))
    importers = [other for other in sources if other.imports(source)][:MAX_IMPORTERS]
    further = [o for o in sources if o not in importers and any(map(o.imports, importers))]
    users = [source, *importers, *(other for other in further[:MAX_IMPORTERS] if other != source)]
    factory = source.function_at(line)
    attempts = [Entry(source.path)]
    attempts += [entry for entry in served if entry.file in {user.path for user in users}]
    if factory and not _needs_arguments(source.functions[factory]):
        attempts.append(Entry(source.path, factory))
    for user in users:
        attempts.append(Entry(user.path))
        attempts += [Entry(user.path, main=True)] if user.is_script else []
        attempts += [Entry(user.path, name) for name in user.callers_of(factory or "")]
    if factory and guess:
        attempts.append(Entry(source.path, factory))
    return tuple(dict.fromkeys(attempts))


def _served_graphs(folder: Path) -> Iterator[Entry]:
    for manifest in source_files(folder, ("langgraph.json",)):
        try:
            graphs = list(json.loads(manifest.read_text("utf-8-sig"))["graphs"].values())
        except (ValueError, KeyError, TypeError, AttributeError):
            continue  # The files that it would name are still found by their calls.
        for graph in graphs:
            target = graph.get("path") if isinstance(graph, dict) else graph
            path, _, name = str(target).rpartition(":")
            file = (manifest.parent / path).resolve()
            if file.is_relative_to(folder.resolve()):
                yield Entry(file.relative_to(folder.resolve()).as_posix(), name)


def _needs_arguments(function: Function) -> bool:
    arguments = function.args
    positional = [*arguments.posonlyargs, *arguments.args]
    required = positional[: len(positional) - len(arguments.defaults)]
    return None in arguments.kw_defaults or any(a.arg not in ("self", "cls") for a in required)


def _last_name(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return node.id
    return node.attr if isinstance(node, ast.Attribute) else None


def _launch(side: Side) -> Launch:
    python = shutil.which(side.python)
    if python is None:
        raise CheckError(f"There is no Python interpreter at {side.python}.")
    env = {"PYTHONPATH": str(side.first_on_path)} if side.first_on_path else {}
    return Launch([str(Path(python).absolute()), str(BOOT)], env)


PYTHON = Language("python", SUFFIXES, find_sites, _launch, PythonProject)
