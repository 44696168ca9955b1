"""Code that names the library in a string: patches in tests, and imports made at run time."""

import ast
from collections.abc import Iterator

from codemods.knowledge.codes import sites as codes
from codemods.model.findings import Finding
from codemods.python.import_paths import module_stem
from codemods.python.project import External, LocalModule, PythonCodebase, Ref
from codemods.python.source import Module
from codemods.python.supervisor.library import ENTRY_POINT, LIBRARY, is_library

_PATCHERS = {"patch", "object", "setattr", "setitem", "dict", "spy"}
_IMPORTERS = {"import_module", "__import__"}
_PROBES = {"importorskip", "find_spec"}
_DISTRIBUTION = LIBRARY.replace("_", "-")
_METADATA_READERS = {
    "pkg_resources.get_distribution",
    *(f"importlib.metadata.{name}" for name in ("version", "distribution", "metadata")),
}


def dynamic_imports(project: PythonCodebase) -> Iterator[Finding]:
    for module, call, text in _calls_with_text(project, LIBRARY):
        function = _function_name(call)
        uses_module = function == "importorskip" and not isinstance(module.parents[call], ast.Expr)
        imports = is_library(str(text.value)) and (function in _IMPORTERS or uses_module)
        if imports and isinstance(project.imported_module(module, LIBRARY), External):
            message = "The library is imported by a string, which cannot be followed."
            yield codes.INDIRECT_USE.at(module.location(call), message)


def version_queries(project: PythonCodebase) -> Iterator[Finding]:
    """Find the code that asks for the library's version, which raises once it is uninstalled."""
    for module, call, text in _calls_with_text(project, LIBRARY, _DISTRIBUTION):
        asks = project.qualified_names(module, call.func) & _METADATA_READERS
        if asks and text.value in (LIBRARY, _DISTRIBUTION):
            message = "This asks for the library's version, and will raise without the library."
            remedy = "Remove the query, or ask for the version of `langchain`."
            yield codes.INDIRECT_USE.at(module.location(call), message, remedy=remedy)


def availability_probes(project: PythonCodebase) -> list[Ref]:
    """Find the strings that ask whether the library is installed. Without it, tests would skip."""
    return [
        Ref(module, text)
        for module, call, text in _calls_with_text(project, LIBRARY)
        if text.value == LIBRARY and _function_name(call) in _PROBES
        if _function_name(call) == "find_spec" or isinstance(module.parents[call], ast.Expr)
    ]


def patches(project: PythonCodebase, migrated: set[Module]) -> Iterator[Finding]:
    """Find tests' patches of the function in the library, or in a module that no longer has it."""
    stems = {LocalModule(module_stem(module.path)) for module in migrated}
    for module, call, text in _calls_with_text(project, ENTRY_POINT):
        owner, _, attribute = str(text.value).rpartition(".")
        if attribute != ENTRY_POINT or _function_name(call) not in _PATCHERS:
            continue
        owners = (
            [project.imported_module(module, owner)]
            if owner
            else project.origins(module, call.args[0])
        )
        if any(o in stems or (isinstance(o, External) and is_library(o.name)) for o in owners):
            yield codes.PATCHED_IN_TESTS.at(module.location(call))


def _calls_with_text(
    project: PythonCodebase, *needles: str
) -> Iterator[tuple[Module, ast.Call, ast.Constant]]:
    quoted = [f"{needle}{end}" for needle in needles for end in ('"', "'", "\\", ".")]
    for module in project.modules_containing(*quoted):
        for call in module.nodes(ast.Call):
            for argument in call.args[:2]:
                if isinstance(argument, ast.Constant) and any(
                    n in str(argument.value) for n in needles
                ):
                    yield module, call, argument


def _function_name(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]
