"""The packages that a Python app imports, read from its source."""

import ast
import sys
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from equivalence.discovery.sources import source_files
from equivalence.probes.python.notebook import read_source
from equivalence.settings import Side

FAMILY = ("langchain", "langgraph")
# A missing module of such a name is the owner's, left out of git. In the index it is a stranger's.
PRIVATE_NAMES = {
    *("agent", "agents", "api", "app", "auth", "backend", "common", "config", "configs"),
    *("constants", "core", "credentials", "creds", "database", "db", "env", "graph", "helpers"),
    *("keys", "lib", "local_settings", "main", "model", "models", "prompts", "schemas", "secret"),
    *("server", "services", "settings", "shared", "src", "state", "tests", "tools", "utils"),
}
# A provider's prefix in a model's name, as in "openai:gpt-4o", imports its package.
PROVIDERS = (
    "anthropic",
    "deepseek",
    "google_genai",
    "groq",
    "mistralai",
    "ollama",
    "openai",
    "xai",
)


def outside_imports(side: Side, files: Iterable[str] | None) -> Iterator[tuple[str, str, bool]]:
    """Yield each module and name from outside the project, and whether the code does without it.

    They are those of these files, and of the project's files that they import. None stands for all.
    """
    if files is None:
        paths = source_files(side.folder, (".py", ".ipynb"))
        files = (path.relative_to(side.folder).as_posix() for path in paths)
    reached = list(dict.fromkeys(files))
    for file in reached:
        reached += [path for path in side.imports.imports(file) if path not in reached]
        for module, name, is_optional in _imports(side.folder, file):
            package = module.partition(".")[0]
            # A folder of the app may be called `langgraph` too.
            known_by = module if module.startswith(FAMILY) else package
            if _is_public(package) and not side.imports.is_own(file, known_by):
                yield module, name, is_optional


def _is_public(package: str) -> bool:
    known = package in sys.stdlib_module_names or package in PRIVATE_NAMES
    return package[:1].isalpha() and not known


def _imports(folder: Path, file: str) -> Iterator[tuple[str, str, bool]]:
    """Yield each module and name that is imported absolutely, and whether it is optional."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            nodes = list(ast.walk(ast.parse(read_source(str(folder / file)))))
    except (OSError, SyntaxError, ValueError, RecursionError):
        return  # Loading the app reports a file that matters.
    guarded = (one for node in nodes if _is_guard(node) for one in getattr(node, "body", ()))
    optional = {inner for statement in guarded for inner in ast.walk(statement)}
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((alias.name, "", node in optional) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield from ((node.module, alias.name, node in optional) for alias in node.names)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            provider, _, model = node.value.partition(":")
            if provider in PROVIDERS and model[:1].isalnum():
                yield f"langchain_{provider}", "", False
                yield "langchain", "", False


def _is_guard(node: ast.AST) -> bool:
    if isinstance(node, ast.If):
        return "TYPE_CHECKING" in ast.dump(node.test)
    caught = (ast.dump(h.type) for h in getattr(node, "handlers", ()) if h.type)
    return any("ImportError" in kind or "ModuleNotFoundError" in kind for kind in caught)
